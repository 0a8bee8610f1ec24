"""The sound at each frame of a dance."""

from typing import TYPE_CHECKING

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.music.spectrogram import FRAME_RATE, moving_mean, register_sums, rises

if TYPE_CHECKING:
    from eightcount.music.audio import Audio

_WINDOW_ROWS = 121  # of 10 ms: the music's swell, and not each drum's decay


def energy_at(audio: "Audio", times_s: FloatArray) -> FloatArray:
    """The windowed mean amplitude. Outside the recording it is 0."""
    hop = audio.rate // FRAME_RATE
    amplitudes = np.add.reduceat(np.abs(audio.samples), np.arange(0, len(audio.samples), hop)) / hop
    window = np.hamming(_WINDOW_ROWS)
    energy = np.convolve(amplitudes, window / window.sum())
    rows_s = (np.arange(len(energy)) - _WINDOW_ROWS // 2 + 0.5) * hop / audio.rate
    return np.asarray(np.interp(times_s, rows_s, energy, left=0, right=0))


def onsets_at(audio: "Audio", times_s: FloatArray) -> FloatArray:
    """(times, 5) from bass to cymbals."""
    onsets = moving_mean(register_sums(rises(np.log1p(audio.levels))), 7)
    rows_s = np.arange(len(onsets)) / FRAME_RATE
    return np.column_stack([np.interp(times_s, rows_s, register, left=0, right=0) for register in onsets.T])
