"""Repairing left and right, which the network exchanges for a turned back or for legs seen from the side."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from eightcount.arrays import BoolArray, FloatArray, IntArray
from eightcount.motion.skeleton import JOINT_COUNT, LEFT_RIGHT_SWAP, Joint
from eightcount.rig.matching import trunk_m
from eightcount.rig.sighting import Sighting, gaps_m, misses_m
from eightcount.vectors import length

_JOINTS = np.arange(JOINT_COUNT)
_BOTH_WAYS = np.stack([_JOINTS, LEFT_RIGHT_SWAP])
# The legs and the rest are judged apart, each by these joints.
_HALF = (_JOINTS < Joint.L_KNEE).astype(int)
_JUDGES = np.zeros((2, JOINT_COUNT))
_JUDGES[0, Joint.L_KNEE : Joint.R_ANKLE + 1] = 1
_JUDGES[1, Joint.L_SHOULDER : Joint.R_WRIST + 1] = _JUDGES[1, Joint.L_HIP : Joint.R_HIP + 1] = 1
_AS_ONE = np.tile(_JUDGES.sum(axis=0), (2, 1))
_SIDE_ON_TRUNKS = 0.2
# Limbs that pass each other fit either way, so one labelling must fit clearly better.
_BETTER_BY = 2.0
_BETTER_BY_M = 0.03
_SAME_MOMENT_S = 0.08
# When the network has disagreed with the body this much longer than it agreed, the body is the one that is wrong.
_OUTVOTED_S = 0.7
_MAX_VOTE_S = 0.05
_CLEAR_BEND = 0.3
_LEGS = [[Joint[f"{side}_{name}"] for side in "LR"] for name in ("HIP", "KNEE", "ANKLE")]


@dataclass(frozen=True, slots=True, eq=False)
class Exchange:
    """Everything that a body was given from this true time on needs its joints put in this order."""

    since_s: float
    order: IntArray


class Sides:
    """Keeps one body's left and right steady: from moment to moment by continuity, and in the long run by vote.

    Bent knees vote where they can, and otherwise the network does.
    """

    def __init__(self, time_s: float) -> None:
        self._doubt_s = np.zeros(2)
        self._since_s = np.full(2, time_s)
        self._voted_s = time_s

    def repair(self, sighting: Sighting, joints_m: FloatArray, others: Collection[Sighting]) -> Sighting:
        """Makes it agree with the other cameras' latest sightings or, where they cannot tell, with these joints."""
        rays, centre_m = sighting.rays[_BOTH_WAYS], sighting.camera.centre_m
        weights = sighting.confidence[_BOTH_WAYS] + 0.05
        judges = _JUDGES if _is_side_on(sighting) else _AS_ONE
        _, exchanged = _verdict(misses_m(centre_m, rays, joints_m), weights, judges)
        if witnesses := [other for other in others if abs(other.time_s - sighting.time_s) < _SAME_MOMENT_S]:
            gaps = [np.abs(gaps_m(other.camera.centre_m - centre_m, rays, other.rays)) for other in witnesses]
            surely_not, surely = _verdict(np.mean(gaps, axis=0) / 2, weights * witnesses[0].confidence + 1e-3, judges)
            exchanged = (exchanged | surely) & ~surely_not
        bend = _knee_bend(joints_m)
        self._vote(np.full(2, bend < 0) if abs(bend) > _CLEAR_BEND else exchanged, sighting.time_s)
        return sighting.relabelled(_order(exchanged)) if exchanged.any() else sighting

    def take_exchange(self) -> Exchange | None:
        """Once, when the vote has gone against the body."""
        if self._doubt_s.max() < _OUTVOTED_S:
            return None
        wrong = self._doubt_s > _OUTVOTED_S / 2
        self._doubt_s[wrong] = 0
        return Exchange(float(self._since_s[wrong].min()), _order(wrong))

    def _vote(self, exchanged: BoolArray, time_s: float) -> None:
        # Cameras that look at one instant each have their say.
        step_s = min(max(time_s - self._voted_s, _MAX_VOTE_S / 2), _MAX_VOTE_S)
        self._voted_s = time_s
        self._since_s[self._doubt_s == 0] = time_s
        self._doubt_s = np.maximum(self._doubt_s + np.where(exchanged, step_s, -step_s), 0)


def _verdict(misses: FloatArray, weights: FloatArray, judges: FloatArray) -> tuple[BoolArray, BoolArray]:
    """From (as given or exchanged, 33) distances: for each half, whether it is clearly right, and clearly wrong."""
    given_m, exchanged_m = (misses * weights) @ judges.T / (weights @ judges.T)
    return _BETTER_BY * given_m + _BETTER_BY_M < exchanged_m, _BETTER_BY * exchanged_m + _BETTER_BY_M < given_m


def _knee_bend(joints_m: FloatArray) -> float:
    """The sine of the knees' bend. Knees bend one way, so it is negative where left and right are exchanged."""
    hips_m, knees_m, ankles_m = joints_m[_LEGS]
    thighs_m, shanks_m, left_m = knees_m - hips_m, ankles_m - knees_m, hips_m[0] - hips_m[1]
    bends = np.cross(thighs_m, shanks_m) @ left_m / (length(thighs_m) * length(shanks_m) * length(left_m) + 1e-9)
    return float(bends.mean())


def _is_side_on(sighting: Sighting) -> bool:
    """Only where one hip hides the other can the network hang a leg from the wrong one."""
    rays = sighting.rays
    return bool(length(rays[Joint.L_HIP] - rays[Joint.R_HIP]) < _SIDE_ON_TRUNKS * trunk_m(rays))


def _order(exchanged: BoolArray) -> IntArray:
    return np.where(exchanged[_HALF], LEFT_RIGHT_SWAP, _JOINTS)
