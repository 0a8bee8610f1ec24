"""Work that holds a whole dance or file in memory is done one piece at a time, however much of it is asked for."""

import asyncio
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import partial
from typing import ParamSpec, TypeVar
from weakref import WeakValueDictionary

Given = ParamSpec("Given")
Result = TypeVar("Result")


class Turns:
    """Load inside the turn, so that those who wait hold nothing. Within one, never wait for another."""

    def __init__(self) -> None:
        self._of_all = asyncio.Lock()
        self._of_studios = WeakValueDictionary[str, asyncio.Lock]()

    @asynccontextmanager
    async def of(self, studio_id: str) -> AsyncIterator[None]:
        """A studio has one place in the line, so its backlog holds up nobody else."""
        async with self._of_studios.setdefault(studio_id, asyncio.Lock()), self._of_all:
            yield


class OneThread:
    """A call that passes its deadline gives up its turn, but cannot stop its thread. The next then waits here."""

    def __init__(self, name: str) -> None:
        self._thread = ThreadPoolExecutor(1, name)

    async def __call__(self, work: Callable[Given, Result], *args: Given.args, **kwargs: Given.kwargs) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._thread, partial(work, *args, **kwargs))


off_the_loop = OneThread("turns")
