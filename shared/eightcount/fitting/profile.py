"""A take's profile: what it holds and how it moves, whatever its pace, and with no teacher to line it up with.

Body size, place, direction and mirroring change none of it.
"""

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.filters import low_pass
from eightcount.motion.motion import Motion
from eightcount.motion.resample import MAX_GAP_S, resample
from eightcount.motion.skeleton import Joint
from eightcount.scoring.body import CUTOFF_HZ, FPS, LENGTHS_M, MIN_DURATION_S, Body, Bone, body_of
from eightcount.scoring.counts import seen_mean
from eightcount.scoring.shape import between_deg
from eightcount.vectors import length, unit

_STEP = FPS // 15
_PERCENTILES = (5, 25, 50, 75, 95)
_HINGES = np.array(
    [
        (Bone.L_UPPER_ARM, Bone.L_FOREARM),
        (Bone.L_UPPER_ARM, Bone.SPINE),
        (Bone.L_UPPER_ARM, Bone.SHOULDERS),
        (Bone.L_THIGH, Bone.L_SHIN),
        (Bone.L_THIGH, Bone.SPINE),
        (Bone.SPINE, Bone.NECK),
        (Bone.SPINE, Bone.SHOULDERS),
        (Bone.SHOULDERS, Bone.HIPS),
    ]
)
_ONE_SIDE = [bone for bone in Bone if not bone.name.startswith("R_")]
_PAIRS = np.array([(Joint.L_SHOULDER, Joint.R_SHOULDER), (Joint.L_HIP, Joint.R_HIP), (Joint.L_ANKLE, Joint.R_ANKLE)])
# The few features of rhythm are repeated, or the hundreds of posture would drown them.
_RHYTHM_WEIGHT = 4
# Keeps the logarithm of a still joint from magnifying its noise.
_FLOOR = 0.01


def profile_of(motion: Motion) -> FloatArray | None:
    """(features,), NaN for what was not seen. None with nobody in view."""
    if motion.duration_s < MIN_DURATION_S or not motion.seen.any():
        return None
    body = body_of(motion)
    turn = turn_to_front(body)
    body = body.turned(turn, depth_weight=1).coarse
    if np.isnan(body.bones_m).all():
        return None
    travel_m = _travel_m(motion) @ turn.T
    ours, mirrored = (
        _statistics(np.column_stack([_signals(each), path_m.reshape(len(path_m), -1)]))
        for each, path_m in ((body, travel_m), (body.mirrored(), travel_m * (-1, 1, 1)))
    )
    return np.concatenate([np.fmin(ours, mirrored), np.fmax(ours, mirrored), np.tile(_rhythm(body), _RHYTHM_WEIGHT)])


def turn_to_front(body: Body) -> FloatArray:
    """The rotation about the vertical after which, on average, the dancer's left is +x."""
    x, _, z = np.nansum(body.bones_m[:, [Bone.SHOULDERS, Bone.HIPS]], axis=(0, 1))
    angle = np.arctan2(z, x)
    return np.array([[np.cos(angle), 0, np.sin(angle)], [0, 1, 0], [-np.sin(angle), 0, np.cos(angle)]])


def standard_joints_m(motion: Motion) -> FloatArray:
    """(frames, 33, 3) on the frames of `body_of`, smoothed, for a trunk of standard length. NaN without a trunk."""
    frames = np.arange(np.ceil(motion.times_s[0] * FPS - 1e-6), np.floor(motion.times_s[-1] * FPS + 1e-6) + 1)
    joints_m = low_pass(resample(motion.times_s, motion.joints_m, frames / FPS, max_gap_s=MAX_GAP_S), FPS, CUTOFF_HZ)
    trunk_m = seen_mean(length(joints_m[:, _PAIRS[0]].mean(axis=1) - joints_m[:, _PAIRS[1]].mean(axis=1)))
    return np.asarray(joints_m * LENGTHS_M[Bone.SPINE] / (trunk_m + 1e-9))


def _travel_m(motion: Motion) -> FloatArray:
    """(frames, 3, 3): how far the shoulders, hips and feet are from their usual place."""
    middles_m = standard_joints_m(motion)[::_STEP, _PAIRS].mean(axis=2)
    return np.asarray(middles_m - seen_mean(middles_m, axis=0))


def _rhythm(body: Body) -> FloatArray:
    """How long the take is, how regularly and how often it repeats, and how many ways of moving it mixes."""
    tips_m = body.tips_m[::_STEP].reshape(-1, 3 * len(Bone))
    moves_m = np.nan_to_num(tips_m - seen_mean(tips_m, axis=0))
    frames = len(moves_m)
    modes = np.linalg.eigvalsh(moves_m.T @ moves_m)[::-1].clip(0) + 1e-9
    power = (np.abs(np.fft.rfft(moves_m, 2 * frames, axis=0)) ** 2).sum(axis=1) + 1e-9
    shares = power / power.sum()
    likeness = np.fft.irfft(power)[:frames]
    likeness /= likeness[0]
    unlike = max(int(np.argmax(likeness < 0)), 1)
    period = unlike + int(likeness[unlike:].argmax())
    bands_hz = np.interp((0.25, 0.5, 0.75, 0.9, 0.97), shares.cumsum(), np.fft.rfftfreq(2 * frames, _STEP / FPS))
    sizes = np.log([frames, period, frames / period, *modes[:5] / modes.sum(), *bands_hz + _FLOOR])
    return np.array([*sizes, likeness[period], likeness.min(), -shares @ np.log(shares)])


def _signals(body: Body) -> FloatArray:
    """(frames, signals) of the left side and the trunk: directions, angles in radians and distances in metres."""
    bones_m = body.bones_m[::_STEP]
    # Without hips in view, the arms still hang from the shoulders.
    neck_m = np.nan_to_num(bones_m[:, Bone.SPINE])
    limbs_m = bones_m[:, : Bone.SPINE].reshape(-1, 4, 2, 3).cumsum(axis=2)
    across_m = bones_m[:, [Bone.SHOULDERS, Bone.SHOULDERS, Bone.HIPS, Bone.HIPS]] * np.array([[0.5], [-0.5]] * 2)
    across_m[:, :2] += neck_m[:, None]
    points_m = limbs_m + across_m[:, :, None]
    gaps_m = [points_m[:, one] - points_m[:, other] for one, other in ((0, 1), (2, 3), (0, 2))]
    return np.column_stack(
        [
            unit(bones_m[:, _ONE_SIDE]).reshape(len(bones_m), -1),
            np.radians(between_deg(bones_m[:, _HINGES[:, 0]], bones_m[:, _HINGES[:, 1]])),
            points_m[:, [0, 2], 1].reshape(len(bones_m), -1),
            *(length(gap_m) for gap_m in gaps_m),
        ]
    )


def _statistics(signals: FloatArray) -> FloatArray:
    speed = np.gradient(signals, axis=0) * FPS / _STEP
    acceleration = np.gradient(speed, axis=0) * FPS / _STEP
    spread, speed_rms, acceleration_rms = (
        np.log(np.sqrt(seen_mean(each**2, axis=0)) + _FLOOR)
        for each in (signals - seen_mean(signals, axis=0), speed, acceleration)
    )
    seen = np.isfinite(signals).any(axis=0)
    levels = np.full((len(_PERCENTILES), signals.shape[1]), np.nan)
    levels[:, seen] = np.nanpercentile(signals[:, seen], _PERCENTILES, axis=0)
    return np.concatenate([*levels, spread, speed_rms, speed_rms - spread, acceleration_rms - speed_rms])
