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
from eightcount.vectors import length
from eightcount.vision.pose import BODY_JOINTS

_SAMPLE_S = 0.1
_MIN_SAMPLES = 6
_MAX_SAMPLES = 30
# Two people who mirror each other on purpose are further out than the first, and far further than the second at times.
_MIRRORED_M = 0.07
_REFUTED_M = 0.14
_ELSEWHERE_M = 0.3
_MAX_LEAN = 0.2  # the upward part of a wall's normal
_UNLIKE = 0.7
_MAX_MIRRORS = 4
_OTHER_SIDE = np.searchsorted(BODY_JOINTS, LEFT_RIGHT_SWAP[BODY_JOINTS])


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
                self._samples[key].append(np.stack([body.joints_at(time_s)[BODY_JOINTS] for body in pairs[key]]))
                self._judge(key)

    def _judge(self, key: tuple[int, int]) -> None:
        if len(self._samples[key]) < _MIN_SAMPLES:
            return
        first_m, second_m = np.stack(self._samples[key], axis=1)
        normal = (first_m - second_m).mean(axis=(0, 1))
        normal /= length(normal) + 1e-9
        plane = _Plane(normal, float((first_m + second_m).mean(axis=(0, 1)) @ normal / 2))
        image_m = first_m - 2 * plane.height_m(first_m)[..., None] * normal
        apart_m = _apart_m(image_m, second_m)
        # Someone dancing in unison right behind another is nearly their mirror image too, but nearer a plain copy.
        # And the network takes a reflection for a person, so it mostly calls the left arm's image a right arm.
        from_a_copy_m = _apart_m(first_m - (first_m - second_m).mean(axis=(0, 1)), second_m)
        unlike_a_copy = apart_m < _UNLIKE * from_a_copy_m
        other_handed = np.median(length(image_m - second_m[:, _OTHER_SIDE])) < _MIRRORED_M
        sides = np.sign(plane.height_m(self._centres_m))
        a_wall = abs(normal[1]) < _MAX_LEAN and np.ptp(sides) == 0
        if a_wall and apart_m < _MIRRORED_M and (unlike_a_copy or other_handed):
            self._planes[key] = _Plane(sides[0] * normal, sides[0] * plane.offset_m)
            self._planes = dict(list(self._planes.items())[-_MAX_MIRRORS:])
        elif apart_m > _REFUTED_M:
            # A reflection that the dancer half hides is tracked badly, so straying limbs alone refute nothing.
            elsewhere = np.median(length((image_m - second_m).mean(axis=1))) > _ELSEWHERE_M
            if elsewhere or from_a_copy_m < _UNLIKE * apart_m:
                self._planes.pop(key, None)


def _apart_m(first_m: FloatArray, second_m: FloatArray) -> float:
    """The usual distance between (samples, 12, 3) body joints, whichever is called left."""
    return float(np.median(np.minimum(length(first_m - second_m), length(first_m - second_m[:, _OTHER_SIDE]))))
