"""Finding where two recordings of one tune line up."""

from dataclasses import dataclass

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.music.audio import Audio
from eightcount.music.spectrogram import FRAME_RATE, moving_mean, peak_between, rises


@dataclass(frozen=True, slots=True)
class MusicOffset:
    offset_s: float  # the student's clock minus the teacher's
    correlation: float
    overlap_s: float


def music_offsets(teacher: Audio, student: Audio) -> list[MusicOffset]:
    """Every plausible offset, best first; none where the two are not the same recording."""
    a, b = _onsets(teacher), _onsets(student)
    size = len(a) + len(b)
    lags = np.arange(1 - len(a), len(b))
    total = np.fft.irfft((np.fft.rfft(a, size, axis=0).conj() * np.fft.rfft(b, size, axis=0)).mean(axis=1), size)[lags]
    overlap = np.minimum(len(a), len(b) - lags) - np.maximum(0, -lags)
    best = int(np.argmax(np.where(overlap > 300, total / overlap**0.5, 0)))
    if total[best] / overlap[best] < 0.2:
        return []
    offset_s = (peak_between(total, best) + lags[0]) / FRAME_RATE
    return [MusicOffset(float(offset_s), float(total[best] / overlap[best]), float(overlap[best] / FRAME_RATE))]


def _onsets(audio: Audio) -> FloatArray:
    rise = rises(np.log(audio.levels + 0.02))
    rise -= moving_mean(rise, 51)
    return rise / (rise.std(axis=0) + 1e-6)
