"""Couples' labels, and the levels that are trained on them."""

from sqlalchemy import String
from sqlalchemy.orm import Mapped, mapped_column

from eightcount_scoring.tables.base import Row
from eightcount_service.tables import Id, Key, Mention, Owner, Time


class CoupleLabelRow(Row):
    __tablename__ = "scoring_couple_labels"

    rehearsal_id: Mapped[Key]
    studio_id: Mapped[Id]
    dancer_id: Mapped[Owner]
    partner_id: Mapped[Owner]
    sequence: Mapped[str]
    level: Mapped[str | None]
    teacher_id: Mapped[Mention]
    labelled_at: Mapped[Time]


class CoupleExampleRow(Row):
    """One recording's part of a trained model. No other copy is kept, so whoever is erased leaves the model."""

    __tablename__ = "scoring_couple_examples"

    rehearsal_id: Mapped[Key]
    sequence: Mapped[str] = mapped_column(String(32), primary_key=True)
    studio_id: Mapped[Id]
    dancer_id: Mapped[Owner]
    partner_id: Mapped[Owner]
    level: Mapped[str]
    features: Mapped[str]  # JSON: the 27 of each eight, null where not scored


class CoupleLevelsRow(Row):
    """How well a sequence's examples predict unseen couples, and by which method."""

    __tablename__ = "scoring_couple_levels"

    studio_id: Mapped[Key]
    sequence: Mapped[str] = mapped_column(String(32), primary_key=True)
    features_version: Mapped[int]
    two_levels: Mapped[bool]
    examples: Mapped[int]  # how many the report is of. Until the next training they only ever get fewer
    report: Mapped[str]  # JSON
    trained_at: Mapped[Time]
