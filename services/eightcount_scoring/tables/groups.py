"""Studios' fits of synchrony to their ratings."""

from sqlalchemy import JSON
from sqlalchemy.orm import Mapped, mapped_column

from eightcount_scoring.tables.base import Row
from eightcount_service.tables import Key, Time


class SynchronyFitRow(Row):
    """The fit in use. It holds the rated counts' limb distances, so it lasts only while it may have them all."""

    __tablename__ = "scoring_synchrony_fits"

    studio_id: Mapped[Key]
    fit: Mapped[str]  # a Fit, as JSON
    rehearsal_ids: Mapped[list[str]] = mapped_column(JSON)
    made_at: Mapped[Time]
