"""The calibration service's tables."""

from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

from eightcount_service.tables import Id, Key, Mention, Owner, Time, metadata_for

metadata = metadata_for("calibration")


class Row(DeclarativeBase):
    metadata = metadata


class CalibrationRow(Row):
    __tablename__ = "calibration_calibrations"

    calibration_id: Mapped[Key]
    studio_id: Mapped[Id]
    rig_id: Mapped[Id]
    walker_id: Mapped[Mention]
    height_m: Mapped[float | None]  # the walker's, kept only until the walk is solved
    state: Mapped[int]
    version: Mapped[int] = mapped_column(default=0)
    verdict: Mapped[str] = mapped_column(default="")
    cameras: Mapped[str] = mapped_column(default="")
    started_at: Mapped[Time]


class WalkPartRow(Row):
    """The walker's movement, kept only until it is solved."""

    __tablename__ = "calibration_walk_parts"

    calibration_id: Mapped[Key]
    index: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    studio_id: Mapped[Id]
    walker_id: Mapped[Owner]
    data: Mapped[bytes]
    received_at: Mapped[Time] = mapped_column(info={"expires": True})
