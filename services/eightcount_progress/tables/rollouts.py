"""Which scorer is current, and how far the re-scoring with it has come."""

from sqlalchemy import String
from sqlalchemy.orm import Mapped, mapped_column

from eightcount_progress.tables.takes import Row
from eightcount_service.tables import Key, Time


class ScorerRow(Row):
    __tablename__ = "progress_scorers"
    __table_args__ = ({"info": {"housekeeping": True}},)

    scorer_version: Mapped[str] = mapped_column(primary_key=True)
    studio_id: Mapped[str] = mapped_column(String(32), default="")  # it is no studio's
    current: Mapped[bool] = mapped_column(default=False)
    heard_at: Mapped[Time]
    heard_since: Mapped[Time]  # without a break


class RolloutRow(Row):
    """The one studio whose takes are being re-scored. Between two rounds of the studios, it names none."""

    __tablename__ = "progress_rollouts"
    __table_args__ = ({"info": {"housekeeping": True}},)

    studio_id: Mapped[Key]
    takes_left: Mapped[int]
    move_on_at: Mapped[Time]
