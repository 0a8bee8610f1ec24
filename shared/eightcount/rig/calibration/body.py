"""The joints and bones that calibration uses. Joint axes in this package follow `JOINTS`."""

import numpy as np

from eightcount.arrays import FloatArray, IntArray
from eightcount.motion.skeleton import LEFT_RIGHT_SWAP, Joint

# The rest of the face and the fingers repeat their neighbours' errors, and would only outvote the limbs.
JOINTS = np.r_[
    Joint.NOSE, Joint.L_EAR, Joint.R_EAR, Joint.L_SHOULDER : Joint.R_WRIST + 1, Joint.L_HIP : Joint.R_TOE + 1
]
MIN_JOINTS = 8  # for a camera to count as seeing the dancer
NOSE = 0
# Each is [left, right].
EARS, SHOULDERS, ELBOWS, WRISTS, HIPS, KNEES, ANKLES, HEELS, TOES = np.arange(1, len(JOINTS)).reshape(-1, 2)
SWAP_SIDES = np.searchsorted(JOINTS, LEFT_RIGHT_SWAP[JOINTS])

# How far a confident keypoint strays along each axis, as measured on synthetic pictures. Those of the head stray
# together, and so do those of a foot, which also depend on the shoe: they are counted as less sure than they are.
KEYPOINT_ERROR_M = np.repeat([0.012, 0.009, 0.012, 0.011, 0.011, 0.009, 0.008, 0.033], [3, 2, 2, 2, 2, 2, 2, 4])

# Distances that stay the same as a body moves. Shoulder to hip is not one: the spine bends.
_RIGID = [
    (HIPS, KNEES),
    (KNEES, ANKLES),
    (SHOULDERS, ELBOWS),
    (ELBOWS, WRISTS),
    (ANKLES, HEELS),
    (ANKLES, TOES),
    (HEELS, TOES),
    (EARS, np.array([NOSE, NOSE])),
    *((pair[:1], pair[1:]) for pair in (EARS, SHOULDERS, HIPS)),
]
BONE_STARTS, BONE_ENDS = np.concatenate(_RIGID, axis=1)
# A left bone and its right twin share one length.
BONE_KINDS = np.array([kind for kind, (starts, _) in enumerate(_RIGID) for _ in starts])


def middle(joints: FloatArray, pair: IntArray) -> FloatArray:
    """(frames, joints, n) to (frames, n), between a left joint and its twin."""
    return np.asarray(joints[:, pair].mean(axis=1))


def mean_seen(values: FloatArray, axis: int) -> FloatArray:
    """The mean of what is not NaN; NaN, without a warning, where all is."""
    count = np.isfinite(values).sum(axis=axis)
    return np.asarray(np.nansum(values, axis=axis) / np.where(count, count, np.nan))
