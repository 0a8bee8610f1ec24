"""The first tables"""

import sqlalchemy as sa
from alembic import op

revision = "v1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "advice_erased",
        sa.Column("digest", sa.String(length=64), nullable=False),
        sa.PrimaryKeyConstraint("digest", name=op.f("pk_advice_erased")),
        info={"housekeeping": True},
    )
    op.create_table(
        "advice_failures",
        sa.Column("consumer", sa.String(), nullable=False),
        sa.Column("subject", sa.String(), nullable=False),
        sa.Column("sequence", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("error", sa.String(), nullable=False),
        sa.Column("parked_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("consumer", "subject", "sequence", name=op.f("pk_advice_failures")),
        info={"housekeeping": True},
    )
    op.create_table(
        "advice_given",
        sa.Column("take_id", sa.String(length=32), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("dancer_id", sa.String(length=32), nullable=False),
        sa.Column("started_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("tip", sa.String(), nullable=False),
        sa.Column("criterion", sa.String(), nullable=False),
        sa.Column("text", sa.String(), nullable=False),
        sa.Column("series", sa.String(), nullable=True),
        sa.Column("scores", sa.JSON(), nullable=False),
        sa.Column("partial", sa.Boolean(), nullable=False),
        sa.Column("change", sa.Double(), nullable=True),
        sa.PrimaryKeyConstraint("take_id", name=op.f("pk_advice_given")),
    )
    with op.batch_alter_table("advice_given", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_advice_given_dancer_id"), ["dancer_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_advice_given_studio_id"), ["studio_id"], unique=False)

    op.create_table(
        "advice_outbox",
        sa.Column("id", sa.String(length=32), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("subject", sa.String(), nullable=False),
        sa.Column("request_id", sa.String(length=32), nullable=False),
        sa.Column("made_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_advice_outbox")),
        info={"housekeeping": True},
    )
    with op.batch_alter_table("advice_outbox", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_advice_outbox_made_at"), ["made_at"], unique=False)

    op.create_table(
        "advice_tips",
        sa.Column("tip_id", sa.String(length=32), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("criterion", sa.String(), nullable=False),
        sa.Column("text", sa.String(), nullable=False),
        sa.Column("added_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("tip_id", name=op.f("pk_advice_tips")),
    )
    with op.batch_alter_table("advice_tips", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_advice_tips_studio_id"), ["studio_id"], unique=False)
