"""Poses at some frames to a track with a row for every frame."""

from collections.abc import Sequence

import numpy as np

from eightcount.arrays import BoolArray, FloatArray
from eightcount.motion.resample import MAX_GAP_S, resample
from eightcount.motion.skeleton import JOINT_COUNT, LEFT_RIGHT_SWAP, Joint
from eightcount.vision.frame import inside
from eightcount.vision.pose import BODY_JOINTS, Pose
from eightcount.vision.track import PoseTrack

_MAX_FLIP_S = 0.15
_MIN_FLIP_M = 0.12


def fill_track(poses: Sequence[Pose], times_s: FloatArray, size_px: tuple[int, int]) -> PoseTrack:
    """Rows between poses up to `MAX_GAP_S` apart are interpolated; those in longer gaps are NaN."""
    rows = np.full((len(times_s), JOINT_COUNT, 6), np.nan, np.float32)
    if poses:
        known_s = np.array([pose.time_s for pose in poses])
        known = np.array([np.column_stack([p.keypoints_px, p.world_m, p.confidence]) for p in poses], np.float32)
        steady = ~_briefly_flipped(known_s, known[..., 2:5])
        known_s, known = known_s[steady], known[steady]
        # Halfway between a body and its left-right double is a body with no width.
        breaks = np.flatnonzero((np.diff(known_s) > MAX_GAP_S) | _flips(known[:-1, :, 2:5], known[1:, :, 2:5])) + 1
        for run_s, run in zip(np.split(known_s, breaks), np.split(known, breaks), strict=True):
            within = slice(np.searchsorted(times_s, run_s[0] - 1e-6), np.searchsorted(times_s, run_s[-1] + 1e-6))
            rows[within] = resample(run_s, run, times_s[within], max_gap_s=MAX_GAP_S)
    keypoints_px, world_m = rows[..., :2].astype(float), rows[..., 2:5].astype(float)
    confidence = np.where(inside(keypoints_px, size_px), np.clip(rows[..., 5], 0, 1), 0).astype(float)
    return PoseTrack(times_s, keypoints_px, confidence, world_m, *size_px)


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
