"""Peaks of evenly sampled values. Importing scipy.signal for this would take longer than a whole review."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from eightcount.arrays import FloatArray, IntArray


def blurred(values: FloatArray, sigma: float, *, circular: bool = False) -> FloatArray:
    reach = round(4 * sigma)
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2)
    padded = np.pad(values, reach, mode="wrap") if circular else np.pad(values, reach, mode="edge")
    return np.convolve(padded, weights / weights.sum(), mode="valid")


def local_peaks(values: FloatArray) -> IntArray:
    return 1 + np.flatnonzero((values[1:-1] > values[:-2]) & (values[1:-1] >= values[2:]))


def clear_peaks(values: FloatArray, apart: int, rise: float) -> IntArray:
    """Those with no higher peak within `apart` samples, and a fall of `rise` on each side within twice that."""
    peaks = local_peaks(values)
    heights = np.full(len(values), -np.inf)
    heights[peaks] = values[peaks]
    peaks = peaks[sliding_window_view(np.pad(heights, apart, "edge"), 2 * apart + 1)[peaks].argmax(axis=1) == apart]
    around = sliding_window_view(np.pad(values, 2 * apart, "edge"), 4 * apart + 1)[peaks]
    bases = np.maximum(around[:, : 2 * apart].min(axis=1), around[:, 2 * apart :].min(axis=1))
    return np.asarray(peaks[values[peaks] - bases >= rise])


def between_samples(values: FloatArray, peaks: IntArray) -> FloatArray:
    """The top of the parabola through each peak and its two neighbours, as a fractional index."""
    before, at, after = (values[peaks + step] for step in (-1, 0, 1))
    return np.asarray(peaks + (after - before) / np.maximum(2 * (2 * at - before - after), 1e-12))
