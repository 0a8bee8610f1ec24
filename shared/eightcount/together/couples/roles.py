"""Which two of a recording's people are the couple, and who leads."""

import re
from collections.abc import Sequence

import numpy as np

from eightcount.motion.motion import Motion
from eightcount.motion.resample import MAX_GAP_S, resample
from eightcount.motion.skeleton import Joint

_LEADS = re.compile(r"lead|(?<![a-z])(man|male|m)(?![a-z])", re.IGNORECASE)
_FOLLOWS = re.compile(r"follow|woman|female|lady|(?<![a-z])[fw](?![a-z])", re.IGNORECASE)
# Slow enough to leave out the twist of the hips in each step, and quick enough to keep up with a spin.
_TURN_STEP_S = 0.25


def guess_leader(motions: Sequence[Motion], names: Sequence[str]) -> tuple[int, str]:
    """The index of one of two dancers, and why."""
    votes = [bool(_LEADS.search(name)) - bool(_FOLLOWS.search(name)) for name in names]
    if len(set(votes)) == 2:
        return votes.index(max(votes)), "by their names in the file"
    return int(np.argmin([_turning(motion) for motion in motions])), "as the one who turns less"


def _turning(motion: Motion) -> float:
    """The mean turn from one moment to the next, in radians."""
    if not motion.duration_s:
        return np.inf
    times_s = np.arange(motion.times_s[0], motion.times_s[-1], _TURN_STEP_S)
    across_m = motion.joints_m[:, Joint.L_HIP] - motion.joints_m[:, Joint.R_HIP]
    x, _, z = resample(motion.times_s, across_m, times_s, max_gap_s=MAX_GAP_S).T
    turns = np.abs((np.diff(np.arctan2(x, z)) + np.pi) % (2 * np.pi) - np.pi)
    return float(np.nanmean(turns)) if np.isfinite(turns).any() else np.inf
