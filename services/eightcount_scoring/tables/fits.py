"""Studios' fits to their ratings."""

from sqlalchemy.orm import Mapped

from eightcount_scoring.tables.base import Row
from eightcount_service.tables import Id, Key, Time


class FitRow(Row):
    """An accepted fit. The studio's newest is in use."""

    __tablename__ = "scoring_fits"

    fit_id: Mapped[Key]
    studio_id: Mapped[Id]
    result: Mapped[str]  # a FitResult, as JSON
    made_at: Mapped[Time]


class RescoreRow(Row):
    """The studio's scorer has changed, and progress has not yet been told."""

    __tablename__ = "scoring_rescores"

    rescore_id: Mapped[Key]
    studio_id: Mapped[Id]
