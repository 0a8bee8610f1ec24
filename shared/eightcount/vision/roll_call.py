"""Deciding, with the whole video in hand, which of a crowd's sightings are one person.

A track is trusted only between meetings. The pieces are then joined again by clothes, size and where they were heading.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, combinations, groupby, pairwise

import numpy as np

from eightcount.vision.appearance import ALIKE, Appearance
from eightcount.vision.room import Sighting
from eightcount.vision.trails import Trail, around, arrivals, look_of, time_s

_GAP_S = 0.25
_MEETING_SIDES = 0.13
_VANISHING_SIDES = 0.3
_NEAR_S = 0.15
_HIDING_S = 2.5
_MIN_SURE = 5
_STRETCH_S = 30.0
_MAX_REMEMBERED = 32
_HEADING_S = 0.6
_COASTING_S = 0.8  # how long someone hidden is expected to keep going
# Costs are in the units of `Appearance.difference`.
_PER_DOUBLING = 30.0
_POSTURE_DOUBLINGS = 0.12  # a body's region grows and shrinks this much with its pose
_PER_STRAY = 6.0
_MAX_COST = 1.3 * ALIKE
_SHORT_PIECE_COST = 8.0
# Someone who turns round, or whose light changes, goes on in the same place under another look.
_HANDOVER_S = 0.5
_ANOTHER_LOOK_COST = 0.85 * ALIKE


def roll_call(sightings: Iterable[Sighting]) -> list[Trail]:
    """Each person's trail, the longest first. Sightings come in order of time."""
    pieces = sorted(_pieces(list(sightings)), key=lambda piece: time_s(piece[0][0]))
    people: list[_Person] = []
    # Joining takes the square of the pieces, so a long video is done a stretch at a time.
    for _, group in groupby(pieces, key=lambda piece: time_s(piece[0][0]) // _STRETCH_S):
        stretch = [(_Person.of(trail), sure) for trail, sure in group]
        # A piece from within a meeting may change bodies halfway, so it must not decide who came out of it.
        known = _joined(people[:_MAX_REMEMBERED] + _joined(person for person, sure in stretch if sure))
        people[:_MAX_REMEMBERED] = _joined(known + [person for person, sure in stretch if not sure])
        people.sort(key=lambda person: -person.sightings)
    return [[each for piece in person.pieces for each in piece.trail] for person in people]


def _joined(parts: Iterable["_Person"]) -> list["_Person"]:
    """The likeliest two become one, for as long as any are likely."""
    people = dict(enumerate(parts))
    joins = [(cost, a, b) for a, b in combinations(people, 2) if (cost := people[a].cost(people[b])) < _MAX_COST]
    heapq.heapify(joins)
    number = len(people)
    while joins:
        _, a, b = heapq.heappop(joins)
        if a in people and b in people:
            joined = people.pop(a).joined(people.pop(b))
            for other, person in people.items():
                if (cost := joined.cost(person)) < _MAX_COST:
                    heapq.heappush(joins, (cost, other, number))
            people[number], number = joined, number + 1
    return list(people.values())


def _pieces(sightings: list[Sighting]) -> Iterator[tuple[Trail, bool]]:
    """Tracks, cut at their gaps and round their meetings, and whether each piece is surely of one body."""
    tracks = defaultdict(list)
    for each in sightings:
        tracks[each.person].append(each)
    meeting: set[Sighting] = set()
    for _, at_once in groupby(sightings, key=time_s):
        meeting.update(chain.from_iterable(pair for pair in combinations(at_once, 2) if _apart(*pair) < _MEETING_SIDES))
    # Someone who vanishes into another, or appears out of them, has met them too.
    for track in tracks.values():
        for end in (*arrivals(track), *arrivals(track[::-1])):
            if sightings[0].pose.time_s < time_s(end) < sightings[-1].pose.time_s:
                near = (each for each in around(sightings, end, _NEAR_S) if each.person != end.person)
                meeting.update(each for each in near if _apart(each, end) < _VANISHING_SIDES)
    for track in tracks.values():
        gaps = np.flatnonzero(np.diff(list(map(time_s, track))) > _GAP_S) + 1
        for start, stop in pairwise([0, *gaps, len(track)]):
            runs = [(list(run), met) for met, run in groupby(track[start:stop], key=meeting.__contains__)]
            for index, (run, met) in enumerate(runs):
                between_meetings = 0 < index < len(runs) - 1 and time_s(run[-1]) - time_s(run[0]) < _HIDING_S
                yield run, not (met or between_meetings) and len(run) >= _MIN_SURE


def _apart(first: Sighting, second: Sighting) -> float:
    return first.pose.region.sides_from(second.pose.region)


@dataclass(frozen=True, slots=True)
class _End:
    time_s: float
    at_px: complex
    velocity: complex
    side_px: float

    @classmethod
    def of(cls, trail: Trail, sighting: Sighting) -> "_End":
        near = around(trail, sighting, _HEADING_S)
        since_s = np.array([time_s(each) - time_s(sighting) for each in near])
        places_px = np.array([complex(each.pose.region.x_px, each.pose.region.y_px) for each in near])
        # The added spread keeps a few sightings from making up a speed.
        velocity = (since_s - since_s.mean()) @ places_px / (len(near) * since_s.var() + 0.05)
        side_px = float(np.median([each.pose.region.side_px for each in near]))
        return cls(time_s(sighting), places_px.mean() - velocity * since_s.mean(), velocity, side_px)

    def cost(self, later: "_End") -> float:
        gap_s = later.time_s - self.time_s
        heading_px = (self.velocity + later.velocity).real / 2 * min(gap_s, _COASTING_S)
        stray_px = later.at_px - self.at_px - heading_px
        reach_px = (0.06 + 0.2 * gap_s) * (self.side_px + later.side_px) / 2
        doublings = max(abs(math.log2(later.side_px / self.side_px)) - _POSTURE_DOUBLINGS, 0)
        return _PER_STRAY * abs(stray_px) / reach_px + _PER_DOUBLING * doublings / (1 + gap_s / 3) + min(gap_s, 2)


@dataclass(frozen=True, slots=True, eq=False)
class _Piece:
    trail: Trail
    first: _End
    last: _End


@dataclass(frozen=True, slots=True, eq=False)
class _Person:
    pieces: list[_Piece]  # in order of time
    look: Appearance
    sightings: int

    @classmethod
    def of(cls, trail: Trail) -> "_Person":
        return cls([_Piece(trail, _End.of(trail, trail[0]), _End.of(trail, trail[-1]))], look_of(trail), len(trail))

    def joined(self, other: "_Person") -> "_Person":
        total = self.sightings + other.sightings
        return _Person(self._with(other), self.look.towards(other.look, other.sightings / total), total)

    def cost(self, other: "_Person") -> float:
        """Lower is likelier to be one person. Infinite if they were seen at once."""
        ours = set(self.pieces)
        seams = [(a.last, b.first) for a, b in pairwise(self._with(other)) if (a in ours) != (b in ours)]
        if any(later.time_s <= earlier.time_s for earlier, later in seams):
            return math.inf
        # Over many sightings, even a small difference between two people in black is telling.
        difference = self.look.difference(other.look)
        clothes = max(difference, math.sqrt(ALIKE * difference))
        if all(later.time_s - earlier.time_s < _HANDOVER_S for earlier, later in seams):
            clothes = min(clothes, _ANOTHER_LOOK_COST)
        # Long pieces go first: their looks are surer, and a glimpse joined wrongly would keep them apart.
        doubt = _SHORT_PIECE_COST / math.sqrt(min(self.sightings, other.sightings))
        return clothes + doubt + float(np.mean([earlier.cost(later) for earlier, later in seams]))

    def _with(self, other: "_Person") -> list[_Piece]:
        return sorted(self.pieces + other.pieces, key=lambda piece: piece.first.time_s)
