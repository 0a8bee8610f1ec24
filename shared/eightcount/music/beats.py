"""Finding the beats of a piece of music, and which is the "1"."""

import numpy as np

from eightcount.music.audio import Audio
from eightcount.music.grid import CountGrid
from eightcount.music.spectrogram import FRAME_RATE, rises


def find_counts(audio: Audio, bpm: float | None = None) -> CountGrid | None:
    """The count grid, or None where there is no pulse. `bpm` is roughly the tempo, when known."""
    onsets = rises(np.sqrt(audio.levels)).sum(axis=1)
    if len(onsets) < 3 * FRAME_RATE:
        return None
    spectrum = np.fft.rfft(onsets - onsets.mean(), 2**18)
    bpms = np.fft.rfftfreq(2**18, 1 / FRAME_RATE) * 60
    best = np.argmax(np.abs(spectrum) * (np.abs(bpms / (bpm or 120) - 1) < (0.1 if bpm else 0.35)))
    start_s = -np.angle(spectrum[best]) / (2 * np.pi) % 1 * 60 / bpms[best]
    return CountGrid(np.arange(start_s, audio.duration_s, 60 / bpms[best]))
