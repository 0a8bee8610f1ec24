"""Finding wall mirrors. Every camera agrees on a reflection, so it looks like a second dancer behind the wall."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.skeleton import LEFT_RIGHT_SWAP
from eightcount.rig.body import Body
from eightcount.rig.cameras import Rig
from eightcount.rig.sighting import length
from eightcount.vision.pose import BODY_JOINTS

_SAMPLE_S = 0.1
_MIN_SAMPLES = 6
_MAX_SAMPLES = 30
# Two people who mirror each other on purpose are further out than the first, and far further than the second at times.
_MIRRORED_M = 0.07
_REFUTED_M = 0.14
_MAX_LEAN = 0.2  # the upward part of a wall's normal
_MAX_MIRRORS = 4


@dataclass(frozen=True, slots=True, eq=False)
class _Plane:
    normal: FloatArray  # (3,), towards the cameras
    offset_m: float

    def height_m(self, points_m: FloatArray) -> FloatArray:
        return points_m @ self.normal - self.offset_m


class Mirrors:
    def __init__(self, rig: Rig) -> None:
        self._centres_m = rig.centres_m
        self._samples: dict[tuple[int, int], deque[FloatArray]] = {}
        self._planes: dict[tuple[int, int], _Plane] = {}  # by the pair of bodies that showed each
        self._sampled_s = -np.inf

    def is_behind(self, point_m: FloatArray) -> bool:
        return any(plane.height_m(point_m) < 0 for plane in self._planes.values())

    def watch(self, bodies: Sequence[Body], time_s: float) -> None:
        if time_s - self._sampled_s < _SAMPLE_S:
            return
        self._sampled_s = time_s
        pairs = {(a.id, b.id): (a, b) for a, b in combinations(sorted(bodies, key=lambda body: body.id), 2)}
        self._samples = {key: self._samples.get(key, deque(maxlen=_MAX_SAMPLES)) for key in pairs}
        for key, (first, second) in pairs.items():
            if first.is_seen(time_s) and second.is_seen(time_s) and first.is_dressed_like(second):
                # The network takes a reflection for a person, so it calls the left arm's image a right arm.
                both_m = first.joints_at(time_s), second.joints_at(time_s)[LEFT_RIGHT_SWAP]
                self._samples[key].append(np.stack(both_m)[:, BODY_JOINTS])
                self._judge(key)

    def _judge(self, key: tuple[int, int]) -> None:
        if len(self._samples[key]) < _MIN_SAMPLES:
            return
        first_m, second_m = np.concatenate(self._samples[key], axis=1)
        normal = (first_m - second_m).mean(axis=0)
        normal /= length(normal) + 1e-9
        plane = _Plane(normal, float((first_m + second_m).mean(axis=0) @ normal / 2))
        apart_m = np.median(length(first_m - 2 * plane.height_m(first_m)[:, None] * normal - second_m))
        sides = np.sign(plane.height_m(self._centres_m))
        if apart_m < _MIRRORED_M and abs(normal[1]) < _MAX_LEAN and np.ptp(sides) == 0:
            self._planes[key] = _Plane(sides[0] * normal, sides[0] * plane.offset_m)
            self._planes = dict(list(self._planes.items())[-_MAX_MIRRORS:])
        elif apart_m > _REFUTED_M:
            self._planes.pop(key, None)
