"""The held poses that signs are made of. None has a left or a right, and all are judged by the body's own size."""

from enum import Enum

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.skeleton import Joint
from eightcount.rig.claims import has_one_hand_up
from eightcount.rig.matching import trunk_m
from eightcount.vectors import length

HOLD_S = 0.5
_UNSEEN_S = 1.0
_STILL_TRUNKS = 0.3
# Wide gaps lie between the shapes, so that a sloppy one is none rather than another.
_STRAIGHT, _BENT = 0.87, 0.78  # from shoulder to wrist, as a share of the arm
_STEEP, _LEVEL = 0.72, 0.45  # sines
_OUTWARDS = 0.7
_TOUCHING_TRUNKS = 0.55
_BELOW_EARS_TRUNKS = 0.1
_ARMS = np.array([[Joint[f"{side}_{part}"] for side in "LR"] for part in ("SHOULDER", "ELBOW", "WRIST")])


class Shape(Enum):
    """In the words that a child reads."""

    HAND = "One hand up high"
    KNEES = "Hands on your knees"
    UP = "Both arms straight up"
    WIDE = "Arms out wide"
    HEAD = "Both hands on your head"


def shape_of(joints_m: FloatArray) -> Shape | None:
    """Of (33, 3) joints. An unseen joint is NaN, and fails every test that needs it."""
    trunk = float(trunk_m(joints_m))
    shoulders_m, elbows_m, wrists_m = joints_m[_ARMS]
    reach_m = length(wrists_m - shoulders_m)
    arms_m = length(elbows_m - shoulders_m) + length(wrists_m - elbows_m)
    rise_m = (wrists_m - shoulders_m)[:, 1]
    from_head_m = wrists_m - joints_m[[Joint.L_EAR, Joint.R_EAR]].mean(axis=0)
    from_knees_m = length(wrists_m[:, None] - joints_m[[Joint.L_KNEE, Joint.R_KNEE]]).min(axis=1)
    spread_m = length(wrists_m[0] - wrists_m[1]) - length(shoulders_m[0] - shoulders_m[1])
    straight = reach_m > _STRAIGHT * arms_m
    at_head = (length(from_head_m) < _TOUCHING_TRUNKS * trunk) & (from_head_m[:, 1] > -_BELOW_EARS_TRUNKS * trunk)
    both_arms = {
        Shape.KNEES: from_knees_m < _TOUCHING_TRUNKS * trunk,
        Shape.UP: straight & (rise_m > _STEEP * reach_m),
        Shape.WIDE: straight & (abs(rise_m) < _LEVEL * reach_m) & (spread_m > _OUTWARDS * reach_m.sum()),
        Shape.HEAD: at_head & (reach_m < _BENT * arms_m),
    }
    otherwise = Shape.HAND if has_one_hand_up(joints_m, trunk) else None
    return next((shape for shape, fits in both_arms.items() if fits.all()), otherwise)


class Holding:
    """Tells a shape that one body holds from one that its arms only pass through."""

    def __init__(self) -> None:
        self._shape: Shape | None = None
        self._since_s = self._seen_s = -np.inf
        self._wrists_m = np.zeros((2, 3))

    def see(self, time_s: float, joints_m: FloatArray) -> Shape | None:
        wrists_m = joints_m[_ARMS[-1]]
        if np.isnan(wrists_m).any():
            return None
        shape = shape_of(joints_m)
        still = length(wrists_m - self._wrists_m).max() < _STILL_TRUNKS * trunk_m(joints_m)
        if shape != self._shape or not still or time_s - self._seen_s > _UNSEEN_S:
            self._shape, self._since_s, self._wrists_m = shape, time_s, wrists_m
        self._seen_s = time_s
        return shape if time_s - self._since_s >= HOLD_S else None
