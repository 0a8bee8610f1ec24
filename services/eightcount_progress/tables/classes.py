"""Classes, homework, and what teachers say of a take."""

from sqlalchemy import Index, Integer, String
from sqlalchemy.orm import Mapped, mapped_column

from eightcount_api.v1.common_pb2 import Level
from eightcount_progress.tables.takes import OfTake, Row
from eightcount_service.tables import Id, Key, Mention, Owner, Time


class ClassRow(Row):
    __tablename__ = "progress_classes"

    class_id: Mapped[Key]
    studio_id: Mapped[Id]
    name: Mapped[str]
    level: Mapped[Level.ValueType] = mapped_column(Integer)
    made_at: Mapped[Time]


class EnrolmentRow(Row):
    __tablename__ = "progress_enrolments"

    class_id: Mapped[Key]
    dancer_id: Mapped[Owner] = mapped_column(primary_key=True)
    studio_id: Mapped[Id]
    joined_at: Mapped[Time]


class DancerLevelRow(Row):
    __tablename__ = "progress_dancer_levels"

    dancer_id: Mapped[Owner] = mapped_column(primary_key=True, index=False)
    studio_id: Mapped[Id]
    level: Mapped[Level.ValueType] = mapped_column(Integer)


class AssignmentRow(Row):
    __tablename__ = "progress_assignments"

    assignment_id: Mapped[Key]
    studio_id: Mapped[Id]
    class_id: Mapped[Id]
    lesson_id: Mapped[str] = mapped_column(String(32))
    note: Mapped[str]
    made_at: Mapped[Time]
    starts_at: Mapped[Time]
    due_on: Mapped[str] = mapped_column(String(10))
    due_at: Mapped[Time] = mapped_column(info={"expires": True})


class CommentRow(OfTake, Row):
    __tablename__ = "progress_comments"
    __table_args__ = (Index(None, "studio_id", "comment_id"), Index(None, "studio_id", "dancer_id", "written_at"))

    comment_id: Mapped[Key]
    teacher_id: Mapped[Mention]
    count: Mapped[int]
    text: Mapped[str]
    written_at: Mapped[Time]
    read_by_dancer: Mapped[bool]
    read_by_guardian: Mapped[bool]
