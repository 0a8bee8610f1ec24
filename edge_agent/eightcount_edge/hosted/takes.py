"""The takes that are running, each cut into chunks as it goes."""

import asyncio
import logging
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from eightcount.capture.trail import no_motion
from eightcount.limits import MAX_DURATION_S
from eightcount.motion.motion import Motion
from eightcount_api.conversions import to_chunk
from eightcount_api.errors import NotNowError
from eightcount_edge.hosted.clock import RigClock
from eightcount_edge.hosted.courier import Courier
from eightcount_edge.hosted.floor import ONLY_TRACK, Floor, Reel
from eightcount_edge.hosted.screens import Screens
from eightcount_edge.hosted.spool import Item, Opened, Piece
from eightcount_edge.hosted.tasks import Tasks

CHUNK_S = 3.0
_CLOSING_S = 2.0
_MAX_FLOOR_TAKES = 3

log = logging.getLogger(__name__)


@dataclass(slots=True)
class _Take:
    id: str
    seated_screen_id: str | None  # None in a take of the whole floor
    reel: Reel
    index: int
    cut_s: float
    end_s: float
    stays_open: bool = False  # for the agent's next run
    stopped: asyncio.Event = field(default_factory=asyncio.Event)


class Takes:
    def __init__(self, floor: Floor, screens: Screens, courier: Courier, clock: RigClock) -> None:
        self._floor, self._screens, self._courier, self._clock = floor, screens, courier, clock
        self._running: dict[str, _Take] = {}
        self.cutters = Tasks()

    @property
    def ids(self) -> list[str]:
        return list(self._running)

    async def start(self, take_id: str, screen_id: str, *, of_floor: bool) -> None:
        if of_floor and sum(take.seated_screen_id is None for take in self._running.values()) >= _MAX_FLOOR_TAKES:
            raise NotNowError(f"This rig is already making {_MAX_FLOOR_TAKES} takes of the whole floor. End one first.")
        opened = Opened(kind="floor take" if of_floor else "take", screen_id=screen_id, started_unix_s=time.time())
        take = self._begin(take_id, opened, 0, MAX_DURATION_S)
        try:
            await self._courier.open(take_id, opened)
        except OSError as error:
            self._end(take)
            raise NotNowError(f"The rig cannot write to its disk ({error.strerror}). Free some space.") from None
        self.cutters.start(take_id, self._keep_cutting(take))

    def resume(self, item: Item) -> None:
        """A take that cannot go on still gets its last chunk."""
        left_s = MAX_DURATION_S - abs(time.time() - item.opened.started_unix_s) if item.opened else 0
        if item.opened and left_s > 0:
            with suppress(NotNowError):
                take = self._begin(item.id, item.opened, item.next_index, left_s, item.likeness)
                self.cutters.start(item.id, self._keep_cutting(take))
                return
        self.cutters.start(item.id, self._post(item.id, item.next_index, ONLY_TRACK, no_motion(), last=True))

    async def stop(self, take_id: str) -> None:
        """Returns once the last chunk is on the disk."""
        if take := self._running.get(take_id):
            self._stop_cutting(take)
            await self.cutters.wait(take_id, within_s=_CLOSING_S)

    async def pause_all(self) -> None:
        """Spools what has been danced, and leaves each take for the agent's next run."""
        for take in self._running.values():
            take.stays_open = not take.stopped.is_set()
            self._stop_cutting(take)
        await self.cutters.wait(within_s=_CLOSING_S)

    async def drop(self, take_id: str) -> None:
        await self.cutters.cancel(take_id)
        if take := self._running.get(take_id):
            self._end(take)

    def _begin(self, take_id: str, opened: Opened, index: int, left_s: float, likeness: str = "") -> _Take:
        now_s = self._floor.now_s()
        if opened.kind == "floor take":
            seated, reel = None, self._floor.record_everyone(opened.screen_id, now_s, likeness)
        else:
            seated, reel = opened.screen_id, self._seat_and_record(opened.screen_id, now_s, likeness)
        self._running[take_id] = _Take(take_id, seated, reel, index, now_s, now_s + left_s)
        return self._running[take_id]

    def _seat_and_record(self, screen_id: str, now_s: float, likeness: str) -> Reel:
        self._screens.hold(screen_id)
        try:
            return self._floor.record(screen_id, now_s, likeness)
        except NotNowError:
            self._screens.let_go(screen_id)
            raise

    def _stop_cutting(self, take: _Take) -> None:
        take.end_s = min(take.end_s, self._floor.now_s())
        take.stopped.set()

    def _end(self, take: _Take) -> None:
        del self._running[take.id]
        take.reel.close()
        if take.seated_screen_id:
            self._screens.let_go(take.seated_screen_id)

    async def _keep_cutting(self, take: _Take) -> None:
        ended = False
        while not ended:
            due_s = min(take.cut_s + CHUNK_S + take.reel.margin_s, take.end_s)
            with suppress(TimeoutError):
                await asyncio.wait_for(take.stopped.wait(), max(due_s - self._floor.now_s(), 1e-3))
            # The margin goes out with the last chunk, so that stopping costs one triangulation.
            ended = take.end_s <= max(due_s, min(self._floor.now_s(), take.cut_s + 2 * CHUNK_S))
            take.cut_s = take.end_s if ended else take.cut_s + CHUNK_S
            last = ended and not take.stays_open
            pieces = await _cut(take) or {ONLY_TRACK: no_motion()}
            for number, (track, motion) in enumerate(pieces.items(), 1):
                await self._post(take.id, take.index, track, motion, last=last and number == len(pieces))
                take.index += 1
            if not last and (likeness := take.reel.likeness):
                with suppress(OSError):
                    await self._courier.keep_likeness(take.id, likeness)
        self._end(take)

    async def _post(self, take_id: str, index: int, track: int, motion: Motion, *, last: bool) -> None:
        chunk = to_chunk(motion, index=index, last=last, clock_id=self._clock.id, track=track)
        self._clock.stamp(chunk)
        await self._courier.post(Piece(take_id, index, "last" if last else "chunk"), chunk.SerializeToString())


async def _cut(take: _Take) -> Mapping[int, Motion]:
    try:
        return await take.reel.cut(take.cut_s)
    except Exception:
        log.exception("A chunk could not be made. Its frames are lost, and the take goes on")
        return {}
