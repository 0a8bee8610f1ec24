"""Deciding, with the whole video in hand, which sightings are the dancer."""

import bisect
import statistics
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

from eightcount.vision.appearance import ALIKE, Appearance, odd_difference
from eightcount.vision.room import Sighting

Trail = list[Sighting]  # one person's sightings, in order of time

_GAP_S = 0.3
_MEETING_SIDES = 0.3
_LOOK_BACK_S = 3.0
_BLUR_S = 0.5  # for this long round a meeting, a track may be on either body
_COMPARE_S = 2.0
_CLEARLY_CLOSER = 3.0  # an `Appearance.difference`
_HANDOVER_S = 0.5
_HANDOVER_SIDES = 0.05
_HANDOVER_SIDES_PER_S = 0.7
_PASSING_SIDES = 0.8
_PASSING_S = 2.0
_MARGIN_S = 0.15
_MIN_SIGHTINGS = 2


def pick_dancer(sightings: Iterable[Sighting]) -> Trail:
    """The person who danced most. Where they may have been confused with someone else, there is a gap."""
    by_person = defaultdict(list)
    for sighting in sightings:
        by_person[sighting.person].append(sighting)
    trails = list(by_person.values())
    _undo_swaps(trails)
    trails = sorted(filter(None, trails), key=_merit, reverse=True)
    dancer = max((_joined(trail, trails) for trail in trails[:3]), key=_merit, default=[])
    return _unobscured(dancer, trails) if len(dancer) >= _MIN_SIGHTINGS else []


def _undo_swaps(trails: list[Trail]) -> None:
    """When someone turns up where a track has just been, the track may have left on the wrong body."""
    arrivals = [each for trail in trails for each in _arrivals(trail)]
    for arrival in sorted(arrivals, key=_time_s):
        now_s = _time_s(arrival)
        arrived = next((trail for trail in trails if arrival in _between(trail, now_s, now_s + 1e-6)), None)
        if arrived is None:
            continue
        for passed in trails:
            met_s = None if passed is arrived else _meeting_s(passed, arrival)
            if met_s is not None and _swapped(passed, arrived, met_s - _BLUR_S, now_s):
                kept, moved = _between(passed, end_s=met_s - _BLUR_S), _between(passed, now_s)
                passed[:] = kept + _between(arrived, now_s)
                arrived[:] = _between(arrived, end_s=now_s) + moved
                break


def _arrivals(trail: Trail) -> Iterator[Sighting]:
    """The first sighting, and the first after each gap. Of a reversed trail, the departures."""
    yield trail[0]
    yield from (later for earlier, later in pairwise(trail) if abs(_time_s(later) - _time_s(earlier)) > _GAP_S)


def _meeting_s(trail: Trail, arrival: Sighting) -> float | None:
    """When the trail last left the place of the arrival, if it was there lately."""
    lately = _between(trail, _time_s(arrival) - _LOOK_BACK_S, _time_s(arrival))
    apart = [each.pose.region.sides_from(arrival.pose.region) for each in lately]
    if not apart or (nearest := min(apart)) > _MEETING_SIDES:
        return None
    return max(_time_s(each) for each, sides in zip(lately, apart, strict=True) if sides < nearest + 0.05)


def _swapped(passed: Trail, arrived: Trail, before_s: float, after_s: float) -> bool:
    befores = [_between(trail, end_s=before_s)[-60:] for trail in (passed, arrived)]
    afters = [_between(trail, after_s, after_s + _COMPARE_S) for trail in (passed, arrived)]
    if not befores[0] or not all(afters):
        return False
    gains = [
        _look(before).difference(_look(own)) - _look(before).difference(_look(other))
        for before, own, other in zip(befores, afters, afters[::-1], strict=True)
        if before
    ]
    return sum(gains) / len(gains) > _CLEARLY_CLOSER


def _joined(seed: Trail, trails: list[Trail]) -> Trail:
    """The seed with the trails that are the same person, after a turn, a change of light, a cut or an absence."""
    look = _look(seed)
    differences = [(look.difference(_look(trail)), trail) for trail in trails if trail is not seed]
    others = sorted(differences, key=lambda each: each[0])
    in_uniform = any(difference < ALIKE and _coexist(seed, trail) for difference, trail in others)
    dancer = seed
    grown = True
    while grown:
        grown = False
        for index, (difference, trail) in enumerate(others):
            recognised = difference < ALIKE / 2 or (difference < ALIKE and len(trails) == 2)
            if not _coexist(dancer, trail) and ((recognised and not in_uniform) or _hands_over(dancer, trail)):
                taken = {_time_s(each) for each in dancer}
                dancer = sorted(dancer + [each for each in trail if _time_s(each) not in taken], key=_time_s)
                del others[index]
                grown = True
                break
    return dancer


def _coexist(first: Trail, second: Trail) -> bool:
    """Seen together more often than a stray pose explains."""
    shared = {_time_s(each) for each in first} & {_time_s(each) for each in second}
    return len(shared) >= min(3, len(first), len(second))


def _hands_over(dancer: Trail, other: Trail) -> bool:
    """Whether the other only ever appears where the dancer vanishes, and vanishes where the dancer appears."""
    members = set(other)
    runs = [list(run) for _, run in groupby(sorted(dancer + other, key=_time_s), key=members.__contains__)]
    changes = [(earlier[-1].pose, later[0].pose) for earlier, later in pairwise(runs)]
    prompt = [(earlier, later) for earlier, later in changes if later.time_s - earlier.time_s <= _HANDOVER_S]
    return bool(prompt) and all(
        a.distance(b) <= _HANDOVER_SIDES + _HANDOVER_SIDES_PER_S * (b.time_s - a.time_s) for a, b in prompt
    )


def _unobscured(dancer: Trail, trails: list[Trail]) -> Trail:
    """Without the moments when the dancer looked unlike themselves just as someone came into or out of sight nearby."""
    look, own = _look(dancer), set(dancer)
    differences = {each: look.difference(each.appearance) for each in dancer}
    limit = odd_difference(statistics.median(differences.values()))
    doubtful: set[Sighting] = set()
    for trail in filter(None, ([each for each in trail if each not in own] for trail in trails)):
        for end in {*_arrivals(trail), *_arrivals(trail[::-1])}:
            for each in _around(dancer, end, _PASSING_S):
                if differences[each] > limit and each.pose.region.sides_from(end.pose.region) < _PASSING_SIDES:
                    doubtful.update(_around(dancer, each, _MARGIN_S))
    return [each for each in dancer if each not in doubtful]


def _around(trail: Trail, sighting: Sighting, within_s: float) -> Trail:
    return _between(trail, _time_s(sighting) - within_s, _time_s(sighting) + within_s)


def _between(trail: Trail, start_s: float = float("-inf"), end_s: float = float("inf")) -> Trail:
    return trail[bisect.bisect_left(trail, start_s, key=_time_s) : bisect.bisect_left(trail, end_s, key=_time_s)]


def _look(trail: Trail) -> Appearance:
    return Appearance.mean(each.appearance for each in trail)


def _merit(trail: Trail) -> float:
    return sum(each.merit for each in trail)


def _time_s(sighting: Sighting) -> float:
    return sighting.pose.time_s
