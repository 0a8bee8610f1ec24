"""Who is in the room: gives each sighting to its body, and each newcomer an identity."""

import math
from collections.abc import Callable, Sequence
from itertools import count

import numpy as np

from eightcount.rig.body import Body
from eightcount.rig.cameras import Rig
from eightcount.rig.matching import Match, hips_m, match_people
from eightcount.rig.mirrors import Mirrors
from eightcount.rig.sides import Exchange
from eightcount.rig.sighting import Sighting
from eightcount.vectors import length

MAX_DANCERS = 4
# Bystanders and reflections are followed too, so that they are known for what they are.
_MAX_BODIES = 2 * MAX_DANCERS
_MAX_LOST = 16
# Two bodies whose joints are this close on average are one person.
_SAME_PLACE_M = 0.15
# A sighting that suits two bodies about equally is a blend of both.
_MARGIN = 0.1
_CLEAR_M = 0.45
_SECOND_LOOK_S = (0.7, 2.0)

# Told of each sighting that a body takes, with left and right repaired, and of each change of mind about them.
Witness = Callable[[Body, Sighting | Exchange], None]


class Roster:
    def __init__(self, rig: Rig, witness: Witness) -> None:
        self.bodies: list[Body] = []
        self.lost: list[Body] = []  # the longest lost first
        self._witness = witness
        self._ids = count(1)
        self._mirrors = Mirrors(rig)

    def observe(self, sightings: Sequence[Sighting]) -> list[Sighting]:
        """Takes the sightings of one frame of one camera, and returns those that are nobody's."""
        chosen: dict[Body, tuple[float, Sighting]] = {}
        strays = []
        for sighting in sightings:
            ranked = sorted(((body.mismatch(sighting), body) for body in self.bodies), key=lambda pair: pair[0])
            if not ranked or ranked[0][0] >= 1:
                strays.append(sighting)
            elif len(ranked) == 1 or ranked[1][0] - ranked[0][0] >= _MARGIN:
                mismatch, body = ranked[0]
                if body not in chosen or mismatch < chosen[body][0]:
                    chosen[body] = mismatch, sighting
        for body, (_, sighting) in chosen.items():
            self._give(body, sighting)
        return strays

    def admit(self, sightings: Sequence[Sighting]) -> list[Match]:
        """Looks among sightings from several cameras, of about one time, for people who are new or were lost."""
        matches = match_people([sighting for sighting in sightings if not self._is_accounted_for(sighting)])
        newcomers = [match for match in matches if not self._is_taken(match)]
        missing = [body for body in self.bodies + self.lost if newcomers and not body.is_seen(newcomers[0].time_s)]
        options = [
            (body.remoteness(match), body, match)
            for body in missing
            for match in newcomers
            if body.is_reflection == self._mirrors.is_behind(hips_m(match.joints_m))
        ]
        for remoteness, body, match in sorted(options, key=lambda option: option[0]):
            if math.isfinite(remoteness) and body in missing and match in newcomers:
                missing.remove(body)
                newcomers.remove(match)
                body.restart(match)
                self._seat(body, match)
        for match in newcomers[: max(_MAX_BODIES - len(self.bodies), 0)]:
            self._seat(Body(next(self._ids), match), match)
        return matches

    def review(self, time_s: float) -> None:
        """Marks reflections, and stops following the bodies that have not been seen for a while."""
        self._mirrors.watch(self.bodies, time_s)
        for body in self.bodies:
            if body.is_seen(time_s):
                body.is_reflection = self._mirrors.is_behind(hips_m(body.joints_at(time_s)))
        for body in [body for body in self.bodies if _SECOND_LOOK_S[0] <= body.seen_s <= _SECOND_LOOK_S[1]]:
            self._look_again(body, time_s)
        gone = [body for body in self.bodies if body.is_lost(time_s)]
        self.bodies = [body for body in self.bodies if body not in gone]
        self.lost = [*self.lost, *(body for body in gone if body.proven)][-_MAX_LOST:]

    def _look_again(self, newcomer: Body, time_s: float) -> None:
        """Someone lost may have been found again in a shadow or bent double, and taken for a stranger."""
        missing = [
            body
            for body in self.bodies + self.lost
            if body.last_seen_s < newcomer.found_s and body.proven and body.is_reflection == newcomer.is_reflection
        ]
        if missing and newcomer.is_seen(time_s):
            match = newcomer.as_match()
            body = min(missing, key=lambda body: body.remoteness(match))
            if math.isfinite(body.remoteness(match)):
                self.bodies.remove(newcomer)
                body.restart(match)
                self._seat(body, match)

    def _seat(self, body: Body, match: Match) -> None:
        if body in self.lost:
            self.lost.remove(body)
        if body not in self.bodies:
            self.bodies.append(body)
        for sighting in sorted(match.sightings, key=lambda sighting: sighting.time_s):
            self._give(body, sighting)

    def _give(self, body: Body, sighting: Sighting) -> None:
        self._witness(body, body.add(sighting, in_the_clear=self._is_in_the_clear(body, sighting)))
        if exchange := body.settle_sides():
            self._witness(body, exchange)

    def _is_in_the_clear(self, body: Body, sighting: Sighting) -> bool:
        """Whether nobody else stands on the line from the camera to the body."""
        centre_m, time_s = sighting.camera.centre_m, sighting.time_s
        others = [other for other in self.bodies if other is not body]
        if not others:
            return True
        own_m, *others_m = (hips_m(each.joints_at(time_s)) - centre_m for each in (body, *others))
        return all(
            length(other_m) > length(own_m) or length(np.cross(other_m, own_m)) > _CLEAR_M * length(own_m)
            for other_m in others_m
        )

    def _is_accounted_for(self, sighting: Sighting) -> bool:
        name, time_s = sighting.camera.name, sighting.time_s
        return any(
            body.is_seen(time_s) and name in body.latest and body.mismatch(sighting) < 0.6 for body in self.bodies
        )

    def _is_taken(self, match: Match) -> bool:
        return any(
            body.is_seen(match.time_s)
            and np.median(length(body.joints_at(match.time_s) - match.joints_m)) < _SAME_PLACE_M
            for body in self.bodies
        )
