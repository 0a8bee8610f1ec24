"""The first tables"""

import sqlalchemy as sa
from alembic import op

revision = "v1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "progress_chunks",
        sa.Column("take_id", sa.String(length=32), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("dancer_id", sa.String(length=32), nullable=False),
        sa.Column("index", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("message", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("take_id", "index", name=op.f("pk_progress_chunks")),
    )
    with op.batch_alter_table("progress_chunks", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_progress_chunks_dancer_id"), ["dancer_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_progress_chunks_studio_id"), ["studio_id"], unique=False)

    op.create_table(
        "progress_erased",
        sa.Column("digest", sa.String(length=64), nullable=False),
        sa.PrimaryKeyConstraint("digest", name=op.f("pk_progress_erased")),
        info={"housekeeping": True},
    )
    op.create_table(
        "progress_failures",
        sa.Column("consumer", sa.String(), nullable=False),
        sa.Column("subject", sa.String(), nullable=False),
        sa.Column("sequence", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("error", sa.String(), nullable=False),
        sa.Column("parked_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("consumer", "subject", "sequence", name=op.f("pk_progress_failures")),
        info={"housekeeping": True},
    )
    op.create_table(
        "progress_forgettings",
        sa.Column("take_id", sa.String(length=32), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("rig_id", sa.String(length=32), nullable=False),
        sa.PrimaryKeyConstraint("take_id", name=op.f("pk_progress_forgettings")),
        info={"outlives_erasure": True},
    )
    with op.batch_alter_table("progress_forgettings", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_progress_forgettings_studio_id"), ["studio_id"], unique=False)

    op.create_table(
        "progress_outbox",
        sa.Column("id", sa.String(length=32), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("subject", sa.String(), nullable=False),
        sa.Column("request_id", sa.String(length=32), nullable=False),
        sa.Column("made_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_progress_outbox")),
        info={"housekeeping": True},
    )
    with op.batch_alter_table("progress_outbox", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_progress_outbox_made_at"), ["made_at"], unique=False)

    op.create_table(
        "progress_ratings",
        sa.Column("take_id", sa.String(length=32), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("dancer_id", sa.String(length=32), nullable=False),
        sa.Column("rating_id", sa.String(length=32), nullable=False),
        sa.Column("teacher_id", sa.String(length=32), nullable=True),
        sa.Column("rated_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("scores", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("take_id", "rating_id", name=op.f("pk_progress_ratings")),
    )
    with op.batch_alter_table("progress_ratings", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_progress_ratings_dancer_id"), ["dancer_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_progress_ratings_studio_id"), ["studio_id"], unique=False)

    op.create_table(
        "progress_rescorings",
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("scorer_version", sa.String(), nullable=False),
        sa.Column("page_token", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("studio_id", name=op.f("pk_progress_rescorings")),
        info={"housekeeping": True},
    )
    op.create_table(
        "progress_reviews",
        sa.Column("take_id", sa.String(length=32), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("dancer_id", sa.String(length=32), nullable=False),
        sa.Column("summary", sa.String(), nullable=False),
        sa.Column("review", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("take_id", name=op.f("pk_progress_reviews")),
    )
    with op.batch_alter_table("progress_reviews", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_progress_reviews_dancer_id"), ["dancer_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_progress_reviews_studio_id"), ["studio_id"], unique=False)

    op.create_table(
        "progress_takes",
        sa.Column("take_id", sa.String(length=32), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("dancer_id", sa.String(length=32), nullable=False),
        sa.Column("lesson_id", sa.String(length=32), nullable=False),
        sa.Column("lesson_version", sa.Integer(), nullable=False),
        sa.Column("source", sa.Integer(), nullable=False),
        sa.Column("state", sa.Integer(), nullable=False),
        sa.Column("failure", sa.String(), nullable=False),
        sa.Column("started_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("ended_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("due_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("settled", sa.Boolean(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("motion_number", sa.Integer(), nullable=True),
        sa.Column("rig_id", sa.String(length=32), nullable=False),
        sa.Column("screen_id", sa.String(length=32), nullable=False),
        sa.Column("calibration_version", sa.Integer(), nullable=False),
        sa.Column("music_end_s", sa.Double(), nullable=True),
        sa.Column("end_guessed", sa.Boolean(), nullable=False),
        sa.Column("partial", sa.Boolean(), nullable=False),
        sa.Column("chunk_count", sa.Integer(), nullable=False),
        sa.Column("chunk_bytes", sa.Integer(), nullable=False),
        sa.Column("last_index", sa.Integer(), nullable=True),
        sa.Column("changes", sa.Integer(), nullable=False),
        sa.Column("assembled_changes", sa.Integer(), nullable=False),
        sa.Column("video_kept", sa.Boolean(), nullable=False),
        sa.Column("music_offsets_s", sa.JSON(), nullable=False),
        sa.Column("reviewed_revision", sa.Integer(), nullable=True),
        sa.Column("scorer_version", sa.String(), nullable=False),
        sa.Column("whole", sa.Boolean(), nullable=False),
        sa.Column("overall", sa.Double(), nullable=True),
        sa.Column("dynamics", sa.Double(), nullable=True),
        sa.Column("sharpness", sa.Double(), nullable=True),
        sa.Column("scalability", sa.Double(), nullable=True),
        sa.Column("timing", sa.Double(), nullable=True),
        sa.Column("accuracy", sa.Double(), nullable=True),
        sa.Column("stability", sa.Double(), nullable=True),
        sa.PrimaryKeyConstraint("take_id", name=op.f("pk_progress_takes")),
    )
    with op.batch_alter_table("progress_takes", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_progress_takes_dancer_id"), ["dancer_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_progress_takes_due_at"), ["due_at"], unique=False)
        batch_op.create_index("ix_progress_takes_in_state", ["studio_id", "state"], unique=False)
        batch_op.create_index(
            "ix_progress_takes_of_both", ["studio_id", "dancer_id", "lesson_id", "started_at", "take_id"], unique=False
        )
        batch_op.create_index(
            "ix_progress_takes_of_dancer", ["studio_id", "dancer_id", "started_at", "take_id"], unique=False
        )
        batch_op.create_index(
            "ix_progress_takes_of_lesson", ["studio_id", "lesson_id", "started_at", "take_id"], unique=False
        )
        batch_op.create_index("ix_progress_takes_of_studio", ["studio_id", "started_at", "take_id"], unique=False)

    op.create_table(
        "progress_tidyings",
        sa.Column("take_id", sa.String(length=32), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("dancer_id", sa.String(length=32), nullable=False),
        sa.Column("due_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("last_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("take_id", name=op.f("pk_progress_tidyings")),
        info={"housekeeping": True},
    )
    with op.batch_alter_table("progress_tidyings", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_progress_tidyings_dancer_id"), ["dancer_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_progress_tidyings_due_at"), ["due_at"], unique=False)
        batch_op.create_index(batch_op.f("ix_progress_tidyings_studio_id"), ["studio_id"], unique=False)

    op.create_table(
        "progress_timelines",
        sa.Column("take_id", sa.String(length=32), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("dancer_id", sa.String(length=32), nullable=False),
        sa.Column("end_s", sa.Double(), nullable=True),
        sa.Column("marks", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("take_id", name=op.f("pk_progress_timelines")),
    )
    with op.batch_alter_table("progress_timelines", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_progress_timelines_dancer_id"), ["dancer_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_progress_timelines_studio_id"), ["studio_id"], unique=False)
