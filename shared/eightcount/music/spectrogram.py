"""Spectra of sound, and the onsets in them."""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from eightcount.arrays import FloatArray

FRAME_RATE = 100

# Bands are 40 Hz apart in the bass, and widen to about a tone and a half.
_EDGES_HZ = 400 * (np.geomspace(1.04, 27, 42) - 1)
BAND_HZ = _EDGES_HZ[1:-1]

_WINDOW_S = 1024 / 22_050
_FINE_WINDOW_S = 4096 / 22_050
_BLOCK_SAMPLES = 2**18


def _spectra(samples: FloatArray, rate: int, times_s: FloatArray, window_s: float) -> Iterator[FloatArray]:
    """Magnitudes of windows centred on the rising `times_s`, in (times, bins) blocks. Bin k is at k / window_s Hz."""
    size = round(window_s * rate)
    window = (np.hanning(size) / size).astype(np.float32)
    starts = np.round(times_s * rate).astype(int) - size // 2
    for block in np.array_split(starts, len(starts) * size // _BLOCK_SAMPLES + 1):
        first, last = block[0], block[-1] + size
        inside = samples[max(first, 0) : max(last, 0)]
        if len(inside) < last - first:
            before = min(max(-first, 0), last - first)
            inside = np.pad(inside, (before, last - first - before - len(inside)))
        yield np.abs(np.fft.rfft(sliding_window_view(inside, size)[block - first] * window))


def band_levels(samples: FloatArray, rate: int) -> FloatArray:
    """(frames, bands) magnitudes, scaled so that the loud parts average 1. Frame i is centred on i / FRAME_RATE."""
    bin_hz = np.fft.rfftfreq(round(_WINDOW_S * rate), 1 / rate)
    triangles = [np.interp(bin_hz, _EDGES_HZ[band : band + 3], (0, 1, 0)) for band in range(len(BAND_HZ))]
    bands_from_bins = np.array(triangles, np.float32).T
    times_s = np.arange(len(samples) * FRAME_RATE // rate + 1) / FRAME_RATE
    levels = np.concatenate([block @ bands_from_bins for block in _spectra(samples, rate, times_s, _WINDOW_S)])
    loudness = levels.mean(axis=1, dtype=float)
    levels /= max((loudness**2).sum() / max(loudness.sum(), 1e-12), 1e-12)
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
    padded = np.pad(values, [(half + 1, half)] + [(0, 0)] * (values.ndim - 1), mode="reflect")
    total = np.cumsum(padded, axis=0, dtype=float)
    return ((total[2 * half + 1 :] - total[: len(values)]) / (2 * half + 1)).astype(values.dtype)


def register_sums(bands: FloatArray) -> FloatArray:
    """(frames, bands) to (frames, 5): roughly the bass, the drums' body, the chords, the snare's crack and the cymbals."""
    return np.add.reduceat(bands, np.searchsorted(BAND_HZ, (0, 110, 300, 1000, 5000)), axis=1)
