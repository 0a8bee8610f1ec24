"""One camera, read on a thread of its own and opened again whenever it fails."""

import math
import time
from collections import deque
from contextlib import closing
from dataclasses import dataclass
from threading import Condition, Event, Thread, current_thread

import numpy as np

from eightcount.arrays import ByteArray
from eightcount.errors import BadInputError
from eightcount.vision.frame import Frame
from eightcount_api.faults import DARK
from eightcount_edge.cameras.picture import brightness, shows_nothing
from eightcount_edge.cameras.source import OPENING_S, SILENT_S, CameraSource

RETRY_S = 1.0
# A reader stuck in a driver cannot be ended, only left behind.
MAX_STUCK_READERS = 3
_LOOK_EVERY_S = 0.5
_RATE_OVER_S = 3.0
_SAME_INSTANT_S = 0.004
_GIVEN_UP_S = 0.05
_REPLUG = "It is being opened again. If that does not help, unplug it and plug it back in"


@dataclass(frozen=True, slots=True)
class CameraStatus:
    name: str
    fault: BadInputError | None
    size_px: tuple[int, int] | None  # None until the first picture
    fps: float  # of different pictures
    brightness: float  # 0 to 1
    dropped: int  # frames that a newer one replaced before anyone took them
    reopened: int


class Feed:
    """Holds the newest frame and no other. `changed` guards it, and is notified of frames and faults."""

    def __init__(self, source: CameraSource, changed: Condition) -> None:
        self.newest: Frame | None = None
        self.latest: Frame | None = None  # the same, but it stays once taken
        self.ended = False
        self._source, self._changed = source, changed
        self._stopping = Event()
        self._readers: list[Thread] = []
        self._deadline_s = math.inf
        self._fault: BadInputError | None = None
        self._covered = False
        self._times_s: deque[float] = deque([-math.inf], maxlen=256)
        self._size_px: tuple[int, int] | None = None
        self._brightness = 0.0
        self._dropped = self._reopened = 0

    def owes(self, time_s: float) -> bool:
        """Whether, at its pace, it has taken a picture by this time that has not arrived yet."""
        if self.newest or len(self._times_s) < 3:
            return False
        due_s = 2 * self._times_s[-1] - self._times_s[-2]
        return -_SAME_INSTANT_S < time_s - due_s < _GIVEN_UP_S

    def start(self) -> None:
        reader = Thread(target=self._keep_reading, name=f"camera {self._source.name}", daemon=True)
        self._readers.append(reader)
        self._deadline_s = time.monotonic() + OPENING_S
        reader.start()

    def replace_stuck_reader(self) -> None:
        """Call often, holding `changed`."""
        if self.ended or time.monotonic() < self._deadline_s:
            return
        self._fault = BadInputError(self._source.name, "it has stopped answering", _REPLUG)
        self._readers = [reader for reader in self._readers if reader.is_alive()]
        if len(self._readers) <= MAX_STUCK_READERS:
            self._reopened += 1
            self.start()

    def stop(self) -> None:
        self._stopping.set()

    def join(self, deadline_s: float) -> None:
        self._readers[-1].join(max(0.0, deadline_s - time.monotonic()))

    def status(self) -> CameraStatus:
        """Call holding `changed`."""
        now_s = time.monotonic()
        recent_s = [time_s for time_s in self._times_s if time_s > now_s - _RATE_OVER_S]
        fps = (len(recent_s) - 1) / (recent_s[-1] - recent_s[0]) if len(recent_s) > 1 and not self._fault else 0.0
        name, fault = self._source.name, self._fault
        if self._covered and not fault:
            fault = BadInputError(name, DARK, "Uncover it, or turn the lights on")
        return CameraStatus(name, fault, self._size_px, fps, self._brightness, self._dropped, self._reopened)

    def _is_wanted(self) -> bool:
        return not self._stopping.is_set() and self._readers[-1:] == [current_thread()]

    def _keep_reading(self) -> None:
        while self._is_wanted():
            try:
                self._read()
            except BadInputError as fault:
                with self._changed:
                    if self._is_wanted():
                        self._fault, self._deadline_s = fault, time.monotonic() + RETRY_S + OPENING_S
                        self._reopened += 1
                        self._changed.notify_all()
                self._stopping.wait(RETRY_S)
            else:
                with self._changed:
                    self.ended = self.ended or self._is_wanted()
                    self._changed.notify_all()
                return

    def _read(self) -> None:
        previous: ByteArray | None = None
        fresh_s = looked_s = -math.inf
        with closing(self._source.frames()) as frames:
            for frame in frames:
                if not self._is_wanted():
                    return
                now_s, grey = time.monotonic(), frame.thumbnail()
                # The reader's own time limit comes first, because it releases the device.
                self._deadline_s = now_s + 1.5 * SILENT_S
                if now_s - looked_s > _LOOK_EVERY_S:
                    looked_s, self._size_px = now_s, frame.size_px
                    self._covered, self._brightness = shows_nothing(grey), brightness(grey)
                # A repeated picture is never passed on: it would be scored as a held pose.
                if previous is None or not np.array_equal(grey, previous):
                    # One picture after reopening does not yet show that a frozen camera is live again.
                    if previous is not None or not self._fault:
                        self._offer(frame)
                    previous, fresh_s = grey, now_s
                elif self._covered:
                    self._fault, fresh_s = None, now_s
                elif now_s - fresh_s > SILENT_S:
                    raise BadInputError(self._source.name, "its picture is frozen", _REPLUG)

    def _offer(self, frame: Frame) -> None:
        with self._changed:
            self._fault = None
            if frame.time_s <= self._times_s[-1]:
                self._dropped += 1
                return
            self._dropped += self.newest is not None
            self.newest = self.latest = frame
            self._times_s.append(frame.time_s)
            self._changed.notify_all()
