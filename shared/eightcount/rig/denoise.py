"""A zero-lag filter that calms a held pose and leaves a sharp hit alone."""

import cv2
import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.filters import low_pass
from eightcount.vectors import dot

# Sway and travel lie below this, and always pass.
_SMOOTH_HZ = 3.0
# Quick detail of about this size is the network's jitter. Half of it passes, and nearly all of a few times as much.
_JITTER_M = 0.006
_AROUND_S = 0.12


def denoised(joints_m: FloatArray, fps: float) -> FloatArray:
    """(frames, joints, 3), evenly sampled. NaN stays where it is."""
    if fps <= 2 * _SMOOTH_HZ:
        return joints_m
    detail_m = joints_m - low_pass(joints_m, fps, _SMOOTH_HZ)
    energy = cv2.GaussianBlur(np.nan_to_num(dot(detail_m, detail_m)), (1, 0), 0, sigmaY=_AROUND_S * fps)
    return np.asarray(joints_m - detail_m / (1 + (energy / _JITTER_M**2) ** 2)[..., None])
