"""Studios, their members, and how those sign in."""

from datetime import datetime
from typing import Annotated

from sqlalchemy import BigInteger, Index, String
from sqlalchemy.orm import Mapped, mapped_column

from eightcount_service.tables import SECRET, Id, Key, Mention, Owner, Time, UtcTime, now
from eightcount_studio.tables.base import Row

_Hash = Annotated[str, mapped_column(String(64), unique=True, info=SECRET)]
_Deadline = Annotated[datetime, mapped_column(UtcTime, index=True)]
_HOUSEKEEPING = {"info": {"housekeeping": True}}


class StudioRow(Row):
    __tablename__ = "studio_studios"

    studio_id: Mapped[Key]
    name: Mapped[str]
    suspended: Mapped[bool] = mapped_column(default=False)
    demo: Mapped[bool]
    seats: Mapped[int]
    rigs: Mapped[int]
    storage_mb: Mapped[int]
    retention_days: Mapped[int]
    video_days: Mapped[int]
    created_at: Mapped[Time]
    owner_accepted: Mapped[bool] = mapped_column(default=False)
    stored_bytes: Mapped[int] = mapped_column(BigInteger, default=0)
    measure_at: Mapped[_Deadline] = mapped_column(default=now)
    warned_limits: Mapped[str] = mapped_column(default="")  # with spaces between


class MemberRow(Row):
    __tablename__ = "studio_members"

    member_id: Mapped[Owner] = mapped_column(String(32), primary_key=True, index=False)
    studio_id: Mapped[Id]
    name: Mapped[str]
    role: Mapped[int]
    minor: Mapped[bool]
    created_at: Mapped[Time]
    email: Mapped[str] = mapped_column(default="", index=True)
    password_hash: Mapped[str] = mapped_column(default="", info=SECRET)
    pin_hash: Mapped[str] = mapped_column(default="", info=SECRET)
    joined_at: Mapped[Time | None]
    removed_at: Mapped[Time | None]


class GuardianshipRow(Row):
    __tablename__ = "studio_guardianships"

    child_id: Mapped[Owner] = mapped_column(primary_key=True, index=False)
    guardian_id: Mapped[Owner] = mapped_column(primary_key=True)
    studio_id: Mapped[Id]


class ConsentRow(Row):
    """The latest answer. It counts only while its giver may answer for the member."""

    __tablename__ = "studio_consents"

    member_id: Mapped[Owner] = mapped_column(primary_key=True, index=False)
    studio_id: Mapped[Id]
    recording: Mapped[bool]
    training: Mapped[bool]
    keeping_video: Mapped[bool]
    giver_id: Mapped[Mention]
    way: Mapped[int]
    given_at: Mapped[Time]


class SignInRow(Row):
    """The operator's has an empty studio and member. A shared screen's member is whoever approved it."""

    __tablename__ = "studio_sign_ins"

    sign_in_id: Mapped[Key]
    studio_id: Mapped[Id]
    member_id: Mapped[Owner]
    token_hash: Mapped[_Hash]
    kind: Mapped[int]
    device_name: Mapped[str] = mapped_column(default="")
    dancer_id: Mapped[Mention]
    switched_at: Mapped[Time | None]
    created_at: Mapped[Time]
    used_at: Mapped[Time]
    expires_at: Mapped[_Deadline]


class LinkRow(Row):
    """It has one token to copy and another to mail, so that a consent's record can say which was used."""

    __tablename__ = "studio_links"

    link_id: Mapped[Key]
    studio_id: Mapped[Id]
    member_id: Mapped[Owner]
    child_id: Mapped[Owner]  # empty except on a consent request
    kind: Mapped[str]
    copied_hash: Mapped[_Hash]
    mailed_hash: Mapped[_Hash]
    expires_at: Mapped[_Deadline]


class MailRow(Row):
    """A link, a warning about a limit or a rig's fault, waiting to be sent. Its words are written when it goes."""

    __tablename__ = "studio_mails"
    __table_args__ = _HOUSEKEEPING

    mail_id: Mapped[Key]
    studio_id: Mapped[Id]
    member_id: Mapped[Owner]
    link_id: Mapped[str] = mapped_column(String(32), default="")
    warning: Mapped[str] = mapped_column(default="")
    fault: Mapped[str | None]
    attempts: Mapped[int] = mapped_column(default=0)
    due_at: Mapped[_Deadline] = mapped_column(default=now)


class DeviceCodeRow(Row):
    __tablename__ = "studio_device_codes"
    __table_args__ = _HOUSEKEEPING

    code_hash: Mapped[str] = mapped_column(String(64), primary_key=True, info=SECRET)
    studio_id: Mapped[Id] = mapped_column(default="")  # until it is approved
    token_hash: Mapped[_Hash]
    expires_at: Mapped[_Deadline]


class AttemptRow(Row):
    __tablename__ = "studio_attempts"
    __table_args__ = _HOUSEKEEPING

    key_hash: Mapped[str] = mapped_column(String(64), primary_key=True, info=SECRET)
    studio_id: Mapped[str] = mapped_column(String(32), default="")
    attempts: Mapped[int]
    expires_at: Mapped[_Deadline]


class AuditRow(Row):
    __tablename__ = "studio_audit"
    __table_args__ = (
        Index(None, "studio_id", "made_at"),
        Index(None, "studio_id", "kind", "made_at"),
        Index(None, "actor_id", "made_at"),
        Index(None, "member_id", "made_at"),
    )

    entry_id: Mapped[Key]
    studio_id: Mapped[str] = mapped_column(String(32))
    actor_id: Mapped[Mention]
    actor_role: Mapped[int]
    action: Mapped[str]
    member_id: Mapped[Mention]
    made_at: Mapped[Time] = mapped_column(info={"expires": True})
    kind: Mapped[int] = mapped_column(server_default="1")  # a change
    times: Mapped[int] = mapped_column(server_default="1")
