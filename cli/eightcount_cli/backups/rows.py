"""Every service's tables at once, to and from JSON Lines."""

import asyncio
import base64
import gzip
import importlib
import json
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount_api.catalog import GRPC_SERVICES
from eightcount_service.database import Database
from eightcount_service.settings import Settings
from eightcount_service.tables import UtcTime
from eightcount_service.upkeep import write_rows

_ROWS_AT_ONCE = 100
_BYTES_AT_ONCE = 2**20

Sessions = dict[str, AsyncSession]


@asynccontextmanager
async def opened(settings: Settings) -> AsyncIterator[dict[str, Database]]:
    """The studio service's comes last: on SQLite, a take's dancer and lesson are then in a snapshot if the take is."""
    async with AsyncExitStack() as exits:
        databases = {}
        for name in reversed(GRPC_SERVICES):
            databases[name] = Database(name, importlib.import_module(f"eightcount_{name}.tables").metadata, settings)
            exits.push_async_callback(databases[name].engine.dispose)
        yield databases


@asynccontextmanager
async def transaction(databases: dict[str, Database], *, writing: bool) -> AsyncIterator[Sessions]:
    """On Postgres, one for all services. On SQLite, one for each file, all begun before anything is read."""
    async with AsyncExitStack() as exits:
        if databases["studio"].is_sqlite:
            sessions = {name: await exits.enter_async_context(each.connected()) for name, each in databases.items()}
            for session in sessions.values():
                await session.execute(sql.text("BEGIN IMMEDIATE" if writing else "BEGIN"))
                await session.execute(sql.text("SELECT count(*) FROM sqlite_master"))
        else:
            session = await exits.enter_async_context(databases["studio"].connected())
            if not writing:
                await session.execute(sql.text("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY"))
            await session.execute(sql.text("SET LOCAL idle_in_transaction_session_timeout = 0"))
            sessions = dict.fromkeys(databases, session)
        yield sessions
        for session in sessions.values():
            await session.commit()


async def dump(session: AsyncSession, table: sql.Table, path: Path) -> int:
    """Returns how many rows. JSON is kept as its text, which tells its null from SQL's."""
    columns = (sql.cast(it, sql.Text).label(it.name) if isinstance(it.type, sql.JSON) else it for it in table.c)
    count, query = 0, sql.select(*columns).execution_options(yield_per=_ROWS_AT_ONCE)
    with gzip.open(path, "wt", compresslevel=3, encoding="utf-8") as file:
        async for rows in (await session.stream(query)).mappings().partitions():
            await asyncio.to_thread(write_rows, file, rows)
            count += len(rows)
    return count


async def load(session: AsyncSession, table: sql.Table, path: Path) -> int:
    """Columns that were added since the backup get what a migration would have given them."""
    count = 0
    with gzip.open(path, "rb") as file:
        while lines := file.readlines(_BYTES_AT_ONCE):
            rows = [{name: _value(table.c[name], it) for name, it in json.loads(line).items()} for line in lines]
            columns = (sql.column(name, _stored_type(table.c[name])) for name in rows[0])
            await session.execute(sql.table(table.name, *columns).insert(), rows)
            count += len(rows)
    return count


def _stored_type(column: sql.Column[Any]) -> Any:
    return sql.JSON(none_as_null=True) if isinstance(column.type, sql.JSON) else column.type


def _value(column: sql.Column[Any], written: Any) -> Any:
    match column.type if written is not None else None:
        case sql.JSON():
            return sql.JSON.NULL if written == "null" else json.loads(written)
        case sql.LargeBinary():
            return base64.b64decode(written)
        case UtcTime():
            return datetime.fromisoformat(written)
    return written
