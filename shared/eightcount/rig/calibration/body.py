"""The joints and bones that calibration uses. Joint axes in this package follow `JOINTS`."""

import numpy as np

from eightcount.arrays import FloatArray, IntArray
from eightcount.motion.skeleton import Joint

# The rest of the face and the fingers repeat their neighbours' errors, and would only outvote the limbs.
JOINTS = np.r_[
    Joint.NOSE, Joint.L_EAR, Joint.R_EAR, Joint.L_SHOULDER : Joint.R_WRIST + 1, Joint.L_HIP : Joint.R_TOE + 1
]
MIN_JOINTS = 8  # for a camera to count as seeing the dancer
NOSE = 0
# Each is [left, right].
EARS, SHOULDERS, ELBOWS, WRISTS, HIPS, KNEES, ANKLES, HEELS, TOES = np.arange(1, len(JOINTS)).reshape(-1, 2)

# Distances that stay the same as a body moves, and by how many metres the keypoints break that.
# Shoulder to hip is not one: the spine bends.
_RIGID = [
    (HIPS, KNEES, 0.01),
    (KNEES, ANKLES, 0.01),
    (SHOULDERS, ELBOWS, 0.01),
    (ELBOWS, WRISTS, 0.01),
    (ANKLES, HEELS, 0.01),
    (ANKLES, TOES, 0.01),
    (HEELS, TOES, 0.01),
    (EARS, np.array([NOSE, NOSE]), 0.01),
    *((pair[:1], pair[1:], 0.01) for pair in (EARS, SHOULDERS, HIPS)),
]
BONE_STARTS = np.concatenate([starts for starts, _, _ in _RIGID])
BONE_ENDS = np.concatenate([ends for _, ends, _ in _RIGID])
BONE_GIVE_M = np.array([give_m for starts, _, give_m in _RIGID for _ in starts])
# A left bone and its right twin share one length.
BONE_KINDS = np.array([kind for kind, (starts, _, _) in enumerate(_RIGID) for _ in starts])


def middle(joints: FloatArray, pair: IntArray) -> FloatArray:
    """(frames, joints, n) to (frames, n), between a left joint and its twin."""
    return np.asarray(joints[:, pair].mean(axis=1))


def mean_seen(values: FloatArray, axis: int) -> FloatArray:
    """The mean of what is not NaN; NaN, without a warning, where all is."""
    count = np.isfinite(values).sum(axis=axis)
    return np.asarray(np.nansum(values, axis=axis) / np.where(count, count, np.nan))
