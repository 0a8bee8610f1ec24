import io
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from eightcount.demo import faults
from eightcount.demo.routine import DURATION_S, count_grid, routine_at, teacher_motion
from eightcount.errors import BadInputError
from eightcount.formats import NewerFormatError
from eightcount.motion.files import read_motion
from eightcount.motion.motion import Motion
from eightcount.motion.skeleton import Joint
from eightcount.moves.examples import MAX_EXAMPLES, Dance, Example
from eightcount.moves.finding import find_moves
from eightcount.moves.recogniser import REST, Recogniser, learn_moves

GRID, TEACHER = count_grid(), teacher_motion()
MARKS = {"punch": (1, 4), "robot": (9, 12)}


def examples_in(dance, marks=MARKS):
    return [Example(name, dance, GRID.time_s(first), GRID.time_s(last + 1)) for name, (first, last) in marks.items()]


def named(spans):
    return [(span.name, span.counts) for span in spans if span.name]


def practice(*counts):
    """These stretches of the routine, one after another."""
    parts = [TEACHER.between(GRID.time_s(first), GRID.time_s(last + 1)).joints_m for first, last in counts]
    return Motion.from_joints(np.arange(sum(map(len, parts))) / 30, np.concatenate(parts))


def hiding(motion, frames=slice(None), joints=slice(None)):
    joints_m = motion.joints_m.copy()
    joints_m[frames, joints] = np.nan
    return Motion.from_joints(motion.times_s, joints_m)


@pytest.fixture(scope="module")
def recogniser():
    return learn_moves(examples_in(Dance(TEACHER)))


@settings(max_examples=8, phases=[Phase.generate])
@given(st.floats(0.6, 1.6), st.booleans(), st.floats(-180, 180), st.floats(0.6, 1.2), st.sampled_from([15, 30, 60]))
def test_moves_are_found_at_any_tempo_side_heading_size_and_rate(recogniser, speed, mirrored, turn_deg, size, fps):
    times_s = np.arange(0, DURATION_S / speed, 1 / fps)
    motion = faults.noisy(faults.smaller(replace(routine_at(times_s * speed), times_s=times_s), 0.8), 0.01)
    motion = faults.placed(motion.mirrored() if mirrored else motion, body_scale=size, turn_deg=turn_deg)
    spans = find_moves(recogniser, Dance(motion), replace(GRID, beats_s=GRID.beats_s / speed))
    assert named(spans) == list(MARKS.items())
    assert {span.mirrored for span in spans if span.name} == {mirrored}
    assert (spans[0].start_s, spans[-1].end_s) == pytest.approx((0, times_s[-1]), abs=1e-3)
    assert all(one.start_s < one.end_s == other.start_s for one, other in pairwise(spans))


def test_each_repeat_is_a_span_and_other_dancing_is_unknown(recogniser):
    spans = find_moves(recogniser, Dance(practice((9, 12), (9, 12), (25, 28), (1, 4))))
    assert [span.name for span in spans] == ["robot", "robot", None, "punch"]
    assert spans[0].counts is None


def test_one_move_with_nothing_round_it_to_learn_from():
    punch = practice((1, 4))
    alone = learn_moves([Example("punch", Dance(punch), 0, punch.duration_s)])
    assert alone.kernel_weights == {}
    assert named(find_moves(alone, Dance(TEACHER), GRID)) == [("punch", (1, 4))]


def test_a_repeat_that_was_not_marked_is_no_counter_example():
    dance = Dance(practice((1, 4), (17, 24), (1, 4), (1, 4)))
    recogniser = learn_moves([Example("punch", dance, 0, 4 * 60 / GRID.bpm)])
    assert REST in recogniser.labels
    assert [span.name for span in find_moves(recogniser, dance)] == ["punch", None, "punch", "punch"]


def test_the_two_sides_of_a_move_keep_their_own_names():
    sides = {"left": TEACHER, "right": TEACHER.mirrored()}
    recogniser = learn_moves([examples_in(Dance(motion), {name: (1, 4)})[0] for name, motion in sides.items()])
    for name, motion in sides.items():
        assert named(find_moves(recogniser, Dance(faults.smaller(motion)), GRID)) == [(name, (1, 4))]


def test_arm_moves_are_found_with_the_legs_out_of_view_of_either_camera(recogniser):
    waist_up = Dance(hiding(TEACHER, joints=slice(Joint.L_KNEE, None)))
    assert named(find_moves(recogniser, waist_up, GRID)) == list(MARKS.items())
    assert named(find_moves(learn_moves(examples_in(waist_up)), Dance(TEACHER), GRID)) == list(MARKS.items())


