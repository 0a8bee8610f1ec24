"""Groups, couples and moves"""

import sqlalchemy as sa
from alembic import op

revision = "v2"
down_revision = "v1"


def upgrade() -> None:
    op.create_table(
        "scoring_synchrony_fits",
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("fit", sa.String(), nullable=False),
        sa.Column("rehearsal_ids", sa.JSON(), nullable=False),
        sa.Column("made_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("studio_id", name=op.f("pk_scoring_synchrony_fits")),
    )
