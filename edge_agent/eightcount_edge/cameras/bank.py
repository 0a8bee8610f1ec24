"""A rig's cameras, read together."""

import time
from collections.abc import Sequence
from threading import Condition
from typing import Self

from eightcount.vision.frame import Frame
from eightcount_edge.cameras.feed import CameraStatus, Feed
from eightcount_edge.cameras.source import OPENING_S, CameraSource

_FIRST_FRAME_S = 0.1
# Cameras that run freely at 30 frames a second are at most this far out of step.
_OTHER_FRAMES_S = 1 / 30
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

    def next_frames(self) -> list[Frame | None]:
        """Each camera's newest frame, or None where it has nothing new. Never waits long."""
        with self._changed:
            if self._changed.wait_for(lambda: any(feed.newest for feed in self._feeds), _FIRST_FRAME_S):
                self._changed.wait_for(
                    lambda: all(feed.newest or not feed.is_delivering for feed in self._feeds), _OTHER_FRAMES_S
                )
            frames = [feed.newest for feed in self._feeds]
            for feed in self._feeds:
                feed.newest = None
                feed.replace_stuck_reader()
            return frames

    def statuses(self) -> list[CameraStatus]:
        with self._changed:
            return [feed.status() for feed in self._feeds]

    def wait_until_open(self) -> list[CameraStatus]:
        """Returns once every camera has a picture or a fault."""
        deadline_s = time.monotonic() + OPENING_S + 1
        while time.monotonic() < deadline_s and not all(each.size_px or each.fault for each in self.statuses()):
            self.next_frames()
        return self.statuses()
