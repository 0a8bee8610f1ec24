import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.music_offsets import real_pairs
from benchmarks.music_sounds import (
    RATE,
    across_a_room,
    excerpt,
    joined,
    mixed,
    noise,
    silence,
    sound,
    steady_beats,
    talk,
    tune,
)
from eightcount.music.align import music_offsets

SONG = tune(steady_beats(120, 60))


def offsets_s(teacher, student):
    return [offset.offset_s for offset in music_offsets(teacher, student)]


@given(start_s=st.floats(0, 16), duration_s=st.floats(4, 15))
def test_any_overlap_of_four_seconds_aligns_within_5_ms_either_way_round(start_s, duration_s):
    teacher, student = excerpt(SONG, 0, 20), excerpt(SONG, start_s, duration_s)
    best = music_offsets(teacher, student)[0]
    assert best.offset_s == pytest.approx(-start_s, abs=0.005)
    assert best.overlap_s == pytest.approx(min(duration_s, 20 - start_s), abs=0.01)
    assert offsets_s(student, teacher)[0] == pytest.approx(start_s, abs=0.005)


@pytest.mark.parametrize(("other", "other_db"), [(noise(20), -3), (talk(20), 3)], ids=["noise", "talk"])
def test_music_aligns_across_a_noisy_room(other, other_db):
    student = mixed(across_a_room(excerpt(SONG, 7.777, 20)), other, other_db)
    assert offsets_s(SONG, student)[0] == pytest.approx(-7.777, abs=0.02)


@pytest.mark.parametrize("before", [silence(40), talk(40)], ids=["silence", "talk"])
def test_music_that_fills_a_small_part_of_the_recording_aligns(before):
    student = joined(before, across_a_room(excerpt(SONG, 45, 10)))
    assert offsets_s(SONG, student)[0] == pytest.approx(-5, abs=0.02)


def test_a_loop_gives_every_place_it_fits_with_the_longest_overlap_first():
    looped = joined(*[excerpt(SONG, 0, 8)] * 3)
    first, *others = offsets_s(looped, across_a_room(excerpt(looped, 3, 20)))
    assert first == pytest.approx(-3, abs=0.02)
    assert {5, -11} <= {round(offset_s, 1) for offset_s in others} <= {13, 5, -11, -19}


def test_a_tune_that_does_not_repeat_gives_one_offset():
    assert offsets_s(SONG, across_a_room(excerpt(SONG, 12, 25))) == pytest.approx([-12], abs=0.02)


def test_an_excerpt_is_found_in_fifteen_minutes():
    lesson = tune(steady_beats(120, 900), seed=3)
    assert offsets_s(lesson, across_a_room(excerpt(lesson, 812.34, 15)))[0] == pytest.approx(-812.34, abs=0.02)


@pytest.mark.parametrize(
    "other",
    [noise(20), talk(20), silence(20), silence(0), excerpt(SONG, 5, 1)],
    ids=["noise", "talk", "silence", "empty", "too short"],
)
def test_other_sound_does_not_align(other):
    assert music_offsets(SONG, other) == []


def test_the_same_drums_at_the_same_tempo_under_other_notes_do_not_align():
    # Played 3% faster, so that it is half a semitone from any note of SONG.
    slower = tune(steady_beats(120 / 1.03, 30), seed=1).samples
    other = sound(np.interp(np.arange(0, len(slower), 1.03), np.arange(len(slower)), slower))
    assert music_offsets(SONG, other) == []


def test_a_shared_hum_and_shared_silence_are_not_music():
    hum = sound(np.sin(2 * np.pi * np.outer(np.arange(15 * RATE) / RATE, (100, 200, 300, 500))).sum(axis=1))
    takes = [joined(silence(6), mixed(talk(15, seed), hum, 0), silence(6)) for seed in (1, 2)]
    assert music_offsets(*takes) == []


def test_the_real_pairs_align_within_20_ms_and_not_with_each_other(data):
    pairs = list(real_pairs(data))
    assert len(pairs) == 3
    for name, teacher, _, offset_s in pairs:
        for other_name, _, student, _ in pairs:
            assert offsets_s(teacher, student) == pytest.approx([offset_s] if other_name == name else [], abs=0.02)
