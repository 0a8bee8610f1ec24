"""Which two of a recording's people are the couple, and who leads."""

import re
from collections.abc import Sequence

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.motion import Motion
from eightcount.motion.resample import MAX_GAP_S, resample
from eightcount.motion.skeleton import Joint

_LEADS = re.compile(r"lead|(?<![a-z])(man|male|m)(?![a-z])", re.IGNORECASE)
_FOLLOWS = re.compile(r"follow|woman|female|lady|(?<![a-z])[fw](?![a-z])", re.IGNORECASE)
# Slow enough to leave out the twist of the hips in each step, and quick enough to keep up with a spin.
_TURN_STEP_S = 0.25


def choose_couple(
    motions: Sequence[Motion], names: Sequence[str], leader: int | None
) -> tuple[Motion, Motion, list[str]]:
    """The leader, the follower and notes on how they were chosen. `leader` is 1 or 2, where the user has said."""
    notes = []
    pair = list(range(len(motions)))
    if len(pair) > 2:
        pair = sorted(sorted(pair, key=lambda at: -_dancing(motions[at]))[:2])
        notes.append(f"There were {len(motions)} people. The two whose feet move most were taken as the couple.")
    two, named = [motions[at] for at in pair], [names[at] if names else "" for at in pair]
    if leader is None:
        leads, reason = guess_leader(two, named)
        who = f"Dancer {leads + 1}" + (f" ({named[leads][:30]!r})" if named[leads] else "")
        notes.append(f"{who} was taken to lead, {reason}. If that is wrong, name dancer {2 - leads} as the leader.")
    else:
        leads = leader - 1
    return two[leads], two[1 - leads], notes


def guess_leader(motions: Sequence[Motion], names: Sequence[str]) -> tuple[int, str]:
    """The index of one of two dancers, and why."""
    votes = [bool(_LEADS.search(name)) - bool(_FOLLOWS.search(name)) for name in names]
    if len(set(votes)) == 2:
        return votes.index(max(votes)), "by their names in the file"
    return int(np.argmin([_turning(motion) for motion in motions])), "as the one who turns less"


def _dancing(motion: Motion) -> float:
    """How far the feet move about each other, in metres."""
    apart_m = _sampled(motion, Joint.L_ANKLE, Joint.R_ANKLE)
    return float(np.nansum(np.linalg.norm(np.diff(apart_m, axis=0), axis=1)))


def _turning(motion: Motion) -> float:
    """The mean turn from one moment to the next, in radians."""
    x, _, z = _sampled(motion, Joint.L_HIP, Joint.R_HIP).T
    turns = np.abs((np.diff(np.arctan2(x, z)) + np.pi) % (2 * np.pi) - np.pi)
    return float(np.nanmean(turns)) if np.isfinite(turns).any() else np.inf


def _sampled(motion: Motion, joint: Joint, other: Joint) -> FloatArray:
    times_s = np.arange(motion.times_s[0], motion.times_s[-1], _TURN_STEP_S)
    return resample(motion.times_s, motion.joints_m[:, joint] - motion.joints_m[:, other], times_s, max_gap_s=MAX_GAP_S)
