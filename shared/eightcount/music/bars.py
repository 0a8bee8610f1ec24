"""Finding which beat starts a bar."""

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.music.audio import Audio
from eightcount.music.spectrogram import FRAME_RATE, fine_spectra, moving_mean, register_sums, rises, standardised

# Only the opening counts: a later bar of odd length should not move the start.
_BEATS_HEARD = 72
_HIT_WEIGHTS = np.array([2.5, -1, 1, 0.4, -0.6])
_FILL_WEIGHTS = np.array([-1.5, 1.5, -0.6, 0, 0.2])
_CRASH_WEIGHT = 0.5
_CHORD_WEIGHT = 15
_ENTRY_BONUS = 1
_WALTZ_MARGIN = 1.4
_CHORD_RANGE_HZ = (50, 2000)


def first_downbeat(audio: Audio, onsets: FloatArray, beats_s: FloatArray) -> int:
    """The index of the first beat that starts a bar of four, or of three where that fits clearly better."""
    beats_s = beats_s[:_BEATS_HEARD]
    cues = _drum_cues(audio.levels, onsets, beats_s) + _CHORD_WEIGHT * _chord_changes(audio, beats_s)
    fours, threes = (np.array([cues[place::bar].mean() for place in range(bar)]) - cues.mean() for bar in (4, 3))
    scores = threes if threes.max() > _WALTZ_MARGIN * fours.max() else fours
    scores[0] += _ENTRY_BONUS * _enters_from_silence(audio.levels, beats_s[0])
    return int(scores.argmax())


def _enters_from_silence(levels: FloatArray, beat_s: float) -> bool:
    """Whether the music starts here, rather than the recording starting in the middle of it."""
    frame = round(beat_s * FRAME_RATE)
    before = levels[max(frame - FRAME_RATE, 0) : max(frame - 5, 0)]
    return not len(before) or bool(before.mean() < 0.2 * levels[frame : frame + FRAME_RATE].mean())


def _drum_cues(levels: FloatArray, onsets: FloatArray, beats_s: FloatArray) -> FloatArray:
    """A bar tends to start with a bass note and no snare, after a fill, or with a cymbal that rings on."""
    frames = np.round(beats_s * FRAME_RATE).astype(int)
    beat_frames = int(np.median(np.diff(frames)))
    cymbals = register_sums(np.sqrt(levels[: frames[-1] + 2 * FRAME_RATE]))[:, -1:]
    swells = rises(moving_mean(cymbals, FRAME_RATE), reach=FRAME_RATE // 2)

    def around(values: FloatArray, first: int, last: int) -> FloatArray:
        return standardised(values.take(np.arange(first, last + 1)[:, None] + frames, axis=0, mode="clip").mean(axis=0))

    crashes = np.maximum(around(swells, -5, -5)[:, 0], 0) ** 2
    fills = around(onsets, 8 - beat_frames, -7) @ _FILL_WEIGHTS
    return np.asarray(around(onsets, -4, 4) @ _HIT_WEIGHTS + fills + _CRASH_WEIGHT * crashes)


def _chord_changes(audio: Audio, beats_s: FloatArray) -> FloatArray:
    """How far the pitch classes of the two beats from each beat on differ from those of the two before it."""
    times_s = np.sort((beats_s[:, None] + np.gradient(beats_s)[:, None] * (0.25, 0.72)).ravel())
    spectrum, hz = fine_spectra(audio.samples, audio.rate, times_s, _CHORD_RANGE_HZ)
    partials = np.maximum(spectrum - 2 * moving_mean(spectrum.T, 15).T, 0)
    pitch_class = np.round(12 * np.log2(hz / 440)) % 12
    chroma = (np.sqrt(partials) @ (pitch_class[:, None] == np.arange(12))).reshape(len(beats_s), 2, 12).mean(axis=1)
    padded = np.pad(chroma, ((2, 1), (0, 0)), mode="edge")
    pairs = (padded[1:] + padded[:-1]) / 2
    # The floor keeps the stray peaks of unpitched drums from passing for chords.
    pairs /= np.linalg.norm(pairs, axis=1, keepdims=True) + 0.02 * np.sqrt(spectrum).sum(axis=1).mean() + 1e-9
    return np.asarray(np.linalg.norm(pairs[2:] - pairs[:-2], axis=1))
