"""The demo's synthetic music: four clicks, then eight bars of drums, bass, chords and a tune, none the same."""

from collections.abc import Iterator

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.demo.routine import BEAT_S, COUNT_IN, COUNTS, FIRST_COUNT_S
from eightcount.music.audio import Audio

RATE = 22_050
# A bar each, as MIDI notes: the bass note and its chord.
_CHORDS = (
    (38, 62, 65, 69),
    (38, 60, 65, 69),
    (34, 62, 65, 70),
    (36, 60, 64, 67),
    (43, 62, 67, 70),
    (41, 60, 65, 69),
    (34, 58, 62, 65),
    (33, 61, 64, 69),
)
_SCALE = (69, 72, 74, 77, 79, 81, 84)


def recorded_music(start_s: float, duration_s: float, seed: int = 0) -> Audio:
    """As a microphone hears it from `start_s` on the music's clock, with a little hiss that depends on `seed`."""
    samples = np.random.default_rng(seed).normal(0, 0.002, round(duration_s * RATE))
    for count, sound in _notes():
        first = round((FIRST_COUNT_S + (count - 1) * BEAT_S - start_s) * RATE)
        heard = sound[max(0, -first) : max(0, len(samples) - first)]
        samples[max(0, first) :][: len(heard)] += heard
    return Audio((0.9 * np.tanh(samples)).astype(np.float32), RATE)


def _notes() -> Iterator[tuple[float, FloatArray]]:
    """Every sound, with the count on which it starts."""
    random = np.random.default_rng(8)
    kick = 0.8 * np.sin(2 * np.pi * np.cumsum(48 + 130 * _fade(0.3, 0.025)) / RATE) * _fade(0.3, 0.08)
    snare = 0.2 * random.normal(size=round(0.2 * RATE)) * _fade(0.2, 0.04) + 0.25 * _tone(54, 0.2, 0.04)
    hat = 0.035 * np.diff(random.normal(size=round(0.06 * RATE) + 1)) * _fade(0.06, 0.012)
    crash = 0.07 * np.diff(random.normal(size=RATE + 1)) * _fade(1, 0.25)

    for count in range(1 - COUNT_IN, 1):
        yield count, 0.3 * _tone(88, 0.08, 0.015)
    for count in range(1, COUNTS + 2, 8):
        yield count, crash
    yield COUNTS + 1, kick
    step = 2
    for one, (bass, *chord) in zip(range(1, COUNTS, 4), _CHORDS, strict=True):
        yield from ((one, kick), (one + 1, snare), (one + 2, 0.7 * kick), (one + 3, snare))
        yield from ((one, 0.07 * _tone(note, 4 * BEAT_S, 0.7)) for note in chord)
        yield one, 0.3 * _tone(bass, 1.5 * BEAT_S, 0.4)
        yield one + random.choice((1.5, 2, 2.5)), 0.2 * _tone(bass, BEAT_S, 0.25)
        for count in one + np.arange(8) / 2:
            yield count, hat
            if random.random() < (0.45 if count % 1 else 0.85):
                step = int(np.clip(step + random.choice((-2, -1, 1, 2)), 0, len(_SCALE) - 1))
                yield count, 0.13 * _tone(_SCALE[step], BEAT_S, 0.14)


def _fade(duration_s: float, decay_s: float) -> FloatArray:
    """Dies away, and ends at zero so as not to click."""
    times_s = np.arange(round(duration_s * RATE)) / RATE
    return np.asarray(np.exp(-times_s / decay_s) * np.minimum(1, (duration_s - times_s) / 0.01))


def _tone(midi_note: int, duration_s: float, decay_s: float) -> FloatArray:
    fade = _fade(duration_s, decay_s)
    phase = 2 * np.pi * 440 * 2 ** ((midi_note - 69) / 12) * np.arange(len(fade)) / RATE
    return np.asarray(fade * np.sin(phase + 1.2 * fade * np.sin(phase)))
