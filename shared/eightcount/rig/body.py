"""One person in the room, followed through time by all the cameras together."""

import math
from dataclasses import replace
from operator import itemgetter

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.resample import MAX_GAP_S
from eightcount.motion.skeleton import JOINT_COUNT, Joint
from eightcount.rig.cameras import Camera
from eightcount.rig.live_filter import LiveFilter
from eightcount.rig.matching import Match, clothes_cost, hips_m, trunk_m, typical_gap_m, typical_miss_m
from eightcount.rig.sides import Exchange, Sides
from eightcount.rig.sighting import Sighting
from eightcount.rig.triangulation import joint_confidence
from eightcount.vectors import length
from eightcount.vision.appearance import ALIKE, Appearance
from eightcount.vision.follower import Follower
from eightcount.vision.pose import Region

# How far from the expected joints a sighting may be: at once, and for each second that its camera saw nothing.
_REACH_M = 0.2
_REACH_M_S = 0.6
_MAX_REACH_M = 0.6
_BREAK_S = 0.15
_MAX_GAP_M = 0.07
_LOST_AFTER_S = 1.0
_FOLLOWED_ALONE_S = 5.0
_PROVEN_AFTER_S = 0.3
_RUNNING_M_S = 2.5
_SIZE_MEMORY_S = 3.0
_MAX_SIZE_CHANGE = 0.2


