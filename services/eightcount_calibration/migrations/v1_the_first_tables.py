"""The first tables"""

import sqlalchemy as sa
from alembic import op

revision = "v1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "calibration_calibrations",
        sa.Column("calibration_id", sa.String(length=32), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("rig_id", sa.String(length=32), nullable=False),
        sa.Column("walker_id", sa.String(length=32), nullable=True),
        sa.Column("height_m", sa.Double(), nullable=True),
        sa.Column("state", sa.Integer(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("verdict", sa.String(), nullable=False),
        sa.Column("cameras", sa.String(), nullable=False),
        sa.Column("started_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("calibration_id", name=op.f("pk_calibration_calibrations")),
    )
    with op.batch_alter_table("calibration_calibrations", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_calibration_calibrations_rig_id"), ["rig_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_calibration_calibrations_studio_id"), ["studio_id"], unique=False)

    op.create_table(
        "calibration_erased",
        sa.Column("digest", sa.String(length=64), nullable=False),
        sa.PrimaryKeyConstraint("digest", name=op.f("pk_calibration_erased")),
        info={"housekeeping": True},
    )
    op.create_table(
        "calibration_failures",
        sa.Column("consumer", sa.String(), nullable=False),
        sa.Column("subject", sa.String(), nullable=False),
        sa.Column("sequence", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("error", sa.String(), nullable=False),
        sa.Column("parked_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("consumer", "subject", "sequence", name=op.f("pk_calibration_failures")),
        info={"housekeeping": True},
    )
    op.create_table(
        "calibration_outbox",
        sa.Column("id", sa.String(length=32), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("subject", sa.String(), nullable=False),
        sa.Column("request_id", sa.String(length=32), nullable=False),
        sa.Column("made_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_calibration_outbox")),
        info={"housekeeping": True},
    )
    with op.batch_alter_table("calibration_outbox", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_calibration_outbox_made_at"), ["made_at"], unique=False)

    op.create_table(
        "calibration_walk_parts",
        sa.Column("calibration_id", sa.String(length=32), nullable=False),
        sa.Column("index", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("walker_id", sa.String(length=32), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.Column("received_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("calibration_id", "index", name=op.f("pk_calibration_walk_parts")),
    )
    with op.batch_alter_table("calibration_walk_parts", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_calibration_walk_parts_studio_id"), ["studio_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_calibration_walk_parts_walker_id"), ["walker_id"], unique=False)
