from sqlalchemy.orm import DeclarativeBase

from eightcount_service.tables import metadata_for

metadata = metadata_for("studio")


class Row(DeclarativeBase):
    metadata = metadata
