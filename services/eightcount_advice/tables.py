"""The advice service's tables."""

from sqlalchemy import JSON, Index, String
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


class EditRow(Row):
    """What a studio has changed of a tip, built in or its own."""

    __tablename__ = "advice_edits"

    studio_id: Mapped[Key]
    tip: Mapped[str] = mapped_column(primary_key=True)
    text: Mapped[str | None]
    off: Mapped[bool]


class GivenRow(Row):
    """The tip that a take got, and as much of the take as measuring a tip's effect needs."""

    __tablename__ = "advice_given"
    __table_args__ = (Index("ix_advice_given_effects", "studio_id", "tip", "wording", "dancer_id", "change"),)

    take_id: Mapped[Key]
    studio_id: Mapped[Id]
    dancer_id: Mapped[Owner]
    started_at: Mapped[Time] = mapped_column(info={"expires": True})
    tip: Mapped[str]
    # Tells a tip's rewordings apart. Empty for its first words.
    wording: Mapped[str] = mapped_column(String(16), default="", server_default="")
    criterion: Mapped[str]
    text: Mapped[str]
    # Takes can be compared when this is the same: lesson, version, source, scorer and level. None unless whole.
    series: Mapped[str | None]
    scores: Mapped[dict[str, float]] = mapped_column(JSON)
    partial: Mapped[bool]
    change: Mapped[float | None]
