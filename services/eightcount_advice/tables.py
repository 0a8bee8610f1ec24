"""The advice service's tables."""

from sqlalchemy import JSON
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

from eightcount_service.tables import Id, Key, Owner, Time, metadata_for

metadata = metadata_for("advice")


class Row(DeclarativeBase):
    metadata = metadata


class TipRow(Row):
    """A teacher's own tip."""

    __tablename__ = "advice_tips"

    tip_id: Mapped[Key]
    studio_id: Mapped[Id]
    criterion: Mapped[str]
    text: Mapped[str]
    added_at: Mapped[Time]


class GivenRow(Row):
    """The tip that a take got, and as much of the take as measuring a tip's effect needs."""

    __tablename__ = "advice_given"

    take_id: Mapped[Key]
    studio_id: Mapped[Id]
    dancer_id: Mapped[Owner]
    started_at: Mapped[Time] = mapped_column(info={"expires": True})
    tip: Mapped[str]
    criterion: Mapped[str]
    text: Mapped[str]
    # Takes can be compared when this is the same: lesson, version, source and scorer. None unless the take is whole.
    series: Mapped[str | None]
    scores: Mapped[dict[str, float]] = mapped_column(JSON)
    partial: Mapped[bool]
    change: Mapped[float | None]
