"""What is made from a stored file and wanted again soon. It is limited in bytes, since lessons' lengths vary."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from typing import Generic, TypeVar

from cachetools import TTLCache

from eightcount_service.runtime import Runtime

# The files never change. This is only so that whoever is erased leaves memory too.
KEPT_S = 600
_EXPIRE_EVERY_S = 10

Value = TypeVar("Value")


class Kept(Generic[Value]):
    def __init__(self, runtime: Runtime, max_bytes: int, bytes_of: Callable[[Value], float]) -> None:
        self._values: TTLCache[Hashable, Value] = TTLCache(
            max_bytes, KEPT_S, getsizeof=lambda value: min(int(bytes_of(value)), max_bytes)
        )
        # One at a time, for memory, and so that a class that asks together waits for one.
        self._making = asyncio.Lock()
        runtime.repeat(self._expire, every_s=_EXPIRE_EVERY_S)

    async def get(self, key: Hashable, make: Callable[[], Awaitable[Value]]) -> Value:
        if (value := self._values.get(key)) is None:
            async with self._making:
                if (value := self._values.get(key)) is None:
                    self._values[key] = value = await make()
        return value

    async def _expire(self) -> None:
        self._values.expire()
