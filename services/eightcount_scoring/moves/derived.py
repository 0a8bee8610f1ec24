"""What is worked out once for each version of a lesson: in the background, since no page waits for long."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

from google.protobuf.message import Message
from sqlalchemy import select

from eightcount_api.errors import NotFoundError, UnavailableError
from eightcount_api.v1.lessons_pb2 import LessonMaterial
from eightcount_scoring.moves.dances import Dances
from eightcount_scoring.tables.moves import Derived
from eightcount_service.runtime import Runtime

PAGE_WAIT_S = 0.1
_RETRY_FAILURE_S = 60

log = logging.getLogger(__name__)

# A lesson's id, and one of its versions.
Version = tuple[str, int]
Derive = Callable[[LessonMaterial], Awaitable[Message]]


class Known(NamedTuple):
    message: bytes  # empty where there is none, and by an earlier method while `updating`
    updating: bool


class Derivations:
    def __init__(self, runtime: Runtime, dances: Dances, table: type[Derived]) -> None:
        self._database, self._dances, self._table = runtime.database, dances, table
        self._tasks: dict[tuple[str, Version, str], asyncio.Task[bytes]] = {}
        self._turns = runtime.turns
        # A studio's backlog waits here, so that its other calls pass between two lessons.
        self._backlogs: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._latest_methods: dict[str, str] = {}
        runtime.exits.push_async_callback(self._stop)

    async def of(
        self, studio_id: str, versions: Sequence[Version], method: str, derive: Derive, wait_s: float = PAGE_WAIT_S
    ) -> list[Known]:
        stored = await self._stored(studio_id, versions)
        self._latest_methods[studio_id] = method
        stale = [each for each in versions if each not in stored or stored[each].method != method]
        tasks = {each: self._task(studio_id, each, method, derive) for each in stale}
        if tasks:
            await asyncio.wait(tasks.values(), timeout=wait_s)

        def known(version: Version) -> Known:
            task = tasks.get(version)
            if task and task.done() and not task.cancelled():
                return Known(task.result(), updating=False)
            return Known(stored[version].message if version in stored else b"", updating=task is not None)

        return [known(each) for each in versions]

    async def _stored(self, studio_id: str, versions: Sequence[Version]) -> dict[Version, Derived]:
        table = self._table
        query = select(table).where(table.studio_id == studio_id, table.lesson_id.in_({each for each, _ in versions}))
        async with self._database.reading() as session:
            return {(row.lesson_id, row.version): row for row in await session.scalars(query)}

    def _task(self, studio_id: str, version: Version, method: str, derive: Derive) -> asyncio.Task[bytes]:
        def forget(task: asyncio.Task[bytes]) -> None:
            has_failed = not task.cancelled() and not task.result()
            task.get_loop().call_later(_RETRY_FAILURE_S if has_failed else 0, self._tasks.pop, key)

        if (key := (studio_id, version, method)) not in self._tasks:
            self._tasks[key] = asyncio.create_task(self._in_turn(studio_id, version, method, derive))
            self._tasks[key].add_done_callback(forget)
        return self._tasks[key]

    async def _in_turn(self, studio_id: str, version: Version, method: str, derive: Derive) -> bytes:
        """Empty if it failed. It is cancelled where the next call should try again."""
        async with self._backlogs[studio_id]:
            if method != self._latest_methods[studio_id]:
                raise asyncio.CancelledError
            try:
                return await self._derive_and_store(studio_id, version, method, derive)
            except UnavailableError:
                raise asyncio.CancelledError from None
            except NotFoundError:
                log.debug("A lesson has been erased")
            except Exception:
                log.exception("%s could not be worked out", self._table.__name__)
            return b""

    async def _derive_and_store(self, studio_id: str, version: Version, method: str, derive: Derive) -> bytes:
        material = await self._dances.material(studio_id, *version)
        row, teacher_id = self._table(), material.lesson.teacher_id
        row.lesson_id, row.version = version
        row.studio_id, row.teacher_id, row.method = studio_id, teacher_id, method
        async with self._turns.of(studio_id):
            row.message = (await derive(material)).SerializeToString()
        async with self._database.writing(studio_id, teacher_id) as session:
            await session.merge(row)
        return row.message

    async def _stop(self) -> None:
        for task in self._tasks.values():
            task.cancel()
        await asyncio.gather(*self._tasks.values(), return_exceptions=True)
