"""What the cameras saw of each dancer in a take, kept compactly until it is turned into motion."""

import math
import threading
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.motion import TAKE_FPS, Motion
from eightcount.motion.skeleton import JOINT_COUNT
from eightcount.rig.cameras import Rig
from eightcount.rig.sides import Exchange
from eightcount.rig.sighting import Sighting
from eightcount.rig.triangulation import View, triangulate

# The filters have died away by then, and most changes of mind about left and right have been made.
MARGIN_S = 1.0
# Bones keep the length that they have over this much of the past and the piece itself.
_HISTORY_S = 6.0
_BLEND_FRAMES = 10


class Trail:
    """One body's sightings, on each camera's own clock."""

    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        self._times_s: defaultdict[str, array[float]] = defaultdict(lambda: array("d"))
        self._rows: defaultdict[str, bytearray] = defaultdict(bytearray)

    def add(self, news: Sighting | Exchange) -> None:
        if isinstance(news, Sighting):
            self._append(news)
            return
        for camera in self._rig.cameras:
            first = bisect_left(self._times_s[camera.name], news.since_s + (camera.lag_s or 0.0) - 1e-6)
            rows = self._array(camera.name)[first:]
            rows[:] = rows[:, news.order]

    def drop_before(self, time_s: float) -> None:
        for name, times_s in self._times_s.items():
            count = bisect_left(times_s, time_s)
            del times_s[:count], self._rows[name][: count * JOINT_COUNT * 4 * 4]

    def _array(self, name: str) -> FloatArray:
        """(sightings, 33, (ray, confidence)), not copied."""
        return np.frombuffer(self._rows[name], np.float32).reshape(-1, JOINT_COUNT, 4)

    def _append(self, sighting: Sighting) -> None:
        self._times_s[sighting.camera.name].append(sighting.pose.time_s)
        self._rows[sighting.camera.name] += np.c_[sighting.rays, sighting.confidence].astype(np.float32).tobytes()

    def views(self, lags_s: Sequence[float | None] | None = None) -> list[View]:
        """One for each camera of the rig, with these lags taken off its times."""
        views = []
        for camera, lag_s in zip(self._rig.cameras, lags_s or [None] * len(self._rig.cameras), strict=True):
            times_s, order = np.unique(np.array(self._times_s[camera.name]), return_index=True)
            rows = self._array(camera.name)[order]
            views.append(View(camera.centre_m, times_s - (lag_s or 0.0), rows[..., :3], rows[..., 3]))
        return views

    def motion(self, lags_s: Sequence[float | None], times_s: FloatArray) -> Motion:
        return triangulate(self.views(lags_s), times_s)


class Cuts:
    """Shares out a take's frames among its pieces, each frame once."""

    def __init__(self, start_s: float) -> None:
        self._from_s = start_s

    def next_times(self, until_s: float) -> FloatArray:
        times_s = even_times(self._from_s, until_s, TAKE_FPS)
        if len(times_s):
            self._from_s = times_s[-1] + 0.5 / TAKE_FPS
        return times_s


class RollingTrail:
    """A take that is turned into motion piece by piece, in constant memory. One thread may add while another cuts."""

    def __init__(self, rig: Rig, start_s: float) -> None:
        self._trail, self._cuts, self._start_s = Trail(rig), Cuts(start_s), start_s
        self._lags_s = [camera.lag_s for camera in rig.cameras]
        self._latest_s = dict.fromkeys(rig.names, -math.inf)
        self._first_s = math.inf
        self._ahead = no_motion()
        self._lock = threading.Lock()

    @property
    def seen_until_s(self) -> float:
        """The latest true time that two cameras have reached."""
        return sorted(self._latest_s.values())[-2]

    def add(self, news: Sighting | Exchange) -> None:
        with self._lock:
            self._trail.add(news)
            if isinstance(news, Sighting):
                self._first_s = min(self._first_s, news.time_s)
                self._latest_s[news.camera.name] = news.time_s

    def cut(self, until_s: float) -> Motion:
        """The frames since the last cut, or since the first sighting. Best once MARGIN_S more has been added."""
        with self._lock:
            views, first_s = self._trail.views(self._lags_s), max(self._first_s, self._start_s)
            end_s = min(max(until_s, *self._latest_s.values()), until_s + MARGIN_S)
            self._trail.drop_before(until_s - _HISTORY_S - MARGIN_S)
        times_s = self._cuts.next_times(until_s)
        times_s = times_s[times_s >= first_s - 1e-3 / TAKE_FPS]
        if not len(times_s):
            return no_motion()
        around = triangulate(views, even_times(max(first_s, times_s[0] - _HISTORY_S), end_s, TAKE_FPS))
        piece = around.between(times_s[0], times_s[-1])
        # Each cut finds slightly other bone lengths, which must not show as a jolt.
        count = min(len(self._ahead.times_s), len(times_s), _BLEND_FRAMES)
        earlier = np.linspace(1, 0, _BLEND_FRAMES, endpoint=False)[:count, None, None]
        piece.joints_m[:count] += earlier * np.nan_to_num(self._ahead.joints_m[:count] - piece.joints_m[:count])
        self._ahead = around.between(times_s[-1] + 0.5 / TAKE_FPS, math.inf)
        return piece


def no_motion() -> Motion:
    return Motion(np.empty(0), np.empty((0, JOINT_COUNT, 3)), np.empty((0, JOINT_COUNT)))


def even_times(start_s: float, end_s: float, fps: float) -> FloatArray:
    """The frames of this rate, counted from time 0, that fall in the span."""
    return np.arange(math.ceil(start_s * fps - 1e-3), math.floor(end_s * fps + 1e-3) + 1) / fps
