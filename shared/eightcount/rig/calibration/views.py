"""One camera's keypoints, made ready to be read at any instant."""

from dataclasses import dataclass

import cv2
import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.resample import MAX_GAP_S, resample
from eightcount.rig.calibration.body import JOINTS
from eightcount.rig.calibration.detector_bias import correct_keypoints
from eightcount.rig.cameras import Lens
from eightcount.vision.pose import SEEN
from eightcount.vision.track import PoseTrack

RATE_HZ = 60
# Interpolating between two noisy frames averages their noise, which would draw every lag to half a frame.
# Smoothing over about a frame first takes that reward away.
_SMOOTHING_S = 0.025


@dataclass(frozen=True, slots=True, eq=False)
class Signal:
    """Values at RATE_HZ from `start_s`."""

    start_s: float
    values: FloatArray

    @classmethod
    def smooth(cls, times_s: FloatArray, values: FloatArray) -> "Signal":
        """NaN in and beside long gaps."""
        grid_s = np.arange(times_s[0], times_s[-1] + 1 / RATE_HZ, 1 / RATE_HZ)
        even = resample(times_s, values, grid_s, max_gap_s=MAX_GAP_S).reshape(len(grid_s), -1)
        smooth = cv2.GaussianBlur(even, (1, 9), 0, sigmaY=_SMOOTHING_S * RATE_HZ, borderType=cv2.BORDER_REPLICATE)
        return cls(float(times_s[0]), np.asarray(smooth, dtype=float).reshape(-1, *values.shape[1:]))

    @property
    def end_s(self) -> float:
        return self.start_s + (len(self.values) - 1) / RATE_HZ

    def at(self, times_s: FloatArray) -> FloatArray:
        """NaN outside the recording."""
        place = (times_s - self.start_s) * RATE_HZ
        before = np.floor(place).astype(int)
        share = np.where((before >= 0) & (before < len(self.values) - 1), place - before, np.nan)
        earlier, later = (self.values.take(row, axis=0, mode="clip") for row in (before, before + 1))
        return np.asarray(earlier + (later - earlier) * share.reshape(-1, *[1] * (self.values.ndim - 1)))

    def rate_at(self, times_s: FloatArray) -> FloatArray:
        return (self.at(times_s + 0.5 / RATE_HZ) - self.at(times_s - 0.5 / RATE_HZ)) * RATE_HZ


@dataclass(frozen=True, slots=True, eq=False)
class View:
    """On the camera's own clock."""

    name: str
    lens: Lens
    lens_known: bool
    directions: Signal  # (joints, 2): x/z and y/z in camera axes
    trust: Signal  # (joints,): one over the direction's expected error; 0 where the joint is unseen
    guess_m: Signal  # (joints, 3): the network's own 3D guess, in camera axes


def make_view(name: str, track: PoseTrack, known_lens: Lens | None) -> View:
    size_px = track.width_px, track.height_px
    lens = known_lens.for_picture(*size_px, source=name) if known_lens else Lens.ideal(*size_px)
    found = np.isfinite(track.keypoints_px).all(axis=(1, 2))
    world_m, confidence = track.world_m[found][:, JOINTS], track.confidence[found][:, JOINTS]
    pixels, error_px = correct_keypoints(track.keypoints_px[found][:, JOINTS], confidence, world_m)
    directions, times_s = lens.normalize(pixels), track.times_s[found]
    trust = np.where(confidence >= SEEN, lens.focal_px / error_px, 0)
    return View(
        name,
        lens,
        known_lens is not None,
        *(Signal.smooth(times_s, v) for v in (directions, trust, _place(world_m, directions))),
    )


def _place(world_m: FloatArray, directions: FloatArray) -> FloatArray:
    """Stands the network's guess on the ray through the body, as far away as its size in the picture says."""
    middle = directions.mean(axis=1, keepdims=True)
    shape_m = world_m - world_m.mean(axis=1, keepdims=True)
    depth_m = np.linalg.norm(shape_m[..., :2], axis=(1, 2)) / np.linalg.norm(directions - middle, axis=(1, 2))
    ray = np.pad(middle, ((0, 0), (0, 0), (0, 1)), constant_values=1)
    # The network sees a crop, so its z axis is that ray rather than the camera's axis.
    forward = ray / np.linalg.norm(ray, axis=-1, keepdims=True)
    right = np.cross((0, 1, 0), forward)
    right /= np.linalg.norm(right, axis=-1, keepdims=True)
    axes = np.concatenate([right, np.cross(forward, right), forward], axis=1)
    return np.asarray(shape_m @ axes + ray * depth_m[:, None, None])
