"""What the cameras saw of each dancer in a take, kept compactly until it is turned into motion."""

import math
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.motion import Motion
from eightcount.motion.skeleton import JOINT_COUNT
from eightcount.rig.cameras import Rig
from eightcount.rig.sides import Exchange
from eightcount.rig.sighting import Sighting
from eightcount.rig.triangulation import View, triangulate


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


def even_times(start_s: float, end_s: float, fps: float) -> FloatArray:
    """The frames of this rate, counted from time 0, that fall in the span."""
    return np.arange(math.ceil(start_s * fps - 1e-3), math.floor(end_s * fps + 1e-3) + 1) / fps
