"""Synthetic faults of known size, put into an evenly sampled motion. For the demo, tests and benchmarks."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from eightcount.arrays import FloatArray
from eightcount.motion.motion import Motion
from eightcount.motion.resample import resample
from eightcount.motion.skeleton import Joint

LEFT_ARM = [Joint.L_SHOULDER, Joint.L_ELBOW, Joint.L_WRIST, Joint.L_PINKY, Joint.L_INDEX, Joint.L_THUMB]
RIGHT_ARM = [Joint.R_SHOULDER, Joint.R_ELBOW, Joint.R_WRIST, Joint.R_PINKY, Joint.R_INDEX, Joint.R_THUMB]
LEFT_LEG = [Joint.L_HIP, Joint.L_KNEE, Joint.L_ANKLE, Joint.L_HEEL, Joint.L_TOE]
RIGHT_LEG = [Joint.R_HIP, Joint.R_KNEE, Joint.R_ANKLE, Joint.R_HEEL, Joint.R_TOE]
UPPER_BODY = list(range(Joint.L_HIP))
EASE_S = 0.15


def late(motion: Motion, seconds: float) -> Motion:
    """Negative is early. The first or last pose fills the time that the shift opens."""
    return _retimed(motion, motion.times_s - seconds)


def smaller(motion: Motion, size: float = 0.75) -> Motion:
    """Each limb swings only this share of the way from where it usually points, and the trunk moves as much less."""
    usual_m = motion.joints_m.mean(axis=0)
    joints_m = usual_m + size * (motion.joints_m - usual_m)
    for limb in (LEFT_ARM, RIGHT_ARM, LEFT_LEG, RIGHT_LEG):
        for start, end in pairwise(limb[:3]):
            joints_m[:, end] = joints_m[:, start] + _swung(motion.joints_m[:, end] - motion.joints_m[:, start], size)
        joints_m[:, limb[3:]] = motion.joints_m[:, limb[3:]] + (joints_m - motion.joints_m)[:, limb[2:3]]
    return replace(motion, joints_m=joints_m)


def softened(motion: Motion, blur_s: float = 0.06) -> Motion:
    """Starts and stops are rounded off."""
    return replace(motion, joints_m=gaussian_filter1d(motion.joints_m, blur_s * motion.fps, axis=0, mode="nearest"))


def weaker(motion: Motion, beat_s: float) -> Motion:
    """The same path, reaching each beat on time, at an even speed in between."""
    steps_m = np.diff(motion.joints_m - _hips_m(motion), axis=0)
    path_m = np.r_[0, np.cumsum(np.sqrt(np.nansum(steps_m**2, axis=(1, 2))) + 1e-9)]
    beats_s = np.r_[np.arange(motion.times_s[0], motion.times_s[-1], beat_s), motion.times_s[-1]]
    even_m = np.interp(motion.times_s, beats_s, np.interp(beats_s, motion.times_s, path_m))
    return _retimed(motion, np.interp(even_m, path_m, motion.times_s))


def wrong_arm(motion: Motion, arm: list[Joint], start_s: float, end_s: float, degrees: float = 60) -> Motion:
    """`LEFT_ARM` or `RIGHT_ARM`, or a leg, is turned at its root, about the direction in which the chest faces."""
    joints_m, left = motion.joints_m, arm[0] in (Joint.L_SHOULDER, Joint.L_HIP)
    across = joints_m[:, Joint.L_SHOULDER] - joints_m[:, Joint.R_SHOULDER]
    forward = np.cross(across, joints_m[:, Joint.L_SHOULDER] - _hips_m(motion)[:, 0])
    angles = np.radians(degrees) * _during(motion, start_s, end_s) * (1 if left else -1)
    return _turned(motion, list(arm), joints_m[:, arm[:1]], forward, angles)


def wobbly(motion: Motion, degrees: float = 4, seed: int = 0) -> Motion:
    """The upper body sways about the hips at 1.5 to 3.5 Hz, by `degrees` RMS."""
    random = np.random.default_rng(seed)
    phases = 2 * np.pi * (motion.times_s[:, None, None] * random.uniform(1.5, 3.5, (3, 6)) + random.random((3, 6)))
    lean = np.sin(phases).sum(axis=-1) * (1, 0, 1)
    angles = np.linalg.norm(lean, axis=1)
    return _turned(
        motion, UPPER_BODY, _hips_m(motion), lean, angles * np.radians(degrees) / np.sqrt(np.mean(angles**2))
    )


def off_balance(motion: Motion, start_s: float, end_s: float, metres: float = 0.2) -> Motion:
    """The feet stay, and the body drifts forwards off them."""
    shares = np.ones(len(Joint))
    shares[Joint.L_KNEE : Joint.L_ANKLE], shares[Joint.L_ANKLE :] = 0.5, 0
    drift_m = _during(motion, start_s, end_s)[:, None, None] * shares[:, None] * (0, 0, metres)
    return replace(motion, joints_m=motion.joints_m + drift_m)


def forgetful(motion: Motion, start_s: float, end_s: float) -> Motion:
    """Holds the pose of `start_s` until `end_s`, then joins in again."""
    held = np.minimum(_during(motion, start_s, end_s), motion.times_s >= start_s)[:, None, None]
    pose_m = motion.joints_m[np.abs(motion.times_s - start_s).argmin()]
    return replace(motion, joints_m=held * pose_m + (1 - held) * motion.joints_m)


def noisy(motion: Motion, metres: float, seed: int = 0) -> Motion:
    """Tracking noise: independent for every frame, joint and axis."""
    noise_m = np.random.default_rng(seed).normal(0, metres, motion.joints_m.shape)
    return replace(motion, joints_m=motion.joints_m + noise_m)


def placed(motion: Motion, *, body_scale: float = 1, turn_deg: float = 0, at_m: tuple[float, float] = (0, 0)) -> Motion:
    """No fault: another body size, direction and place on the floor."""
    turn = Rotation.from_euler("y", turn_deg, degrees=True).as_matrix()
    return replace(motion, joints_m=body_scale * motion.joints_m @ turn.T + (at_m[0], 0, at_m[1]))


def _hips_m(motion: Motion) -> FloatArray:
    return np.asarray(motion.joints_m[:, [Joint.L_HIP, Joint.R_HIP]].mean(axis=1, keepdims=True))


def _swung(bones_m: FloatArray, share: float) -> FloatArray:
    usual = bones_m.mean(axis=0)
    axes = np.cross(usual, bones_m)
    sines = np.linalg.norm(axes, axis=1, keepdims=True)
    angles = np.arctan2(sines, bones_m @ usual[:, None])
    return np.asarray(Rotation.from_rotvec(np.nan_to_num(axes / sines * angles * (share - 1))).apply(bones_m))


def _during(motion: Motion, start_s: float, end_s: float) -> FloatArray:
    """1 inside the span, easing to 0 just outside it."""
    inside_s = np.minimum(motion.times_s - start_s, end_s - motion.times_s)
    return np.asarray(np.sin(np.clip(inside_s / EASE_S + 1, 0, 1) * np.pi / 2) ** 2)


def _retimed(motion: Motion, shown_s: FloatArray) -> Motion:
    shown_s = np.clip(shown_s, motion.times_s[0], motion.times_s[-1])
    joints_m = resample(motion.times_s, motion.joints_m, shown_s, max_gap_s=0.2)
    return Motion.from_joints(motion.times_s, joints_m, single_view=motion.single_view)


def _turned(motion: Motion, joints: list[int], pivot_m: FloatArray, axes: FloatArray, angles: FloatArray) -> Motion:
    unit_axes = axes / np.linalg.norm(axes, axis=1, keepdims=True)
    turns = Rotation.from_rotvec(np.nan_to_num(unit_axes * angles[:, None])).as_matrix()
    joints_m = motion.joints_m.copy()
    joints_m[:, joints] = pivot_m + (joints_m[:, joints] - pivot_m) @ turns.transpose(0, 2, 1)
    return replace(motion, joints_m=joints_m)
