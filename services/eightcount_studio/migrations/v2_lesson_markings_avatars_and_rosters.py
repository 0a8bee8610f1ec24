"""Lesson markings, avatars and rosters"""

import sqlalchemy as sa
from alembic import op

revision = "v2"
down_revision = "v1"


def upgrade() -> None:
    with op.batch_alter_table("studio_audit", schema=None) as batch_op:
        batch_op.add_column(sa.Column("kind", sa.Integer(), server_default="1", nullable=False))
        batch_op.add_column(sa.Column("times", sa.Integer(), server_default="1", nullable=False))
        batch_op.create_index(batch_op.f("ix_studio_audit_actor_id_made_at"), ["actor_id", "made_at"], unique=False)
        batch_op.create_index(batch_op.f("ix_studio_audit_member_id_made_at"), ["member_id", "made_at"], unique=False)

    with op.batch_alter_table("studio_lesson_versions", schema=None) as batch_op:
        batch_op.add_column(sa.Column("markings", sa.JSON(), nullable=True))
        batch_op.add_column(sa.Column("videos", sa.JSON(), nullable=True))
