"""Fits cameras to views: picks instants, triangulates them and adjusts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from eightcount.arrays import BoolArray, FloatArray
from eightcount.rig.calibration.adjust import LAG, PER_CAMERA, SHIFT, TURN, ZOOM, Estimate, Term, adjust
from eightcount.rig.calibration.body import BONE_ENDS, BONE_KINDS, BONE_STARTS, MIN_JOINTS, mean_seen
from eightcount.rig.calibration.terms import BONE_COLUMNS, Bones, Keypoints, NearZero
from eightcount.rig.calibration.views import View
from eightcount.rig.rays import nearest_point

# In expected errors. The loose one lets a rough start find its way; the tight one ignores the detector's slips.
LOOSE, TIGHT = 8.0, 2.0
# The log of the focal length: 65 degrees across the long side, give or take 15.
_ZOOM_SPREAD = 0.25
_MAX_GUESS_ERROR_M = 2.5
_INSTANTS_HZ = 20


@dataclass(frozen=True, slots=True, eq=False)
class Fit:
    views: Sequence[View]
    times_s: FloatArray  # (frames,), true time
    trust: FloatArray  # (cameras, frames, joints); 0 for a joint that under two cameras saw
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
        body = np.log([np.median(lengths_m[:, kind == BONE_KINDS]) + 1e-3 for kind in range(BONE_COLUMNS)])

        free = np.ones(cameras.shape, dtype=bool)
        free[0, TURN] = free[0, SHIFT] = free[0, LAG] = False
        free[:, ZOOM] = [not view.lens_known for view in views]
        return cls(views, times_s, trust, Estimate(cameras, body, points_m), np.append(free, np.arange(len(body)) > 0))

    @property
    def seen(self) -> BoolArray:
        """(frames, joints)"""
        return np.asarray(self.trust.any(axis=0))

    @property
    def joints_m(self) -> FloatArray:
        """(frames, joints, 3), NaN where unseen."""
        return np.where(self.seen[..., None], self.estimate.points_m, np.nan)

    def keypoint_terms(self, tolerance: float = TIGHT) -> list[Keypoints]:
        return [
            Keypoints(camera, view.directions, self.times_s, self.trust[camera], tolerance)
            for camera, view in enumerate(self.views)
        ]

    def terms(self, tolerance: float = TIGHT) -> list[Term]:
        zooms = np.arange(len(self.views)) * PER_CAMERA + ZOOM
        return [
            *self.keypoint_terms(tolerance),
            Bones.of(self.estimate, self.seen, tolerance),
            NearZero(zooms, np.full(len(zooms), _ZOOM_SPREAD)),
            *self.extra_terms,
        ]

    def adjusted(self, tolerance: float, *, rounds: int) -> "Fit":
        return replace(self, estimate=adjust(self.estimate, self.terms(tolerance), self.free, rounds=rounds))

    @property
    def misfit(self) -> float:
        """The mean cost of a joint: about 1 where the views agree as well as the detector allows."""
        return sum(term.cost(self.estimate) for term in self.terms()) / max(int((self.trust > 0).sum()), 1)


def shared_instants(views: Sequence[View], lags_s: FloatArray, most: int | None = None) -> FloatArray:
    """True times at which two or more cameras saw the dancer, thinned so that no camera is left short."""
    start_s = sorted(view.trust.start_s - lag_s for view, lag_s in zip(views, lags_s, strict=True))[1]
    end_s = sorted(view.trust.end_s - lag_s for view, lag_s in zip(views, lags_s, strict=True))[-2]
    times_s: FloatArray = np.arange(start_s + 0.5 / _INSTANTS_HZ, end_s, 1 / _INSTANTS_HZ)
    watching = (_trust(views, lags_s, times_s) > 0).sum(axis=2) >= MIN_JOINTS
    watching &= watching.sum(axis=0) >= 2
    need = (watching / np.maximum(watching.sum(axis=1, keepdims=True), 1)).max(axis=0, initial=0)
    if most is None or np.count_nonzero(need) <= most:
        return times_s[np.flatnonzero(need)]
    picks = np.searchsorted(np.cumsum(need), (np.arange(most) + 0.5) / most * need.sum())
    return np.unique(times_s[picks])


def overlap_s(views: Sequence[View], lags_s: FloatArray) -> float:
    return len(shared_instants(views, lags_s)) / _INSTANTS_HZ


def triangulate(views: Sequence[View], cameras: FloatArray, times_s: FloatArray) -> FloatArray:
    """(frames, joints, 3) to start from; NaN in frames that no camera has.

    The network's guesses stand in for a joint that is unseen, or whose rays meet far from the body.
    """
    centres_m, rays, guesses_m = [], [], []
    for view, camera in zip(views, cameras, strict=True):
        rotation, zoom = Rotation.from_rotvec(camera[TURN]).as_matrix(), np.exp(camera[ZOOM])
        directions = view.directions.at(times_s + camera[LAG]) @ rotation[:2] / zoom + rotation[2]
        rays.append(directions / np.linalg.norm(directions, axis=-1, keepdims=True))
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
