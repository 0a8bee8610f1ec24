"""Groups, couples and moves"""

import sqlalchemy as sa
from alembic import op

revision = "v2"
down_revision = "v1"


def upgrade() -> None:
    op.create_table(
        "scoring_couple_examples",
        sa.Column("rehearsal_id", sa.String(length=32), nullable=False),
        sa.Column("sequence", sa.String(length=32), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("dancer_id", sa.String(length=32), nullable=False),
        sa.Column("partner_id", sa.String(length=32), nullable=False),
        sa.Column("level", sa.String(), nullable=False),
        sa.Column("features", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("rehearsal_id", "sequence", name=op.f("pk_scoring_couple_examples")),
    )
    with op.batch_alter_table("scoring_couple_examples", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_scoring_couple_examples_dancer_id"), ["dancer_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_scoring_couple_examples_partner_id"), ["partner_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_scoring_couple_examples_studio_id"), ["studio_id"], unique=False)

    op.create_table(
        "scoring_couple_labels",
        sa.Column("rehearsal_id", sa.String(length=32), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("dancer_id", sa.String(length=32), nullable=False),
        sa.Column("partner_id", sa.String(length=32), nullable=False),
        sa.Column("sequence", sa.String(), nullable=False),
        sa.Column("level", sa.String(), nullable=True),
        sa.Column("teacher_id", sa.String(length=32), nullable=True),
        sa.Column("labelled_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("rehearsal_id", name=op.f("pk_scoring_couple_labels")),
    )
    with op.batch_alter_table("scoring_couple_labels", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_scoring_couple_labels_dancer_id"), ["dancer_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_scoring_couple_labels_partner_id"), ["partner_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_scoring_couple_labels_studio_id"), ["studio_id"], unique=False)

    op.create_table(
        "scoring_couple_levels",
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("sequence", sa.String(length=32), nullable=False),
        sa.Column("features_version", sa.Integer(), nullable=False),
        sa.Column("two_levels", sa.Boolean(), nullable=False),
        sa.Column("examples", sa.Integer(), nullable=False),
        sa.Column("report", sa.String(), nullable=False),
        sa.Column("trained_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("studio_id", "sequence", name=op.f("pk_scoring_couple_levels")),
    )
    op.create_table(
        "scoring_lesson_key_poses",
        sa.Column("lesson_id", sa.String(length=32), nullable=False),
        sa.Column("version", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("teacher_id", sa.String(length=32), nullable=False),
        sa.Column("method", sa.String(), nullable=False),
        sa.Column("message", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("lesson_id", "version", name=op.f("pk_scoring_lesson_key_poses")),
        info={"housekeeping": True},
    )
    with op.batch_alter_table("scoring_lesson_key_poses", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_scoring_lesson_key_poses_studio_id"), ["studio_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_scoring_lesson_key_poses_teacher_id"), ["teacher_id"], unique=False)

    op.create_table(
        "scoring_lesson_moves",
        sa.Column("lesson_id", sa.String(length=32), nullable=False),
        sa.Column("version", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("teacher_id", sa.String(length=32), nullable=False),
        sa.Column("method", sa.String(), nullable=False),
        sa.Column("message", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("lesson_id", "version", name=op.f("pk_scoring_lesson_moves")),
        info={"housekeeping": True},
    )
    with op.batch_alter_table("scoring_lesson_moves", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_scoring_lesson_moves_studio_id"), ["studio_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_scoring_lesson_moves_teacher_id"), ["teacher_id"], unique=False)

    op.create_table(
        "scoring_move_examples",
        sa.Column("example_id", sa.String(length=32), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("move_id", sa.String(length=32), nullable=False),
        sa.Column("dancer_id", sa.String(length=32), nullable=False),
        sa.Column("lesson_id", sa.String(length=32), nullable=False),
        sa.Column("lesson_version", sa.Integer(), nullable=False),
        sa.Column("take_id", sa.String(length=32), nullable=False),
        sa.Column("take_started_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("start_s", sa.Double(), nullable=False),
        sa.Column("end_s", sa.Double(), nullable=False),
        sa.Column("first_count", sa.Integer(), nullable=True),
        sa.Column("last_count", sa.Integer(), nullable=True),
        sa.Column("figures", sa.String(), nullable=False),
        sa.Column("marked_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("example_id", name=op.f("pk_scoring_move_examples")),
    )
    with op.batch_alter_table("scoring_move_examples", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_scoring_move_examples_dancer_id"), ["dancer_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_scoring_move_examples_move_id"), ["move_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_scoring_move_examples_studio_id"), ["studio_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_scoring_move_examples_take_id"), ["take_id"], unique=False)

    op.create_table(
        "scoring_moves",
        sa.Column("move_id", sa.String(length=32), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("move_id", name=op.f("pk_scoring_moves")),
    )
    with op.batch_alter_table("scoring_moves", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_scoring_moves_studio_id"), ["studio_id"], unique=False)

    op.create_table(
        "scoring_synchrony_fits",
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("fit", sa.String(), nullable=False),
        sa.Column("rehearsal_ids", sa.JSON(), nullable=False),
        sa.Column("made_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("studio_id", name=op.f("pk_scoring_synchrony_fits")),
    )
