"""Finishes erasures that an older release made, which reached only the tables and columns that it knew."""

import time
from collections.abc import Iterable

from sqlalchemy import Table, literal, select

from eightcount_service.database import Database, erasure_digest
from eightcount_service.upkeep import erasable_tables, erase_from, forget_mentions, member_columns

EVERY_S = 15 * 60
_LONGEST_REST_S = 24 * 3600
_AT_ONCE = 500


class Leftovers:
    def __init__(self, database: Database) -> None:
        self._database, self._due_s, self._rest_s = database, 0.0, EVERY_S

    async def sweep(self) -> None:
        """Ever more rarely, since the older release's replicas go soon after this one starts."""
        if time.monotonic() >= self._due_s:
            await remove_leftovers(self._database)
            self._due_s, self._rest_s = time.monotonic() + self._rest_s, min(4 * self._rest_s, _LONGEST_REST_S)


async def remove_leftovers(database: Database) -> None:
    async with database.reading() as session:
        if not await session.scalar(select(database.erased.c.digest).limit(1)):
            return
    for table in erasable_tables(database):
        in_steps = table.info.get("erased_in_steps")
        found = await _erased_in(database, table, ["mention"] if in_steps else ["studio", "owner", "mention"])
        for studio_id, member_id in found:
            async with database.locking(studio_id) as session:
                await (forget_mentions if in_steps else erase_from)(session, table, studio_id, member_id)
        if found:
            await database.wipe_log()


async def _erased_in(database: Database, table: Table, kinds: Iterable[str]) -> set[tuple[str, str]]:
    """As (studio, member), with no member for a whole studio. It reads each member's id once, and no rows."""
    erased, studio, found = database.erased.c.digest, table.c.studio_id, set[tuple[str, str]]()
    queries = [select(studio, column).where(column != "") for kind in kinds for column in member_columns(table, kind)]
    if "studio" in kinds:
        queries.append(select(studio, literal("")))
    async with database.reading() as session:
        for query in queries:
            async for rows in (await session.stream(query.distinct())).partitions(_AT_ONCE):
                whose = {erasure_digest(*row): (row[0], row[1]) for row in rows}
                found.update(whose[each] for each in await session.scalars(select(erased).where(erased.in_(whose))))
    return found
