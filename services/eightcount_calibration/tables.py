"""The calibration service's tables."""

from sqlalchemy.orm import DeclarativeBase

from eightcount_service.tables import metadata_for

metadata = metadata_for("calibration")


class Row(DeclarativeBase):
    metadata = metadata