def test_nothing_is_named_where_nobody_is_seen_or_nobody_moves(recogniser):
    spans = find_moves(recogniser, Dance(hiding(TEACHER, TEACHER.times_s < GRID.time_s(6))), GRID)
    assert not spans[0].seen
    assert named(spans) == [("robot", (9, 12))]
    standing = faults.noisy(faults.forgetful(TEACHER, -1, 99), 0.015)
    for motion, seen in ((hiding(TEACHER), False), (standing, True), (TEACHER.between(3, 3.1), True)):
        assert [(span.name, span.seen) for span in find_moves(recogniser, Dance(motion))] == [(None, seen)]


def test_examples_and_dances_may_each_be_filmed_or_not(filmed_teacher, recogniser):
    unfilmed = Dance(faults.smaller(filmed_teacher.motion))
    filmed = learn_moves(examples_in(filmed_teacher))
    mixed = learn_moves(examples_in(filmed_teacher)[:1] + examples_in(unfilmed)[1:])
    assert set(filmed.kernel_weights["video"]) > {"hog", "hof", "audio", "embedding"}
    assert sum(filmed.kernel_weights["video"].values()) == pytest.approx(1, abs=0.01)
    for each in (filmed, mixed, recogniser):
        for dance in (filmed_teacher, unfilmed):
            assert named(find_moves(each, dance, GRID)) == list(MARKS.items())


def test_the_examples_own_tune_and_pictures_do_not_make_other_steps_a_sure_find(filmed_teacher):
    recogniser = learn_moves(examples_in(filmed_teacher))
    disguised = find_moves(recogniser, Dance(practice((17, 32), (5, 8)), filmed_teacher.footage))
    true = find_moves(recogniser, filmed_teacher)
    assert max(span.confidence or 0 for span in disguised) < 0.7 < min(span.confidence for span in true if span.name)


def test_a_stored_recogniser_finds_the_same(filmed_teacher):
    recogniser = learn_moves(examples_in(filmed_teacher, {"pas de bourrée 🩰": (1, 4), "robot": (9, 12)}))
    read = Recogniser.from_bytes(recogniser.to_bytes())
    assert read.kernel_weights == recogniser.kernel_weights
    assert find_moves(read, filmed_teacher) == find_moves(recogniser, filmed_teacher)


@pytest.mark.parametrize(
    ("change", "error", "words"),
    [
        ({"format": 99}, NewerFormatError, "newer"),
        ({"format": 0}, BadInputError, "Learn the moves again"),
        ({"networks": 0}, BadInputError, "Learn the moves again"),
        ({"kind": "footage"}, BadInputError, "not a moves file"),
        ({"labels": np.array([7, 0])}, BadInputError, "damaged"),
        ({"skeleton.duals": np.zeros((2, 2))}, BadInputError, "damaged"),
        ({"skeleton.classes": np.array([-1, 0, 9])}, BadInputError, "damaged"),
        ({"rows": np.array([0, 5])}, BadInputError, "damaged"),
        ({"names": np.array([{}])}, BadInputError, "damaged"),
    ],
)
def test_another_version_or_a_damaged_file_is_refused(recogniser, change, error, words):
    np.savez(file := io.BytesIO(), **dict(np.load(io.BytesIO(recogniser.to_bytes()))) | change)
    with pytest.raises(error, match=words):
        Recogniser.from_bytes(file.getvalue())


@pytest.mark.parametrize(
    ("example", "words"),
    [
        (Example(" Unknown", Dance(TEACHER), 3, 5), "called unknown"),
        (Example("a", Dance(TEACHER), 3, 3.3), "lasts 0.30 s"),
        (Example("a", Dance(TEACHER), 5, 3), "ends before it starts"),
        (Example("a", Dance(TEACHER), 19, 23), "outside the recording"),
        (Example("a", Dance(hiding(TEACHER, slice(100, 140))), 3, 5), "in view"),
        (Example("a", Dance(faults.noisy(faults.forgetful(TEACHER, -1, 99), 0.015)), 3, 5), "does not move"),
    ],
)
def test_an_example_that_cannot_teach_is_refused(example, words):
    with pytest.raises(BadInputError, match=words):
        learn_moves([example])


@pytest.mark.parametrize("count", [0, MAX_EXAMPLES + 1])
def test_no_examples_or_too_many_are_refused(count):
    with pytest.raises(BadInputError, match=f"are {count} examples"):
        learn_moves(examples_in(Dance(TEACHER))[:1] * count)


def test_a_real_dancers_move_is_found_in_anothers_at_another_tempo(data):
    def clip(name):
        return Dance(read_motion(data / "motion" / "aistpp" / f"gPO_sBM_cAll_{name}.npz"))

    taught = clip("d10_mPO1_ch02")
    recogniser = learn_moves([Example("move", taught, at_s, at_s + 2.67) for at_s in (0, 2.67)])

    def named_s(name):
        return sum(span.end_s - span.start_s for span in find_moves(recogniser, clip(name)) if span.name)

    assert named_s("d12_mPO4_ch02") > 6
    assert named_s("d12_mPO4_ch01") == 0
