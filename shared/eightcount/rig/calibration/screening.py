"""Refusals that need no solve."""

from collections.abc import Mapping

import numpy as np

from eightcount.arrays import IntArray
from eightcount.motion.resample import MAX_GAP_S
from eightcount.rig.calibration.body import ANKLES, JOINTS, MIN_JOINTS, mean_seen
from eightcount.rig.calibration.refusals import (
    MAX_HEIGHT_M,
    MIN_HEIGHT_M,
    CameraCountError,
    FeetUnseenError,
    FrameRateError,
    ImpossibleHeightError,
    NobodySeenError,
    StandingStillError,
)
from eightcount.rig.cameras import MAX_CAMERAS, MIN_CAMERAS
from eightcount.vision.pose import SEEN
from eightcount.vision.track import PoseTrack

_MIN_SEEN_S = 1.0
# How far joints stray from their mean places, as a share of the body's spread. Swaying and jitter stay under it.
_MIN_MOVEMENT = 0.06


def check_cameras(names: list[str]) -> None:
    if not MIN_CAMERAS <= len(names) <= MAX_CAMERAS:
        raise CameraCountError(names)


def check_height(height_m: float, source: str = "height") -> None:
    if not MIN_HEIGHT_M <= height_m <= MAX_HEIGHT_M:
        raise ImpossibleHeightError(height_m, source)


def check_tracks(tracks: Mapping[str, PoseTrack]) -> None:
    seen = {name: track.confidence[:, JOINTS] >= SEEN for name, track in tracks.items()}

    def lacking(joints: IntArray | slice, least: int) -> list[str]:
        return [
            name
            for name, track in tracks.items()
            if np.minimum(np.diff(track.times_s), MAX_GAP_S) @ (seen[name][1:, joints].sum(axis=1) >= least)
            < _MIN_SEEN_S
        ]

    if blind := lacking(slice(None), 3):
        raise NobodySeenError(blind)
    if slow := [name for name, track in tracks.items() if np.median(np.diff(track.times_s)) > MAX_GAP_S]:
        raise FrameRateError(slow)
    # A third camera may show only the upper body, but not so little of it that it cannot be placed.
    footless, cropped = lacking(ANKLES, 2), lacking(slice(None), MIN_JOINTS)
    if len(tracks) - len(footless) < MIN_CAMERAS or cropped:
        raise FeetUnseenError(footless or cropped)
    if all(_movement(track) < _MIN_MOVEMENT for track in tracks.values()):
        raise StandingStillError


def _movement(track: PoseTrack) -> float:
    pixels = np.where(track.confidence[:, JOINTS, None] >= SEEN, track.keypoints_px[:, JOINTS], np.nan)
    usual_px = mean_seen(pixels, axis=0)
    strayed_px = mean_seen(np.linalg.norm(pixels - usual_px, axis=-1), axis=1)
    spread_px = mean_seen(np.linalg.norm(usual_px - mean_seen(usual_px, axis=0), axis=-1), axis=0)
    return float(np.nanpercentile(strayed_px, 80) / max(float(spread_px), 1))
