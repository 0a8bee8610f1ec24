"""How far a calibration can be trusted. A small reprojection error alone proves nothing, so it is only reported."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.rig.calibration.adjust import PARTS, PER_CAMERA, TURN, linearize
from eightcount.rig.calibration.fit import Fit
from eightcount.rig.calibration.refusals import DancerLostError
from eightcount.vectors import unit

MIN_ANGLE_RAD = np.radians(10)
_GOOD_ANGLE_RAD = np.radians(25)
_GOOD_DURATION_S = 5.0
_GOOD_TRAVEL_M = 0.8
# On synthetic takes with known lenses, nine in ten solves under this are within 0.04 rad; most over it are not.
_GOOD_DOUBT_RAD = 0.02
_STRAY_ERROR = 4.0  # in expected errors; a frame strays when a third of its joints do
_GOOD_STRAY_SHARE = 0.15
# A short take has nothing to spare: most of its cameras must stray less than this, so as to outvote the rest.
_SHORT_TAKE_STRAY_SHARE = 0.1


@dataclass(frozen=True, slots=True)
class Verdict:
    """Good when there are no `warnings`, and rough otherwise. Each warning is a sentence with its remedy."""

    warnings: tuple[str, ...]
    duration_s: float  # for which two or more cameras saw the dancer
    travel_m: float  # from one end of the walk to the other
    angle_rad: float  # at which the best pair's rays cross, 0 to a right angle
    doubt_rad: float  # the standard error of the least certain rotation between two cameras
    reprojection_px: dict[str, float]  # the median, by camera

    @property
    def good(self) -> bool:
        return not self.warnings

    @property
    def sentences(self) -> tuple[str, ...]:
        return (
            f"{'Good' if self.good else 'Rough'} calibration: {self.duration_s:.0f} s of movement over "
            f"{self.travel_m:.1f} m, whose parts agree within {np.degrees(self.doubt_rad):.1f} degrees.",
            *self.warnings,
        )


def crossing_angle_rad(centres_m: FloatArray, dancer_m: FloatArray) -> tuple[float, float]:
    """Of the lines from the dancer to two cameras: the widest angle, and the nearest to a right angle."""
    towards = unit(centres_m - dancer_m)
    cosines = np.clip(towards @ towards.T, -1, 1)
    return float(np.arccos(cosines.min())), float(np.arccos(np.abs(cosines).min()))


def judge(fit: Fit, centres_m: FloatArray, path_m: FloatArray) -> Verdict:
    """`centres_m` are the cameras' places and `path_m` the dancer's, in the room. Refuses what is worse than rough."""
    duration_s, names, strays = fit.duration_s, np.array([view.name for view in fit.views]), _stray_shares(fit)
    lost = names[strays > _SHORT_TAKE_STRAY_SHARE].tolist()
    if duration_s < _GOOD_DURATION_S and len(lost) >= len(names) / 2:
        raise DancerLostError(lost)
    travel_m = float(np.linalg.norm(path_m[:, None, ::2] - path_m[:, ::2], axis=-1).max())
    _, angle_rad = crossing_angle_rad(centres_m, np.median(path_m, axis=0))
    doubt_rad = _doubt_rad(fit)
    warnings = []
    if duration_s < _GOOD_DURATION_S:
        warnings.append(f"The cameras shared only {duration_s:.0f} s of movement. Walk for about 20 s.")
    if travel_m < _GOOD_TRAVEL_M:
        warnings.append("The dancer stayed on one spot. Walk to each corner of the floor, turning as you go.")
    if angle_rad < _GOOD_ANGLE_RAD:
        warnings.append(
            "The cameras are nearly in line with the dancer, so depth will be noisy. "
            "Put one a quarter of the way round from another."
        )
    if doubt_rad > _GOOD_DOUBT_RAD:
        warnings.append(
            f"Parts of the walk disagree about the cameras by {np.degrees(doubt_rad):.0f} degrees. "
            "Walk for longer, in fitted clothes, with your arms away from your body."
        )
    # One stray camera drags the joints, and so shows a little in the others.
    if straying := names[strays > max(_GOOD_STRAY_SHARE, 0.8 * strays.max())].tolist():
        warnings.append(
            f"The picture from {' and '.join(straying)} often disagrees with the rest. "
            "Clear other people and mirrors from its view, and add light."
        )
    reprojection_px = {
        view.name: float(np.median(term.errors(fit.estimate)[term.trust > 0] / term.trust[term.trust > 0]))
        * view.lens.focal_px
        for view, term in zip(fit.views, fit.keypoint_terms(), strict=True)
    }
    return Verdict(tuple(warnings), duration_s, travel_m, angle_rad, doubt_rad, reprojection_px)


def _stray_shares(fit: Fit) -> FloatArray:
    """For how much of the walk each camera seems to follow someone else. Of two, either may be the one."""
    shares = []
    for term in fit.keypoint_terms():
        seen = (term.trust > 0).sum(axis=1)
        far = (term.errors(fit.estimate) > _STRAY_ERROR).sum(axis=1)
        shares.append((far > seen / 3).sum() / max(np.count_nonzero(seen), 1))
    return np.array(shares)


def _doubt_rad(fit: Fit) -> float:
    """A jackknife: how the cameras would turn if each part of the walk were left out in turn.

    The detector's errors last for seconds, so the textbook covariance would be many times too sure.
    """
    reduced = linearize(fit.estimate, fit.terms()).reduce(fit.free, 0)
    steps = np.array([reduced.shared_step(without_part=part) for part in range(PARTS)])
    turns = steps[:, : fit.estimate.cameras.size].reshape(PARTS, -1, PER_CAMERA)[..., TURN]
    in_room = np.einsum("pci,cij->cpj", turns, fit.estimate.rotations)
    return max(float(np.sqrt((PARTS - 1) * (a - b).var(axis=0).sum())) for a, b in combinations(in_room, 2))
