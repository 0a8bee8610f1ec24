"""Spectra of sound, and the onsets in them."""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from eightcount.arrays import FloatArray

FRAME_RATE = 100

# Bands are 40 Hz apart in the bass, and widen to about a tone and a half.
_EDGES_HZ = 400 * (np.geomspace(1.04, 27, 42) - 1)
BAND_HZ = _EDGES_HZ[1:-1]
_REGISTERS_FROM_BANDS = np.eye(5, dtype=np.float32)[np.digitize(BAND_HZ, (110, 300, 1000, 5000))]

_WINDOW_S = 1024 / 22_050
_FINE_WINDOW_S = 4096 / 22_050
_BLOCK_ROWS = 64  # few enough to stay in the processor's cache


def _spectra(samples: FloatArray, rate: int, times_s: FloatArray, window_s: float) -> Iterator[FloatArray]:
    """Magnitudes of windows centred on the rising `times_s`, in (times, bins) blocks. Bin k is at k / window_s Hz."""
    size = round(window_s * rate)
    window = np.hanning(size).astype(np.float32)
    starts = np.round(times_s * rate).astype(int) - size // 2
    first, end = np.searchsorted(starts, (0, len(samples) - size + 1))
    for part in np.split(starts, (first, max(first, end))):
        if not len(part):
            continue
        # Only windows that hang over an end need a padded copy.
        span = padded_span(samples, part[0], part[-1] + size)
        windows = sliding_window_view(span, size)
        for row in range(0, len(part), _BLOCK_ROWS):
            block = windows[part[row : row + _BLOCK_ROWS] - part[0]]
            block *= window
            # Without a scaling norm, numpy works in double precision and takes eight times as long.
            yield np.abs(np.fft.rfft(block, norm="forward"))


def padded_span(samples: FloatArray, start: int, end: int) -> FloatArray:
    """samples[start:end], with silence for whatever lies outside them."""
    inside = samples[max(start, 0) : max(end, 0)]
    missing = end - start - len(inside)
    before = min(max(-start, 0), missing)
    return np.pad(inside, (before, missing - before)) if missing else inside


def band_levels(samples: FloatArray, rate: int) -> FloatArray:
    """(frames, bands) magnitudes, scaled so that the loud parts average 1. Frame i is centred on i / FRAME_RATE."""
    bin_hz = np.fft.rfftfreq(round(_WINDOW_S * rate), 1 / rate)
    triangles = [np.interp(bin_hz, _EDGES_HZ[band : band + 3], (0, 1, 0)) for band in range(len(BAND_HZ))]
    bands_from_bins = np.array(triangles, np.float32).T
    times_s = np.arange(len(samples) * FRAME_RATE // rate + 1) / FRAME_RATE
    levels = np.concatenate([block @ bands_from_bins for block in _spectra(samples, rate, times_s, _WINDOW_S)])
    loudness = levels.mean(axis=1).astype(float)
    levels /= float(max((loudness**2).sum() / max(loudness.sum(), 1e-12), 1e-12))
    return levels


def fine_spectra(
    samples: FloatArray, rate: int, times_s: FloatArray, range_hz: tuple[float, float]
) -> tuple[FloatArray, FloatArray]:
    """(times, bins) magnitudes that tell neighbouring notes apart, and each bin's frequency."""
    bins = np.arange(*(round(hz * _FINE_WINDOW_S) for hz in range_hz))
    blocks = [block.take(bins, axis=1, mode="clip") for block in _spectra(samples, rate, times_s, _FINE_WINDOW_S)]
    return np.concatenate(blocks), bins / _FINE_WINDOW_S


def rises(levels: FloatArray, reach: int = 1) -> FloatArray:
    """How much each column grows from `reach` frames before each frame to as many after it."""
    rise = np.zeros_like(levels)
    np.subtract(levels[2 * reach :], levels[: -2 * reach], out=rise[reach:-reach])
    return np.maximum(rise, 0, out=rise)


def moving_mean(values: FloatArray, width: int) -> FloatArray:
    """Along the first axis, over an odd number of rows that is at least `width`, with the ends mirrored."""
    half = width // 2
    rows = np.abs(np.arange(-half - 1, len(values) + half))
    total = np.cumsum(
        values.take(np.minimum(rows, 2 * len(values) - 2 - rows), axis=0, mode="clip"), axis=0, dtype=float
    )
    return np.asarray(((total[2 * half + 1 :] - total[: len(values)]) / (2 * half + 1)).astype(values.dtype))


def blurred(values: FloatArray) -> FloatArray:
    """Spread over the two frames on either side, which allows for a player's loose timing."""
    for _ in range(2):
        values = np.concatenate([values[:1], (values[:-2] + values[1:-1] + values[2:]) / 3, values[-1:]])
    return values


def standardised(registers: FloatArray) -> FloatArray:
    """Each column about its mean, in units of its spread. A nearly empty register stays small."""
    columns = np.ascontiguousarray(registers.T)
    spread = columns.std(axis=1, keepdims=True)
    return np.asarray((columns - columns.mean(axis=1, keepdims=True)) / (0.7 * spread + 0.3 * spread.mean() + 1e-6)).T


def register_sums(bands: FloatArray) -> FloatArray:
    """(frames, bands) to (frames, 5): roughly bass, the drums' body, chords, the snare's crack and cymbals."""
    return bands @ _REGISTERS_FROM_BANDS
