"""A dancer who stands on the floor, as poses of the figure that keep to the middle of the stage."""

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.avatar.legs import ANKLE_CLEARANCE_M, CLEARANCE_M, CONTACT_M
from eightcount.avatar.skeleton import FIRST_ROTATION, LEG_M
from eightcount.avatar.solver import solve_track
from eightcount.motion.filters import low_pass
from eightcount.motion.skeleton import Joint
from eightcount.motion.unseen import or_zero

_ONE_CAMERA_HZ = 6
# Within this of the middle, the floor stays still under the feet. Beyond it, it is drawn along like a treadmill.
_ROAM_M = 0.4
_EASE_S = 0.7


def posed(joints_m: FloatArray, fps: float, single_view: bool) -> FloatArray:
    """(frames, 33, 3) joints to (frames, CHANNELS)."""
    if single_view:
        joints_m = _stepping(low_pass(joints_m, fps, _ONE_CAMERA_HZ))
    poses = solve_track(joints_m * _leg_scale(joints_m), fps)
    hips_m = filled(poses[:, 1:4])
    middle_m = moving_mean(_on_a_leash(hips_m), round(_EASE_S * fps))
    poses[:, 1:FIRST_ROTATION] -= np.tile(middle_m, 3)
    return poses


def _leg_scale(joints_m: FloatArray) -> float:
    """With legs of the figure's length, the dancer's hips and feet are both where the figure's can be."""
    legs_m = joints_m[:, Joint.L_HIP : Joint.L_HEEL].reshape(-1, 3, 2, 3)
    lengths_m = np.linalg.norm(np.diff(legs_m, axis=1), axis=-1).sum(axis=1)
    return LEG_M / float(np.median(seen_m)) if len(seen_m := lengths_m[lengths_m > 0]) else 1.0


def _stepping(joints_m: FloatArray) -> FloatArray:
    """One camera gives joints about the pelvis, so the body is moved instead by whichever feet are on the floor."""
    feet_m = joints_m[:, Joint.L_ANKLE :]
    heights_m = feet_m[..., 1] - np.repeat([ANKLE_CLEARANCE_M, CLEARANCE_M, CLEARANCE_M], 2)
    above_lowest_m = heights_m - np.fmin.reduce(heights_m, axis=1, keepdims=True)
    steps_m = np.diff(feet_m, axis=0, prepend=feet_m[:1])
    bearing = or_zero(np.exp(-above_lowest_m / CONTACT_M) + 0 * steps_m[..., 0])[..., None]
    slid_m = (or_zero(steps_m) * bearing).sum(axis=1) / np.maximum(bearing.sum(axis=1), 1e-9)
    return np.asarray(joints_m - np.cumsum(slid_m * (1, 0, 1), axis=0)[:, None])


def _on_a_leash(hips_m: FloatArray) -> FloatArray:
    """A point on the floor that moves only when the dancer pulls it."""
    path_m = hips_m[:, 0] + 1j * hips_m[:, 2]
    anchor_m, anchors_m = complex(path_m.mean()), []
    for place_m in path_m.tolist():
        if abs(away_m := place_m - anchor_m) > _ROAM_M:
            anchor_m = place_m - away_m / abs(away_m) * _ROAM_M
        anchors_m.append((anchor_m.real, 0.0, anchor_m.imag))
    return np.array(anchors_m)


def filled(values: FloatArray) -> FloatArray:
    """(frames, channels) with gaps bridged; zeros if it is all gap. Only ever moves a figure as a whole."""
    seen = np.flatnonzero(np.isfinite(values).all(axis=1))
    if not len(seen):
        return np.zeros_like(values)
    return np.stack([np.interp(np.arange(len(values)), seen, channel[seen]) for channel in values.T], axis=1)


def moving_mean(values: FloatArray, frames: int) -> FloatArray:
    half = frames // 2
    padded = np.pad(values, ((half, half), (0, 0)), mode="edge")
    return np.asarray(np.lib.stride_tricks.sliding_window_view(padded, 2 * half + 1, axis=0).mean(axis=-1))
