"""Studios and their members."""

from sqlalchemy import String
from sqlalchemy.orm import Mapped, mapped_column

from eightcount_service.tables import Id, Key, Owner, Time
from eightcount_studio.tables.base import Row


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


class MemberRow(Row):
    __tablename__ = "studio_members"

    member_id: Mapped[Owner] = mapped_column(String(32), primary_key=True, index=False)
    studio_id: Mapped[Id]
    name: Mapped[str]
    role: Mapped[int]
    minor: Mapped[bool]
    created_at: Mapped[Time]
