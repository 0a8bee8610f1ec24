"""What the rating tool keeps, besides the ratings of takes."""

from typing import Any

from sqlalchemy import JSON, Index
from sqlalchemy.orm import Mapped, mapped_column

from eightcount_progress.tables.takes import Row
from eightcount_service.tables import Id, Key, Mention, Time


class SchemeRow(Row):
    """A studio without one rates the six criteria from 1 to 10."""

    __tablename__ = "progress_rating_schemes"

    studio_id: Mapped[Key]
    scheme: Mapped[dict[str, Any]] = mapped_column(JSON)


class VideoRatingRow(Row):
    """One teacher's marks for a video that stays on their own computer."""

    __tablename__ = "progress_video_ratings"
    __table_args__ = (Index("ix_progress_video_ratings_of_video", "studio_id", "video"),)

    rating_id: Mapped[Key]
    studio_id: Mapped[Id]
    video: Mapped[str]  # folded
    teacher_id: Mapped[Mention]
    rated_at: Mapped[Time]
    marks: Mapped[list[Any]] = mapped_column(JSON)
