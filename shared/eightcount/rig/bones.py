"""Keeping a dancer's bones one length throughout a take."""

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.skeleton import Joint
from eightcount.vectors import dot, length

# From the trunk outwards. The trunk itself bends and twists, so it has no fixed length.
_BONES = [
    (Joint.L_HIP, Joint.R_HIP),
    *(
        (Joint[f"{side}_{inner}"], Joint[f"{side}_{outer}"])
        for inner, outer in (
            ("SHOULDER", "ELBOW"),
            ("HIP", "KNEE"),
            ("ELBOW", "WRIST"),
            ("KNEE", "ANKLE"),
            ("ANKLE", "HEEL"),
            ("ANKLE", "TOE"),
            ("WRIST", "PINKY"),
            ("WRIST", "INDEX"),
            ("WRIST", "THUMB"),
        )
        for side in "LR"
    ),
]
_ROUNDS = 4
# A bone that is out by more than this has an end on the wrong limb, or on someone else.
_BROKEN_SHARE = 0.4
_BROKEN_M = 0.12
# The network's joints also slide over the body as it bends, alike in every camera. In units of a clear ray's variance.
_SLIDE = 5.0


def with_steady_bones(joints_m: FloatArray, confidence: FloatArray, looseness: FloatArray) -> FloatArray:
    """Moves (frames, 33, 3) joints, each along the directions its (3, 3) covariance leaves loose.

    The less certain end of a bone of impossible length becomes NaN.
    """
    joints_m = joints_m.copy()
    lengths_m = {}
    for inner, outer in _BONES:
        measured_m = length(joints_m[:, outer] - joints_m[:, inner])
        seen = np.isfinite(measured_m)
        if seen.any():
            weights = (confidence[seen, inner] * confidence[seen, outer]) ** 2
            usual_m = float(np.quantile(measured_m[seen], 0.5, weights=weights, method="inverted_cdf"))
            lengths_m[inner, outer] = usual_m
            broken = np.flatnonzero(np.abs(measured_m - usual_m) > max(_BROKEN_SHARE * usual_m, _BROKEN_M))
            joints_m[broken, np.where(confidence[broken, inner] < 0.8 * confidence[broken, outer], inner, outer)] = (
                np.nan
            )
    for _ in range(_ROUNDS):
        for (inner, outer), usual_m in lengths_m.items():
            bone_m = joints_m[:, outer] - joints_m[:, inner]
            measured_m = length(bone_m) + 1e-9
            along = bone_m / measured_m[:, None]
            pull, push = (np.einsum("fij,fj->fi", looseness[:, end], along) + _SLIDE * along for end in (inner, outer))
            step = ((usual_m - measured_m) / dot(pull + push, along))[:, None]
            joints_m[:, inner] -= np.nan_to_num(pull * step)
            joints_m[:, outer] += np.nan_to_num(push * step)
    return joints_m
