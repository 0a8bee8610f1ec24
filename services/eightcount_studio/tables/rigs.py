"""Rigs, and the keys that they may no longer use."""

from datetime import datetime

from sqlalchemy import String
from sqlalchemy.orm import Mapped, mapped_column

from eightcount_service.tables import SECRET, Id, Key, Time, UtcTime
from eightcount_studio.tables.base import Row


class RigRow(Row):
    __tablename__ = "studio_rigs"
    __table_args__ = ({"info": {"erased_in_steps": True}},)

    rig_id: Mapped[Key]
    studio_id: Mapped[Id]
    name: Mapped[str]
    created_at: Mapped[Time]
    revoked_at: Mapped[datetime | None] = mapped_column(UtcTime)
    public_key: Mapped[str | None] = mapped_column(String(56), unique=True)
    code_digest: Mapped[str | None] = mapped_column(String(64), index=True, info=SECRET)
    code_expires_at: Mapped[Time]
    code_used: Mapped[bool]
    last_seen_at: Mapped[datetime | None] = mapped_column(UtcTime)
    health: Mapped[bytes | None]  # a RigHealth
    faulty_since: Mapped[datetime | None] = mapped_column(UtcTime)
    # When a fault that its studio has been told of was last seen.
    fault_known_at: Mapped[datetime | None] = mapped_column(UtcTime)


class RevokedKeyRow(Row):
    """Never deleted, since a rig's credential never expires."""

    __tablename__ = "studio_revoked_keys"
    __table_args__ = ({"info": {"outlives_erasure": True}},)

    public_key: Mapped[str] = mapped_column(String(56), primary_key=True)
    studio_id: Mapped[str] = mapped_column(String(32), default="")
