"""Groups, couples and moves"""

import sqlalchemy as sa
from alembic import op

revision = "v3"
down_revision = "v2"


def upgrade() -> None:
    with op.batch_alter_table("video_jobs", schema=None) as batch_op:
        batch_op.add_column(sa.Column("is_rehearsal", sa.Boolean(), server_default="0", nullable=False))
        batch_op.add_column(sa.Column("share", sa.Double(), nullable=True))