class Body:
    """All times are true times. Its memory does not grow."""

    def __init__(self, body_id: int, match: Match) -> None:
        self.id = body_id
        self.found_s = match.time_s
        self.seen_s = 0.0  # for how long, in all, two cameras have agreed on it
        self.trunk_m = match.trunk_m
        self.is_reflection = False
        self._followers: dict[str, Follower] = {}
        self.restart(match)

    def restart(self, match: Match) -> None:
        """Carries on from where the body was found again. Follow with `add` for each of the match's sightings."""
        self.filter = LiveFilter(match.time_s, match.joints_m)
        self.latest: dict[str, Sighting] = {}
        self._sides = Sides(match.time_s)
        self.last_seen_s = self.last_glimpsed_s = match.time_s  # by two cameras; by any

    @property
    def proven(self) -> bool:
        """Two strangers who line up by chance do not stay in line."""
        return self.seen_s >= _PROVEN_AFTER_S

    @property
    def is_person(self) -> bool:
        return self.proven and not self.is_reflection

    def is_seen(self, time_s: float) -> bool:
        return time_s - self.last_seen_s <= MAX_GAP_S

    def is_lost(self, time_s: float) -> bool:
        alone_s = _FOLLOWED_ALONE_S if self.proven else _PROVEN_AFTER_S
        return time_s - self.last_glimpsed_s > _LOST_AFTER_S or time_s - self.last_seen_s > alone_s

    def joints_at(self, time_s: float) -> FloatArray:
        """(33, 3): the best guess for every joint, seen or not."""
        return self.filter.joints_at(time_s)

    def confidence_at(self, time_s: float) -> FloatArray:
        """(33,), 0 for a joint that two cameras have not seen just now."""
        recent = [each.confidence for each in self.latest.values() if time_s - each.time_s <= MAX_GAP_S]
        return joint_confidence(np.array(recent)) if len(recent) > 1 else np.zeros(JOINT_COUNT)

    def region_in(self, camera: Camera, time_s: float) -> Region | None:
        """Where the network should look. None behind the camera."""
        joints_m = self.joints_at(time_s)
        latest = self.latest.get(camera.name)
        if latest is not None and time_s - latest.time_s <= MAX_GAP_S:
            region = self._followers[camera.name].region
            then_px, now_px = camera.project(hips_m(np.stack([self.joints_at(latest.time_s), joints_m])))
            x_px, y_px = now_px - then_px + (region.x_px, region.y_px)
            if math.isfinite(x_px):
                return replace(region, x_px=x_px, y_px=y_px)
        return framing(camera, joints_m)

    def mismatch(self, sighting: Sighting) -> float:
        """Under 1 where the sighting can be this body, by its place and its clothes."""
        joints_m = self.joints_at(sighting.time_s)
        miss_m, sighting = min(
            ((typical_miss_m(each, joints_m), each) for each in (sighting, sighting.relabelled())), key=itemgetter(0)
        )
        latest = self.latest.get(sighting.camera.name)
        unseen_s = sighting.time_s - (latest.time_s if latest else self.last_seen_s - MAX_GAP_S)
        reach_m = min(_REACH_M + _REACH_M_S * max(unseen_s, 0), _MAX_REACH_M)
        place = miss_m / reach_m
        if unseen_s > _BREAK_S and (others := self._beside(sighting, within_s=_BREAK_S)):
            # The body's depth is vague by now, but the same person still has the same shape in every camera.
            place = max(place, min(typical_gap_m(sighting, other) for other in others) / _MAX_GAP_M)
        return place + 0.4 * min(self._clothes(sighting), 2.0)

    def remoteness(self, match: Match) -> float:
        """For a body that was lost: lower is likelier to be this match, and infinite cannot be."""
        clothes = float(np.mean([self._clothes(sighting) for sighting in match.sightings]))
        growth = abs(math.log(match.trunk_m / self.trunk_m))
        apart_m = float(length(hips_m(match.joints_m) - hips_m(self.joints_at(match.time_s))))
        reach_m = _MAX_REACH_M + _RUNNING_M_S * max(match.time_s - self.last_seen_s, 0)
        if clothes > 1 or growth > _MAX_SIZE_CHANGE or apart_m > reach_m:
            return math.inf
        return clothes + growth / _MAX_SIZE_CHANGE + apart_m / reach_m

    def as_match(self) -> Match:
        """The body as if just found, but with its clothes and size as they have been on the whole."""
        sightings = [replace(each, appearance=self._followers[name].appearance) for name, each in self.latest.items()]
        recent = [each for each in sightings if self.last_seen_s - each.time_s <= MAX_GAP_S]
        return Match(tuple(recent), self.joints_at(self.last_seen_s), self.trunk_m, 0.0)

    def is_dressed_like(self, other: "Body") -> bool:
        return min(self._clothes(sighting) for sighting in other.latest.values()) <= 2

    def add(self, sighting: Sighting, *, in_the_clear: bool) -> Sighting:
        """Returns the sighting with left and right repaired. Clothes are learnt only with nobody in the way."""
        name, time_s = sighting.camera.name, sighting.time_s
        others = self._beside(sighting, within_s=MAX_GAP_S)
        sighting = self._sides.repair(sighting, self.joints_at(time_s), others)
        self.filter.add(sighting)
        self._follow(sighting.appearance if in_the_clear else None, sighting)
        self.latest[name] = sighting
        self.last_glimpsed_s = max(self.last_glimpsed_s, time_s)
        if others and time_s > self.last_seen_s:
            step_s = min(time_s - self.last_seen_s, MAX_GAP_S)
            self.seen_s += step_s
            self.last_seen_s = time_s
            share = step_s / min(self.seen_s, _SIZE_MEMORY_S)
            self.trunk_m += share * (float(trunk_m(self.joints_at(time_s))) - self.trunk_m)
        return sighting

    def settle_sides(self) -> Exchange | None:
        """Exchanges the body's own left and right if the cameras keep disagreeing with them."""
        if exchange := self._sides.take_exchange():
            self.filter.relabel(exchange.order)
            self.latest = {name: sighting.relabelled(exchange.order) for name, sighting in self.latest.items()}
        return exchange

    def _beside(self, sighting: Sighting, *, within_s: float) -> list[Sighting]:
        """The other cameras' latest sightings, where they are recent."""
        others = (each for name, each in self.latest.items() if name != sighting.camera.name)
        return [each for each in others if sighting.time_s - each.time_s <= within_s]

    def _follow(self, appearance: Appearance | None, sighting: Sighting) -> None:
        follower = self._followers.get(sighting.camera.name)
        if follower is None:
            self._followers[sighting.camera.name] = Follower(sighting.pose, sighting.appearance)
        elif sighting.pose.time_s > follower.pose.time_s:
            follower.update(sighting.pose, appearance or follower.appearance)

    def _clothes(self, sighting: Sighting) -> float:
        """Up to 1 for the same clothes."""
        if follower := self._followers.get(sighting.camera.name):
            return follower.appearance.difference(sighting.appearance) / ALIKE
        return 2 * min(clothes_cost(each.appearance, sighting.appearance) for each in self._followers.values())


def framing(camera: Camera, joints_m: FloatArray) -> Region | None:
    """As the network would choose it: about the hips, upright along the trunk, and holding the whole body."""
    joints_px = camera.project(joints_m)
    if not np.isfinite(joints_px).all():
        return None
    middle_px = hips_m(joints_px)
    up_px = joints_px[[Joint.L_SHOULDER, Joint.R_SHOULDER]].mean(axis=0) - middle_px
    radius_px = 1.05 * length(joints_px - middle_px).max()
    return Region.around(np.stack([middle_px, middle_px + up_px * radius_px / (length(up_px) + 1e-9)]))
