"""Rehearsals. No row says anything of a track that is not yet matched."""

from datetime import datetime
from typing import Annotated, Any

from sqlalchemy import JSON, Index, String
from sqlalchemy.orm import Mapped, mapped_column

from eightcount_progress.tables.takes import OfTake, Row
from eightcount_service.tables import Id, Key, Mention, Time

_Number = Annotated[int, mapped_column(default=0)]
_Text = Annotated[str, mapped_column(default="")]


class RehearsalRow(Row):
    __tablename__ = "progress_rehearsals"
    __table_args__ = (
        Index("ix_progress_rehearsals_of_studio", "studio_id", "danced_at", "rehearsal_id"),
        Index("ix_progress_rehearsals_of_lesson", "studio_id", "lesson_id", "danced_at", "rehearsal_id"),
    )

    rehearsal_id: Mapped[Key]
    studio_id: Mapped[str] = mapped_column(String(32))
    teacher_id: Mapped[Mention]
    title: Mapped[_Text]
    source: Mapped[int]
    state: Mapped[int]
    failure: Mapped[_Text]
    danced_at: Mapped[Time]
    due_at: Mapped[datetime | None] = mapped_column(index=True)  # until it is ready

    lesson_id: Mapped[str] = mapped_column(String(32), default="")
    lesson_version: Mapped[_Number]
    bpm: Mapped[float | None]
    one_s: Mapped[float | None]
    beats_s: Mapped[list[float]] = mapped_column(JSON, default=list)  # heard in the video, on its clock
    first_count: Mapped[_Number]

    dancer_count: Mapped[_Number]  # where it has fewer dancers' rows, someone has gone unnoticed, as in a restore
    leader_id: Mapped[Mention]
    differing: Mapped[list[dict[str, int]]] = mapped_column(JSON, default=list)  # CountRanges
    sensitivity: Mapped[float | None]

    video: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))  # a RehearsalVideo, while kept
    has_sound: Mapped[bool] = mapped_column(default=False)


class DancerRow(OfTake, Row):
    __tablename__ = "progress_rehearsal_dancers"

    rehearsal_id: Mapped[str] = mapped_column(String(32), primary_key=True, index=True)
    place: Mapped[int]


class RehearsalRatingRow(Row):
    """One teacher's ratings of one rehearsal."""

    __tablename__ = "progress_rehearsal_ratings"

    rating_id: Mapped[Key]
    studio_id: Mapped[Id]
    rehearsal_id: Mapped[Id]
    teacher_id: Mapped[Mention]
    ratings: Mapped[list[dict[str, Any]]] = mapped_column(JSON)  # CountsRatings


class RehearsalTidyingRow(Row):
    """As a take's TidyingRow."""

    __tablename__ = "progress_rehearsal_tidyings"
    __table_args__ = ({"info": {"housekeeping": True}},)

    rehearsal_id: Mapped[Key]
    studio_id: Mapped[Id]
    due_at: Mapped[Time] = mapped_column(index=True)
    last_at: Mapped[Time]
