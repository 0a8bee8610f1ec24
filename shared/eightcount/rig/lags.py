"""How far out of step known cameras are, from one person moving in front of them."""

from collections.abc import Sequence

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.resample import MAX_GAP_S, resample
from eightcount.rig.sighting import gaps_m
from eightcount.rig.triangulation import View
from eightcount.vision.pose import BODY_JOINTS, SEEN

_COARSE_STEP_S = 1 / 30
_FINE_STEPS_S = np.linspace(-1.5, 1.5, 25) * _COARSE_STEP_S
_MAX_SAMPLES = 240
_MIN_SAMPLES = 8
_MIN_OVERLAP = 0.5
_LAGS_AT_ONCE = 32
_NOISE_M = 0.01
# A dance repeats itself, so among lags that fit about equally the smallest is likeliest.
_DOUBT_PER_S = 0.03
# A person who keeps still fits every lag. One is believed only if being this far off it fits clearly worse.
_OFF_S = 0.15
_CLEARLY_WORSE = 1.1


def estimate_lags(views: Sequence[View], stated_s: Sequence[float | None], *, within_s: float) -> list[float | None]:
    """Each camera's lag, from views on their cameras' own clocks. None where the movement does not tell.

    Stated lags are kept. With none stated, lags count from the earliest camera.
    """
    lags_s = list(stated_s)
    longest_first = sorted(range(len(views)), key=lambda camera: -len(views[camera].times_s))
    if none_stated := all(lag_s is None for lag_s in lags_s):
        lags_s[longest_first[0]] = 0.0
    # Twice, for a camera that shares the dancer only with one that comes after it.
    for camera in longest_first * min(len(views) - 1, 2):
        if lags_s[camera] is None:
            placed = [(view, lag_s) for view, lag_s in zip(views, lags_s, strict=True) if lag_s is not None]
            lags_s[camera] = _best_lag(views[camera], placed, within_s)
    earliest_s = min(lag_s for lag_s in lags_s if lag_s is not None) if none_stated else 0.0
    return [None if lag_s is None else lag_s - earliest_s for lag_s in lags_s]


def disagreement(view: View, other: View, lags_s: FloatArray) -> FloatArray:
    """For each lag of `view` behind `other`, how badly their rays miss: 0 to 1, or NaN with too little overlap."""
    if min(len(view.times_s), len(other.times_s)) < _MIN_SAMPLES:
        return np.full(len(lags_s), np.nan)
    samples = np.unique(np.linspace(0, len(other.times_s) - 1, _MAX_SAMPLES).astype(int))
    other_rays = _seen_rays(other)[samples]
    own_rays, baseline_m = _seen_rays(view), other.centre_m - view.centre_m
    needed = _MIN_OVERLAP * len(samples) * min(float(np.ptp(view.times_s) / np.ptp(other.times_s)), 1.0)
    costs = []
    for at in range(0, len(lags_s), _LAGS_AT_ONCE):
        times_s = lags_s[at : at + _LAGS_AT_ONCE, None] + other.times_s[samples]
        rays = resample(view.times_s, own_rays, times_s.ravel(), max_gap_s=MAX_GAP_S)
        costs += [_cost(gaps, needed) for gaps in gaps_m(baseline_m, rays.reshape(-1, *other_rays.shape), other_rays)]
    return np.array(costs)


def _seen_rays(view: View) -> FloatArray:
    return np.where(view.confidence[:, BODY_JOINTS, None] >= SEEN, view.rays[:, BODY_JOINTS], np.nan)


def _cost(gaps: FloatArray, needed: float) -> float:
    seen = np.isfinite(gaps)
    if seen.any(axis=1).sum() < max(needed, _MIN_SAMPLES):
        return np.nan
    # Each camera misplaces each joint in its own steady way, which is no sign of lag.
    steady = np.where(seen, np.clip(gaps, -0.05, 0.05), 0).sum(axis=0) / np.maximum(seen.sum(axis=0), 1)
    return float(np.log1p(((gaps - steady)[seen] / _NOISE_M) ** 2).mean())


def _best_lag(view: View, placed: Sequence[tuple[View, float]], within_s: float) -> float | None:
    def costs(lags_s: FloatArray) -> FloatArray:
        each = np.array([disagreement(view, other, lags_s - lag_s) for other, lag_s in placed])
        sharing = each[np.isfinite(each).any(axis=1)]
        return np.nan_to_num(sharing.mean(axis=0), nan=np.inf) if len(sharing) else np.full(len(lags_s), np.inf)

    steps = round(within_s / _COARSE_STEP_S)
    coarse_s = np.arange(-steps, steps + 1) * _COARSE_STEP_S
    fine_s = coarse_s[np.argmin(costs(coarse_s) * (1 + _DOUBT_PER_S * np.abs(coarse_s)))] + _FINE_STEPS_S
    fine = costs(fine_s)
    best_s = float(fine_s[np.argmin(fine)])
    beside = costs(best_s + np.array([-_OFF_S, _OFF_S]))
    return best_s if np.isfinite(fine.min()) and beside.min() > _CLEARLY_WORSE * fine.min() else None
