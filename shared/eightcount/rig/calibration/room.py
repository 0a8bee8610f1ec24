"""Up, the floor and the scale, from (frames, joints, 3) joints in any axes. Unseen joints are NaN."""

from dataclasses import dataclass

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.rig.calibration.body import (
    ANKLES,
    EARS,
    ELBOWS,
    HEELS,
    HIPS,
    KNEES,
    SHOULDERS,
    TOES,
    mean_seen,
    middle,
)
from eightcount.vectors import unit

# Shin, thigh, trunk and neck (to between the ears), as a share of a person's height.
_SPINE_AND_LEG_SHARE = 0.868
# Eye height, which is where a headset sits.
EYES_SHARE = 0.935
# How high the heel and toe keypoints of a planted foot are, as a share of height.
_SOLE_SHARE = 0.015
# Each pair's rough share of the body's mass.
_MASSES = ((EARS, 0.08), (SHOULDERS, 0.22), (ELBOWS, 0.07), (HIPS, 0.43), (KNEES, 0.14), (ANKLES, 0.06))
# In heights: how far a planted foot seems to be off the floor in one frame, and on average in one part of the room.
_PLANTED, _FLOOR_ERROR = 0.012, 0.004
# How far the line of balance is off the vertical over a long walk, and how much more over a short one.
_BALANCE_RAD, _LEAN_RAD_S = np.radians(1.2), np.radians(10)
_LEVEL_RAD = np.radians(2.5)


@dataclass(frozen=True, slots=True, eq=False)
class Floor:
    up: FloatArray  # (3,), unit
    level: float  # `up @ point` on the floor

    @classmethod
    def under(cls, joints: FloatArray, up: FloatArray) -> "Floor":
        """Most of the time some part of a foot is down."""
        lowest = np.nanmedian((joints[:, np.r_[HEELS, TOES]] @ up).min(axis=1))
        return cls(up, float(lowest) - _SOLE_SHARE * stature(joints))


def stature(joints: FloatArray) -> float:
    """The person's height in the joints' units, whether or not they ever stood straight."""
    # The hips' keypoints slide along a bent body, so only the straighter half of the frames is measured.
    reach = np.linalg.norm(middle(joints, EARS) - middle(joints, ANKLES), axis=-1)
    joints = joints[~(reach < np.nanmedian(reach))]
    chain = [joints[:, ANKLES], joints[:, KNEES], joints[:, HIPS]]
    trunk = [middle(joints, pair) for pair in (HIPS, SHOULDERS, EARS)]
    links = [*np.diff(chain, axis=0), *np.diff(trunk, axis=0)]
    return float(sum(np.nanmedian(np.linalg.norm(link, axis=-1)) for link in links)) / _SPINE_AND_LEG_SHARE


def find_floor(joints: FloatArray, camera_rotations: FloatArray, duration_s: float) -> Floor:
    """Weighs three cues: weight stays over the feet, planted feet lie in a plane, and cameras are mostly level."""
    height, feet = stature(joints), joints[:, np.r_[HEELS, TOES]]
    weight = sum(mass * mean_seen(joints[:, pair], axis=1) for pair, mass in _MASSES)
    up = balance = unit(mean_seen(weight - mean_seen(feet, axis=1), axis=0))
    balance_rad = np.hypot(_BALANCE_RAD, _LEAN_RAD_S / duration_s)
    feet = feet[np.isfinite(feet).all(axis=(1, 2))]
    # A camera on its side has its y axis level, rather than its x axis.
    across = np.array([rotation[np.abs(rotation[:2] @ balance).argmin()] for rotation in camera_rotations])
    for _ in range(8):
        lowest = feet[np.arange(len(feet)), (feet @ up).argmin(axis=1)] / height
        planted = 1 / (1 + ((lowest @ up - np.median(lowest @ up)) / _PLANTED) ** 2)
        scatter = np.cov(lowest.T, aweights=planted, bias=True)
        level = across.T / (_LEVEL_RAD**2 + (across @ up) ** 2) @ across
        up = unit(np.linalg.solve(scatter / _FLOOR_ERROR**2 + level + np.eye(3) / balance_rad**2, balance))
    return Floor.under(joints, up)


def room_axes(up: FloatArray, towards_z: FloatArray) -> FloatArray:
    """The rotation into axes with y up and z as near to `towards_z` as the floor allows."""
    x = unit(np.cross(up, towards_z))
    return np.array([x, up, np.cross(x, up)])
