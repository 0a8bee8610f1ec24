"""Exports, erasures and retention in progress. A replica claims one by moving its `due_at` on."""

from sqlalchemy import String
from sqlalchemy.orm import Mapped, mapped_column

from eightcount_service.journal import Noted
from eightcount_service.tables import Id, Key, Owner, Time
from eightcount_studio.tables.base import Row


class ExportRow(Row):
    __tablename__ = "studio_exports"
    __table_args__ = ({"info": {"housekeeping": True}},)

    export_id: Mapped[Key]
    studio_id: Mapped[Id]
    asker_id: Mapped[Owner]
    member_id: Mapped[Owner]  # empty for the whole studio
    attempt_id: Mapped[str] = mapped_column(String(32))  # names the folder, so that no two attempts share files
    due_at: Mapped[Time | None] = mapped_column(index=True)  # None once it is ready
    expires_at: Mapped[Time]


class ErasureRow(Row):
    """Both ids are blanked when it is complete."""

    __tablename__ = "studio_erasures"
    __table_args__ = ({"info": {"outlives_erasure": True}},)

    erasure_id: Mapped[Key]
    studio_id: Mapped[Id]
    member_id: Mapped[str] = mapped_column(String(32))  # empty for the whole studio
    asked_at: Mapped[Time]
    due_at: Mapped[Time | None] = mapped_column(index=True)  # None once it is complete
    waiting_rigs: Mapped[int] = mapped_column(default=0)


class RetentionRow(Row):
    __tablename__ = "studio_retention"
    __table_args__ = ({"info": {"housekeeping": True}},)

    studio_id: Mapped[Key]
    due_at: Mapped[Time]


class JournalRow(Noted, Row):
    __tablename__ = "studio_journal"
