"""aiosqlite, with one trip to its thread for most statements.

It takes four: to open a cursor, to execute, to fetch and to close. Each trip costs more than a small query does, and on
a busy machine a transaction's trips add up to a queue for the one writer.
"""

import sqlite3
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self, cast

import aiosqlite
from aiosqlite.context import contextmanager
from sqlalchemy.ext.asyncio import AsyncSession

_ROWS_AHEAD = 256


class Connection(aiosqlite.Connection):
    def __init__(self, path: Path) -> None:
        # Transactions are begun by hand, and cursors are made on the event loop.
        super().__init__(lambda: sqlite3.connect(path, isolation_level=None, check_same_thread=False), _ROWS_AHEAD)
        self._thread.daemon = True

    @contextmanager
    async def cursor(self) -> aiosqlite.Cursor:
        return _Cursor(self, self._conn.cursor())

    async def rollback(self) -> None:
        if self.in_transaction:
            await super().rollback()


async def begin_reading(session: AsyncSession) -> None:
    """With no trip at all, since it takes no lock and reads nothing yet."""
    pooled = await (await session.connection()).get_raw_connection()
    cast(Connection, pooled.driver_connection)._conn.execute("BEGIN")


class _Cursor(aiosqlite.Cursor):
    def __init__(self, connection: Connection, cursor: sqlite3.Cursor) -> None:
        super().__init__(connection, cursor)
        self._ahead: list[sqlite3.Row] = []
        self._has_more = False

    async def execute(self, sql: str, parameters: Any = ()) -> Self:
        self._has_more = True
        self._ahead = await self._execute(lambda: self._cursor.execute(sql, parameters).fetchmany(_ROWS_AHEAD))  # type: ignore[no-untyped-call]
        self._has_more = len(self._ahead) == _ROWS_AHEAD
        return self

    async def fetchone(self) -> sqlite3.Row | None:
        return next(iter(await self.fetchmany(1)), None)

    async def fetchmany(self, size: int | None = None) -> Iterable[sqlite3.Row]:
        size = size or self.arraysize
        rows, self._ahead = self._ahead[:size], self._ahead[size:]
        return [*rows, *await super().fetchmany(size - len(rows))] if self._has_more and len(rows) < size else rows

    async def fetchall(self) -> Iterable[sqlite3.Row]:
        rows, self._ahead = self._ahead, []
        return [*rows, *await super().fetchall()] if self._has_more else rows

    async def close(self) -> None:
        """A statement that has run to its end holds nothing."""
        if self._has_more:
            await super().close()
