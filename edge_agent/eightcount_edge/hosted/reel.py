"""What real cameras record: a seat's dancer, or everyone on the floor."""

import asyncio
import json
import math
import secrets
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Self, TypeVar
from weakref import WeakKeyDictionary

from pydantic import TypeAdapter

from eightcount.capture.trail import MARGIN_S, RollingTrail
from eightcount.motion.motion import Motion
from eightcount.rig.body import Body
from eightcount.rig.cameras import Rig
from eightcount.rig.claims import Likeness
from eightcount.rig.sides import Exchange
from eightcount.rig.sighting import Sighting
from eightcount_api.validation import MAX_INTEGER
from eightcount_edge.hosted.floor import ONLY_TRACK
from eightcount_edge.hosted.seats import Seat

# The cameras take turns to look, and their frames take a while to arrive: longer than this only when one has failed.
_LAST_FRAMES_S = 0.25
_GONE_S = 1.0
_LOOK_EVERY_S = 0.005
# Long enough for a restart. Later, someone else in the same clothes may stand there.
REFIND_S = 20.0
_NOTE = TypeAdapter(tuple[float, Likeness])
_FLOOR_NOTE = TypeAdapter(tuple[float, dict[int, Likeness]])

T = TypeVar("T")


class _CameraReel:
    def __init__(self, rig: Rig, on_close: Callable[[Any], None]) -> None:
        self.likeness = ""
        self._lag_s = max(0.0, *(camera.lag_s or 0.0 for camera in rig.cameras))
        self.margin_s = MARGIN_S + self._lag_s
        self._on_close = on_close

    def close(self) -> None:
        self._on_close(self)

    async def _cut(self, trail: RollingTrail, until_s: float) -> Motion:
        deadline_s = until_s + self._lag_s + _LAST_FRAMES_S
        while 0 < until_s - trail.seen_until_s < _GONE_S + self._lag_s and time.monotonic() < deadline_s:
            await asyncio.sleep(_LOOK_EVERY_S)
        return await asyncio.to_thread(trail.cut, until_s)


class SeatReel(_CameraReel):
    def __init__(self, rig: Rig, seat: Seat, start_s: float, on_close: Callable[[Self], None]) -> None:
        super().__init__(rig, on_close)
        self.seat, self.trail = seat, RollingTrail(rig, start_s)

    def note(self, likeness: Likeness) -> None:
        self.likeness = _written(_NOTE, likeness)

    def seek(self, noted: str) -> None:
        with suppress(ValueError):
            self.seat.sought, self.seat.sought_until_s = _read(_NOTE, noted)

    async def cut(self, until_s: float) -> Mapping[int, Motion]:
        return {ONLY_TRACK: await self._cut(self.trail, until_s)}


class FloorReel(_CameraReel):
    """A track for each body. `add` and `note` belong to the capture thread."""

    def __init__(self, rig: Rig, start_s: float, on_close: Callable[[Self], None]) -> None:
        super().__init__(rig, on_close)
        self._rig, self._cut_s = rig, start_s
        self._trails: dict[Body, RollingTrail] = {}
        self._tracks: WeakKeyDictionary[Body, int] = WeakKeyDictionary()
        self._sought: dict[int, Likeness] = {}
        self._sought_until_s = -math.inf
        self._lock = threading.Lock()

    def add(self, body: Body, news: Sighting | Exchange) -> None:
        with self._lock:
            if body not in self._trails:
                self._trails[body] = RollingTrail(self._rig, self._cut_s)
                # Not counted: a crash could lose the count, and so put two people in one track.
                self._tracks.setdefault(body, 1 + secrets.randbelow(MAX_INTEGER))
            self._trails[body].add(news)

    def note(self, in_view: Sequence[Body]) -> None:
        """Gives those who are sought their tracks back, and notes how everyone looks."""
        people = [body for body in in_view if body in self._tracks and body.is_person]
        if time.monotonic() < self._sought_until_s:
            found = {track: likeness.find_among(people) for track, likeness in self._sought.items()}
            for track, body in found.items():
                if body and [*found.values()].count(body) == 1:
                    self._tracks[body] = track
                    del self._sought[track]
        if people:
            self.likeness = _written(_FLOOR_NOTE, {self._tracks[body]: Likeness.of(body) for body in people})

    def seek(self, noted: str) -> None:
        with suppress(ValueError):
            self._sought, self._sought_until_s = _read(_FLOOR_NOTE, noted)

    async def cut(self, until_s: float) -> Mapping[int, Motion]:
        with self._lock:
            self._trails = {body: each for body, each in self._trails.items() if body.last_glimpsed_s >= self._cut_s}
            self._cut_s, trails = until_s, dict(self._trails)
        pieces: dict[int, Motion] = {}
        for body, trail in trails.items():
            piece = await self._cut(trail, until_s)
            if body.is_person and piece.seen.any():
                pieces[self._tracks[body]] = piece
        return pieces


def _written(kind: TypeAdapter[tuple[float, T]], looks: T) -> str:
    # Pydantic would write an unseen colour's NaN as null.
    return json.dumps(kind.dump_python((time.time(), looks)))


def _read(kind: TypeAdapter[tuple[float, T]], noted: str) -> tuple[T, float]:
    """With the time until which they may be sought."""
    noted_unix_s, looks = kind.validate_python(json.loads(noted))
    return looks, time.monotonic() + REFIND_S - abs(time.time() - noted_unix_s)
