"""The video queue"""

import sqlalchemy as sa
from alembic import op

revision = "v2"
down_revision = "v1"


def upgrade() -> None:
    op.create_table(
        "video_jobs",
        sa.Column("item_id", sa.String(length=32), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("member_id", sa.String(length=32), nullable=False),
        sa.Column("is_lesson", sa.Boolean(), nullable=False),
        sa.Column("request_id", sa.String(length=32), nullable=False),
        sa.Column("queued_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("events", sa.Integer(), nullable=False),
        sa.Column("claim_id", sa.String(length=32), nullable=True),
        sa.Column("free_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("error", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("item_id", name=op.f("pk_video_jobs")),
        info={"housekeeping": True},
    )
    with op.batch_alter_table("video_jobs", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_video_jobs_member_id"), ["member_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_video_jobs_studio_id"), ["studio_id"], unique=False)

    op.create_table(
        "video_turns",
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("turn", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("studio_id", name=op.f("pk_video_turns")),
        info={"housekeeping": True},
    )
    with op.batch_alter_table("video_turns", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_video_turns_turn"), ["turn"], unique=False)
