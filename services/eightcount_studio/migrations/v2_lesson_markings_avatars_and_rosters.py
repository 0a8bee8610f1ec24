"""Lesson markings, avatars and rosters"""

import sqlalchemy as sa
from alembic import op

revision = "v2"
down_revision = "v1"


def upgrade() -> None:
    op.create_table(
        "studio_avatars",
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("avatar_id", sa.String(length=32), nullable=False),
        sa.Column("file_name", sa.String(), nullable=False),
        sa.Column("fit", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("studio_id", name=op.f("pk_studio_avatars")),
    )
    op.create_table(
        "studio_journal",
        sa.Column("entry_id", sa.String(length=32), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("change", sa.String(), nullable=False),
        sa.Column("item", sa.String(length=64), nullable=False),
        sa.Column("made_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("sent", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("entry_id", name=op.f("pk_studio_journal")),
        info={"outlives_erasure": True},
    )
    with op.batch_alter_table("studio_journal", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_studio_journal_sent"), ["sent"], unique=False)

    with op.batch_alter_table("studio_audit", schema=None) as batch_op:
        batch_op.add_column(sa.Column("kind", sa.Integer(), server_default="1", nullable=False))
        batch_op.add_column(sa.Column("times", sa.Integer(), server_default="1", nullable=False))
        batch_op.create_index(batch_op.f("ix_studio_audit_actor_id_made_at"), ["actor_id", "made_at"], unique=False)
        batch_op.create_index(batch_op.f("ix_studio_audit_member_id_made_at"), ["member_id", "made_at"], unique=False)
        batch_op.create_index(
            batch_op.f("ix_studio_audit_studio_id_kind_made_at"), ["studio_id", "kind", "made_at"], unique=False
        )

    with op.batch_alter_table("studio_lesson_versions", schema=None) as batch_op:
        batch_op.add_column(sa.Column("markings", sa.JSON(none_as_null=True), nullable=True))
        batch_op.add_column(sa.Column("videos", sa.JSON(), nullable=True))
        batch_op.add_column(sa.Column("draft", sa.JSON(none_as_null=True), nullable=True))
        batch_op.add_column(sa.Column("motion_name", sa.String(), nullable=True))
        batch_op.add_column(sa.Column("counts_name", sa.String(), nullable=True))

    with op.batch_alter_table("studio_lessons", schema=None) as batch_op:
        batch_op.add_column(sa.Column("as_draft", sa.Boolean(), nullable=True))
        batch_op.add_column(sa.Column("preparation", sa.JSON(none_as_null=True), nullable=True))
        batch_op.add_column(sa.Column("people", sa.JSON(none_as_null=True), nullable=True))
        batch_op.add_column(sa.Column("chosen", sa.JSON(none_as_null=True), nullable=True))
        batch_op.add_column(sa.Column("draft", sa.JSON(none_as_null=True), nullable=True))
        batch_op.add_column(sa.Column("revision", sa.Integer(), server_default="0", nullable=False))

    with op.batch_alter_table("studio_mails", schema=None) as batch_op:
        batch_op.add_column(sa.Column("fault", sa.String(), nullable=True))

    with op.batch_alter_table("studio_rigs", schema=None) as batch_op:
        batch_op.add_column(sa.Column("faulty_since", sa.DateTime(timezone=True), nullable=True))
        batch_op.add_column(sa.Column("fault_known_at", sa.DateTime(timezone=True), nullable=True))
