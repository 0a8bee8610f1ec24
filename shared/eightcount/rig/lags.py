"""How far out of step known cameras are, from one person moving in front of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Self

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.signal import Signal
from eightcount.rig.sighting import gaps_m
from eightcount.rig.triangulation import View
from eightcount.vision.pose import BODY_JOINTS, SEEN

_MAX_LAG_S = 10.0
_COARSE_STEP_S = 1 / 30
_FINE_STEPS_S = np.linspace(-1, 1, 33) * _COARSE_STEP_S
_MAX_SAMPLES = 160
_MIN_SAMPLES = 8
_MIN_OVERLAP = 0.5
_MAX_BIAS_M = 0.05
_NOISE_M = 0.01
# A dance repeats itself, so among lags that fit about equally the smallest is likeliest.
_DOUBT_PER_S = 0.03
# A person who keeps still fits every lag. One is believed only if being this far off it fits clearly worse.
_OFF_S = 0.15
_CLEARLY_WORSE = 0.1
_STRETCH_S = 8.0
_STRETCHES = range(3, 9)
_MAX_DRIFT_S = 0.6
_MIN_DRIFT_S = 0.02


def estimate_lags(views: Sequence[View], stated_s: Sequence[float | None]) -> list[float | None]:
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
            lags_s[camera] = _best_lag(views[camera], placed, _MAX_LAG_S)
    earliest_s = min(lag_s for lag_s in lags_s if lag_s is not None) if none_stated else 0.0
    return [None if lag_s is None else lag_s - earliest_s for lag_s in lags_s]


def measure_drift(view: View, reference: View) -> tuple[float, float]:
    """What is left of a camera's lag once a steady one is taken off: (seconds per second, seconds at time 0).

    A video of 29.97 frames a second that is labelled 30 slips by 60 ms a minute. Zeros where there is no sign of it.
    """
    span_s = float(np.ptp(view.times_s)) if len(view.times_s) else 0.0
    count = min(int(span_s / _STRETCH_S), _STRETCHES[-1])
    if count not in _STRETCHES:
        return 0.0, 0.0
    found = []
    for middle_s in view.times_s[0] + np.linspace(_STRETCH_S / 2, span_s - _STRETCH_S / 2, count):
        own, theirs = (_around(each, middle_s) for each in (view, reference))
        if (lag_s := _best_lag(own, [(theirs, 0.0)], _MAX_DRIFT_S)) is not None:
            found.append((middle_s, lag_s))
    if len(found) not in _STRETCHES:
        return 0.0, 0.0
    rate = float(np.median([(b_s - a_s) / (b - a) for (a, a_s), (b, b_s) in combinations(found, 2)]))
    if abs(rate) * span_s < _MIN_DRIFT_S:
        return 0.0, 0.0
    return rate, float(np.median([lag_s - rate * time_s for time_s, lag_s in found]))


def _around(view: View, middle_s: float) -> View:
    kept = np.abs(view.times_s - middle_s) <= _STRETCH_S / 2
    return replace(view, times_s=view.times_s[kept], rays=view.rays[kept], confidence=view.confidence[kept])


@dataclass(frozen=True, slots=True, eq=False)
class _Pair:
    """A camera whose lag is wanted, against samples from one whose lag is known."""

    rays: Signal
    true_times_s: FloatArray
    other_rays: FloatArray
    baseline_m: FloatArray
    needed: float  # samples

    @classmethod
    def of(cls, view: View, other: View, other_lag_s: float) -> Self:
        own, theirs = _body_rays(view), _body_rays(other)
        times_s = other.times_s[np.unique(np.linspace(0, len(other.times_s) - 1, _MAX_SAMPLES).astype(int))]
        needed = _MIN_OVERLAP * len(times_s) * min(len(own.values) / len(theirs.values), 1)
        return cls(own, times_s - other_lag_s, theirs.at(times_s), other.centre_m - view.centre_m, needed)

    def cost(self, lag_s: float) -> float:
        """How badly the rays miss; infinite with too little overlap."""
        gaps = gaps_m(self.baseline_m, self.rays.at(self.true_times_s + lag_s), self.other_rays)
        seen = np.isfinite(gaps)
        if seen.any(axis=1).sum() < max(self.needed, _MIN_SAMPLES):
            return np.inf
        # Each camera misplaces each joint in its own steady way, which is no sign of lag.
        steady = np.where(seen, np.clip(gaps, -_MAX_BIAS_M, _MAX_BIAS_M), 0).sum(axis=0) / (seen.sum(axis=0) + 1e-9)
        return float(np.log1p(((gaps - steady)[seen] / _NOISE_M) ** 2).mean())


def _body_rays(view: View) -> Signal:
    seen = view.confidence[:, BODY_JOINTS, None] >= SEEN
    return Signal.smooth(view.times_s, np.where(seen, view.rays[:, BODY_JOINTS], np.nan))


def _best_lag(view: View, placed: Sequence[tuple[View, float]], within_s: float) -> float | None:
    pairs = [_Pair.of(view, *each) for each in placed if min(len(view.times_s), len(each[0].times_s)) >= _MIN_SAMPLES]
    steps = round(within_s / _COARSE_STEP_S)
    coarse_s = np.arange(-steps, steps + 1) * _COARSE_STEP_S
    coarse = {pair: np.array([pair.cost(lag_s) for lag_s in coarse_s]) for pair in pairs}
    sharing = [pair for pair, costs in coarse.items() if np.isfinite(costs).any()]
    if not sharing:
        return None

    def cost(lag_s: float) -> float:
        return sum(pair.cost(lag_s) for pair in sharing) / len(sharing)

    rough_s = coarse_s[np.argmin(sum(coarse[pair] for pair in sharing) * (1 + _DOUBT_PER_S * np.abs(coarse_s)))]
    best_s = float(min(rough_s + _FINE_STEPS_S, key=cost))
    return best_s if min(cost(best_s - _OFF_S), cost(best_s + _OFF_S)) > cost(best_s) + _CLEARLY_WORSE else None
