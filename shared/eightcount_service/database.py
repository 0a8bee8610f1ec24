"""One service's tables, in SQLite or Postgres."""

import asyncio
import hashlib
import zlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from typing import Any

from sqlalchemy import MetaData, event, exc, func, insert, make_url, select, text
from sqlalchemy.ext.asyncio import AsyncEngine, AsyncSession, create_async_engine

from eightcount_api import subjects
from eightcount_api.errors import NotFoundError, UnavailableError
from eightcount_service import sqlite
from eightcount_service.logs import request_id
from eightcount_service.metrics import REACHABLE
from eightcount_service.settings import Settings
from eightcount_service.tables import now
from eightcount_service.traces import traced

_DOWN = "The database cannot be reached. Try again in a moment."
# Postgres's classes of error: connection, rolled back, out of resources, shutting down. Then, a lock timed out.
_PASSING_STATES = ("08", "40", "53", "57", "55P03")


class Database:
    def __init__(self, service: str, metadata: MetaData, settings: Settings) -> None:
        self.service, self.metadata = service, metadata
        self.outbox, self.failures, self.erased = (
            metadata.tables[f"{service}_{name}"] for name in ("outbox", "failures", "erased")
        )
        self.engine = _postgres(settings) if settings.database_url else _sqlite(service, settings)
        self.is_sqlite = settings.database_url is None
        self.announced = asyncio.Event()
        # SQLite's own way of waiting for a writer is to sleep and look again.
        self._one_writer = asyncio.Lock() if self.is_sqlite else nullcontext()

    @asynccontextmanager
    async def reading(self) -> AsyncIterator[AsyncSession]:
        """All its queries see one moment, so that a take's scores and its review, say, belong together."""
        async with self.connected(isolation_level=None if self.is_sqlite else "REPEATABLE READ") as session:
            if self.is_sqlite:
                await sqlite.begin_reading(session)
            yield session

    @asynccontextmanager
    async def connected(self, isolation_level: str | None = None) -> AsyncIterator[AsyncSession]:
        """On SQLite, no transaction has begun."""
        options = {"isolation_level": isolation_level} if isolation_level else None
        async with _closing(AsyncSession(self.engine, expire_on_commit=False)) as session:
            try:
                await session.connection(execution_options=options)
            except Exception as error:
                REACHABLE.labels("database").set(0)
                raise UnavailableError(_DOWN) from error
            REACHABLE.labels("database").set(1)
            try:
                yield session
            except (exc.DBAPIError, ConnectionError, TimeoutError) as error:
                if isinstance(error, exc.DBAPIError) and not _is_passing(error):
                    raise
                raise UnavailableError(_DOWN) from error

    @asynccontextmanager
    async def locking(self, studio_id: str) -> AsyncIterator[AsyncSession]:
        """A transaction. Those of one studio run one at a time across all replicas, so keep it short: no calls."""
        async with self._one_writer, self.connected() as session:
            lock = func.pg_advisory_xact_lock(zlib.crc32(f"{self.service} {studio_id}".encode()))
            await session.execute(text("BEGIN IMMEDIATE") if self.is_sqlite else select(lock))
            yield session
            await session.commit()
            if session.info.get("announced"):
                self.announced.set()

    @asynccontextmanager
    async def writing(self, studio_id: str, *member_ids: str) -> AsyncIterator[AsyncSession]:
        """As `locking`, but NotFoundError if the studio or one of these members has been erased."""
        async with self.locking(studio_id) as session:
            digests = [erasure_digest(studio_id, each) for each in ("", *member_ids)]
            if await session.scalar(select(self.erased.c.digest).where(self.erased.c.digest.in_(digests))):
                raise NotFoundError("That has been erased.")
            yield session

    async def announce(self, session: AsyncSession, studio_id: str, kind: subjects.Event, item_id: str) -> None:
        """The event is published if and only if this transaction commits."""
        subject = subjects.event(studio_id, kind, item_id)
        row = {"studio_id": studio_id, "subject": subject, "request_id": request_id.get()}
        with traced(f"announce {kind}", "PRODUCER") as step:
            step.attributes["eightcount.item_id"] = item_id
            await session.execute(insert(self.outbox).values(**row, id=step.message_id(), made_at=now()))
        session.info["announced"] = True

    async def wipe_log(self) -> None:
        """SQLite's write-ahead log holds deleted rows until it is emptied."""
        if self.is_sqlite:
            async with self._one_writer, self.connected() as session:
                if await session.scalar(text("PRAGMA wal_checkpoint(TRUNCATE)")):
                    raise UnavailableError("The database is busy. Try again in a moment.")


def digest(an_id: str) -> str:
    return hashlib.sha256(an_id.encode()).hexdigest()


def erasure_digest(studio_id: str, member_id: str) -> str:
    """With no member, of the whole studio. It names the studio, so that one cannot bar another's member."""
    return digest(studio_id + member_id)


@asynccontextmanager
async def _closing(session: AsyncSession) -> AsyncIterator[AsyncSession]:
    """Closing rolls back. If the connection has died, so has its transaction, and what was read still stands."""
    try:
        yield session
    finally:
        # Shielded, as the session's own exit is, so that a cancelled call gives its connection back.
        await asyncio.shield(_close(session))


async def _close(session: AsyncSession) -> None:
    try:
        await session.close()
    except exc.DBAPIError:
        await session.invalidate()


def _is_passing(error: exc.DBAPIError) -> bool:
    state = getattr(error.orig, "sqlstate", None) or ""
    # asyncpg's own complaint about a connection on which the server has said its last words.
    if isinstance(error, exc.InternalError) and not state:
        return True
    return error.connection_invalidated or isinstance(error, exc.OperationalError) or state.startswith(_PASSING_STATES)


def _postgres(settings: Settings) -> AsyncEngine:
    assert settings.database_url
    url = make_url(settings.database_url.get_secret_value()).set(drivername="postgresql")
    # asyncpg reads libpq's options, such as sslmode, only from a URL of its own.
    arguments = {"dsn": url.render_as_string(hide_password=False), "timeout": 5, "command_timeout": 120}
    return create_async_engine(
        "postgresql+asyncpg://", connect_args=arguments, pool_pre_ping=True, pool_timeout=5, hide_parameters=True
    )


def _sqlite(service: str, settings: Settings) -> AsyncEngine:
    path = settings.folder / "databases" / f"{service}.sqlite"
    path.parent.mkdir(parents=True, exist_ok=True)
    url = make_url("sqlite+aiosqlite://").set(database=str(path))
    # A connection past the pool's size would be opened, with a thread of its own, for each query of a busy moment.
    pool = {"pool_size": 15, "max_overflow": 0, "pool_use_lifo": True, "pool_timeout": 5}
    engine = create_async_engine(url, async_creator=lambda: sqlite.Connection(path), **pool, hide_parameters=True)

    @event.listens_for(engine.sync_engine, "connect")
    def prepare(connection: Any, _: object) -> None:
        for pragma in ("journal_mode = WAL", "secure_delete = ON"):
            connection.execute(f"PRAGMA {pragma}")

    return engine
