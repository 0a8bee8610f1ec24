import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.beats import f_measure, labelled_clips
from benchmarks.music_offsets import real_pairs
from benchmarks.music_sounds import (
    RATE,
    across_a_room,
    excerpt,
    joined,
    noise,
    silence,
    sound,
    steady_beats,
    talk,
    tune,
)
from eightcount.music.audio import Audio
from eightcount.music.beats import find_counts


@given(bpm=st.floats(80, 160), seed=st.integers(0, 99))
def test_a_steady_tune_gets_every_beat_within_20_ms(bpm, seed):
    beats_s = steady_beats(bpm, 16)
    grid = find_counts(tune(beats_s, seed))
    assert grid.beats_s == pytest.approx(beats_s, abs=0.02)
    assert grid.first_count == 0


def test_beats_follow_a_tempo_that_rises_by_a_fifth():
    beats_s = np.cumsum(60 / np.linspace(100, 120, 110))
    assert find_counts(tune(beats_s)).beats_s == pytest.approx(beats_s, abs=0.04)


def test_a_second_tune_gets_its_own_tempo():
    beats_s = np.r_[steady_beats(96, 40), steady_beats(132, 80, start_s=40.4)]
    assert f_measure(find_counts(tune(beats_s)).beats_s, beats_s) > 0.95


def test_beats_recover_after_a_cut_in_the_music():
    beats_s = np.r_[steady_beats(120, 25), steady_beats(120, 50, start_s=25.5)]
    assert f_measure(find_counts(tune(beats_s)).beats_s, beats_s) > 0.95


@pytest.mark.parametrize(("quiet_s", "hiss"), [(1.3, 0), (20, 0), (8, 0.003)])
def test_no_beats_fall_before_or_after_the_music(quiet_s, hiss):
    beats_s = steady_beats(110, 20)
    music = joined(silence(quiet_s), tune(beats_s), silence(quiet_s))
    grid = find_counts(sound(music.samples + noise(music.duration_s, level=hiss).samples))
    assert grid.beats_s == pytest.approx(beats_s + quiet_s, abs=0.03)


def test_beats_reach_at_most_two_counts_into_talk_around_the_music():
    beats_s = steady_beats(110, 20)
    grid = find_counts(joined(talk(8), tune(beats_s), talk(8)))
    assert grid.beats_s[[0, -1]] == pytest.approx(beats_s[[0, -1]] + 8, abs=2.1 * 60 / 110)


def test_counts_carry_on_through_a_break():
    beats_s = steady_beats(120, 30)
    samples = tune(beats_s).samples
    samples[12 * RATE : 16 * RATE] = 0
    assert find_counts(sound(samples)).beats_s == pytest.approx(beats_s, abs=0.03)


@pytest.mark.parametrize(("bar", "skipped"), [(4, 1), (4, 2), (4, 3), (3, 1), (3, 2)])
def test_count_one_is_the_first_downbeat_of_a_recording_that_starts_within_a_bar(bar, skipped):
    beats_s = steady_beats(120, 24)
    grid = find_counts(excerpt(tune(beats_s, bar=bar), beats_s[skipped] - 0.2, 20))
    assert grid.time_s(1) == pytest.approx(0.2 + 0.5 * (bar - skipped), abs=0.03)


@pytest.mark.parametrize(("hint", "bpm"), [(64, 60), (115, 120), (230, 240)])
def test_a_rough_tempo_chooses_between_half_and_double_time(hint, bpm):
    assert find_counts(tune(steady_beats(120, 20)), hint).bpm == pytest.approx(bpm, rel=0.02)


def test_neither_volume_nor_sample_rate_nor_room_moves_the_beats():
    beats_s = steady_beats(104, 20)
    music = tune(beats_s)
    resampled = np.interp(np.arange(20 * 48_000) / 48_000 * RATE, np.arange(len(music.samples)), music.samples)
    for copy in (sound(music.samples / 500), Audio(resampled.astype(np.float32), 48_000), across_a_room(music)):
        assert find_counts(copy).beats_s == pytest.approx(beats_s, abs=0.035)


@pytest.mark.parametrize(
    "audio",
    [silence(0), silence(10), noise(30), talk(30), sound(np.sin(np.arange(10 * RATE) / 8)), tune(steady_beats(120, 2))],
    ids=["empty", "silence", "noise", "talk", "tone", "too short"],
)
def test_sound_without_a_pulse_has_no_counts(audio):
    assert find_counts(audio) is None


def test_labelled_music_reaches_an_f_measure_of_0_8(data):
    scores = [f_measure(find_counts(audio).beats_s, beats_s) for _, audio, beats_s, _ in labelled_clips(data / "music")]
    assert len(scores) == 13
    assert np.mean(scores) >= 0.8


def test_two_real_recordings_of_a_song_get_the_same_beats(data):
    for _, teacher, student, offset_s in real_pairs(data):
        teacher_grid, student_grid = find_counts(teacher), find_counts(student)
        counts = np.array([teacher_grid.count_at(beat_s - offset_s) for beat_s in student_grid.beats_s])
        assert student_grid.bpm == pytest.approx(teacher_grid.bpm, rel=0.01)
        assert np.median(np.abs(counts - counts.round())) < 0.05
