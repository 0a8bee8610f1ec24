"""Zero-lag smoothing of evenly sampled values, and how much tracking noise gets through it."""

from functools import cache
from math import comb

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.unseen import or_zero, seen_median

_DIFFERENCE_ORDER = 6
_MEDIAN_OF_SQUARED_NORMAL = 0.455


def low_pass(values: FloatArray, fps: float, cutoff_hz: float) -> FloatArray:
    """Smooths (frames, ...) values along time. NaN stays where it is and does not spread."""
    frames = len(values)
    channels = values.reshape(frames, -1).T.copy()
    unseen = np.isnan(channels)
    for channel, missing in zip(channels, unseen, strict=True):
        if missing.all():
            channel[:] = 0
        elif missing.any():
            channel[missing] = np.interp(np.flatnonzero(missing), np.flatnonzero(~missing), channel[~missing])
    margin = int(3 * fps / cutoff_hz)
    size = fft_size(frames + 2 * margin)
    padded = np.pad(channels, ((0, 0), (margin, size - frames - margin)), mode="reflect")
    spectrum = np.fft.rfft(padded) * _gain(np.fft.rfftfreq(size, 1 / fps), cutoff_hz)
    smooth = np.fft.irfft(spectrum, size)[:, margin : margin + frames]
    return np.ascontiguousarray(np.where(unseen, np.nan, smooth).T).reshape(values.shape)


def noise_density(values: FloatArray, fps: float) -> FloatArray:
    """(frames, points, 3) to (points,): the variance of each point's white noise per axis, divided by the rate.

    A body cannot reverse from frame to frame, so high differences hold little but noise.
    """
    if len(values) <= _DIFFERENCE_ORDER:
        return np.zeros(values.shape[1])
    squares = np.diff(values, _DIFFERENCE_ORDER, axis=0) ** 2
    medians = or_zero(seen_median(squares.swapaxes(1, 2).reshape(-1, values.shape[1])))
    gain = _MEDIAN_OF_SQUARED_NORMAL * comb(2 * _DIFFERENCE_ORDER, _DIFFERENCE_ORDER)
    return np.asarray(medians / (gain * fps))


@cache
def noise_gain(fps: float, *cutoffs_hz: float, derivative: int = 0) -> float:
    """Turns a noise density into the variance left after each `low_pass` and so many rounds of `np.gradient`."""
    hz = np.linspace(0, fps / 2, 1000)
    response = (
        np.prod([_gain(hz, each) for each in cutoffs_hz], axis=0) * (fps * np.sin(2 * np.pi * hz / fps)) ** derivative
    )
    return float(2 * np.trapezoid(response**2, hz))


def fft_size(at_least: int) -> int:
    """A length that the FFT handles quickly."""
    return min(factor << (-(-at_least // factor) - 1).bit_length() for factor in (1, 3, 5, 9, 15))


def _gain(hz: FloatArray, cutoff_hz: float) -> FloatArray:
    """A fourth-order Butterworth filter, run forwards and backwards."""
    return np.asarray(1 / (1 + (hz / cutoff_hz) ** 8))
