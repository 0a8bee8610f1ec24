"""The first tables"""

import sqlalchemy as sa
from alembic import op

revision = "v1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "scoring_erased",
        sa.Column("digest", sa.String(length=64), nullable=False),
        sa.PrimaryKeyConstraint("digest", name=op.f("pk_scoring_erased")),
        info={"housekeeping": True},
    )
    op.create_table(
        "scoring_failures",
        sa.Column("consumer", sa.String(), nullable=False),
        sa.Column("subject", sa.String(), nullable=False),
        sa.Column("sequence", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("error", sa.String(), nullable=False),
        sa.Column("parked_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("consumer", "subject", "sequence", name=op.f("pk_scoring_failures")),
        info={"housekeeping": True},
    )
    op.create_table(
        "scoring_fits",
        sa.Column("fit_id", sa.String(length=32), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("result", sa.String(), nullable=False),
        sa.Column("made_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("fit_id", name=op.f("pk_scoring_fits")),
    )
    with op.batch_alter_table("scoring_fits", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_scoring_fits_studio_id"), ["studio_id"], unique=False)

    op.create_table(
        "scoring_outbox",
        sa.Column("id", sa.String(length=32), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("subject", sa.String(), nullable=False),
        sa.Column("request_id", sa.String(length=32), nullable=False),
        sa.Column("made_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_scoring_outbox")),
        info={"housekeeping": True},
    )
    with op.batch_alter_table("scoring_outbox", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_scoring_outbox_made_at"), ["made_at"], unique=False)

    op.create_table(
        "scoring_rescores",
        sa.Column("rescore_id", sa.String(length=32), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.PrimaryKeyConstraint("rescore_id", name=op.f("pk_scoring_rescores")),
    )
    with op.batch_alter_table("scoring_rescores", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_scoring_rescores_studio_id"), ["studio_id"], unique=False)
