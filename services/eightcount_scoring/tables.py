"""The scoring service's tables."""

from sqlalchemy.orm import DeclarativeBase

from eightcount_service.tables import metadata_for

metadata = metadata_for("scoring")


class Row(DeclarativeBase):
    metadata = metadata
