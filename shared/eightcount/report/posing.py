"""A dancer who stands on the floor, as poses of the figure that keep to the middle of the stage."""

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.avatar.legs import ANKLE_CLEARANCE_M, CLEARANCE_M, CONTACT_M
from eightcount.avatar.skeleton import CHANNELS, FIRST_ROTATION, LEG_M
from eightcount.avatar.solver import solve_track
from eightcount.motion.filters import low_pass
from eightcount.motion.skeleton import Joint
from eightcount.motion.unseen import or_zero
from eightcount.vectors import unit

_ONE_CAMERA_HZ = 6
ONE_CAMERA_RAD_S = np.radians(1050)
_EASING_ROUNDS = 100
_MOST_TOE_DROP_M = 0.08
# Within this of the middle, the floor stays still under the feet. Beyond it, it is drawn along like a treadmill.
_ROAM_M = 0.4
_EASE_S = 0.7


def posed(joints_m: FloatArray, fps: float, single_view: bool) -> FloatArray:
    """(frames, 33, 3) joints to (frames, CHANNELS), wherever the dancer goes."""
    if single_view:
        joints_m = _stepping(_flat_footed(low_pass(joints_m, fps, _ONE_CAMERA_HZ)))
    poses = solve_track(joints_m * _leg_scale(joints_m), fps)
    if single_view:
        for first in range(FIRST_ROTATION, CHANNELS, 4):
            poses[:, first : first + 4] = _eased(poses[:, first : first + 4], ONE_CAMERA_RAD_S / fps)
    return poses


def centred(poses: FloatArray, fps: float) -> FloatArray:
    middle_m = moving_mean(_on_a_leash(filled(poses[:, 1:4])), round(_EASE_S * fps))
    moved = poses.copy()
    moved[:, 1:FIRST_ROTATION] -= np.tile(middle_m, 3)
    return moved


def _leg_scale(joints_m: FloatArray) -> float:
    """With legs of the figure's length, the dancer's hips and feet are both where the figure's can be."""
    legs_m = joints_m[:, Joint.L_HIP : Joint.L_HEEL].reshape(-1, 3, 2, 3)
    lengths_m = np.linalg.norm(np.diff(legs_m, axis=1), axis=-1).sum(axis=1)
    return LEG_M / float(np.median(seen_m)) if len(seen_m := lengths_m[lengths_m > 0]) else 1.0


def _flat_footed(joints_m: FloatArray) -> FloatArray:
    """The network has a flat foot's toes some centimetres under its heel."""
    drops_m = joints_m[:, Joint.L_HEEL : Joint.L_TOE, 1] - joints_m[:, Joint.L_TOE :, 1]
    levelled_m = joints_m.copy()
    if np.isfinite(drops_m).any():
        levelled_m[:, Joint.L_TOE :, 1] += np.clip(np.nanpercentile(drops_m, 25), 0, _MOST_TOE_DROP_M)
    return levelled_m


def _stepping(joints_m: FloatArray) -> FloatArray:
    """One camera gives joints about the pelvis, so the body is moved instead by whichever feet are on the floor."""
    feet_m = joints_m[:, Joint.L_ANKLE :]
    heights_m = feet_m[..., 1] - np.repeat([ANKLE_CLEARANCE_M, CLEARANCE_M, CLEARANCE_M], 2)
    lowest_m = np.fmin.reduce(heights_m, axis=1, keepdims=True)
    steps_m = np.diff(feet_m, axis=0, prepend=feet_m[:1])
    bearing = or_zero(np.exp((lowest_m - heights_m) / CONTACT_M) + 0 * steps_m[..., 0])[..., None]
    slid_m = np.cumsum((or_zero(steps_m) * bearing).sum(axis=1) / np.maximum(bearing.sum(axis=1), 1e-9), axis=0)
    # A dancer whose legs are only glimpsed has been stood by the shoulders, and stays so.
    slid_m[:, 1:2] = np.clip(moving_mean(filled(lowest_m), 5), 0, _MOST_TOE_DROP_M)
    return np.asarray(joints_m - slid_m[:, None])


def _eased(rotations: FloatArray, most_rad: float) -> FloatArray:
    """One camera can take a back for a front from one frame to the next. Such a jump is spread over its neighbours."""
    rotations = rotations.copy()
    agreements = or_zero((rotations[1:] * rotations[:-1]).sum(axis=1))
    rotations[1:] *= np.cumprod(np.where(agreements < 0, -1, 1))[:, None]
    for _ in range(_EASING_ROUNDS):
        jumps = np.flatnonzero((rotations[1:] * rotations[:-1]).sum(axis=1) < np.cos(most_rad / 2))
        if not len(jumps):
            break
        for at in (jumps[jumps % 2 == 0], jumps[jumps % 2 == 1]):
            before, after = rotations[at], rotations[at + 1]
            rotations[at], rotations[at + 1] = unit(3 * before + after), unit(before + 3 * after)
    return rotations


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
