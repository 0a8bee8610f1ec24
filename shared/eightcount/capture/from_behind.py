"""A dancer who was filmed from behind, as the audience would have seen them."""

from dataclasses import replace

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.motion import Motion
from eightcount.motion.skeleton import Joint
from eightcount.vectors import unit

_SQUARE_ON = 0.6
# No real turn takes less from facing one way to facing the other.
_MIN_TURN_S = 0.11


def facing(motion: Motion) -> FloatArray:
    """(frames,) from 1, towards +z and so one camera, to -1, away. NaN where the shoulders are unseen."""
    return unit(motion.joints_m[:, Joint.L_SHOULDER] - motion.joints_m[:, Joint.R_SHOULDER])[:, 0]


def share_facing_front(motion: Motion) -> float:
    """Of the frames that are not in profile; a half if there are none."""
    towards = facing(motion)
    square_on = towards[np.abs(towards) > _SQUARE_ON]
    return float((square_on > 0).mean()) if len(square_on) else 0.5


def seen_from_front(motion: Motion) -> Motion:
    """Turned half round. The pose network often takes a back for a front, with left and right exchanged.

    It falls into that and out of it with a jump or after a gap, whereas a real turn passes through profile.
    """
    joints_m, confidence = motion.joints_m * (-1, 1, -1), motion.confidence.copy()
    # Exchanging the sides and reversing depth, and then the half turn, come to a mirror image.
    mended, towards = motion.mirrored(), facing(motion)
    for run in np.split(np.arange(len(towards)), flips(motion)):
        if np.nansum(towards[run]) > 0:
            joints_m[run], confidence[run] = mended.joints_m[run], mended.confidence[run]
    return replace(motion, joints_m=joints_m, confidence=confidence)


def flips(motion: Motion) -> list[int]:
    """The frames at which a back becomes a front, or a front a back, without a turn."""
    towards = facing(motion)
    square_on = np.flatnonzero(np.abs(towards) > _SQUARE_ON)
    changes = np.flatnonzero(np.diff(towards[square_on] > 0))
    starts = []
    for before, after in zip(square_on[changes], square_on[changes + 1], strict=True):
        unseen = np.isnan(towards[before:after])
        if unseen.any() or motion.times_s[after] - motion.times_s[before] < _MIN_TURN_S:
            starts.append(before + int(unseen.argmax()) if unseen.any() else (before + after + 1) // 2)
    return starts
