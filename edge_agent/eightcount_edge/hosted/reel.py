"""A seat's dancer, recorded by real cameras."""

import asyncio
import json
import time
from collections.abc import Callable
from contextlib import suppress

from pydantic import TypeAdapter

from eightcount.capture.trail import MARGIN_S, RollingTrail
from eightcount.motion.motion import Motion
from eightcount.rig.cameras import Rig
from eightcount.rig.claims import Likeness
from eightcount_edge.hosted.seats import Seat

# The cameras take turns to look, and their frames take a while to arrive: longer than this only when one has failed.
_LAST_FRAMES_S = 0.25
_GONE_S = 1.0
_LOOK_EVERY_S = 0.005
# Long enough for a restart. Later, someone else in the same clothes may stand there.
REFIND_S = 20.0
_NOTE = TypeAdapter(tuple[float, Likeness])


class CameraReel:
    def __init__(self, rig: Rig, seat: Seat, start_s: float, on_close: Callable[["CameraReel"], None]) -> None:
        self.seat, self.trail = seat, RollingTrail(rig, start_s)
        self.likeness = ""
        self._lag_s = max(0.0, *(camera.lag_s or 0.0 for camera in rig.cameras))
        self.margin_s = MARGIN_S + self._lag_s
        self._on_close = on_close

    def note(self, likeness: Likeness) -> None:
        # Pydantic would write an unseen colour's NaN as null.
        self.likeness = json.dumps(_NOTE.dump_python((time.time(), likeness)))

    def seek(self, noted: str) -> None:
        with suppress(ValueError):
            noted_unix_s, self.seat.sought = _NOTE.validate_python(json.loads(noted))
            self.seat.sought_until_s = time.monotonic() + REFIND_S - abs(time.time() - noted_unix_s)

    async def cut(self, until_s: float) -> Motion:
        deadline_s = until_s + self._lag_s + _LAST_FRAMES_S
        while 0 < until_s - self.trail.seen_until_s < _GONE_S + self._lag_s and time.monotonic() < deadline_s:
            await asyncio.sleep(_LOOK_EVERY_S)
        return await asyncio.to_thread(self.trail.cut, until_s)

    def close(self) -> None:
        self._on_close(self)
