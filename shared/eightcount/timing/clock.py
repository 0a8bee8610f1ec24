"""A local clock's offset to the shared one, from round trips to the gateway.

With 80 ms of delay each way, jittering by 20 ms, 30 round trips give an error of about 3 ms, and 10 about 5 ms.
No round trip can show a delay that is always longer one way: half of that difference stays in the offset.
"""

import math
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from eightcount.arrays import FloatArray

READY_ROUND_TRIPS = 5
KEPT_ROUND_TRIPS = 128
USUAL_DRIFT, MAX_DRIFT = 100e-6, 500e-6  # seconds per second
# Gateway replicas may disagree by 5 ms either way, which is no step.
MAX_SKEW_S = 0.01
EASE_S = 2.0
MAX_EASE_RATE = 0.02


@dataclass(frozen=True, slots=True)
class RoundTrip:
    sent_s: float  # on the local clock
    shared_s: float  # the gateway's stamp, in Unix seconds
    received_s: float  # on the local clock

    def __post_init__(self) -> None:
        if not all(map(math.isfinite, (self.sent_s, self.shared_s, self.received_s))):
            raise ValueError("a round trip's times must be finite")
        if self.received_s < self.sent_s:
            raise ValueError("a round trip cannot come back before it was sent")


@dataclass(frozen=True, slots=True)
class _Line:
    local_s: float
    offset_s: float  # at `local_s`
    drift: float

    def at(self, local_s: float) -> float:
        return self.offset_s + self.drift * (local_s - self.local_s)


@dataclass(slots=True)
class _Bounds:
    """Where the offset must lie: each stamp was made after the question left and before the answer came."""

    local_s: float = 0.0
    low_s: float = -math.inf
    high_s: float = math.inf

    def stepped(self, trip: RoundTrip) -> bool:
        """Takes in a round trip, and says whether a clock has jumped. However slow, a trip cannot fake that."""
        slack_s = MAX_DRIFT * abs(trip.received_s - self.local_s)
        low_s, high_s = trip.shared_s - trip.received_s, trip.shared_s - trip.sent_s
        both = max(low_s, self.low_s - slack_s), min(high_s, self.high_s + slack_s)
        stepped = both[0] > both[1] + MAX_SKEW_S
        self.local_s = trip.received_s
        self.low_s, self.high_s = (low_s, high_s) if stepped else both
        return stepped


class SharedClock:
    """For live use. Feed it a burst of 30 round trips, then one every second or two.

    Once `ready`, it eases each correction in, so that its time never jumps or runs backwards. Only when a clock has
    itself jumped by more than a round trip lasts does it start afresh, and is not `ready` for a few round trips.
    """

    def __init__(self) -> None:
        self._trips: deque[RoundTrip] = deque(maxlen=KEPT_ROUND_TRIPS)
        self._bounds = _Bounds()
        self._line: _Line | None = None
        self._lag_s = 0.0  # what is still to be eased in,
        self._lag_from_s = 0.0  # as of this local time

    @property
    def ready(self) -> bool:
        return len(self._trips) >= READY_ROUND_TRIPS

    def add(self, round_trip: RoundTrip) -> None:
        if self._bounds.stepped(round_trip):
            self._trips.clear()
        now_s = round_trip.received_s
        in_use_s = self._offset_s(now_s) if self.ready else None
        self._trips.append(round_trip)
        self._line = _fit(self._trips)
        self._lag_s, self._lag_from_s = 0.0 if in_use_s is None else in_use_s - self._line.at(now_s), now_s

    def to_shared(self, local_s: float) -> float:
        """Rough until `ready`. ValueError before the first round trip."""
        return local_s + self._offset_s(local_s)

    def to_local(self, shared_s: float) -> float:
        local_s = self._lag_from_s
        # The offset changes so slowly that each round gains nearly two digits.
        for _ in range(6):
            local_s = shared_s - self._offset_s(local_s)
        return local_s

    def _offset_s(self, local_s: float) -> float:
        if self._line is None:
            raise ValueError("the clock has had no round trip yet")
        eased = (local_s - self._lag_from_s) / max(EASE_S, abs(self._lag_s) / MAX_EASE_RATE)
        return self._line.at(local_s) + self._lag_s * min(max(1 - eased, 0), 1)


def offset_s(round_trips: Iterable[RoundTrip]) -> float:
    """Shared minus local, for a burst too short to drift. 30 round trips give a few milliseconds."""
    _, low_s, high_s = _columns(round_trips)
    return _middle(low_s, high_s)[0]


