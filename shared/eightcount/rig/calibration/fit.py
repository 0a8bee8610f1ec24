"""Fits cameras to views: picks instants, triangulates them and adjusts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from eightcount.arrays import BoolArray, FloatArray, IntArray
from eightcount.rig.calibration.adjust import LAG, PER_CAMERA, SHIFT, TURN, ZOOM, Estimate, Term, adjust
from eightcount.rig.calibration.body import BONE_ENDS, BONE_KINDS, BONE_STARTS, SWAP_SIDES, mean_seen
from eightcount.rig.calibration.detector_bias import expected_bias
from eightcount.rig.calibration.terms import BIAS_SHARE, BONE_COLUMNS, Bones, Keypoints, Prior, robust_cost
from eightcount.rig.calibration.views import View
from eightcount.rig.rays import nearest_point
from eightcount.vectors import unit

# In expected errors. The loose one lets a rough start find its way; the tight one ignores the detector's slips.
LOOSE, TIGHT = 8.0, 1.7
# The log of the focal length: 65 degrees across the long side, give or take 15.
_ZOOM_SPREAD = 0.25
_BIAS_SPREAD_M = 0.025
_BIAS_SHARE_SPREAD = 0.3
# Frames this close together repeat each other's errors rather than add evidence.
_ERRORS_LAST_S = 0.8
_MAX_GUESS_ERROR_M = 2.5
_INSTANTS_HZ = 20


@dataclass(frozen=True, slots=True, eq=False)
class Fit:
    views: Sequence[View]
    times_s: FloatArray  # (frames,), true time
    trust: FloatArray  # (cameras, frames, joints); 0 for a joint that under two cameras saw
    distances_m: FloatArray  # (cameras, frames)
    expected_bias: FloatArray  # (cameras, frames, joints, 2)
    duration_s: float  # for which two or more cameras saw the dancer
    estimate: Estimate
    free: BoolArray  # which of the shared unknowns may move
    extra_terms: tuple[Term, ...] = ()

    @classmethod
    def start(cls, views: Sequence[View], cameras: FloatArray, *, frames: int) -> "Fit":
        """From rough (cameras, PER_CAMERA) unknowns. The first camera and the first bone fix the frame and scale."""
        times_s = shared_instants(views, cameras[:, LAG], frames)
        trust = _trust(views, cameras[:, LAG], times_s)
        trust *= (trust > 0).sum(axis=0) >= 2
        points_m = triangulate(views, cameras, times_s)
        lengths_m = np.linalg.norm(points_m[:, BONE_ENDS] - points_m[:, BONE_STARTS], axis=-1)
        bones = np.log([np.median(lengths_m[:, kind == BONE_KINDS]) + 1e-3 for kind in range(BONE_COLUMNS)])
        estimate = Estimate(cameras, np.zeros((len(views), points_m.shape[1], 2)), np.append(bones, 1), points_m)

        movable = np.ones(cameras.shape, dtype=bool)
        movable[0, TURN] = movable[0, SHIFT] = movable[0, LAG] = False
        movable[:, ZOOM] = [not view.lens_known for view in views]
        free = np.zeros(len(estimate.shared), dtype=bool)
        free[: cameras.size], free[estimate.body_columns[1:BONE_COLUMNS]] = movable.ravel(), True

        distances_m = np.linalg.norm(estimate.in_camera_axes().mean(axis=2), axis=-1) / np.exp(cameras[:, [ZOOM]])
        no_bias = np.zeros((*trust.shape, 2))
        return cls(views, times_s, trust, distances_m, no_bias, overlap_s(views, cameras[:, LAG]), estimate, free)

    def with_biases(self) -> "Fit":
        """Allows for the detector's biases, once the cameras are near enough to say how each sees the body."""
        zooms = np.exp(self.estimate.cameras[:, ZOOM])
        expected = [
            zoom * expected_bias(seen) for zoom, seen in zip(zooms, self.estimate.in_camera_axes(), strict=True)
        ]
        free = self.free.copy()
        free[self.estimate.bias_columns] = free[self.estimate.body_columns[BIAS_SHARE]] = True
        # The mean over the walk owes as much to this dancer's clothes as to the view, so half is left to the unknowns.
        return replace(self, expected_bias=expected - np.mean(expected, axis=1, keepdims=True) / 2, free=free)

    def reweighted(self) -> "Fit":
        """Trusts less those joints that fit worse than most on this dancer, such as knees under a skirt."""
        errors = np.sqrt(self._squared_errors())
        usual = np.median(errors[self.seen]) + 1e-9
        worse = np.array(
            [np.median(e[seen]) if seen.any() else usual for e, seen in zip(errors.T, self.seen.T, strict=True)]
        )
        return replace(self, trust=self.trust / np.maximum(np.sqrt(worse * worse[SWAP_SIDES]) / usual, 1))

    @property
    def seen(self) -> BoolArray:
        """(frames, joints)"""
        return np.asarray(self.trust.any(axis=0))

    @property
    def joints_m(self) -> FloatArray:
        """(frames, joints, 3), NaN where unseen."""
        return np.where(self.seen[..., None], self.estimate.points_m, np.nan)

    def keypoint_terms(self, tolerance: float = TIGHT) -> list[Keypoints]:
        per_camera = zip(self.views, self.trust, self.distances_m, self.expected_bias, strict=True)
        return [
            Keypoints(camera, view.directions, self.times_s, trust, distances_m, bias, tolerance)
            for camera, (view, trust, distances_m, bias) in enumerate(per_camera)
        ]

    def prior(self, columns: IntArray, usual: float, spread: FloatArray | float) -> Prior:
        """Counted as many times as the frames repeat each other, so that more frames do not drown it."""
        repeats = max(len(self.times_s) * _ERRORS_LAST_S / self.duration_s, 1)
        return Prior(columns.ravel(), usual, spread / np.sqrt(repeats))

    def terms(self, tolerance: float = TIGHT) -> list[Term]:
        return [*self.keypoint_terms(tolerance), *self.other_terms(tolerance)]

    def other_terms(self, tolerance: float = TIGHT) -> list[Term]:
        return [
            Bones.of(self.estimate, self.seen, tolerance),
            self.prior(np.arange(len(self.views)) * PER_CAMERA + ZOOM, 0, _ZOOM_SPREAD),
            self.prior(self.estimate.bias_columns, 0, _BIAS_SPREAD_M),
            self.prior(self.estimate.body_columns[[BIAS_SHARE]], 1, _BIAS_SHARE_SPREAD),
            *self.extra_terms,
        ]

    def adjusted(self, tolerance: float, *, rounds: int) -> "Fit":
        return replace(self, estimate=adjust(self.estimate, self.terms(tolerance), self.free, rounds=rounds))

    def misfits(self) -> FloatArray:
        """(frames,) the mean cost of a joint: about 1 where two views agree as well as the detector allows."""
        costs = robust_cost(self._squared_errors(), TIGHT)
        return np.asarray(costs.sum(axis=1) / np.maximum(self.seen.sum(axis=1), 1))

    def _squared_errors(self) -> FloatArray:
        return np.asarray(sum(term.errors(self.estimate) ** 2 for term in self.keypoint_terms()))


