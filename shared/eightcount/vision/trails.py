"""Each person's sightings over time, and untangling those of people who crossed."""

import bisect
import math
import statistics
from collections.abc import Iterator
from itertools import pairwise

from eightcount.vision.appearance import Appearance
from eightcount.vision.room import Sighting

Trail = list[Sighting]  # in order of time

_GAP_S = 0.3
_MEETING_SIDES = 0.3
_MERGED_SIDES = 0.15
_LOOK_BACK_S = 3.0
_BLUR_S = 0.5  # for this long before a meeting, a track may be on either body
_COMPARE_S = 2.0
# In the units of `Appearance.difference`: what counts as a better match, and what a doubling of size is worth.
_CLEARLY_CLOSER = 2.5
_DIFFERENCE_PER_DOUBLING = 15.0


def untangle(trails: list[Trail]) -> None:
    """When someone turns up where a track has just been, that track may have left on the wrong body.

    Where looks show that it did, the trails exchange their ends. Where looks cannot tell, both are cut.
    """
    for arrival in sorted((each for trail in trails for each in arrivals(trail)), key=time_s):
        arrived = next((trail for trail in trails if arrival in around(trail, arrival, 1e-6)), None)
        if arrived is not None:
            for passed in [trail for trail in trails if trail is not arrived]:
                if _mend(trails, passed, arrived, arrival):
                    break


def _mend(trails: list[Trail], passed: Trail, arrived: Trail, arrival: Sighting) -> bool:
    met_s = _meeting_s(passed, arrival)
    # Trails that only take turns are one body under two looks.
    if met_s is None or not shared_times_s(around(passed, arrival, _COMPARE_S), around(arrived, arrival, _COMPARE_S)):
        return False
    now_s = time_s(arrival)
    vanished = between(arrived, now_s - _LOOK_BACK_S, now_s)[-1:]
    merged = any(_sides(end, each) < _MERGED_SIDES for end in vanished for each in around(passed, end, _GAP_S))
    before_s = min([met_s, *map(time_s, vanished if merged else [])]) - _BLUR_S
    befores = [between(trail, end_s=before_s) for trail in (passed, arrived)]
    afters = [between(trail, now_s) for trail in (passed, arrived)]
    if not befores[0] or not afters[0]:
        return False
    gain = _gain_by_exchange(befores, afters)
    if gain > _CLEARLY_CLOSER:
        passed[:], arrived[:] = befores[0] + afters[1], befores[1] + afters[0]
    elif merged and gain > -_CLEARLY_CLOSER:
        passed[:], arrived[:] = befores
        trails += afters
    else:
        return False
    return True


def _meeting_s(trail: Trail, arrival: Sighting) -> float | None:
    """When the trail last left the place of the arrival, if it was there lately."""
    lately = between(trail, time_s(arrival) - _LOOK_BACK_S, time_s(arrival))
    apart = [_sides(each, arrival) for each in lately]
    if not apart or (nearest := min(apart)) > _MEETING_SIDES:
        return None
    return max(time_s(each) for each, sides in zip(lately, apart, strict=True) if sides < nearest + 0.05)


def _gain_by_exchange(befores: list[Trail], afters: list[Trail]) -> float:
    """How much better each beginning matches the other's end than its own."""
    ends = [around(after, after[0], _COMPARE_S) for after in afters]
    return statistics.fmean(
        _unlikeness(recent, own) - _unlikeness(recent, other)
        for before, own, other in zip(befores, ends, ends[::-1], strict=True)
        if before and (recent := around(before, before[-1], 2 * _COMPARE_S))
    )


def _unlikeness(first: Trail, second: Trail) -> float:
    sides_px = [statistics.median(each.pose.region.side_px for each in trail) for trail in (first, second)]
    doublings = abs(math.log2(sides_px[0] / sides_px[1]))
    return look_of(first).difference(look_of(second)) + _DIFFERENCE_PER_DOUBLING * doublings


def _sides(first: Sighting, second: Sighting) -> float:
    return first.pose.region.sides_from(second.pose.region)


def arrivals(trail: Trail) -> Iterator[Sighting]:
    """The first sighting, and the first after each gap. Of a reversed trail, the departures."""
    yield trail[0]
    yield from (later for earlier, later in pairwise(trail) if abs(time_s(later) - time_s(earlier)) > _GAP_S)


def between(trail: Trail, start_s: float = -math.inf, end_s: float = math.inf) -> Trail:
    return trail[bisect.bisect_left(trail, start_s, key=time_s) : bisect.bisect_left(trail, end_s, key=time_s)]


def around(trail: Trail, sighting: Sighting, within_s: float) -> Trail:
    return between(trail, time_s(sighting) - within_s, time_s(sighting) + within_s)


def shared_times_s(first: Trail, second: Trail) -> set[float]:
    return set(map(time_s, first)) & set(map(time_s, second))


def look_of(trail: Trail) -> Appearance:
    return Appearance.mean(each.appearance for each in trail)


def merit_of(trail: Trail) -> float:
    return sum(each.merit for each in trail)


def time_s(sighting: Sighting) -> float:
    return sighting.pose.time_s
