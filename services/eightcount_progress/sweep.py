"""Deadlines, and whatever a replica left unfinished."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import TypeVar

from sqlalchemy import inspect, select

from eightcount_api.errors import NotFoundError, UnavailableError
from eightcount_progress import deadlines
from eightcount_progress.tables.rehearsals import RehearsalRow, RehearsalTidyingRow
from eightcount_progress.tables.takes import TakeRow, TidyingRow
from eightcount_service.database import Database
from eightcount_service.tables import now

_AT_ONCE = 4

Due = TypeVar("Due", TakeRow, TidyingRow, RehearsalRow, RehearsalTidyingRow)
log = logging.getLogger(__name__)


async def sweep(database: Database, table: type[Due], attend: Callable[[Due], Awaitable[None]]) -> None:
    """Each row that is due is put off first, so replicas share the work, and one that fails holds up no other."""
    began_at = now()

    async def claim_and_attend(studio_id: str, key: str) -> None:
        async with database.locking(studio_id) as session:
            row = await session.get(table, key)
            if not row or not row.due_at or row.due_at > began_at:
                return
            row.due_at = now() + deadlines.TAKEOVER
        try:
            await attend(row)
        except (NotFoundError, UnavailableError) as refusal:
            log.debug("The sweep left a row: %s", refusal)
        except Exception:
            log.exception("The sweep failed on a row")

    query = select(table.studio_id, *inspect(table).primary_key).where(table.due_at <= began_at).order_by(table.due_at)
    while True:
        async with database.reading() as session:
            due = (await session.execute(query.limit(_AT_ONCE))).all()
        if not due:
            return
        await asyncio.gather(*(claim_and_attend(*row) for row in due))
