"""One camera's keypoints, made ready to be read at any instant."""

from dataclasses import dataclass, replace

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.signal import RATE_HZ, Signal
from eightcount.rig.calibration.body import JOINTS, KEYPOINT_ERROR_M, MIN_JOINTS, SWAP_SIDES
from eightcount.rig.cameras import Lens
from eightcount.vectors import unit
from eightcount.vision.pose import SEEN
from eightcount.vision.track import PoseTrack

_SPEED_SPAN_S, _WALKING_M_S, _STILL_WORTH = 0.3, 0.5, 0.1


@dataclass(frozen=True, slots=True, eq=False)
class View:
    """On the camera's own clock."""

    name: str
    lens: Lens
    lens_known: bool
    directions: Signal  # (joints, 2): x/z and y/z in camera axes
    trust: Signal  # (joints,): one over the direction's expected error; 0 where the joint is unseen
    guess_m: Signal  # (joints, 3): the network's own 3D guess, in camera axes
    worth: Signal  # of an instant as evidence: 1 when moving, a little when still, NaN with the dancer unseen

    def mirrored(self) -> "View":
        """As if the picture were flipped left to right."""
        directions, trust, guess_m = (
            Signal(signal.start_s, signal.values[:, SWAP_SIDES] * flip)
            for signal, flip in ((self.directions, (-1, 1)), (self.trust, 1), (self.guess_m, (-1, 1, 1)))
        )
        return replace(self, directions=directions, trust=trust, guess_m=guess_m)


def make_view(name: str, track: PoseTrack, known_lens: Lens | None) -> View:
    size_px = track.width_px, track.height_px
    lens = known_lens.for_picture(*size_px, source=name) if known_lens else Lens.ideal(*size_px)
    found = np.isfinite(track.keypoints_px).all(axis=(1, 2))
    world_m, confidence = track.world_m[found][:, JOINTS], track.confidence[found][:, JOINTS]
    directions = lens.normalize(track.keypoints_px[found][:, JOINTS])
    guess_m = _place(world_m, directions)
    depth_m = guess_m[..., 2].mean(axis=1, keepdims=True)
    trust = np.where(confidence >= SEEN, confidence * depth_m / KEYPOINT_ERROR_M, 0)
    seen, sure, guessed = (Signal.smooth(track.times_s[found], values) for values in (directions, trust, guess_m))
    return View(name, lens, known_lens is not None, seen, sure, guessed, _worth(seen, sure, guessed))


def _worth(directions: Signal, trust: Signal, guess_m: Signal) -> Signal:
    half = round(_SPEED_SPAN_S * RATE_HZ / 2)
    padded = np.pad(directions.values, ((half, half), (0, 0), (0, 0)), mode="edge")
    moved = np.linalg.norm(padded[2 * half :] - padded[: -2 * half], axis=-1)
    speed_m_s = np.nan_to_num((moved * guess_m.values[..., 2]).mean(axis=1)) / _SPEED_SPAN_S
    watching = (trust.values > 0).sum(axis=1) >= MIN_JOINTS
    return Signal(trust.start_s, np.where(watching, np.clip(speed_m_s / _WALKING_M_S, _STILL_WORTH, 1), np.nan))


def _place(world_m: FloatArray, directions: FloatArray) -> FloatArray:
    """Stands the network's guess on the ray through the body, as far away as its size in the picture says."""
    middle = directions.mean(axis=1, keepdims=True)
    shape_m = world_m - world_m.mean(axis=1, keepdims=True)
    depth_m = np.linalg.norm(shape_m[..., :2], axis=(1, 2)) / np.linalg.norm(directions - middle, axis=(1, 2))
    ray = np.pad(middle, ((0, 0), (0, 0), (0, 1)), constant_values=1)
    # The network sees a crop, so its z axis is that ray rather than the camera's axis.
    forward = unit(ray)
    right = unit(np.cross((0, 1, 0), forward))
    axes = np.concatenate([right, np.cross(forward, right), forward], axis=1)
    return np.asarray(shape_m @ axes + ray * depth_m[:, None, None])
