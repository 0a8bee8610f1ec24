"""A dancer with their back to one camera, throughout or in a turn. The pose network often takes it for a front."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from eightcount.arrays import FloatArray, IntArray
from eightcount.motion.motion import Motion
from eightcount.motion.skeleton import Joint
from eightcount.vectors import unit

_SQUARE_ON = 0.6
# No real turn takes less from facing one way to facing the other.
_MIN_TURN_S = 0.11
# How far a flip casts doubt on a front.
_DOUBT_S = 2.0


def facing(motion: Motion) -> FloatArray:
    """(frames,) from 1, towards +z and so one camera, to -1, away. NaN where the shoulders are unseen."""
    return unit(motion.joints_m[:, Joint.L_SHOULDER] - motion.joints_m[:, Joint.R_SHOULDER])[:, 0]


def share_facing_front(motion: Motion) -> float:
    """Of the frames that are not in profile; a half if there are none."""
    towards = facing(motion)
    square_on = towards[_square_on(towards)]
    return float((square_on > 0).mean()) if len(square_on) else 0.5


def seen_from_front(motion: Motion) -> Motion:
    """Turned half round. A back that is taken for a front has left and right exchanged.

    The network falls into that and out of it with a jump or after a gap, whereas a real turn passes through profile.
    """
    joints_m, confidence = motion.joints_m * (-1, 1, -1), motion.confidence.copy()
    # Exchanging the sides and reversing depth, and then the half turn, come to a mirror image.
    mended, towards = motion.mirrored(), facing(motion)
    for run in np.split(np.arange(len(towards)), flips(motion)):
        if np.nansum(towards[run]) > 0:
            joints_m[run], confidence[run] = mended.joints_m[run], mended.confidence[run]
    return replace(motion, joints_m=joints_m, confidence=confidence)


def without_doubtful_turns(motion: Motion) -> Motion:
    """A brief front that begins or ends with a jump becomes unseen.

    Most are backs. Some are not, since near profile the network also errs the other way, so none is turned round.
    """
    if not motion.single_view or not flips(motion):
        return motion
    towards, times_s = facing(motion), motion.times_s
    square_on, reversals = _square_on(towards), {after for _, after in _reversals(towards)}
    returns = square_on[1:][np.diff(times_s[square_on]) > _MIN_TURN_S].tolist()  # from profile, or a gap

    def in_profile(from_s: float, until_s: float) -> bool:
        between = slice(np.searchsorted(times_s, from_s, "right"), np.searchsorted(times_s, until_s))
        return bool((np.abs(towards[between]) <= _SQUARE_ON).all())

    doubtful = np.zeros(len(towards), bool)
    for start, stop in pairwise(sorted({0, *reversals, *returns, len(towards)})):
        if len(front_s := times_s[start:stop][towards[start:stop] > _SQUARE_ON]):
            jumps_in = start in reversals and not in_profile(front_s[0] - _MIN_TURN_S, front_s[0])
            jumps_out = stop in reversals and not in_profile(front_s[-1], front_s[-1] + _MIN_TURN_S)
            doubtful[start:stop] = front_s[-1] - front_s[0] < _DOUBT_S * (jumps_in + jumps_out)
    joints_m = np.where(doubtful[:, None, None], np.nan, motion.joints_m)
    return replace(motion, joints_m=joints_m, confidence=motion.confidence * ~doubtful[:, None])


def flips(motion: Motion) -> list[int]:
    """The frames at which a back becomes a front, or a front a back, without a turn."""
    towards, starts = facing(motion), []
    for before, after in _reversals(towards):
        unseen = np.isnan(towards[before:after])
        if unseen.any() or motion.times_s[after] - motion.times_s[before] < _MIN_TURN_S:
            starts.append(before + int(unseen.argmax()) if unseen.any() else (before + after + 1) // 2)
    return starts


def _square_on(towards: FloatArray) -> IntArray:
    return np.flatnonzero(np.abs(towards) > _SQUARE_ON)


def _reversals(towards: FloatArray) -> list[tuple[int, int]]:
    """The last frame that is square on one way, and the first that is square on the other."""
    square_on = _square_on(towards)
    changes = np.flatnonzero(np.diff(towards[square_on] > 0))
    return list(zip(square_on[changes].tolist(), square_on[changes + 1].tolist(), strict=True))
