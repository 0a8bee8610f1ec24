"""Lessons, their versions and their uploads. They are the teacher's movement, and so are erased with the teacher."""

from datetime import datetime
from typing import Annotated, Any

from sqlalchemy import JSON, String
from sqlalchemy.orm import Mapped, mapped_column

from eightcount_service.tables import Id, Key, Owner, Time, UtcTime
from eightcount_studio.tables.base import Row

Json = Annotated[dict[str, Any] | None, mapped_column(JSON(none_as_null=True), nullable=True)]


class LessonRow(Row):
    __tablename__ = "studio_lessons"

    lesson_id: Mapped[Key]
    studio_id: Mapped[Id]
    teacher_id: Mapped[Owner]
    title: Mapped[str]
    created_at: Mapped[Time]
    archived: Mapped[bool] = mapped_column(default=False)
    version: Mapped[int] = mapped_column(default=0)  # the newest

    # The latest submission. They count from 1, and one that fails makes no version.
    submission: Mapped[int] = mapped_column(default=0)
    queued_at: Mapped[datetime | None] = mapped_column(UtcTime, index=True)  # None once it is prepared or has failed
    bpm: Mapped[float] = mapped_column(default=0)
    take_id: Mapped[str] = mapped_column(String(32), default="")
    failure: Mapped[str] = mapped_column(default="")
    as_draft: Mapped[bool | None]
    # These three are the messages Preparation, PeopleInView and Place.
    preparation: Mapped[Json]
    people: Mapped[Json]
    chosen: Mapped[Json]

    draft: Mapped[Json]  # a Draft, while it differs from the newest version
    revision: Mapped[int] = mapped_column(default=0, server_default="0")


class LessonVersionRow(Row):
    __tablename__ = "studio_lesson_versions"

    lesson_id: Mapped[Key]
    version: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    studio_id: Mapped[Id]
    teacher_id: Mapped[Owner]
    submission: Mapped[int]
    start_s: Mapped[float]
    end_s: Mapped[float]
    has_music: Mapped[bool]
    first_count: Mapped[int]
    beats_s: Mapped[list[float]] = mapped_column(JSON)
    # As the messages of these names are in JSON.
    markings: Mapped[Json]
    videos: Mapped[list[dict[str, Any]] | None] = mapped_column(JSON)
    draft: Mapped[Json]  # the Draft that it was made from, and that the next one starts as
    # In the submission's folder, where they are not the files that the worker made.
    motion_name: Mapped[str | None]
    counts_name: Mapped[str | None]


class LessonUploadRow(Row):
    """A place that was given out for a file. The file may never come, or come late."""

    __tablename__ = "studio_lesson_uploads"

    lesson_id: Mapped[Key]
    submission: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    kind: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    studio_id: Mapped[Id]
    teacher_id: Mapped[Owner]
    file_name: Mapped[str]
    asked_at: Mapped[Time] = mapped_column(UtcTime, index=True)
    submitted: Mapped[bool] = mapped_column(default=False)
