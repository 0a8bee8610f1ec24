"""Synthetic sounds with a known answer, and what a room and a phone do to a recording."""

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.music.audio import Audio

RATE = 22_050


def sound(samples: FloatArray) -> Audio:
    return Audio(samples.astype(np.float32), RATE)


def silence(duration_s: float) -> Audio:
    return sound(np.zeros(round(duration_s * RATE)))


def noise(duration_s: float, seed: int = 0, level: float = 0.1) -> Audio:
    return sound(np.random.default_rng(seed).normal(0, level, round(duration_s * RATE)))


def joined(*parts: Audio) -> Audio:
    return sound(np.concatenate([part.samples for part in parts]))


def excerpt(audio: Audio, start_s: float, duration_s: float) -> Audio:
    return sound(audio.samples[round(start_s * RATE) :][: round(duration_s * RATE)])


def mixed(audio: Audio, other: Audio, other_db: float) -> Audio:
    """With `other` over it, that much louder."""
    added = np.resize(other.samples, len(audio.samples))
    return sound(audio.samples + added * audio.samples.std() / added.std() * 10 ** (other_db / 20))


def across_a_room(audio: Audio, seed: int = 0) -> Audio:
    """From a phone's speaker, with an echo as strong as the direct sound that lasts 0.6 s, and some hiss."""
    echo = noise(0.5, seed).samples * np.exp(-11 * np.arange(RATE // 2) / RATE)
    echo /= np.linalg.norm(echo)
    echo[0] += 1
    size = 1 << (len(audio.samples) + len(echo)).bit_length()
    hz = np.fft.rfftfreq(size, 1 / RATE)
    speaker = hz**2 / (hz**2 + 300**2) / (1 + (hz / 7000) ** 4)
    heard = np.fft.irfft(np.fft.rfft(audio.samples, size) * np.fft.rfft(echo, size) * speaker)
    return mixed(sound(heard[: len(audio.samples)]), noise(audio.duration_s, seed + 1), -20)


def talk(duration_s: float, seed: int = 0) -> Audio:
    """Speech-like syllables: gliding pitch, a vowel's resonance, uneven lengths and pauses."""
    random = np.random.default_rng(seed)
    samples = np.zeros(round(duration_s * RATE))
    time_s = 0.0
    while time_s < duration_s:
        length_s = random.uniform(0.08, 0.35)
        pitch_hz = np.linspace(*random.uniform(110, 220, 2), round(length_s * RATE))
        harmonics = np.arange(1, 20)
        vowel = 1 / (1 + ((harmonics * pitch_hz[0] - random.uniform(400, 2000)) / 400) ** 2)
        voice = np.sin(2 * np.pi * np.outer(np.cumsum(pitch_hz) / RATE, harmonics)) @ vowel
        _add(samples, time_s, 0.1 * voice * np.hanning(len(voice)) ** 0.5)
        time_s += length_s + random.exponential(0.1)
    return sound(samples)


def steady_beats(bpm: float, duration_s: float, start_s: float = 0.25) -> FloatArray:
    return np.arange(start_s, duration_s, 60 / bpm)


def tune(beats_s: FloatArray, seed: int = 0, bar: int = 4) -> Audio:
    """Drums, a chord per bar and a melody that never repeats. The first beat starts a bar."""
    random = np.random.default_rng(seed)
    times_s = np.arange(RATE // 2) / RATE
    kick = np.sin(2 * np.pi * 60 * times_s) * np.exp(-times_s / 0.06)
    snare = (random.normal(0, 0.3, len(times_s)) + 0.4 * np.sin(2 * np.pi * 190 * times_s)) * np.exp(-times_s / 0.04)
    hat = np.diff(random.normal(0, 0.05, len(times_s) + 1)) * np.exp(-times_s / 0.015)
    notes = [
        0.06 * np.exp(-times_s / 0.12) * sum(np.sin(2 * np.pi * hz * k * times_s) / k for k in (1, 2, 3))
        for hz in 131 * 2 ** (np.arange(36) / 12)
    ]
    samples = np.zeros(round((2 * beats_s[-1] - beats_s[-2]) * RATE))
    root = 0
    for index, (beat_s, length_s) in enumerate(zip(beats_s, np.gradient(beats_s), strict=True)):
        place = index % bar
        if place == 0:
            root = (root + random.choice((2, 5, 7, 10))) % 12
        drum = kick if place == 0 or (bar, place) == (4, 2) else snare
        _add(samples, beat_s, 0.5 * drum + notes[root] + notes[root + 4] + notes[root + 7])
        for half_s in (beat_s, beat_s + length_s / 2):
            _add(samples, half_s, hat + notes[12 + root + random.choice((0, 2, 4, 7, 9, 12))])
    samples[-RATE // 10 :] *= np.linspace(1, 0, RATE // 10)
    return sound(samples)


def _add(samples: FloatArray, time_s: float, part: FloatArray) -> None:
    span = samples[round(time_s * RATE) :][: len(part)]
    span += part[: len(span)]
