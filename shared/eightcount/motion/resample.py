"""Cubic interpolation by real timestamps, which bridges short gaps and leaves long ones unseen."""

import math
from dataclasses import replace

import numpy as np

from eightcount.arrays import BoolArray, FloatArray
from eightcount.motion.motion import Motion

# About half a count: anything longer can hide a whole movement.
MAX_GAP_S = 0.25
# Times this close are one instant, so that rounding never drops the first or last frame.
_SAME_TIME_S = 1e-6


def resample(times_s: FloatArray, values: FloatArray, new_times_s: FloatArray, *, max_gap_s: float) -> FloatArray:
    """(frames, ...) values at strictly increasing times to (new frames, ...), each channel by itself.

    Exact at the original samples. NaN outside a channel's range, and wherever the seen samples on either side
    are more than `max_gap_s` apart, whether the frames between them are NaN or absent.
    """
    times_s, new_times_s = np.asarray(times_s, dtype=float), np.asarray(new_times_s, dtype=float)
    channels = values.reshape(len(times_s), math.prod(values.shape[1:]))
    result = np.full((len(new_times_s), channels.shape[1]), np.nan, dtype=np.result_type(values, np.float32))
    seen = np.isfinite(channels)
    for columns in _columns_seen_together(seen):
        rows = np.flatnonzero(seen[:, columns[0]])
        if len(rows):
            samples = channels[rows[:, None], columns].astype(float, copy=False)
            result[:, columns] = _interpolate(times_s[rows], samples, new_times_s, max_gap_s + _SAME_TIME_S)
    return result.reshape(len(new_times_s), *values.shape[1:])


def resample_motion(motion: Motion, new_times_s: FloatArray) -> Motion:
    """Bridges gaps of up to MAX_GAP_S. A bridged joint takes its confidence from the frames on either side."""
    joints_m = resample(motion.times_s, motion.joints_m, new_times_s, max_gap_s=MAX_GAP_S)
    confidence = np.zeros(joints_m.shape[:2])
    for joint, seen in enumerate(motion.seen.T):
        if seen.any():
            confidence[:, joint] = np.interp(new_times_s, motion.times_s[seen], motion.confidence[seen, joint])
    confidence[np.isnan(joints_m).any(axis=-1)] = 0
    return replace(motion, times_s=new_times_s, joints_m=joints_m, confidence=confidence)


def _columns_seen_together(seen: BoolArray) -> list[list[int]]:
    groups: dict[bytes, list[int]] = {}
    for column, pattern in enumerate(np.packbits(seen, axis=0).T):
        groups.setdefault(pattern.tobytes(), []).append(column)
    return list(groups.values())


def _interpolate(times_s: FloatArray, samples: FloatArray, new_times_s: FloatArray, max_gap_s: float) -> FloatArray:
    """Cubic Hermite through (frames, channels) samples that hold no NaN."""
    result = np.full((len(new_times_s), samples.shape[1]), np.nan)
    before = np.maximum(np.searchsorted(times_s, new_times_s + _SAME_TIME_S, side="right") - 1, 0)
    exact = np.abs(new_times_s - times_s[before]) <= 2 * _SAME_TIME_S
    result[exact] = samples[before[exact]]

    steps_s = np.diff(times_s, append=np.inf)
    between = ~exact & (new_times_s > times_s[0]) & (new_times_s < times_s[-1]) & (steps_s[before] <= max_gap_s)
    if between.any():
        slopes = _slopes(steps_s[:-1], samples, max_gap_s)
        start = before[between]
        step_s = steps_s[start, None]
        done = (new_times_s[between] - times_s[start])[:, None] / step_s
        left = 1 - done
        result[between] = (
            samples[start]
            + (samples[start + 1] - samples[start]) * (done * done * (3 - 2 * done))
            + (slopes[start] * left - slopes[start + 1] * done) * (step_s * done * left)
        )
    return result


def _slopes(steps_s: FloatArray, samples: FloatArray, max_gap_s: float) -> FloatArray:
    """The rate of change at each sample. Nothing beyond a long gap has any say in it."""
    bridged = steps_s <= max_gap_s
    # Two frames stamped almost together show their noise rather than a speed.
    trust = np.minimum(2 * steps_s / np.median(steps_s[bridged]), 1) ** 2 * bridged
    # These weights give the slope of the parabola through a sample and its neighbours.
    weight = np.pad(trust / steps_s, 1)[:, None]
    secants = np.pad(np.diff(samples, axis=0) / steps_s[:, None], ((1, 1), (0, 0))) * weight
    slopes: FloatArray = (secants[:-1] + secants[1:]) / np.maximum(weight[:-1] + weight[1:], 1e-12)

    # The parabola misses the third derivative, which would blunt the peak of a fast hit between two frames.
    open_steps = np.pad(bridged, 1)
    inner = open_steps[:-3] & open_steps[1:-2] & open_steps[2:-1] & open_steps[3:]
    earlier_s, later_s = steps_s[:-1, None], steps_s[1:, None]
    change = np.diff(slopes, axis=0)
    slopes[1:-1] -= (change[1:] * earlier_s - change[:-1] * later_s) * (inner[:, None] / (3 * (earlier_s + later_s)))
    return slopes
