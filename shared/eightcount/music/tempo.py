"""Following the tempo, from the delays at which the onsets repeat."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from eightcount.arrays import FloatArray, IntArray
from eightcount.music.spectrogram import FRAME_RATE, blurred, moving_mean
from eightcount.viterbi import best_path

_BPM_RANGE = (55, 210)
_USUAL_BPM = 135
_HINT_MARGIN = 1.12
_BPM_STEP = 0.0035
_WINDOW = 16 * FRAME_RATE
_HOP = 3 * FRAME_RATE

# The worth of a repeat after so many beats. Music repeats on whole beats, and divides a beat in two or four but
# seldom in eight.
_ONSET_REPEATS = {1 / 8: -5, 1 / 4: 0.5, 3 / 8: -5, 1 / 2: 1.2, 3 / 4: 0.5} | dict.fromkeys(range(1, 9), 1.4)
# Bass and snare take turns within a bar, which tells a tempo from its half and its double.
_BACKBEAT_REPEATS = {1.0: -2.2, 4.0: 5}
# A bass that repeats on the half beat suggests a faster tempo. Strict turns on the half beat do too, so have a floor.
_HALF_BEAT_COST = 3.5
_HALF_BEAT_FLOOR = -0.15
_BASS_MINUS_REST = np.array([1, -0.25, -0.25, -0.25, -0.25])
_COST_PER_SQUARED_OCTAVE = 3

_DRIFT_COST = 70  # per unit of log tempo
_NEW_TUNE_COST = 17


def follow_tempo(onsets: FloatArray, bpm_hint: float | None) -> FloatArray:
    """Beats per minute at each frame, from (frames, registers) onset strengths."""
    slowest, fastest = (bpm_hint / _HINT_MARGIN, bpm_hint * _HINT_MARGIN) if bpm_hint else _BPM_RANGE
    log_bpm = np.arange(np.log(slowest), np.log(fastest), _BPM_STEP)
    beat_frames = 60 * FRAME_RATE / np.exp(log_bpm)
    centres = np.arange(0, len(onsets), _HOP)
    signals = np.column_stack([onsets.sum(axis=1), onsets @ (_BASS_MINUS_REST / (onsets.std(axis=0) + 1e-6))])
    repeats, backbeat_repeats = _local_autocorrelations(blurred(signals - moving_mean(signals, FRAME_RATE)), centres)

    gains = _worth(repeats, beat_frames, _ONSET_REPEATS) + _worth(backbeat_repeats, beat_frames, _BACKBEAT_REPEATS)
    gains -= _HALF_BEAT_COST * np.maximum(_worth(backbeat_repeats, beat_frames, {1 / 2: 1}), _HALF_BEAT_FLOOR)
    gains -= _COST_PER_SQUARED_OCTAVE * np.log2(np.exp(log_bpm) / (bpm_hint or _USUAL_BPM)) ** 2
    path = best_path(gains, _change_costs(len(log_bpm)))
    return np.asarray(np.interp(np.arange(len(onsets)), centres, np.exp(log_bpm[path])))


def _local_autocorrelations(signals: FloatArray, centres: IntArray) -> list[FloatArray]:
    """For each column, (lags, centres): how it repeats near each centre, corrected for the window's own taper."""
    frames = centres[:, None] + np.arange(_WINDOW) - _WINDOW // 2
    windows = np.hanning(_WINDOW).astype(np.float32) ** 0.5 * ((frames >= 0) & (frames < len(signals)))
    overlap = np.maximum(_autocorrelation(windows), 0.15)
    columns = signals.T.astype(np.float32)
    return [(_autocorrelation(windows * column.take(frames, mode="clip")) / overlap).T.copy() for column in columns]


def _worth(repeats: FloatArray, beat_frames: FloatArray, weights: dict[float, float]) -> FloatArray:
    """(centres, tempos): the weighted sum of the autocorrelation at those numbers of beats."""
    total = np.zeros((len(beat_frames), repeats.shape[1]), np.float32)
    for beats, weight in weights.items():
        fraction, whole = np.modf((beats * beat_frames).astype(np.float32))
        before, after = (repeats.take(whole.astype(int) + step, axis=0) for step in (0, 1))
        total += weight * (before + fraction[:, None] * (after - before))
    return total.T


def _autocorrelation(rows: FloatArray) -> FloatArray:
    spectrum = np.fft.rfft(rows, 2 * _WINDOW, norm="ortho")
    products = np.fft.irfft(np.abs(spectrum) ** 2, norm="ortho")
    return products / (products[:, :1] + 1e-9)


def _change_costs(tempos: int) -> FloatArray:
    change = _BPM_STEP * np.abs(np.arange(1 - tempos, tempos))
    # Half or two thirds of the tempo is more likely the same tune counted another way than a new one.
    is_related = (np.abs(change - np.log(2)) < 0.02) | (np.abs(change - np.log(1.5)) < 0.02)
    costs = np.minimum(_DRIFT_COST * change, np.where(is_related, np.inf, _NEW_TUNE_COST))
    return sliding_window_view(costs.astype(np.float32), tempos)[::-1]
