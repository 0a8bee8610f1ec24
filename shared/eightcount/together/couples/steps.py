"""Which peak of a foot's speed is which count's step, and how far the follower's feet are behind the leader's."""

from typing import NamedTuple

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.music.grid import CountGrid
from eightcount.together.couples.partner import RATE_HZ, Partner
from eightcount.together.couples.peaks import between_samples

STEP_COUNTS = (1, 3, 5, 7)
# A foot that lands on a count is fastest on the one before it. Count 0 is the 8 of the eight before.
PEAK_COUNTS = (0, 2, 4, 6)
SEEN_COUNTS = 0.5  # on either side of a peak, for it to be one

_REACH_COUNTS = 1.3
_MAX_LAG_S = 0.4
_MIN_SHARED_S = 1.0
_STILL_M_S = 0.01
_ALIKE = 0.25
_CLEARLY_BETTER = 0.2


class Tracking(NamedTuple):
    lag_s: float  # positive where the follower is behind
    likeness: float  # the correlation of their feet's speeds, with the lag taken out


def peak_beats_s(grid: CountGrid, eights: range) -> FloatArray:
    """(eights, 4): when the feet should be fastest."""
    return np.array([[grid.time_s(8 * eight + count) for count in PEAK_COUNTS] for eight in eights]).reshape(-1, 4)


def lateness_s(partner: Partner, grid: CountGrid, eights: range, expected_s: FloatArray | float = 0.0) -> FloatArray:
    """(eights, 4), for the steps on 1, 3, 5 and 7. NaN where the foot was unseen or made no step.

    Each count gets the peak nearest to its `expected_s` lateness, unless the foot's other count is nearer to that.
    """
    beat_s = 60 / grid.bpm
    beats_s = peak_beats_s(grid, eights)
    wanted_s = beats_s + expected_s
    found_s = np.full(beats_s.shape, np.nan)
    for half, foot in enumerate(partner.feet):
        columns = slice(2 * half, 2 * half + 2)
        if len(peaks_s := partner.peaks_s(foot, beat_s)):
            nearest_s = peaks_s[np.searchsorted((peaks_s[:-1] + peaks_s[1:]) / 2, wanted_s[:, columns])]
            off_s = np.abs(nearest_s - wanted_s[:, columns])
            taken = (nearest_s == nearest_s[:, ::-1]) & (off_s > off_s[:, ::-1])
            found_s[:, columns] = np.where(taken | (off_s > _REACH_COUNTS * beat_s), np.nan, nearest_s)
    for (row, step), peak_s in np.ndenumerate(found_s):
        # A gap between the peak and its count could hide a nearer one.
        first_s, last_s = sorted((float(peak_s), float(wanted_s[row, step])))
        if not partner.saw(partner.feet[step // 2], first_s - SEEN_COUNTS * beat_s, last_s + SEEN_COUNTS * beat_s):
            found_s[row, step] = np.nan
    return np.asarray(found_s - beats_s)


def correlation(one: FloatArray, other: FloatArray) -> float:
    """Pearson's, over what was seen of both. NaN if that is too little, or either foot stood still."""
    seen = np.isfinite(one) & np.isfinite(other)
    one, other = one[seen], other[seen]
    if len(one) < _MIN_SHARED_S * RATE_HZ or min(one.std(), other.std()) < _STILL_M_S:
        return np.nan
    return float(np.corrcoef(one, other)[0, 1])


def follow(leader: Partner, follower: Partner) -> tuple[Partner, Tracking | None]:
    """The follower, on the foot that matches the leader's, and the lag over the take. None if their steps differ."""
    mirrored, same_foot = (_tracking(leader, each) for each in (follower, follower.on_other_foot()))
    if same_foot is None:
        return follower, mirrored
    # Feet take turns, so a follower who is one step behind also seems to be on the other foot.
    if mirrored is None or same_foot.likeness > mirrored.likeness + _CLEARLY_BETTER:
        return follower.on_other_foot(), same_foot
    return follower, mirrored


def _tracking(leader: Partner, follower: Partner) -> Tracking | None:
    most = round(_MAX_LAG_S * RATE_HZ)
    # Roots, so that a kick or a moment of bad tracking does not outweigh the steps.
    led, followed = (np.sqrt(each.speeds_m_s[:, each.feet]) for each in (leader, follower))
    followed = np.pad(followed, ((most, most), (0, 0)), constant_values=np.nan)
    frames = len(leader.times_s)
    likeness = np.array([correlation(led.ravel(), followed[at : at + frames].ravel()) for at in range(2 * most + 1)])
    likeness = np.nan_to_num(likeness, nan=-1)
    best = likeness.argmax(keepdims=True)
    if likeness.max() < _ALIKE or best[0] in (0, 2 * most):
        return None
    return Tracking(float(between_samples(likeness, best)[0] - most) / RATE_HZ, float(likeness.max()))
