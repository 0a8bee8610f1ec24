"""One dancer's rays, from cameras that each keep their own time, to a stored motion."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.motion import Motion
from eightcount.motion.resample import MAX_GAP_S, resample, resample_motion
from eightcount.motion.skeleton import JOINT_COUNT
from eightcount.rig.bones import with_steady_bones
from eightcount.rig.denoise import denoised
from eightcount.rig.rays import nearest_point
from eightcount.rig.sighting import misses_m
from eightcount.vectors import length
from eightcount.vision.pose import SEEN

# A limb behind the body is still placed well by the network, and counts if another camera sees it outright.
_GLIMPSED = 0.02
_MIN_WEIGHT = 0.05
_AGREEING_M = 0.04
_OUTLIER_M = 0.1
_FRAMES_AT_ONCE = 1024


@dataclass(frozen=True, slots=True, eq=False)
class View:
    """One person in one camera, in the frames where they were found."""

    centre_m: FloatArray  # (3,)
    times_s: FloatArray  # (frames,), strictly increasing
    rays: FloatArray  # (frames, 33, 3)
    confidence: FloatArray  # (frames, 33)


def joint_confidence(confidence: FloatArray) -> FloatArray:
    """(views, ...) to (...): 0 unless one camera saw the joint and another at least glimpsed it."""
    second, best = np.sort(confidence, axis=0)[-2:]
    return np.asarray(np.where((best >= SEEN) & (second >= _GLIMPSED), (best + second) / 2, 0.0))


def triangulate(views: Sequence[View], times_s: FloatArray) -> Motion:
    """The motion at these evenly spaced times, which are on the views' common clock."""
    parts = [_solve(views, times_s[at : at + _FRAMES_AT_ONCE]) for at in range(0, len(times_s), _FRAMES_AT_ONCE)]
    joints_m, confidence, looseness = (np.concatenate(part) for part in zip(*parts, strict=True))
    joints_m = with_steady_bones(joints_m, confidence, looseness)
    motion = resample_motion(Motion(times_s, joints_m, confidence), times_s)
    return Motion(times_s, denoised(motion.joints_m, motion.fps), motion.confidence)


def _solve(views: Sequence[View], times_s: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Joints, their confidence, and (frames, 33, 3, 3) in which directions the rays leave each one loose."""
    centres_m = np.array([view.centre_m for view in views])
    rays, confidence = (np.stack(each) for each in zip(*(_at(view, times_s) for view in views), strict=True))
    weights = np.where(confidence >= _GLIMPSED, np.maximum(confidence**2, _MIN_WEIGHT), 0)
    joints_m = _consensus(centres_m, rays, weights)
    for _ in range(2):
        missed_m = np.nan_to_num(misses_m(centres_m[:, None, None], rays, joints_m), nan=np.inf)
        # An error of a pixel grows with distance. With two views there is no telling which is the outlier.
        trust = weights / np.maximum(length(np.nan_to_num(joints_m) - centres_m[:, None, None]), 1) ** 2
        trust = np.where((weights > 0).sum(axis=0) > 2, trust / (1 + (missed_m / _AGREEING_M) ** 2), trust)
        trust *= missed_m <= _OUTLIER_M * (1 + 2 * (1 - confidence))
        joints_m = nearest_point(centres_m, rays, trust)
    confidence = joint_confidence(np.where(trust > 0, confidence, 0)) * np.isfinite(joints_m[..., 0])
    joints_m[confidence == 0] = np.nan

    weights = np.where(trust > 0, weights, 0)
    firmness = (weights.sum(axis=0) + 1e-3)[..., None, None] * np.eye(3)
    rays = np.nan_to_num(rays)
    firmness -= np.einsum("vfji,vfjk->fjik", rays * weights[..., None], rays)
    return joints_m, confidence, np.linalg.inv(firmness).astype(np.float32)


def _at(view: View, times_s: FloatArray) -> tuple[FloatArray, FloatArray]:
    near = slice(*np.searchsorted(view.times_s, (times_s[0] - 3 * MAX_GAP_S, times_s[-1] + 3 * MAX_GAP_S)))
    known_s = view.times_s[near]
    if not len(known_s):
        return np.full((len(times_s), JOINT_COUNT, 3), np.nan), np.zeros((len(times_s), JOINT_COUNT))
    rays = resample(known_s, view.rays[near].astype(float), times_s, max_gap_s=MAX_GAP_S)
    confidence = np.stack([np.interp(times_s, known_s, joint) for joint in view.confidence[near].T], axis=1)
    return rays / length(rays)[..., None], np.where(np.isnan(rays[..., 0]), 0, confidence)


def _consensus(centres_m: FloatArray, rays: FloatArray, weights: FloatArray) -> FloatArray:
    """For each joint, the crossing of two rays that most of the others agree with."""
    best_m, best_support = np.full(rays.shape[1:], np.nan), np.zeros(weights.shape[1:])
    for pair in map(list, combinations(range(len(centres_m)), 2)):
        joints_m = nearest_point(centres_m[pair], rays[pair], weights[pair])
        missed_m = misses_m(centres_m[:, None, None], rays, joints_m)
        support = np.nansum(weights / (1 + (missed_m / _AGREEING_M) ** 2), axis=0)
        better = support > best_support
        best_m[better], best_support[better] = joints_m[better], support[better]
    return best_m
