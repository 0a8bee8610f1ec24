"""Export, erasure and retention of one service's rows, by the column types of tables.py."""

import asyncio
import base64
import json
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import IO, Any

from google.protobuf.empty_pb2 import Empty
from sqlalchemy import Column, ColumnElement, RowMapping, Table, and_, delete, false, func, insert, or_, select, update
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount_api.v1 import upkeep_pb2 as pb
from eightcount_service.blobs import Blobs, export_folder
from eightcount_service.database import Database, erasure_digest
from eightcount_service.identity import Caller

_ROWS_AT_ONCE = 200
_PARKED_SHOWN = 100


class Upkeep:
    """A service with more to do, on a stream or a rig, extends it. Studio deletes the blobs."""

    def __init__(self, database: Database, blobs: Blobs) -> None:
        self.database, self.blobs = database, blobs

    async def erase(self, request: pb.EraseRequest, caller: Caller) -> pb.EraseResponse:
        await self.erase_rows(caller.studio_id, request.member_id)
        return pb.EraseResponse()

    async def erase_rows(self, studio_id: str, member_id: str, *, spare: Sequence[str] = ()) -> None:
        """With no member, the whole studio's. `spare` names tables that are needed a little longer."""
        await self.bar(studio_id, member_id)
        async with self.database.locking(studio_id) as session:
            for table in erasable_tables(self.database):
                if table.name not in spare:
                    await erase_from(session, table, studio_id, member_id)
        await self.database.wipe_log()

    async def bar(self, studio_id: str, member_id: str) -> None:
        """From now on, `Database.writing` refuses this member, or with none this studio."""
        async with self.database.locking(studio_id) as session:
            await bar_in(session, self.database, erasure_digest(studio_id, member_id))

    async def export(self, request: pb.ExportRequest, caller: Caller) -> Empty:
        for table in erasable_tables(self.database):
            if table.info.get("housekeeping"):
                continue
            columns = [column for column in table.c if not column.info.get("secret")]
            query = select(*columns).where(_owned(table, caller.studio_id, request.member_id))
            with self.blobs.scratch_folder() as folder:
                path = folder / f"{table.name}.jsonl"
                with path.open("w", encoding="utf-8") as file:
                    async with self.database.reading() as session:
                        async for rows in (await session.stream(query)).mappings().partitions(_ROWS_AT_ONCE):
                            await asyncio.to_thread(write_rows, file, rows)
                if path.stat().st_size:
                    await self.blobs.put(f"{export_folder(caller.studio_id, request.export_id)}/{path.name}", path)
        return Empty()

    async def expire(self, request: pb.ExpireRequest, caller: Caller) -> Empty:
        """Deletes the rows whose column marked `expires` is from before the studio's retention period."""
        before = request.takes_before.ToDatetime(UTC)
        async with self.database.locking(caller.studio_id) as session:
            for table in self.database.metadata.sorted_tables:
                for column in (column for column in table.c if column.info.get("expires")):
                    await session.execute(delete(table).where(table.c.studio_id == caller.studio_id, column < before))
        return Empty()

    async def list_parked(self, request: Empty, caller: Caller) -> pb.ParkedMessages:
        failures = self.database.failures
        columns = (failures.c[field.name] for field in pb.ParkedMessage.DESCRIPTOR.fields)
        query = select(*columns).where(failures.c.parked_at.is_not(None)).order_by(failures.c.parked_at.desc())
        async with self.database.reading() as session:
            rows = (await session.execute(query.limit(_PARKED_SHOWN))).mappings()
            total = await session.scalar(select(func.count(failures.c.parked_at)))
        return pb.ParkedMessages(messages=[pb.ParkedMessage(**row) for row in rows], total=total or 0)


def erasable_tables(database: Database) -> list[Table]:
    tables = reversed(database.metadata.sorted_tables)
    return [table for table in tables if table is not database.erased and not table.info.get("outlives_erasure")]


async def bar_in(session: AsyncSession, database: Database, barred: str) -> None:
    await session.execute(delete(database.erased).where(database.erased.c.digest == barred))
    await session.execute(insert(database.erased).values(digest=barred))


async def erase_from(session: AsyncSession, table: Table, studio_id: str, member_id: str) -> None:
    await session.execute(delete(table).where(_owned(table, studio_id, member_id)))
    await forget_mentions(session, table, studio_id, member_id)


async def forget_mentions(session: AsyncSession, table: Table, studio_id: str, member_id: str) -> None:
    for column in member_columns(table, "mention"):
        mentions = table.c.studio_id == studio_id, column == member_id
        await session.execute(update(table).where(*mentions).values({column: None}))


def member_columns(table: Table, kind: str) -> list[Column[Any]]:
    return [column for column in table.c if column.info.get("member") == kind]


def _owned(table: Table, studio_id: str, member_id: str) -> ColumnElement[bool]:
    in_studio = table.c.studio_id == studio_id
    owners = (column == member_id for column in member_columns(table, "owner"))
    return and_(in_studio, or_(false(), *owners)) if member_id else in_studio


def write_rows(file: IO[str], rows: Sequence[RowMapping]) -> None:
    def as_text(value: bytes | datetime) -> str:
        return base64.b64encode(value).decode() if isinstance(value, bytes) else value.isoformat()

    file.writelines(json.dumps(dict(row), default=as_text, ensure_ascii=False) + "\n" for row in rows)
