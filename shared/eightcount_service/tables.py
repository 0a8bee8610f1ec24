"""Column types that export and erasure understand, and the tables that every service keeps.

Every table has a `studio_id`. A row with an `Owner` column is that member's: it is exported to them and erased with
them. A `Mention` of an erased member becomes null. A column marked SECRET is never exported. The rows of a
table marked `erased_in_steps` outlast the start of an erasure, since rigs have to be reached through them.
"""

from datetime import UTC, datetime
from typing import Annotated

from sqlalchemy import BigInteger, Column, DateTime, Dialect, Integer, MetaData, String, Table, TypeDecorator
from sqlalchemy.orm import mapped_column

SECRET = {"secret": True}


class UtcTime(TypeDecorator[datetime]):
    """SQLite forgets time zones."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


Key = Annotated[str, mapped_column(String(32), primary_key=True)]
Id = Annotated[str, mapped_column(String(32), index=True)]
Owner = Annotated[str, mapped_column(String(32), index=True, info={"member": "owner"})]
Mention = Annotated[str | None, mapped_column(String(32), info={"member": "mention"})]
Time = Annotated[datetime, mapped_column(UtcTime)]


def now() -> datetime:
    return datetime.now(UTC)


def metadata_for(service: str) -> MetaData:
    """Services may share one database, so each table's name starts with its service's."""
    names = {"ix": "ix_%(table_name)s_%(column_0_N_name)s", "uq": "uq_%(table_name)s_%(column_0_N_name)s"}
    metadata = MetaData(naming_convention=names | {"pk": "pk_%(table_name)s"})
    housekeeping = {"housekeeping": True}
    Table(
        f"{service}_outbox",
        metadata,
        Column("id", String(32), primary_key=True),
        Column("studio_id", String(32), nullable=False),
        Column("subject", String, nullable=False),
        Column("request_id", String(32), nullable=False),
        Column("made_at", UtcTime, nullable=False, index=True),
        info=housekeeping,
    )
    Table(
        f"{service}_failures",
        metadata,
        Column("consumer", String, primary_key=True),
        Column("subject", String, primary_key=True),
        Column("sequence", BigInteger, primary_key=True, autoincrement=False),
        Column("studio_id", String(32), nullable=False),
        Column("attempts", Integer, nullable=False),
        Column("error", String, nullable=False),
        Column("parked_at", UtcTime),
        info=housekeeping | {"erased_in_steps": True},
    )
    # Hashes of erased members' and studios' ids, so that a message that comes late cannot bring them back.
    Table(f"{service}_erased", metadata, Column("digest", String(64), primary_key=True), info=housekeeping)
    return metadata
