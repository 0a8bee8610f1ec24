"""A rig's cameras, read together."""

import time
from collections.abc import Sequence
from threading import Condition
from typing import Self

from eightcount.vision.frame import Frame
from eightcount_edge.cameras.feed import CameraStatus, Feed
from eightcount_edge.cameras.source import OPENING_S, CameraSource

_FIRST_FRAME_S = 0.1
_OTHER_FRAMES_S = 0.02
# A webcam's first pictures are black, until it has found its exposure.
_WARMING_UP_S = 3.0
_CLOSING_S = 1.0


class CameraBank:
    """The cameras are open inside a `with` block. Leaving it takes at most a second, whatever they do."""

    def __init__(self, sources: Sequence[CameraSource]) -> None:
        self.names = tuple(source.name for source in sources)
        self._changed = Condition()
        self._feeds = [Feed(source, self._changed) for source in sources]

    def __enter__(self) -> Self:
        for feed in self._feeds:
            feed.start()
        return self

    def __exit__(self, *_: object) -> None:
        for feed in self._feeds:
            feed.stop()
        deadline_s = time.monotonic() + _CLOSING_S
        for feed in self._feeds:
            feed.join(deadline_s)

    @property
    def ended(self) -> bool:
        """Whether every camera is a recording that has been played to its end."""
        return all(feed.ended and feed.newest is None for feed in self._feeds)

    def next_frames(self) -> dict[str, Frame]:
        """The newest frame of each camera that has a new one. Never waits long."""
        with self._changed:
            if self._changed.wait_for(self._waiting_frames, _FIRST_FRAME_S):
                # Frames of one instant go together, but none waits for a picture that has not been taken yet.
                instant_s = max(frame.time_s for frame in self._waiting_frames().values())
                self._changed.wait_for(lambda: not any(feed.owes(instant_s) for feed in self._feeds), _OTHER_FRAMES_S)
            frames = self._waiting_frames()
            for feed in self._feeds:
                feed.newest = None
                feed.replace_stuck_reader()
            return frames

    def latest(self, name: str) -> Frame | None:
        """From any thread, and without taking it."""
        return self._feeds[self.names.index(name)].latest

    def statuses(self) -> list[CameraStatus]:
        with self._changed:
            return [feed.status() for feed in self._feeds]

    def wait_until_open(self) -> list[CameraStatus]:
        """Returns once every camera has a picture, or has had time to get over its fault."""
        start_s = time.monotonic()
        while True:
            cameras, waited_s = self.statuses(), time.monotonic() - start_s
            waits_s = [_WARMING_UP_S if each.fault else 0 if each.size_px else OPENING_S + 1 for each in cameras]
            if waited_s >= max(waits_s):
                return cameras
            self.next_frames()

    def _waiting_frames(self) -> dict[str, Frame]:
        return {name: feed.newest for name, feed in zip(self.names, self._feeds, strict=True) if feed.newest}