def shared_instants(views: Sequence[View], lags_s: FloatArray, most: int | None = None) -> FloatArray:
    """True times at which two or more cameras saw the dancer.

    Thinning leaves no camera short, and favours movement: a held pose only repeats its errors.
    """
    times_s, shares = _shares(views, lags_s)
    need = (shares / np.maximum(shares.sum(axis=1, keepdims=True), 1e-9)).max(axis=0, initial=0)
    if most is None or not need.any():
        return times_s[np.flatnonzero(need)]
    return np.unique(times_s[np.searchsorted(np.cumsum(need), (np.arange(most) + 0.5) / most * need.sum())])


def overlap_s(views: Sequence[View], lags_s: FloatArray) -> float:
    return len(shared_instants(views, lags_s)) / _INSTANTS_HZ


def _shares(views: Sequence[View], lags_s: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Times, and (cameras, times) worth from 0 to 1 of what each camera then shared with another."""
    start_s = sorted(view.worth.start_s - lag_s for view, lag_s in zip(views, lags_s, strict=True))[1]
    end_s = sorted(view.worth.end_s - lag_s for view, lag_s in zip(views, lags_s, strict=True))[-2]
    times_s = np.arange(start_s + 0.5 / _INSTANTS_HZ, end_s, 1 / _INSTANTS_HZ)
    worth = np.nan_to_num([view.worth.at(times_s + lag_s) for view, lag_s in zip(views, lags_s, strict=True)])
    return times_s, worth * ((worth > 0).sum(axis=0) >= 2)


def triangulate(views: Sequence[View], cameras: FloatArray, times_s: FloatArray) -> FloatArray:
    """(frames, joints, 3) to start from; NaN in frames that no camera has.

    The network's guesses stand in for a joint that is unseen, or whose rays meet far from the body.
    """
    centres_m, rays, guesses_m = [], [], []
    for view, camera in zip(views, cameras, strict=True):
        rotation, zoom = Rotation.from_rotvec(camera[TURN]).as_matrix(), np.exp(camera[ZOOM])
        directions = view.directions.at(times_s + camera[LAG]) @ rotation[:2] / zoom + rotation[2]
        rays.append(unit(directions))
        centres_m.append(-camera[SHIFT] @ rotation)
        depth_m = np.linalg.norm(view.guess_m.at(times_s + camera[LAG]), axis=-1, keepdims=True)
        guesses_m.append(centres_m[-1] + rays[-1] * depth_m * zoom)
    guess_m = mean_seen(np.array(guesses_m), axis=0)
    points_m = nearest_point(np.array(centres_m), np.array(rays), _trust(views, cameras[:, LAG], times_s) ** 2)
    points_m[np.linalg.norm(points_m - guess_m, axis=-1) > _MAX_GUESS_ERROR_M] = np.nan
    guess_m += np.nan_to_num(mean_seen(points_m - guess_m, axis=1))[:, None]
    return np.where(np.isnan(points_m), guess_m, points_m)


def _trust(views: Sequence[View], lags_s: FloatArray, times_s: FloatArray) -> FloatArray:
    return np.nan_to_num([view.trust.at(times_s + lag_s) for view, lag_s in zip(views, lags_s, strict=True)])
