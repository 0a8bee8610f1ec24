"""The guide that a headset's wearer walks behind."""

import numpy as np
from scipy.spatial.transform import Rotation

from eightcount.arrays import FloatArray
from eightcount.demo.puppet import pose_puppet
from eightcount.motion.motion import Motion
from eightcount.vectors import unit

LAP_S = 20.0
_REACH_M = 1.25
_STRIDES = 16
_PATH_POINTS = 2000


def guide_at(times_s: FloatArray) -> Motion:
    """Laps of a trefoil round the origin, which turns twice and crosses the floor from three sides, arms swinging wide.

    A lap begins at -z, a few steps in front of someone who stands at the origin.
    """
    angles = np.linspace(0, 2 * np.pi, _PATH_POINTS)
    path = _REACH_M / 3 * (np.exp(1j * angles) - 2 * np.exp(-2j * angles))  # z + ix
    walked_m = np.r_[0, np.abs(np.diff(path)).cumsum()]
    now_m = times_s % LAP_S / LAP_S * walked_m[-1]
    places, headings = (np.interp(now_m, walked_m, each) for each in (path, np.gradient(path)))
    turns = Rotation.from_euler("y", np.angle(headings)[:, None]).as_matrix()
    joints_m = _walking_on_the_spot(times_s / LAP_S * _STRIDES, walked_m[-1] / _STRIDES) @ turns.mT
    joints_m += np.stack([places.imag, 0 * times_s, places.real], axis=-1)[:, None]
    return Motion(times_s, joints_m, np.ones(joints_m.shape[:2]))


def _walking_on_the_spot(strides: FloatArray, stride_m: float) -> FloatArray:
    zero = np.zeros((len(strides), 1))
    controls = dict.fromkeys(("drop", "weight", "turn"), zero) | dict.fromkeys(("chest", "head"), zero * (1, 1, 1))
    for side, phase in (("l", strides[:, None] % 1), ("r", (strides[:, None] + 0.5) % 1)):
        # Planted for the first half, and so moving back as fast as the body goes on.
        swing = np.cos(2 * np.pi * phase)
        ahead_m = stride_m / 4 * np.where(phase < 0.5, 1 - 4 * phase, swing)
        controls[f"{side}_foot"] = np.hstack([zero + 0.1, 0.06 * np.maximum(-np.sin(2 * np.pi * phase), 0), ahead_m])
        arm = [np.hstack([zero + 0.7, zero + up, forwards - 0.6 * swing]) for up, forwards in ((-0.7, 0), (-0.3, 0.5))]
        controls[f"{side}_arm"] = np.hstack([unit(each) for each in arm])
    return pose_puppet(controls)
