"""Poses at some frames to a track with a row for every frame."""

from collections.abc import Sequence

import numpy as np

from eightcount.arrays import BoolArray, FloatArray
from eightcount.motion.skeleton import JOINT_COUNT, LEFT_RIGHT_SWAP, Joint
from eightcount.vision.frame import inside
from eightcount.vision.pose import BODY_JOINTS, Pose
from eightcount.vision.track import PoseTrack

MAX_BRIDGED_S = 0.25
_MAX_FLIP_S = 0.15
_MIN_FLIP_M = 0.12


def fill_track(poses: Sequence[Pose], times_s: FloatArray, size_px: tuple[int, int]) -> PoseTrack:
    """Rows between poses up to `MAX_BRIDGED_S` apart are interpolated; those in longer gaps are NaN."""
    rows = np.full((len(times_s), JOINT_COUNT, 6), np.nan, np.float32)
    if poses:
        known_s = np.array([pose.time_s for pose in poses])
        known = np.array([np.column_stack([p.keypoints_px, p.world_m, p.confidence]) for p in poses], np.float32)
        steady = ~_briefly_flipped(known_s, known[..., 2:5])
        known_s, known = known_s[steady], known[steady]
        # Halfway between a body and its left-right double is a body with no width.
        breaks = np.flatnonzero((np.diff(known_s) > MAX_BRIDGED_S) | _flips(known[:-1, :, 2:5], known[1:, :, 2:5])) + 1
        for run_s, run in zip(np.split(known_s, breaks), np.split(known, breaks), strict=True):
            within = slice(np.searchsorted(times_s, run_s[0] - 1e-6), np.searchsorted(times_s, run_s[-1] + 1e-6))
            rows[within] = interpolate(run_s, run, times_s[within]) if len(run) > 1 else run
    keypoints_px, world_m = rows[..., :2].astype(float), rows[..., 2:5].astype(float)
    confidence = np.where(inside(keypoints_px, size_px), np.clip(rows[..., 5], 0, 1), 0).astype(float)
    return PoseTrack(times_s, keypoints_px, confidence, world_m, *size_px)


def interpolate(known_s: FloatArray, known: FloatArray, times_s: FloatArray) -> FloatArray:
    """Cubic Hermite through (samples, joints, values). A sample bends only its neighbours, so stops do not ring."""
    slopes = np.gradient(known, known_s, axis=0)
    left = np.clip(np.searchsorted(known_s, times_s, side="right") - 1, 0, len(known_s) - 2)
    span_s = (known_s[left + 1] - known_s[left])[:, None, None].astype(known.dtype)
    along = ((times_s - known_s[left])[:, None, None] / span_s).astype(known.dtype)
    rise = known[left + 1] - known[left]
    bend = (1 - along) * (slopes[left] * span_s - rise) - along * (slopes[left + 1] * span_s - rise)
    return np.asarray(known[left] + along * (rise + (1 - along) * bend))


def _flips(earlier_m: FloatArray, later_m: FloatArray) -> BoolArray:
    """For (..., 33, 3) pairs: whether, seen from the camera, the later is the earlier with its sides exchanged."""
    kept, exchanged = (
        np.linalg.norm(later_m[..., joints, :2] - earlier_m[..., BODY_JOINTS, :2], axis=-1).mean(axis=-1)
        for joints in (BODY_JOINTS, LEFT_RIGHT_SWAP[BODY_JOINTS])
    )
    # A spin through profile exchanges the sides in the picture too, but turns the shoulders only a little in depth.
    before, after = (body[..., Joint.L_SHOULDER, :] - body[..., Joint.R_SHOULDER, :] for body in (earlier_m, later_m))
    return np.asarray((kept > _MIN_FLIP_M) & (exchanged < kept / 2) & ((before * after).sum(axis=-1) < 0))


def _briefly_flipped(times_s: FloatArray, world_m: FloatArray) -> BoolArray:
    """The poses between a flip and a flip back, too soon for a real turn."""
    flipped = np.zeros(len(times_s), bool)
    starts = (np.flatnonzero(_flips(world_m[:-1], world_m[1:])) + 1).tolist()
    while len(starts) > 1:
        start = starts.pop(0)
        if times_s[starts[0]] - times_s[start] <= _MAX_FLIP_S:
            flipped[start : starts.pop(0)] = True
    return flipped
