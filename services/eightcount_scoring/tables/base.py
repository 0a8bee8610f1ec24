"""What the scoring service's tables share."""

from sqlalchemy.orm import DeclarativeBase

from eightcount_service.tables import metadata_for

metadata = metadata_for("scoring")


class Row(DeclarativeBase):
    metadata = metadata
