"""Classes, ratings and levels"""

import sqlalchemy as sa
from alembic import op

revision = "v2"
down_revision = "v1"


def upgrade() -> None:
    op.create_table(
        "progress_assignments",
        sa.Column("assignment_id", sa.String(length=32), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("class_id", sa.String(length=32), nullable=False),
        sa.Column("lesson_id", sa.String(length=32), nullable=False),
        sa.Column("note", sa.String(), nullable=False),
        sa.Column("made_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("starts_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("due_on", sa.String(length=10), nullable=False),
        sa.Column("due_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("assignment_id", name=op.f("pk_progress_assignments")),
    )
    with op.batch_alter_table("progress_assignments", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_progress_assignments_class_id"), ["class_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_progress_assignments_studio_id"), ["studio_id"], unique=False)

    op.create_table(
        "progress_classes",
        sa.Column("class_id", sa.String(length=32), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("level", sa.Integer(), nullable=False),
        sa.Column("made_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("class_id", name=op.f("pk_progress_classes")),
    )
    with op.batch_alter_table("progress_classes", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_progress_classes_studio_id"), ["studio_id"], unique=False)

    op.create_table(
        "progress_comments",
        sa.Column("take_id", sa.String(length=32), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("dancer_id", sa.String(length=32), nullable=False),
        sa.Column("comment_id", sa.String(length=32), nullable=False),
        sa.Column("teacher_id", sa.String(length=32), nullable=True),
        sa.Column("count", sa.Integer(), nullable=False),
        sa.Column("text", sa.String(), nullable=False),
        sa.Column("written_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("read_by_dancer", sa.Boolean(), nullable=False),
        sa.Column("read_by_guardian", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("take_id", "comment_id", name=op.f("pk_progress_comments")),
    )
    with op.batch_alter_table("progress_comments", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_progress_comments_dancer_id"), ["dancer_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_progress_comments_studio_id"), ["studio_id"], unique=False)
        batch_op.create_index(
            batch_op.f("ix_progress_comments_studio_id_comment_id"), ["studio_id", "comment_id"], unique=False
        )
        batch_op.create_index(
            batch_op.f("ix_progress_comments_studio_id_dancer_id_written_at"),
            ["studio_id", "dancer_id", "written_at"],
            unique=False,
        )

    op.create_table(
        "progress_dancer_levels",
        sa.Column("dancer_id", sa.String(length=32), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("level", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("dancer_id", name=op.f("pk_progress_dancer_levels")),
    )
    with op.batch_alter_table("progress_dancer_levels", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_progress_dancer_levels_studio_id"), ["studio_id"], unique=False)

    op.create_table(
        "progress_enrolments",
        sa.Column("class_id", sa.String(length=32), nullable=False),
        sa.Column("dancer_id", sa.String(length=32), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("joined_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("class_id", "dancer_id", name=op.f("pk_progress_enrolments")),
    )
    with op.batch_alter_table("progress_enrolments", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_progress_enrolments_dancer_id"), ["dancer_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_progress_enrolments_studio_id"), ["studio_id"], unique=False)

    op.create_table(
        "progress_journal",
        sa.Column("entry_id", sa.String(length=32), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("change", sa.String(), nullable=False),
        sa.Column("item", sa.String(length=64), nullable=False),
        sa.Column("made_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("sent", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("entry_id", name=op.f("pk_progress_journal")),
        info={"outlives_erasure": True},
    )
    with op.batch_alter_table("progress_journal", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_progress_journal_sent"), ["sent"], unique=False)

    op.create_table(
        "progress_rating_schemes",
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("scheme", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("studio_id", name=op.f("pk_progress_rating_schemes")),
    )
    op.create_table(
        "progress_rollouts",
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("takes_left", sa.Integer(), nullable=False),
        sa.Column("move_on_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("studio_id", name=op.f("pk_progress_rollouts")),
        info={"housekeeping": True},
    )
    op.create_table(
        "progress_scorers",
        sa.Column("scorer_version", sa.String(), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("current", sa.Boolean(), nullable=False),
        sa.Column("heard_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("heard_since", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("scorer_version", name=op.f("pk_progress_scorers")),
        info={"housekeeping": True},
    )
    op.create_table(
        "progress_video_ratings",
        sa.Column("rating_id", sa.String(length=32), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("video", sa.String(), nullable=False),
        sa.Column("teacher_id", sa.String(length=32), nullable=True),
        sa.Column("rated_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("marks", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("rating_id", name=op.f("pk_progress_video_ratings")),
    )
    with op.batch_alter_table("progress_video_ratings", schema=None) as batch_op:
        batch_op.create_index("ix_progress_video_ratings_of_video", ["studio_id", "video"], unique=False)
        batch_op.create_index(batch_op.f("ix_progress_video_ratings_studio_id"), ["studio_id"], unique=False)

    with op.batch_alter_table("progress_ratings", schema=None) as batch_op:
        batch_op.add_column(sa.Column("marks", sa.JSON(), nullable=True))
        batch_op.create_index("ix_progress_ratings_of_teacher", ["studio_id", "teacher_id", "take_id"], unique=False)

    with op.batch_alter_table("progress_takes", schema=None) as batch_op:
        batch_op.add_column(sa.Column("steps_version", sa.Integer(), nullable=True))
        batch_op.add_column(sa.Column("level", sa.Integer(), server_default="0", nullable=False))
        batch_op.add_column(sa.Column("scored_by_id", sa.String(length=32), nullable=True))
        batch_op.add_column(sa.Column("teacher_overall", sa.Double(), nullable=True))
        batch_op.add_column(sa.Column("teacher_scores", sa.JSON(none_as_null=True), nullable=True))
