"""Groups, couples and moves"""

import sqlalchemy as sa
from alembic import op

revision = "v3"
down_revision = "v2"


def upgrade() -> None:
    op.create_table(
        "progress_described_takes",
        sa.Column("take_id", sa.String(length=32), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("dancer_id", sa.String(length=32), nullable=False),
        sa.PrimaryKeyConstraint("take_id", name=op.f("pk_progress_described_takes")),
    )
    with op.batch_alter_table("progress_described_takes", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_progress_described_takes_dancer_id"), ["dancer_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_progress_described_takes_studio_id"), ["studio_id"], unique=False)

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

    op.create_table(
        "progress_rehearsal_dancers",
        sa.Column("take_id", sa.String(length=32), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("dancer_id", sa.String(length=32), nullable=False),
        sa.Column("rehearsal_id", sa.String(length=32), nullable=False),
        sa.Column("place", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("take_id", "rehearsal_id", name=op.f("pk_progress_rehearsal_dancers")),
    )
    with op.batch_alter_table("progress_rehearsal_dancers", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_progress_rehearsal_dancers_dancer_id"), ["dancer_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_progress_rehearsal_dancers_rehearsal_id"), ["rehearsal_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_progress_rehearsal_dancers_studio_id"), ["studio_id"], unique=False)

    op.create_table(
        "progress_rehearsal_ratings",
        sa.Column("rating_id", sa.String(length=32), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("rehearsal_id", sa.String(length=32), nullable=False),
        sa.Column("teacher_id", sa.String(length=32), nullable=True),
        sa.Column("ratings", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("rating_id", name=op.f("pk_progress_rehearsal_ratings")),
    )
    with op.batch_alter_table("progress_rehearsal_ratings", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_progress_rehearsal_ratings_rehearsal_id"), ["rehearsal_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_progress_rehearsal_ratings_studio_id"), ["studio_id"], unique=False)

    op.create_table(
        "progress_rehearsal_tidyings",
        sa.Column("rehearsal_id", sa.String(length=32), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("due_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("last_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("rehearsal_id", name=op.f("pk_progress_rehearsal_tidyings")),
        info={"housekeeping": True},
    )
    with op.batch_alter_table("progress_rehearsal_tidyings", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_progress_rehearsal_tidyings_due_at"), ["due_at"], unique=False)
        batch_op.create_index(batch_op.f("ix_progress_rehearsal_tidyings_studio_id"), ["studio_id"], unique=False)

    op.create_table(
        "progress_rehearsals",
        sa.Column("rehearsal_id", sa.String(length=32), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("teacher_id", sa.String(length=32), nullable=True),
        sa.Column("title", sa.String(), nullable=False),
        sa.Column("source", sa.Integer(), nullable=False),
        sa.Column("state", sa.Integer(), nullable=False),
        sa.Column("failure", sa.String(), nullable=False),
        sa.Column("danced_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("due_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("lesson_id", sa.String(length=32), nullable=False),
        sa.Column("lesson_version", sa.Integer(), nullable=False),
        sa.Column("bpm", sa.Double(), nullable=True),
        sa.Column("one_s", sa.Double(), nullable=True),
        sa.Column("beats_s", sa.JSON(), nullable=False),
        sa.Column("first_count", sa.Integer(), nullable=False),
        sa.Column("dancer_count", sa.Integer(), nullable=False),
        sa.Column("leader_id", sa.String(length=32), nullable=True),
        sa.Column("differing", sa.JSON(), nullable=False),
        sa.Column("sensitivity", sa.Double(), nullable=True),
        sa.Column("video", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("has_sound", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("rehearsal_id", name=op.f("pk_progress_rehearsals")),
    )
    with op.batch_alter_table("progress_rehearsals", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_progress_rehearsals_due_at"), ["due_at"], unique=False)
        batch_op.create_index(
            "ix_progress_rehearsals_of_lesson", ["studio_id", "lesson_id", "danced_at", "rehearsal_id"], unique=False
        )
        batch_op.create_index(
            "ix_progress_rehearsals_of_studio", ["studio_id", "danced_at", "rehearsal_id"], unique=False
        )

    with op.batch_alter_table("progress_takes", schema=None) as batch_op:
        batch_op.add_column(sa.Column("rehearsal_id", sa.String(length=32), nullable=True))
        batch_op.create_index(batch_op.f("ix_progress_takes_rehearsal_id"), ["rehearsal_id"], unique=False)
