"""Background work by name, of which one failure does not end the rest."""

import asyncio
import logging
from collections.abc import Coroutine, Hashable
from typing import Any

log = logging.getLogger(__name__)


class Tasks:
    def __init__(self) -> None:
        self._running: dict[asyncio.Task[None], Hashable] = {}

    def start(self, name: Hashable, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._running[task] = name
        task.add_done_callback(self._ended)

    async def wait(self, name: Hashable = None, *, within_s: float | None = None) -> None:
        """With no name, for all of them."""
        if tasks := self._named(name):
            await asyncio.wait(tasks, timeout=within_s)

    async def cancel(self, name: Hashable = None) -> None:
        for task in self._named(name):
            task.cancel()
        await self.wait(name)

    def _named(self, name: Hashable) -> list[asyncio.Task[None]]:
        return [task for task, its_name in self._running.items() if name in (None, its_name)]

    def _ended(self, task: asyncio.Task[None]) -> None:
        del self._running[task]
        if not task.cancelled() and task.exception():
            log.error("Background work failed", exc_info=task.exception())
