"""The queue of uploads."""

from sqlalchemy import BigInteger, String
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

from eightcount_api.subjects import Event
from eightcount_service.tables import Id, Key, Owner, Time, metadata_for

metadata = metadata_for("video")


class Row(DeclarativeBase):
    metadata = metadata
    __table_args__ = ({"info": {"housekeeping": True}},)


class JobRow(Row):
    """A take's video, or a lesson's or a rehearsal's files, from their event until a worker has finished with them."""

    __tablename__ = "video_jobs"

    item_id: Mapped[Key]
    studio_id: Mapped[Id]
    member_id: Mapped[Owner]
    is_lesson: Mapped[bool]
    is_rehearsal: Mapped[bool] = mapped_column(default=False, server_default="0")
    request_id: Mapped[str] = mapped_column(String(32))
    queued_at: Mapped[Time]
    events: Mapped[int] = mapped_column(default=1)  # one that comes during the work may be a new submission
    claim_id: Mapped[str | None] = mapped_column(String(32))
    free_at: Mapped[Time]  # when its claim lapses, or it may be tried again
    attempts: Mapped[int] = mapped_column(default=0)
    error: Mapped[str] = mapped_column(default="Crash")
    share: Mapped[float | None]  # of the work that is done

    @property
    def event(self) -> Event:
        if self.is_rehearsal:
            return Event.REHEARSAL_SUBMITTED
        return Event.LESSON_SUBMITTED if self.is_lesson else Event.TAKE_UPLOADED


class TurnRow(Row):
    """The studio with the lowest `turn` was served longest ago, and is next."""

    __tablename__ = "video_turns"

    studio_id: Mapped[Key]
    turn: Mapped[int] = mapped_column(BigInteger, default=0, index=True)
