"""Named moves and their examples, and what has been worked out for each version of a lesson."""

from datetime import datetime

from sqlalchemy import Double, String
from sqlalchemy.orm import Mapped, mapped_column

from eightcount_scoring.tables.base import Row
from eightcount_service.tables import Id, Key, Owner, Time, UtcTime


class MoveRow(Row):
    __tablename__ = "scoring_moves"

    move_id: Mapped[Key]
    studio_id: Mapped[Id]
    name: Mapped[str]


class ExampleRow(Row):
    """A mark on a lesson or a take. The motion stays where it is, and so goes when they do."""

    __tablename__ = "scoring_move_examples"

    example_id: Mapped[Key]
    studio_id: Mapped[Id]
    move_id: Mapped[Id]
    dancer_id: Mapped[Owner]  # of a lesson, its teacher
    lesson_id: Mapped[str] = mapped_column(String(32))
    lesson_version: Mapped[int]
    take_id: Mapped[Id]
    take_started_at: Mapped[datetime | None] = mapped_column(UtcTime, info={"expires": True})
    start_s: Mapped[float] = mapped_column(Double)
    end_s: Mapped[float] = mapped_column(Double)
    first_count: Mapped[int | None]
    last_count: Mapped[int | None]
    figures: Mapped[str]  # a JSON list of the message Figure
    marked_at: Mapped[Time]


class Derived:
    """A message that can be worked out again from a lesson's version, and is whenever `method` is not today's."""

    __table_args__ = ({"info": {"housekeeping": True}},)

    lesson_id: Mapped[Key]
    version: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    studio_id: Mapped[Id]
    teacher_id: Mapped[Owner]
    method: Mapped[str]
    message: Mapped[bytes]


class KeyPosesRow(Derived, Row):
    __tablename__ = "scoring_lesson_key_poses"


class LessonMovesRow(Derived, Row):
    __tablename__ = "scoring_lesson_moves"
