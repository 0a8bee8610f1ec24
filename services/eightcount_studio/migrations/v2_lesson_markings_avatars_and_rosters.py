"""Lesson markings, avatars and rosters"""

import sqlalchemy as sa
from alembic import op

revision = "v2"
down_revision = "v1"


def upgrade() -> None:
    with op.batch_alter_table("studio_lesson_versions", schema=None) as batch_op:
        batch_op.add_column(sa.Column("markings", sa.JSON(), nullable=True))
        batch_op.add_column(sa.Column("videos", sa.JSON(), nullable=True))