def to_shared_times(local_times_s: FloatArray, round_trips: Iterable[RoundTrip]) -> FloatArray:
    """A recording's times on the shared clock, from round trips before, during and after it, in any order.

    30 on either side of a gap give a few milliseconds throughout. Increasing times stay increasing.
    """
    runs = _between_steps(round_trips)
    lines = np.array([(line.local_s, line.offset_s, line.drift) for line in map(_fit, runs)])
    steps_s = [(runs[index - 1][-1].received_s + runs[index][0].sent_s) / 2 for index in range(1, len(runs))]
    local_s = np.asarray(local_times_s, dtype=float)
    at_s, offsets_s, drifts = lines[np.searchsorted(steps_s, local_s)].T
    shared_s: FloatArray = local_s + offsets_s + drifts * (local_s - at_s)
    if steps_s:
        # After a step back, time crawls until it has caught up.
        order = np.argsort(local_s)
        crawl_s = 1e-3 * local_s[order]
        shared_s[order] = np.maximum.accumulate(shared_s[order] - crawl_s) + crawl_s
    return shared_s


def _between_steps(round_trips: Iterable[RoundTrip]) -> list[list[RoundTrip]]:
    runs: list[list[RoundTrip]] = [[]]
    bounds = _Bounds()
    for trip in sorted(set(round_trips), key=lambda each: each.received_s):
        if bounds.stepped(trip):
            runs.append([])
        runs[-1].append(trip)
    # A lone stamp that disagrees with the rest is no evidence of a step.
    return [run for run in runs if len(run) > 1] or runs


def _columns(round_trips: Iterable[RoundTrip]) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Per trip: its local time, and the least and the most that the offset can be."""
    rows = [(trip.sent_s, trip.shared_s, trip.received_s) for trip in round_trips]
    if not rows:
        raise ValueError("at least one round trip is needed")
    sent_s, shared_s, received_s = np.array(rows).T
    return (sent_s + received_s) / 2, shared_s - received_s, shared_s - sent_s


def _fit(round_trips: Iterable[RoundTrip]) -> _Line:
    """The drift comes from the earlier trips against the later, and is believed as far as their jitter allows."""
    times_s, low_s, high_s = _columns(round_trips)
    since_s = times_s - times_s.mean()
    later, drift = since_s > 0, 0.0
    if min(later.sum(), (~later).sum()) >= READY_ROUND_TRIPS:
        apart_s = since_s[later].mean() - since_s[~later].mean()
        for _ in range(2):
            (early_s, early_variance), (late_s, late_variance) = (
                _middle((low_s - drift * since_s)[half], (high_s - drift * since_s)[half]) for half in (~later, later)
            )
            expected = (USUAL_DRIFT * apart_s) ** 2
            believed = expected / (expected + early_variance + late_variance)
            drift = float(np.clip((drift + (late_s - early_s) / apart_s) * believed, -MAX_DRIFT, MAX_DRIFT))
    return _Line(float(times_s.mean()), _middle(low_s - drift * since_s, high_s - drift * since_s)[0], drift)


def _middle(low_s: FloatArray, high_s: FloatArray) -> tuple[float, float]:
    """The offset and its variance, from the quickest journeys out and the quickest back, of whichever trips.

    Where delay has a hard floor the few quickest say most, and where it is a bell all do. So each number of them
    gives an estimate, weighed by how closely that many agree.
    """
    origin_s = low_s.max()
    delays_s = np.sort([high_s - origin_s, origin_s - low_s])
    trips = len(low_s)
    used = np.arange(1, trips + 1)
    sums_s = delays_s.cumsum(axis=1)
    estimates_s = (sums_s[0] - sums_s[1]) / (2 * used)
    # The variance of a trimmed mean is that of the values with the trimmed ones moved to the cut.
    means_s = (sums_s + (trips - used) * delays_s) / trips
    spreads = ((delays_s**2).cumsum(axis=1) + (trips - used) * delays_s**2) / trips - means_s**2
    variances = np.maximum(spreads.mean(axis=0), 1e-12) * trips / (2 * np.maximum(used - 1, 1) ** 2)
    enough = used >= min(max(3, trips // 10), trips)
    weights = enough / variances**2
    return float(origin_s + np.average(estimates_s, weights=weights)), float(np.average(variances, weights=weights))
