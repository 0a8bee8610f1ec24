"""What every kind of camera offers."""

import hashlib
import re
from collections import deque
from collections.abc import Generator
from typing import Protocol

from eightcount.vision.frame import Frame

# Without a picture for this long, a camera has stalled.
SILENT_S = 2.0
# Connecting, and waiting for the first key frame, take longer.
OPENING_S = 8.0


class CameraSource(Protocol):
    @property
    def name(self) -> str:
        """The same for this camera after a restart, and safe to show."""

    def frames(self) -> Generator[Frame]:
        """Opens the camera. Times are `time.monotonic()` at capture.

        A fault raises BadInputError. Only a recording comes to an end without one.
        """


def stable_name(label: str, identity: str) -> str:
    """A name that a person can read and type, which ends in a digest of the device's identity."""
    words = re.findall(r"[a-z0-9.]+", label.lower())
    return "-".join([*words[:5], hashlib.sha256(identity.encode()).hexdigest()[:6]])


class CaptureClock:
    """Puts a camera's own timestamps on the monotonic clock.

    Frames arrive with a varying delay. The quickest recent one ties the two clocks together, which removes the
    jitter and follows their drift. The constant delay that remains is the lag that calibration measures.
    """

    def __init__(self) -> None:
        self._delays_s: deque[float] = deque(maxlen=150)
        self._last_stamp_s = -float("inf")

    def capture_time_s(self, stamp_s: float | None, arrival_s: float) -> float:
        if stamp_s is None:
            return arrival_s
        if stamp_s <= self._last_stamp_s:
            self._delays_s.clear()
        self._last_stamp_s = stamp_s
        self._delays_s.append(arrival_s - stamp_s)
        return stamp_s + min(self._delays_s)
