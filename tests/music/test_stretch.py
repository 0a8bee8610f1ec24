import numpy as np
import pytest

from eightcount.demo.tune import RATE, recorded_music
from eightcount.music.audio import Audio, read_audio
from eightcount.music.stretch import slowed

pytestmark = pytest.mark.parametrize("speed", [0.5, 0.75, 1.25, 1.5])


def lateness_ms(music, slow, speed):
    """In music time, by the whole of the loudness, where `slowed` goes by its rises."""
    times_s = np.arange(0, music.duration_s, 0.001)
    wanted, made = (
        np.diff(np.interp(at_s * audio.rate, np.arange(len(audio.samples)), np.abs(audio.samples).cumsum(dtype=float)))
        for audio, at_s in ((music, times_s), (slow, times_s / speed))
    )
    match = np.correlate(made - made.mean(), (wanted - wanted.mean())[100:-100])
    return np.convolve(match, np.hanning(15), "same").argmax() - 100


def test_the_demos_tune_is_slowed_on_time(speed):
    music = recorded_music(0, 20)
    assert abs(lateness_ms(music, slowed(music, speed), speed)) <= 8


def test_real_music_is_slowed_on_time(speed, data):
    songs = [read_audio(path) for path in (data / "music").glob("*.ogg")]
    assert max(abs(lateness_ms(song, slowed(song, speed), speed)) for song in songs) <= 8


def test_synthetic_drums_are_struck_on_time_from_first_to_last(speed):
    random = np.random.default_rng(0)
    samples, struck_s = random.normal(0, 0.002, 120 * RATE), np.arange(0.5, 119, 0.47)
    for first in np.rint(struck_s * RATE).astype(int):
        samples[first : first + 2000] += 0.3 * random.normal(size=2000) * np.exp(-np.arange(2000) / 600)
    slow = slowed(Audio(samples.astype(np.float32), RATE), speed)
    loud_s = np.flatnonzero(np.abs(slow.samples) > 0.2) / RATE * speed
    late_s = loud_s[loud_s.searchsorted(struck_s - 0.1)] - struck_s
    assert [half.mean() for half in np.array_split(late_s, 2)] == pytest.approx([0, 0], abs=0.008)
    assert np.abs(late_s).max() < 0.02 * max(speed, 1)  # at most 20 ms as it is heard


def test_the_pitch_is_kept(speed):
    slow = slowed(Audio(np.sin(2 * np.pi * 440 * np.arange(2 * RATE) / RATE).astype(np.float32), RATE), speed)
    assert np.abs(np.fft.rfft(slow.samples)).argmax() / slow.duration_s == pytest.approx(440, abs=2)


@pytest.mark.parametrize("length", [1, 100, 3000, RATE])
def test_any_length_grows_by_the_speed(speed, length):
    assert len(slowed(Audio(np.ones(length, np.float32), RATE), speed).samples) == round(length / speed)
