"""Following the tempo, from the delays at which the onsets repeat."""

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.music.paths import best_path
from eightcount.music.spectrogram import FRAME_RATE, moving_mean

_BPM_RANGE = (55, 210)
_USUAL_BPM = 130
_HINT_MARGIN = 1.12
_BPM_STEP = 0.0025
_WINDOW = 16 * FRAME_RATE
_HOP = 2 * FRAME_RATE

# The worth of a repeat after so many beats. Music repeats on whole beats, and divides a beat in two or four but
# seldom in eight.
_ONSET_REPEATS = {1 / 8: -2.5, 1 / 4: 1, 3 / 8: -2.5, 1 / 2: 1.5, 3 / 4: 1} | dict.fromkeys(range(1, 9), 1.4)
# Bass and snare take turns within a bar, which tells a tempo from its half and its double.
_BACKBEAT_REPEATS = {1 / 2: -3.5, 1: -1.2, 4: 5}
_BASS_MINUS_REST = np.array([1, -0.25, -0.25, -0.25, -0.25])
_COST_PER_SQUARED_OCTAVE = 3.8

_DRIFT_COST = 100  # per unit of log tempo
_NEW_TUNE_COST = 25


def follow_tempo(onsets: FloatArray, bpm_hint: float | None) -> FloatArray:
    """Beats per minute at each frame, from (frames, registers) onset strengths."""
    slowest, fastest = (bpm_hint / _HINT_MARGIN, bpm_hint * _HINT_MARGIN) if bpm_hint else _BPM_RANGE
    log_bpm = np.arange(np.log(slowest), np.log(fastest), _BPM_STEP)
    beat_frames = 60 * FRAME_RATE / np.exp(log_bpm)
    scaled = onsets / (onsets.std(axis=0) + 1e-6)
    centres = np.arange(0, len(onsets), _HOP)

    gains = _repeats(onsets.sum(axis=1), centres, beat_frames, _ONSET_REPEATS)
    gains += _repeats(scaled @ _BASS_MINUS_REST, centres, beat_frames, _BACKBEAT_REPEATS)
    gains -= _COST_PER_SQUARED_OCTAVE * np.log2(np.exp(log_bpm) / (bpm_hint or _USUAL_BPM)) ** 2
    path = best_path(gains, _change_costs(log_bpm))
    return np.interp(np.arange(len(onsets)), centres, np.exp(log_bpm[path]))


def _repeats(signal: FloatArray, centres: FloatArray, beat_frames: FloatArray, worth: dict[float, float]) -> FloatArray:
    """(centres, tempos): the weighted sum of the signal's autocorrelation at those numbers of beats."""
    # The blur allows for a player's loose timing.
    signal = moving_mean(moving_mean(signal - moving_mean(signal, FRAME_RATE), 3), 3)
    frames = centres[:, None] + np.arange(_WINDOW) - _WINDOW // 2
    windows = np.hanning(_WINDOW) ** 0.5 * ((frames >= 0) & (frames < len(signal)))
    overlap = np.maximum(_autocorrelation(windows), 0.15)
    correlation = _autocorrelation(windows * signal.take(frames, mode="clip")) / overlap
    total = np.zeros((len(centres), len(beat_frames)))
    for beats, weight in worth.items():
        fraction, lag = np.modf(beats * beat_frames)
        lag = lag.astype(int)
        total += weight * (correlation[:, lag] * (1 - fraction) + correlation[:, lag + 1] * fraction)
    return total


def _autocorrelation(rows: FloatArray) -> FloatArray:
    products = np.fft.irfft(np.abs(np.fft.rfft(rows, 2 * _WINDOW)) ** 2)
    return products / (products[:, :1] + 1e-9)


def _change_costs(log_bpm: FloatArray) -> FloatArray:
    change = np.abs(log_bpm[:, None] - log_bpm).astype(np.float32)
    # Half or two thirds of the tempo is more likely the same tune counted another way than a new one.
    is_related = (np.abs(change - np.log(2)) < 0.02) | (np.abs(change - np.log(1.5)) < 0.02)
    return np.minimum(_DRIFT_COST * change, np.where(is_related, np.inf, _NEW_TUNE_COST))
