"""Groups, couples and moves"""

import sqlalchemy as sa
from alembic import op

revision = "v3"
down_revision = "v2"


def upgrade() -> None:
    op.create_table(
        "progress_floor_chunks",
        sa.Column("take_id", sa.String(length=32), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("dancer_id", sa.String(length=32), nullable=False),
        sa.Column("index", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("message", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("take_id", "index", name=op.f("pk_progress_floor_chunks")),
        info={"housekeeping": True, "not_backed_up": True},
    )
    with op.batch_alter_table("progress_floor_chunks", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_progress_floor_chunks_dancer_id"), ["dancer_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_progress_floor_chunks_studio_id"), ["studio_id"], unique=False)

    with op.batch_alter_table("progress_takes", schema=None) as batch_op:
        batch_op.add_column(sa.Column("rehearsal_id", sa.String(length=32), nullable=True))
        batch_op.create_index(batch_op.f("ix_progress_takes_rehearsal_id"), ["rehearsal_id"], unique=False)
