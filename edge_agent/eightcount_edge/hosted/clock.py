"""The rig's clock against the shared one, from round trips to a gateway."""

import asyncio
import logging
import math
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from eightcount.timing.clock import RoundTrip, SharedClock
from eightcount_api.conversions import to_round_trips
from eightcount_api.errors import InvalidError, UnavailableError
from eightcount_api.ids import new_id
from eightcount_api.link import Link
from eightcount_api.v1.bus_pb2 import Chunk, ClockReading
from eightcount_api.validation import parse
from eightcount_edge.hosted.state import Saved

BURST = 40
_BURST_EVERY_S = 0.025
_EVERY_S = 1.0
_STALE_S = 5.0
_CLOCKS_KEPT = 16
# A reboot moves the monotonic clock against the calendar by far more than this.
_SAME_CLOCK_S = 2.0

log = logging.getLogger(__name__)


class _Clock(BaseModel):
    id: str
    zero_unix_s: float
    burst: list[RoundTrip] = []  # the latest


class _Clocks(Saved):
    clocks: list[_Clock]


class RigClock:
    """Keeps its id from one run of the agent to the next, until the computer is restarted."""

    def __init__(self, link: Link, subject: str, now_s: Callable[[], float], path: Path) -> None:
        self.shared = SharedClock()
        self._link, self._subject, self._now_s, self._path = link, subject, now_s, path
        self._recent: deque[RoundTrip] = deque(maxlen=BURST)
        self._tried_s = -math.inf  # when a burst last ended, answered or not
        known = (_Clocks.read(path) or _Clocks(clocks=[])).clocks
        zero_unix_s = time.time() - now_s()
        if not known or abs(known[-1].zero_unix_s - zero_unix_s) > _SAME_CLOCK_S:
            known.append(_Clock(id=new_id(), zero_unix_s=zero_unix_s))
        self._known = _Clocks(clocks=known[-_CLOCKS_KEPT:])
        self._own = self._known.clocks[-1]
        self.id = self._own.id

    async def run(self) -> None:
        await self._save()
        while True:
            await self._link.connected.wait()
            if self._is_fresh() and self.shared.ready:
                await self._ask()
            else:
                await self._burst()
            await asyncio.sleep(_EVERY_S)

    def stamp(self, chunk: Chunk) -> None:
        """Adds the round trips from around its frames."""
        chunk.round_trips.extend(to_round_trips(self._recent))

    async def complete(self, chunk: Chunk) -> None:
        """Adds those that were made after it, as when a link comes back. Waits for them while it has no others."""
        while chunk.clock_id == self.id and not self._is_fresh():
            if (chunk.round_trips or self._own.burst) and self._now_s() - self._tried_s < _STALE_S:
                break
            await asyncio.sleep(2 * _BURST_EVERY_S)
        burst = next((clock.burst for clock in self._known.clocks if clock.id == chunk.clock_id), [])
        latest_s = max((trip.received_s for trip in chunk.round_trips), default=-math.inf)
        chunk.round_trips.extend(to_round_trips(trip for trip in burst if trip.received_s > latest_s))

    def _is_fresh(self) -> bool:
        return bool(self._recent) and self._now_s() - self._recent[-1].received_s < _STALE_S

    async def _burst(self) -> None:
        """Overlapping, so that a long delay does not make it slow."""
        if await self._trip():
            asked = await asyncio.gather(*(self._trip(number * _BURST_EVERY_S) for number in range(BURST)))
            if trips := sorted(filter(None, asked), key=lambda trip: trip.received_s):
                self._own.burst = trips
                for trip in trips:
                    self._add(trip)
                await self._save()
        self._tried_s = self._now_s()

    async def _ask(self) -> None:
        if trip := await self._trip():
            self._add(trip)

    def _add(self, trip: RoundTrip) -> None:
        self._recent.append(trip)
        self.shared.add(trip)

    async def _trip(self, wait_s: float = 0) -> RoundTrip | None:
        await asyncio.sleep(wait_s)
        with suppress(UnavailableError, InvalidError):
            sent_s = self._now_s()
            answer, received_s = await self._link.ask(self._subject), self._now_s()
            return RoundTrip(sent_s, parse(ClockReading, answer).shared_s, received_s)
        return None

    async def _save(self) -> None:
        try:
            await asyncio.to_thread(self._known.write, self._path)
        except OSError as error:
            log.warning("%s cannot be written: %s", self._path, error.strerror)
