"""Edited tips"""

import sqlalchemy as sa
from alembic import op

revision = "v2"
down_revision = "v1"


def upgrade() -> None:
    op.create_table(
        "advice_edits",
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("tip", sa.String(), nullable=False),
        sa.Column("text", sa.String(), nullable=True),
        sa.Column("off", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("studio_id", "tip", name=op.f("pk_advice_edits")),
    )
    with op.batch_alter_table("advice_given", schema=None) as batch_op:
        batch_op.add_column(sa.Column("wording", sa.String(length=16), server_default="", nullable=False))
        batch_op.create_index(
            "ix_advice_given_effects", ["studio_id", "tip", "wording", "dancer_id", "change"], unique=False
        )
