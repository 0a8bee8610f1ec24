import numpy as np
import pytest

from benchmarks.music_sounds import RATE, excerpt, noise, silence, sound, steady_beats, tune
from eightcount.errors import BadInputError
from eightcount.music.align import music_offsets
from eightcount.music.audio import encode_audio, read_audio
from tests.music.recordings import write_film, write_wav

SONG = tune(steady_beats(120, 10))


@pytest.mark.parametrize("channels", [1, 2, 6, 12])
def test_channels_are_mixed_to_one(tmp_path, channels):
    audio = read_audio(write_wav(tmp_path / "song.wav", SONG, channels))
    assert audio.samples.dtype == np.float32
    assert np.corrcoef(audio.samples, SONG.samples)[0, 1] > 0.99


def test_a_late_start_and_a_gap_stay_on_the_films_clock(tmp_path):
    first, second = noise(1, seed=1), noise(1, seed=2)
    audio = read_audio(write_film(tmp_path / "film.mkv", {0.6: first, 3: second}))
    expected = np.concatenate([part.samples for part in (silence(0.6), first, silence(1.4), second)])
    assert np.array_equal(audio.samples, expected)


def test_samples_that_are_not_numbers_become_silence(tmp_path):
    audio = read_audio(write_film(tmp_path / "film.mkv", {0: sound(np.tile([0.5, np.nan, np.inf], RATE))}))
    assert np.array_equal(audio.samples, np.tile([0.5, 0, 0], RATE))


@pytest.mark.parametrize("sounds", [{}, {0: silence(2)}, {0: noise(2, level=3e-5)}], ids=["none", "zeros", "dither"])
def test_a_silent_film_has_no_audio(tmp_path, sounds):
    assert read_audio(write_film(tmp_path / "film.mkv", sounds)) is None


def test_sound_past_the_limit_is_refused(tmp_path):
    with pytest.raises(BadInputError, match="15 minutes"):
        read_audio(write_film(tmp_path / "film.mkv", {0: noise(1), 3600: noise(1)}))


@pytest.mark.parametrize(("start_s", "end_s"), [(2.5, 8), (-1, 12)])
def test_an_encoded_piece_is_small_and_not_shifted(tmp_path, start_s, end_s):
    path = tmp_path / "piece.mp3"
    path.write_bytes(encode_audio(SONG, start_s, end_s))
    piece = read_audio(path)
    assert music_offsets(SONG, piece)[0].offset_s == pytest.approx(-start_s, abs=0.002)
    assert piece.duration_s == pytest.approx(end_s - start_s, abs=0.002)
    assert path.stat().st_size < 7500 * (end_s - start_s)


def test_the_spectrogram_is_computed_once():
    audio = excerpt(SONG, 0, 3)
    assert audio.levels is audio.levels


def test_a_browser_recording_whose_sound_starts_late_is_padded(data):
    audio = read_audio(data / "video/awkward/no-duration.webm")
    assert not audio.samples[: round(0.29 * audio.rate)].any()
    assert audio.duration_s == pytest.approx(7.61, abs=0.02)
