"""Finding the beats of a piece of music: the tempo first, then where in each beat's span the beat falls."""

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.music.audio import Audio
from eightcount.music.bars import first_downbeat
from eightcount.music.grid import CountGrid
from eightcount.music.spectrogram import FRAME_RATE, blurred, moving_mean, register_sums, rises, standardised
from eightcount.music.tempo import follow_tempo
from eightcount.viterbi import best_path

_MIN_DURATION_S = 3
_MIN_BEATS = 6
_PHASES = 48

# By register. A bass note or a chord that rings on marks the beat; a cymbal that does, the off-beat's open hi-hat.
_HIT_WEIGHTS = np.array([0.8, 3, 0.3, 2.2, 1.8])
_HELD_WEIGHTS = np.array([0.6, -2.4, 2, 0, -2.3])
# The worth of an onset this far from the beat: on the "and", or leading into the beat rather than trailing it.
_NEIGHBOURS = {1 / 2: 1.7, -1 / 4: 1.5, 1 / 4: -1.5, -1 / 3: 3.5, 1 / 3: -3.5}
_SLIP_COST = 4
_CUT_COST = 120

_LIKENESS_LAGS = (1, 2, 3, 4, 6, 8)
_MIN_LIKENESS = 0.12
_MIN_EVIDENCE = 0.25
_PULSE_EDGE_COST = 0.8


def find_counts(audio: Audio, bpm: float | None = None) -> CountGrid | None:
    """The count grid, or None where there is no pulse. `bpm` is the tempo to within a tenth, when known."""
    if audio.duration_s < _MIN_DURATION_S:
        return None
    onsets = register_sums(rises(np.sqrt(audio.levels)))
    beats_s = _place_beats(_accents(audio.levels), onsets, follow_tempo(onsets, bpm))
    beats_s = _trim_to_pulse(onsets, beats_s)
    if len(beats_s) < _MIN_BEATS:
        return None
    return CountGrid(beats_s, first_downbeat(audio, onsets, beats_s))


def _place_beats(accents: FloatArray, onsets: FloatArray, bpm: FloatArray) -> FloatArray:
    frames = np.arange(len(accents))
    elapsed_beats = np.cumsum(bpm / (60 * FRAME_RATE))
    spans = np.arange(int(elapsed_beats[-1]) + 1)
    positions = spans[:, None] + np.arange(_PHASES) / _PHASES

    # Evenly spaced in beats, so that a row holds one beat's span whatever the tempo.
    strength = np.interp(positions, elapsed_beats, blurred(standardised(onsets).mean(axis=1)), left=0, right=0)
    gains = np.interp(positions, elapsed_beats, accents, left=0, right=0)
    for shift_beats, weight in _NEIGHBOURS.items():
        gains += weight * np.roll(strength, -round(shift_beats * _PHASES))

    apart = np.abs(np.arange(_PHASES)[:, None] - np.arange(_PHASES))
    slip = np.minimum(apart, _PHASES - apart)
    phases = np.unwrap(best_path(gains, np.minimum(_SLIP_COST * slip**1.5, _CUT_COST)) / _PHASES, period=1)
    # Each span gives one beat's position and its number, from which a beat that slipped between spans follows too.
    heard = spans + phases % 1
    counted = elapsed_beats - np.interp(elapsed_beats, heard, moving_mean(phases, 3))
    counted = np.maximum.accumulate(counted)
    # A beat on the very first sample may come out a moment before it.
    numbers = np.arange(np.ceil(counted[0] - 0.1), counted[-1])
    return np.interp(numbers, counted, frames) / FRAME_RATE


def _accents(levels: FloatArray) -> FloatArray:
    """How much each frame sounds like a beat."""
    hits = rises(np.sqrt(register_sums(levels**2)))
    held = rises(moving_mean(register_sums(np.sqrt(levels)), 15), reach=8)
    return np.asarray(standardised(blurred(hits)) @ _HIT_WEIGHTS + standardised(held) @ _HELD_WEIGHTS)


def _likeness(onsets: FloatArray, beats_s: FloatArray) -> FloatArray:
    """How closely each beat's onsets repeat those of the beats before it, or after it."""
    onsets = moving_mean(onsets, 3) - moving_mean(onsets, 15)
    lengths_s = np.gradient(beats_s)
    times_s = beats_s[:, None] + lengths_s[:, None] * (np.arange(_PHASES) / _PHASES - 0.2)
    patterns = onsets.take(np.round(times_s * FRAME_RATE).astype(int), axis=0, mode="clip").reshape(len(beats_s), -1)
    patterns /= np.linalg.norm(patterns, axis=1, keepdims=True) + 0.3
    lags = [lag for lag in _LIKENESS_LAGS if lag <= len(beats_s) / 2]
    before, after = np.zeros((2, len(beats_s)))
    for lag in lags:
        likeness = (patterns[lag:] * patterns[:-lag]).sum(axis=1) / len(lags)
        before[lag:] += likeness
        after[:-lag] += likeness
    return np.maximum(before, after)


def _trim_to_pulse(onsets: FloatArray, beats_s: FloatArray) -> FloatArray:
    """Drops the beats in silence, noise or talk at either end. A break within the music keeps its counts."""
    if len(beats_s) < _MIN_BEATS:
        return beats_s
    likeness = _likeness(onsets, beats_s)
    threshold = max(_MIN_LIKENESS, float(np.quantile(likeness, 0.9)) / 4)
    evidence = likeness - threshold
    (pulsing,) = best_path(np.outer(evidence, (0, 1)), _PULSE_EDGE_COST * (1 - np.eye(2))).nonzero()
    if evidence[pulsing].sum() < _MIN_EVIDENCE:
        return beats_s[:0]
    # A few silent beats are too few to pay for an edge.
    pulsing = pulsing[likeness[pulsing] > threshold / 2]
    return beats_s[pulsing[0] : pulsing[-1] + 1]
