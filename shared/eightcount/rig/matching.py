"""Which sightings in different cameras are one person."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.skeleton import Joint
from eightcount.rig.rays import nearest_point
from eightcount.rig.sighting import Sighting, gaps_m, misses_m
from eightcount.vectors import dot, length
from eightcount.vision.appearance import ALIKE, Appearance
from eightcount.vision.pose import BODY_JOINTS, SEEN

MAX_MISS_M = 0.06
_MIN_SHARED_JOINTS = 5
_TRUNK_M = (0.22, 0.8)  # hips to shoulders, from a child of four to the tallest adult, with room for error
_MAX_REACH_TRUNKS = 3.0
_NEAREST_M = 0.5
_MAX_COST = 2.0
_SOLE_M = 0.03
_MIN_DROP = 0.05
_HIPS = [Joint.L_HIP, Joint.R_HIP]
_SHOULDERS = [Joint.L_SHOULDER, Joint.R_SHOULDER]


@dataclass(frozen=True, slots=True, eq=False)
class Match:
    """One person in two or more cameras, at about one time."""

    sightings: tuple[Sighting, ...]  # with left and right made to agree
    joints_m: FloatArray  # (33, 3), no NaN
    trunk_m: float
    cost: float  # lower is likelier

    @property
    def time_s(self) -> float:
        return min(sighting.time_s for sighting in self.sightings)


def match_people(sightings: Sequence[Sighting]) -> list[Match]:
    """The people whom at least two cameras agree on, the surest first. No sighting is used twice."""
    pairs = [pair for pair in combinations(sightings, 2) if pair[0].camera.name != pair[1].camera.name]
    seeds = [match for first, second in pairs if (match := _joined((first,), second))]
    # Two strangers can line up by chance in two cameras, but hardly in a third.
    grown = sorted((_grown(seed, sightings) for seed in seeds), key=lambda match: (-len(match.sightings), match.cost))
    matches: list[Match] = []
    taken: set[int] = set()
    for match in grown:
        poses = {id(sighting.pose) for sighting in match.sightings}
        if not poses & taken:
            matches.append(match)
            taken |= poses
    return matches


def standing_on_floor(sighting: Sighting) -> FloatArray | None:
    """(33, 3): where one camera's sighting must be, if its lowest foot is on the floor. None without feet."""
    feet = sighting.rays[Joint.L_HEEL :]
    lowest = Joint.L_HEEL + int(feet[:, 1].argmin())
    centre_m, drop = sighting.camera.centre_m, -sighting.rays[lowest, 1]
    if sighting.confidence[lowest] < SEEN or drop < _MIN_DROP or centre_m[1] <= _SOLE_M:
        return None
    range_m = (centre_m[1] - _SOLE_M) / drop
    # Upright, the rest of the body is as far away across the floor as the foot is.
    across = length(sighting.rays[:, ::2])
    return np.asarray(centre_m + sighting.rays * (range_m * across[lowest] / across)[:, None])


def hips_m(joints_m: FloatArray) -> FloatArray:
    return np.asarray(joints_m[..., _HIPS, :].mean(axis=-2))


def trunk_m(joints_m: FloatArray) -> FloatArray:
    return length(joints_m[..., _SHOULDERS, :].mean(axis=-2) - hips_m(joints_m))


def typical_miss_m(sighting: Sighting, joints_m: FloatArray) -> float:
    """How far a sighting's rays pass from these joints."""
    return _typical(misses_m(sighting.camera.centre_m, sighting.rays, joints_m), sighting.confidence)


def typical_gap_m(sighting: Sighting, other: Sighting) -> float:
    """How far two cameras' rays pass from each other."""
    gaps = gaps_m(other.camera.centre_m - sighting.camera.centre_m, sighting.rays, other.rays)
    return _typical(np.abs(gaps), sighting.confidence * other.confidence)


def _typical(distances_m: FloatArray, confidence: FloatArray) -> float:
    """A mean over the body's joints, by confidence, in which one wild limb counts little."""
    weights = confidence[BODY_JOINTS] + 1e-3
    return float(np.sqrt(distances_m[BODY_JOINTS]) @ weights / weights.sum()) ** 2


def clothes_cost(first: Appearance, second: Appearance) -> float:
    """Between two cameras, which see different sides in different light: only a large difference counts."""
    return min(max(first.difference(second) / ALIKE - 1, 0), 1.0)


def _grown(match: Match, sightings: Sequence[Sighting]) -> Match:
    for sighting in sorted(sightings, key=lambda sighting: typical_miss_m(sighting, match.joints_m)):
        if typical_miss_m(sighting, match.joints_m) > 6 * MAX_MISS_M:
            break
        if all(sighting.camera.name != other.camera.name for other in match.sightings):
            match = _joined(match.sightings, sighting) or match
    return match


def _joined(sightings: tuple[Sighting, ...], another: Sighting) -> Match | None:
    as_given = _match((*sightings, another))
    if as_given is not None and as_given.cost < 0.5:
        return as_given
    exchanged = _match((*sightings, another.relabelled()))
    if as_given is None or (exchanged is not None and 2 * exchanged.cost < as_given.cost):
        return exchanged
    return as_given


def _match(sightings: tuple[Sighting, ...]) -> Match | None:
    centres_m = np.array([sighting.camera.centre_m for sighting in sightings])
    rays = np.array([sighting.rays for sighting in sightings])
    confidence = np.array([sighting.confidence for sighting in sightings])
    shared = (confidence >= SEEN).sum(axis=0) >= 2
    if shared[BODY_JOINTS].sum() < _MIN_SHARED_JOINTS:
        return None
    joints_m = nearest_point(centres_m, rays, confidence**2 + 1e-3)
    trunk, middle_m = float(trunk_m(joints_m)), hips_m(joints_m)
    if not _TRUNK_M[0] <= trunk <= _TRUNK_M[1] or dot(middle_m - centres_m, rays[:, _HIPS[0]]).min() < _NEAREST_M:
        return None
    within_reach = length(joints_m - middle_m) <= _MAX_REACH_TRUNKS * trunk
    if (shared & ~within_reach)[BODY_JOINTS].sum() > 1:
        return None
    joints_m = np.where(within_reach[:, None], joints_m, middle_m)
    miss_m = max(typical_miss_m(sighting, joints_m) for sighting in sightings)
    clothes = max(clothes_cost(a.appearance, b.appearance) for a, b in combinations(sightings, 2))
    # Two people at different depths, taken for one, make a body in the air or under the floor.
    off_floor_m = abs(joints_m[:, 1].min()) if shared[Joint.L_ANKLE :].any() else 0.0
    cost = miss_m / MAX_MISS_M + clothes + min(off_floor_m, 0.5)
    return Match(sightings, joints_m, trunk, cost) if miss_m <= MAX_MISS_M and cost <= _MAX_COST else None
