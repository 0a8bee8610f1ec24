"""Deciding, with the whole video in hand, which sightings are the dancer."""

import statistics
from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby, pairwise

from eightcount.vision.appearance import ALIKE, odd_difference
from eightcount.vision.room import Sighting
from eightcount.vision.trails import Trail, around, arrivals, look_of, merit_of, shared_times_s, time_s, untangle

# One body under two looks: the longest break between them, and how far the pose may move across it.
_HANDOVER_S = 0.5
_HANDOVER_SIDES = 0.05
_HANDOVER_SIDES_PER_S = 0.7
# Whether someone seen within `_PASSING_S` can have been in front of the dancer.
_OVERLAP_SIDES = 0.2
_WALKING_SIDES_PER_S = 0.6
_HEADING_S = 0.5
_HEADING_SIDES = 0.04
_FAR_BEHIND_GROWTH = -0.5
_PASSING_S = 2.0
_TOWARDS_OTHER = 0.4  # of a change of look
_MARGIN_S = 0.15
_MIN_SIGHTINGS = 2
_DULL = 0.6  # a `Pose.clarity`
_MOTIONLESS_SIDES = 0.03


def pick_dancer(sightings: Iterable[Sighting]) -> Trail:
    """The person who danced most. Where they may have been confused with someone else, there is a gap."""
    by_person = defaultdict(list)
    for sighting in sightings:
        by_person[sighting.person].append(sighting)
    trails = list(by_person.values())
    untangle(trails)
    trails = sorted((trail for trail in trails if trail and not is_a_thing(trail)), key=merit_of, reverse=True)
    dancer = max((_joined(trail, trails) for trail in trails[:3]), key=merit_of, default=[])
    return _unobscured(dancer, trails) if len(dancer) >= _MIN_SIGHTINGS else []


def is_a_thing(trail: Trail) -> bool:
    """A bag or a coat can pass for a person in one lucky frame, but it stays dull and never moves."""
    middle = trail[len(trail) // 2].pose
    dull = statistics.median(each.pose.clarity for each in trail) < _DULL
    return dull and statistics.median(each.pose.distance(middle) for each in trail) < _MOTIONLESS_SIDES


def _joined(seed: Trail, trails: list[Trail]) -> Trail:
    """The seed with the trails that are the same person, after a turn, a change of light, a cut or an absence."""
    look = look_of(seed)
    differences = [(look.difference(look_of(trail)), trail) for trail in trails if trail is not seed]
    others = sorted(differences, key=lambda each: each[0])
    in_uniform = any(difference < ALIKE and _coexist(seed, trail) for difference, trail in others)
    dancer = seed
    grown = True
    while grown:
        grown = False
        for index, (difference, trail) in enumerate(others):
            recognised = difference < ALIKE / 2 and not in_uniform
            if not _coexist(dancer, trail) and (recognised or _hands_over(dancer, trail)):
                taken = {time_s(each) for each in dancer}
                dancer = sorted(dancer + [each for each in trail if time_s(each) not in taken], key=time_s)
                del others[index]
                grown = True
                break
    return dancer


def _coexist(first: Trail, second: Trail) -> bool:
    """Seen together more often than a stray pose explains."""
    return len(shared_times_s(first, second)) >= min(3, len(first), len(second))


def _hands_over(dancer: Trail, other: Trail) -> bool:
    """Whether the other only ever appears where the dancer vanishes, and vanishes where the dancer appears."""
    members = set(other)
    runs = [list(run) for _, run in groupby(sorted(dancer + other, key=time_s), key=members.__contains__)]
    changes = [(earlier[-1].pose, later[0].pose) for earlier, later in pairwise(runs)]
    prompt = [(earlier, later) for earlier, later in changes if later.time_s - earlier.time_s <= _HANDOVER_S]
    return bool(prompt) and all(
        a.distance(b) <= _HANDOVER_SIDES + _HANDOVER_SIDES_PER_S * (b.time_s - a.time_s) for a, b in prompt
    )


def _unobscured(dancer: Trail, trails: list[Trail]) -> Trail:
    """Without the moments when the dancer took on the look of someone who came into or out of sight nearby."""
    look, own = look_of(dancer), set(dancer)
    differences = {each: look.difference(each.appearance) for each in dancer}
    limit = odd_difference(statistics.median(differences.values()))
    doubtful: set[Sighting] = set()
    for trail in filter(None, ([each for each in trail if each not in own] for trail in trails)):
        other, sides_per_s = look_of(trail), 0.0 if _stays_put(trail) else _WALKING_SIDES_PER_S
        for each in {
            each for end in (*arrivals(trail), *arrivals(trail[::-1])) for each in around(dancer, end, _PASSING_S)
        }:
            approach = other.difference(look) - other.difference(each.appearance)
            unlike = differences[each] > ALIKE or approach > _TOWARDS_OTHER * differences[each]
            if differences[each] > limit and unlike and _could_obscure(trail, sides_per_s, each):
                doubtful.update(around(dancer, each, _MARGIN_S))
    return [each for each in dancer if each not in doubtful]


def _stays_put(trail: Trail) -> bool:
    place = trail[0].pose.region
    watched_s = time_s(trail[-1]) - time_s(trail[0])
    return watched_s >= 1 and all(each.pose.region.sides_from(place) < _OVERLAP_SIDES for each in trail)


def _could_obscure(trail: Trail, sides_per_s: float, dancer: Sighting) -> bool:
    """Going by where the other person was seen nearest to that time, and which way they were heading."""

    def apart_s(other: Sighting) -> float:
        return abs(time_s(other) - time_s(dancer))

    nearest = min(around(trail, dancer, 2 * _PASSING_S), key=apart_s)
    further = max(around(trail, nearest, _HEADING_S), key=apart_s)
    sides, further_sides = (each.pose.region.sides_from(dancer.pose.region) for each in (nearest, further))
    on_their_way = further_sides >= sides - _HEADING_SIDES
    reach = _OVERLAP_SIDES + on_their_way * sides_per_s * apart_s(nearest)
    return sides < reach and nearest.pose.region.growth_from(dancer.pose.region) > _FAR_BEHIND_GROWTH
