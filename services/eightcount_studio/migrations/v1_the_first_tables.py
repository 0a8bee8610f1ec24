"""The first tables"""

import sqlalchemy as sa
from alembic import op

revision = "v1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "studio_attempts",
        sa.Column("key_hash", sa.String(length=64), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("key_hash", name=op.f("pk_studio_attempts")),
        info={"housekeeping": True},
    )
    with op.batch_alter_table("studio_attempts", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_studio_attempts_expires_at"), ["expires_at"], unique=False)

    op.create_table(
        "studio_audit",
        sa.Column("entry_id", sa.String(length=32), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("actor_id", sa.String(length=32), nullable=True),
        sa.Column("actor_role", sa.Integer(), nullable=False),
        sa.Column("action", sa.String(), nullable=False),
        sa.Column("member_id", sa.String(length=32), nullable=True),
        sa.Column("made_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("entry_id", name=op.f("pk_studio_audit")),
    )
    with op.batch_alter_table("studio_audit", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_studio_audit_studio_id_made_at"), ["studio_id", "made_at"], unique=False)

    op.create_table(
        "studio_consents",
        sa.Column("member_id", sa.String(length=32), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("recording", sa.Boolean(), nullable=False),
        sa.Column("training", sa.Boolean(), nullable=False),
        sa.Column("keeping_video", sa.Boolean(), nullable=False),
        sa.Column("giver_id", sa.String(length=32), nullable=True),
        sa.Column("way", sa.Integer(), nullable=False),
        sa.Column("given_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("member_id", name=op.f("pk_studio_consents")),
    )
    with op.batch_alter_table("studio_consents", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_studio_consents_studio_id"), ["studio_id"], unique=False)

    op.create_table(
        "studio_device_codes",
        sa.Column("code_hash", sa.String(length=64), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("token_hash", sa.String(length=64), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("code_hash", name=op.f("pk_studio_device_codes")),
        sa.UniqueConstraint("token_hash", name=op.f("uq_studio_device_codes_token_hash")),
        info={"housekeeping": True},
    )
    with op.batch_alter_table("studio_device_codes", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_studio_device_codes_expires_at"), ["expires_at"], unique=False)
        batch_op.create_index(batch_op.f("ix_studio_device_codes_studio_id"), ["studio_id"], unique=False)

    op.create_table(
        "studio_erased",
        sa.Column("digest", sa.String(length=64), nullable=False),
        sa.PrimaryKeyConstraint("digest", name=op.f("pk_studio_erased")),
        info={"housekeeping": True},
    )
    op.create_table(
        "studio_erasures",
        sa.Column("erasure_id", sa.String(length=32), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("member_id", sa.String(length=32), nullable=False),
        sa.Column("asked_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("due_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("waiting_rigs", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("erasure_id", name=op.f("pk_studio_erasures")),
        info={"outlives_erasure": True},
    )
    with op.batch_alter_table("studio_erasures", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_studio_erasures_due_at"), ["due_at"], unique=False)
        batch_op.create_index(batch_op.f("ix_studio_erasures_studio_id"), ["studio_id"], unique=False)

    op.create_table(
        "studio_exports",
        sa.Column("export_id", sa.String(length=32), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("asker_id", sa.String(length=32), nullable=False),
        sa.Column("member_id", sa.String(length=32), nullable=False),
        sa.Column("attempt_id", sa.String(length=32), nullable=False),
        sa.Column("due_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("export_id", name=op.f("pk_studio_exports")),
        info={"housekeeping": True},
    )
    with op.batch_alter_table("studio_exports", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_studio_exports_asker_id"), ["asker_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_studio_exports_due_at"), ["due_at"], unique=False)
        batch_op.create_index(batch_op.f("ix_studio_exports_member_id"), ["member_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_studio_exports_studio_id"), ["studio_id"], unique=False)

    op.create_table(
        "studio_failures",
        sa.Column("consumer", sa.String(), nullable=False),
        sa.Column("subject", sa.String(), nullable=False),
        sa.Column("sequence", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("error", sa.String(), nullable=False),
        sa.Column("parked_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("consumer", "subject", "sequence", name=op.f("pk_studio_failures")),
        info={"housekeeping": True},
    )
    op.create_table(
        "studio_guardianships",
        sa.Column("child_id", sa.String(length=32), nullable=False),
        sa.Column("guardian_id", sa.String(length=32), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.PrimaryKeyConstraint("child_id", "guardian_id", name=op.f("pk_studio_guardianships")),
    )
    with op.batch_alter_table("studio_guardianships", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_studio_guardianships_guardian_id"), ["guardian_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_studio_guardianships_studio_id"), ["studio_id"], unique=False)

    op.create_table(
        "studio_lesson_uploads",
        sa.Column("lesson_id", sa.String(length=32), nullable=False),
        sa.Column("submission", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("kind", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("teacher_id", sa.String(length=32), nullable=False),
        sa.Column("file_name", sa.String(), nullable=False),
        sa.Column("asked_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("submitted", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("lesson_id", "submission", "kind", name=op.f("pk_studio_lesson_uploads")),
    )
    with op.batch_alter_table("studio_lesson_uploads", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_studio_lesson_uploads_asked_at"), ["asked_at"], unique=False)
        batch_op.create_index(batch_op.f("ix_studio_lesson_uploads_studio_id"), ["studio_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_studio_lesson_uploads_teacher_id"), ["teacher_id"], unique=False)

    op.create_table(
        "studio_lesson_versions",
        sa.Column("lesson_id", sa.String(length=32), nullable=False),
        sa.Column("version", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("teacher_id", sa.String(length=32), nullable=False),
        sa.Column("submission", sa.Integer(), nullable=False),
        sa.Column("start_s", sa.Double(), nullable=False),
        sa.Column("end_s", sa.Double(), nullable=False),
        sa.Column("has_music", sa.Boolean(), nullable=False),
        sa.Column("first_count", sa.Integer(), nullable=False),
        sa.Column("beats_s", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("lesson_id", "version", name=op.f("pk_studio_lesson_versions")),
    )
    with op.batch_alter_table("studio_lesson_versions", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_studio_lesson_versions_studio_id"), ["studio_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_studio_lesson_versions_teacher_id"), ["teacher_id"], unique=False)

    op.create_table(
        "studio_lessons",
        sa.Column("lesson_id", sa.String(length=32), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("teacher_id", sa.String(length=32), nullable=False),
        sa.Column("title", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("archived", sa.Boolean(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("submission", sa.Integer(), nullable=False),
        sa.Column("queued_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("bpm", sa.Double(), nullable=False),
        sa.Column("take_id", sa.String(length=32), nullable=False),
        sa.Column("failure", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("lesson_id", name=op.f("pk_studio_lessons")),
    )
    with op.batch_alter_table("studio_lessons", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_studio_lessons_queued_at"), ["queued_at"], unique=False)
        batch_op.create_index(batch_op.f("ix_studio_lessons_studio_id"), ["studio_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_studio_lessons_teacher_id"), ["teacher_id"], unique=False)

    op.create_table(
        "studio_links",
        sa.Column("link_id", sa.String(length=32), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("member_id", sa.String(length=32), nullable=False),
        sa.Column("child_id", sa.String(length=32), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("copied_hash", sa.String(length=64), nullable=False),
        sa.Column("mailed_hash", sa.String(length=64), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("link_id", name=op.f("pk_studio_links")),
        sa.UniqueConstraint("copied_hash", name=op.f("uq_studio_links_copied_hash")),
        sa.UniqueConstraint("mailed_hash", name=op.f("uq_studio_links_mailed_hash")),
    )
    with op.batch_alter_table("studio_links", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_studio_links_child_id"), ["child_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_studio_links_expires_at"), ["expires_at"], unique=False)
        batch_op.create_index(batch_op.f("ix_studio_links_member_id"), ["member_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_studio_links_studio_id"), ["studio_id"], unique=False)

    op.create_table(
        "studio_mails",
        sa.Column("mail_id", sa.String(length=32), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("member_id", sa.String(length=32), nullable=False),
        sa.Column("link_id", sa.String(length=32), nullable=False),
        sa.Column("warning", sa.String(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("due_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("mail_id", name=op.f("pk_studio_mails")),
        info={"housekeeping": True},
    )
    with op.batch_alter_table("studio_mails", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_studio_mails_due_at"), ["due_at"], unique=False)
        batch_op.create_index(batch_op.f("ix_studio_mails_member_id"), ["member_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_studio_mails_studio_id"), ["studio_id"], unique=False)

    op.create_table(
        "studio_members",
        sa.Column("member_id", sa.String(length=32), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("role", sa.Integer(), nullable=False),
        sa.Column("minor", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("email", sa.String(), nullable=False),
        sa.Column("password_hash", sa.String(), nullable=False),
        sa.Column("pin_hash", sa.String(), nullable=False),
        sa.Column("joined_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("removed_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("member_id", name=op.f("pk_studio_members")),
    )
    with op.batch_alter_table("studio_members", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_studio_members_email"), ["email"], unique=False)
        batch_op.create_index(batch_op.f("ix_studio_members_studio_id"), ["studio_id"], unique=False)

    op.create_table(
        "studio_outbox",
        sa.Column("id", sa.String(length=32), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("subject", sa.String(), nullable=False),
        sa.Column("request_id", sa.String(length=32), nullable=False),
        sa.Column("made_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_studio_outbox")),
        info={"housekeeping": True},
    )
    with op.batch_alter_table("studio_outbox", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_studio_outbox_made_at"), ["made_at"], unique=False)

    op.create_table(
        "studio_retention",
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("due_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("studio_id", name=op.f("pk_studio_retention")),
        info={"housekeeping": True},
    )
    op.create_table(
        "studio_revoked_keys",
        sa.Column("public_key", sa.String(length=56), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.PrimaryKeyConstraint("public_key", name=op.f("pk_studio_revoked_keys")),
        info={"outlives_erasure": True},
    )
    op.create_table(
        "studio_rigs",
        sa.Column("rig_id", sa.String(length=32), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("revoked_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("public_key", sa.String(length=56), nullable=True),
        sa.Column("code_digest", sa.String(length=64), nullable=True),
        sa.Column("code_expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("code_used", sa.Boolean(), nullable=False),
        sa.Column("last_seen_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("health", sa.LargeBinary(), nullable=True),
        sa.PrimaryKeyConstraint("rig_id", name=op.f("pk_studio_rigs")),
        sa.UniqueConstraint("public_key", name=op.f("uq_studio_rigs_public_key")),
    )
    with op.batch_alter_table("studio_rigs", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_studio_rigs_code_digest"), ["code_digest"], unique=False)
        batch_op.create_index(batch_op.f("ix_studio_rigs_studio_id"), ["studio_id"], unique=False)

    op.create_table(
        "studio_sign_ins",
        sa.Column("sign_in_id", sa.String(length=32), nullable=False),
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("member_id", sa.String(length=32), nullable=False),
        sa.Column("token_hash", sa.String(length=64), nullable=False),
        sa.Column("kind", sa.Integer(), nullable=False),
        sa.Column("device_name", sa.String(), nullable=False),
        sa.Column("dancer_id", sa.String(length=32), nullable=True),
        sa.Column("switched_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("used_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("sign_in_id", name=op.f("pk_studio_sign_ins")),
        sa.UniqueConstraint("token_hash", name=op.f("uq_studio_sign_ins_token_hash")),
    )
    with op.batch_alter_table("studio_sign_ins", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_studio_sign_ins_expires_at"), ["expires_at"], unique=False)
        batch_op.create_index(batch_op.f("ix_studio_sign_ins_member_id"), ["member_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_studio_sign_ins_studio_id"), ["studio_id"], unique=False)

    op.create_table(
        "studio_studios",
        sa.Column("studio_id", sa.String(length=32), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("suspended", sa.Boolean(), nullable=False),
        sa.Column("demo", sa.Boolean(), nullable=False),
        sa.Column("seats", sa.Integer(), nullable=False),
        sa.Column("rigs", sa.Integer(), nullable=False),
        sa.Column("storage_mb", sa.Integer(), nullable=False),
        sa.Column("retention_days", sa.Integer(), nullable=False),
        sa.Column("video_days", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("owner_accepted", sa.Boolean(), nullable=False),
        sa.Column("stored_bytes", sa.BigInteger(), nullable=False),
        sa.Column("measure_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("warned_limits", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("studio_id", name=op.f("pk_studio_studios")),
    )
    with op.batch_alter_table("studio_studios", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_studio_studios_measure_at"), ["measure_at"], unique=False)
