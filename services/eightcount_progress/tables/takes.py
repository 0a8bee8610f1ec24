"""Takes. What is large has a table of its own, so that lists and trends never read it."""

from datetime import datetime
from typing import Annotated, Any

from sqlalchemy import JSON, Double, Index, String
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

from eightcount_service.journal import Noted
from eightcount_service.tables import Id, Key, Mention, Owner, Time, UtcTime, metadata_for

metadata = metadata_for("progress")

_PlainId = Annotated[str, mapped_column(String(32), default="")]
_Number = Annotated[int, mapped_column(default=0)]
_Flag = Annotated[bool, mapped_column(default=False)]
_Text = Annotated[str, mapped_column(default="")]


class Row(DeclarativeBase):
    metadata = metadata
    type_annotation_map = {float: Double, datetime: UtcTime}  # noqa: RUF012


class TakeRow(Row):
    __tablename__ = "progress_takes"
    __table_args__ = (
        Index("ix_progress_takes_of_studio", "studio_id", "started_at", "take_id"),
        Index("ix_progress_takes_of_dancer", "studio_id", "dancer_id", "started_at", "take_id"),
        Index("ix_progress_takes_of_lesson", "studio_id", "lesson_id", "started_at", "take_id"),
        Index("ix_progress_takes_of_both", "studio_id", "dancer_id", "lesson_id", "started_at", "take_id"),
        Index("ix_progress_takes_in_state", "studio_id", "state"),
        {"info": {"erased_in_steps": True}},
    )

    take_id: Mapped[Key]
    studio_id: Mapped[_PlainId]
    dancer_id: Mapped[Owner]
    lesson_id: Mapped[_PlainId]
    lesson_version: Mapped[_Number]
    steps_version: Mapped[int | None]  # the lesson's first version with these steps, where that is known
    level: Mapped[int] = mapped_column(default=0, server_default="0")
    source: Mapped[int]
    state: Mapped[int]
    failure: Mapped[_Text]
    started_at: Mapped[Time]
    ended_at: Mapped[datetime | None]  # when the rig was told to stop, or the video was handed in
    due_at: Mapped[datetime | None] = mapped_column(index=True)  # when the sweep next looks at it
    settled: Mapped[_Flag]  # its motion and timeline will not change again
    revision: Mapped[_Number]
    motion_number: Mapped[int | None]  # names the blob

    rig_id: Mapped[_PlainId]
    screen_id: Mapped[_PlainId]
    calibration_version: Mapped[_Number]
    music_end_s: Mapped[float | None]
    end_guessed: Mapped[_Flag]
    partial: Mapped[_Flag]
    chunk_count: Mapped[_Number]
    chunk_bytes: Mapped[_Number]
    last_index: Mapped[int | None]
    changes: Mapped[_Number]  # goes up with each chunk, and each change to the timeline
    assembled_changes: Mapped[_Number]
    # Only of a take of the whole floor, whose `dancer_id` is the teacher who started it.
    rehearsal_id: Mapped[str | None] = mapped_column(String(32), index=True)

    video_kept: Mapped[_Flag]
    music_offsets_s: Mapped[list[float]] = mapped_column(JSON, default=list)

    reviewed_revision: Mapped[int | None]
    scorer_version: Mapped[_Text]
    whole: Mapped[_Flag]
    overall: Mapped[float | None]
    dynamics: Mapped[float | None]
    sharpness: Mapped[float | None]
    scalability: Mapped[float | None]
    timing: Mapped[float | None]
    accuracy: Mapped[float | None]
    stability: Mapped[float | None]

    # A teacher's own, which are shown and counted in place of the model's.
    scored_by_id: Mapped[Mention]
    teacher_overall: Mapped[float | None]
    teacher_scores: Mapped[dict[str, float] | None] = mapped_column(JSON(none_as_null=True))

    @property
    def has_every_chunk(self) -> bool:
        return self.last_index is not None and self.chunk_count > self.last_index

    @property
    def chunk_table(self) -> "type[ChunkRow] | type[FloorChunkRow]":
        return FloorChunkRow if self.rehearsal_id else ChunkRow


class OfTake:
    """A row that belongs to a take."""

    take_id: Mapped[Key] = mapped_column(sort_order=-2)
    studio_id: Mapped[Id] = mapped_column(sort_order=-1)
    dancer_id: Mapped[Owner] = mapped_column(sort_order=-1)


class TimelineRow(OfTake, Row):
    __tablename__ = "progress_timelines"

    end_s: Mapped[float | None]
    marks: Mapped[list[dict[str, float]]] = mapped_column(JSON)


class _Chunk(OfTake):
    """Kept until its take is settled."""

    index: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    message: Mapped[bytes]


class ChunkRow(_Chunk, Row):
    __tablename__ = "progress_chunks"


class FloorChunkRow(_Chunk, Row):
    """Nobody has yet said whose motion it holds, so it is in no export and no backup."""

    __tablename__ = "progress_floor_chunks"
    __table_args__ = ({"info": {"housekeeping": True, "not_backed_up": True}},)


class ReviewRow(OfTake, Row):
    __tablename__ = "progress_reviews"

    summary: Mapped[str]
    review: Mapped[str]


class RatingRow(OfTake, Row):
    __tablename__ = "progress_ratings"
    __table_args__ = (Index("ix_progress_ratings_of_teacher", "studio_id", "teacher_id", "take_id"),)

    rating_id: Mapped[Key]
    teacher_id: Mapped[Mention]
    rated_at: Mapped[Time]
    scores: Mapped[dict[str, float]] = mapped_column(JSON)
    marks: Mapped[list[dict[str, Any]] | None] = mapped_column(JSON)  # see ratings/marks.py


class TidyingRow(OfTake, Row):
    """A take's folder may hold blobs that are no longer wanted. It is tidied when due, and once more at `last_at`."""

    __tablename__ = "progress_tidyings"
    __table_args__ = ({"info": {"housekeeping": True}},)

    due_at: Mapped[Time] = mapped_column(index=True)
    last_at: Mapped[Time]


class ForgettingRow(Row):
    """A take that is gone from here, and that its rig may still hold part of."""

    __tablename__ = "progress_forgettings"
    __table_args__ = ({"info": {"outlives_erasure": True}},)

    take_id: Mapped[Key]
    studio_id: Mapped[Id]
    rig_id: Mapped[_PlainId]


class RescoringRow(Row):
    """How far back a studio's takes have been queued for this scorer."""

    __tablename__ = "progress_rescorings"
    __table_args__ = ({"info": {"housekeeping": True}},)

    studio_id: Mapped[Key]
    scorer_version: Mapped[str]
    page_token: Mapped[str]


class JournalRow(Noted, Row):
    __tablename__ = "progress_journal"
