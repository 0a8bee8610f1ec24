"""Videos of a walk to tracks, with more care than scoring needs.

Where the pose network puts a keypoint shifts with its framing and differs between left and right. Those shifts last
for seconds, so they would turn the cameras. Here it looks twice, once in a mirror, each time framed a little
differently, so that the shifts become noise and average out.
"""

import math
import os
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from pathlib import Path
from threading import Event

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.capture.video import track_dancers
from eightcount.motion.skeleton import LEFT_RIGHT_SWAP
from eightcount.progress import Progress, ignore_progress
from eightcount.rig.calibration.body import HIPS, JOINTS, SHOULDERS
from eightcount.vision.decode import open_video
from eightcount.vision.frame import Frame
from eightcount.vision.landmarks import LandmarkNetwork
from eightcount.vision.pose import Region
from eightcount.vision.track import PoseTrack

_STEP_S = 0.06
# A longer walk is seen from so many sides that the shifts average out by themselves.
_MAX_CAREFUL_S = 60
_USUAL_REGION_M = 2.3
# Looks this far apart have found different things, such as the two legs, and neither can be trusted.
_MAX_DISAGREEMENT_M = 0.12
# The most by which a look is shifted (in sides, across and down), resized (as a log) and turned (in radians).
_DITHER = np.array([0.02, 0.02, 0.1, 0.12])
_REPORT_S = 0.1

Row = tuple[float, FloatArray, FloatArray, FloatArray]


def track_walk(videos: Mapping[str, Path], *, progress: Progress = ignore_progress) -> dict[str, PoseTrack]:
    """By camera name. The tracks have about 15 rows a second. Progress counts each video twice."""
    paths = list(videos.values())
    tracks = track_dancers(paths, progress=lambda done_s, total_s: progress(done_s, total_s and 2 * total_s))
    durations_s = [float(np.ptp(track.times_s)) for track in tracks]
    if min(durations_s) > _MAX_CAREFUL_S:
        return dict(zip(videos, tracks, strict=True))

    rows: list[list[Row]] = [[] for _ in paths]
    stopped = Event()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        jobs = [
            pool.submit(found.extend, _rows(path, track, stopped))
            for found, path, track in zip(rows, paths, tracks, strict=True)
        ]
        try:
            while wait(jobs, _REPORT_S).not_done:
                progress(sum(durations_s) + sum(found[-1][0] for found in rows if found), 2 * sum(durations_s))
        finally:
            stopped.set()
    careful = {}
    for name, track, found, job in zip(videos, tracks, rows, jobs, strict=True):
        job.result()
        times_s, pixels, confidence, world_m = (np.array(column) for column in zip(*found, strict=True))
        careful[name] = PoseTrack(times_s, pixels, confidence, world_m, track.width_px, track.height_px)
    return careful


def _rows(path: Path, track: PoseTrack, stopped: Event) -> Iterator[Row]:
    network, region_m, due_s = LandmarkNetwork(), _USUAL_REGION_M, -math.inf
    rng = np.random.default_rng(0)
    with open_video(path) as video:
        for frame, time_s, pixels, confidence, world_m in zip(
            video.frames(), track.times_s, track.keypoints_px, track.confidence, track.world_m, strict=False
        ):
            if stopped.is_set():
                return
            if time_s < due_s:
                continue
            due_s, row = time_s + _STEP_S, (time_s, pixels, confidence, world_m)
            if confidence.any():
                px_per_m = float(np.sqrt(pixels.var(axis=0).sum() / world_m[:, :2].var(axis=0).sum()))
                (x, y), (top_x, top_y) = (pixels[JOINTS[pair]].mean(axis=0) for pair in (HIPS, SHOULDERS))
                region = Region(x, y, region_m * px_per_m, math.atan2(top_x - x, y - top_y))
                if looks := _two_looks(network, frame, region, _MAX_DISAGREEMENT_M * px_per_m, rng):
                    row, region_m = (time_s, *looks[1:]), looks[0] / px_per_m
            yield row


def _two_looks(
    network: LandmarkNetwork, frame: Frame, region: Region, tolerance_px: float, rng: np.random.Generator
) -> Row | None:
    """The side of the region that the network asks for, then the mean keypoints, confidence and 3D guess."""
    if (direct := network.infer(frame, _dithered(region, rng))) is None:
        return None
    region, right_px, ((xx, xy), down) = direct.region, frame.size_px[0] - 1, frame.orientation.axes
    mirror = replace(frame, orientation=replace(frame.orientation, axes=((-xx, -xy), down)))
    mirrored = network.infer(
        mirror, _dithered(replace(region, x_px=right_px - region.x_px, turn_rad=-region.turn_rad), rng)
    )
    if mirrored is None:
        return None
    pixels = mirrored.keypoints_px[LEFT_RIGHT_SWAP] * (-1, 1) + (right_px, 0)
    agree = np.linalg.norm(pixels - direct.keypoints_px, axis=1) < tolerance_px
    return (
        region.side_px,
        (direct.keypoints_px + pixels) / 2,
        agree * np.sqrt(direct.confidence * mirrored.confidence[LEFT_RIGHT_SWAP]),
        (direct.world_m + mirrored.world_m[LEFT_RIGHT_SWAP] * (-1, 1, 1)) / 2,
    )


def _dithered(region: Region, rng: np.random.Generator) -> Region:
    across, down, growth, turn_rad = rng.uniform(-_DITHER, _DITHER)
    x_px, y_px = region.x_px + across * region.side_px, region.y_px + down * region.side_px
    return Region(x_px, y_px, region.side_px * math.exp(growth), region.turn_rad + turn_rad)
