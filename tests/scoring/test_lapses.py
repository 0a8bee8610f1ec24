"""Takes that are not simply the whole routine, in view, danced through."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eightcount.demo import faults
from eightcount.motion.motion import Motion
from eightcount.motion.resample import resample_motion
from eightcount.motion.skeleton import Joint
from eightcount.music.grid import CountGrid
from eightcount.scoring.attendance import from_first_danced_bar
from eightcount.scoring.review import Criterion, Fault, Outcome
from eightcount.scoring.take import score_take
from tests.scoring.takes import COUNT_S, GRID, TEACHER, from_one_camera, hidden, review_of, span_s, spliced, unrelated

BEGINNER = faults.late(faults.smaller(TEACHER, 0.85), 0.05)
FROZEN = faults.forgetful(TEACHER, 0, 100)
NOBODY = hidden(TEACHER, list(Joint))


@pytest.mark.parametrize("offset_s", [0.0, None])
@pytest.mark.parametrize(
    ("student", "outcome", "words"),
    [
        (unrelated(), Outcome.DIFFERENT_DANCE, "different dance"),
        (FROZEN, Outcome.STANDING_STILL, "standing still"),
        (faults.noisy(FROZEN, 0.02), Outcome.STANDING_STILL, "standing still"),
        (NOBODY, Outcome.NO_DANCER, "nobody"),
        (TEACHER.between(5, 5.5), Outcome.TOO_SHORT, "Too little"),
    ],
)
def test_a_take_with_nothing_to_score_is_called_what_it_is(student, outcome, words, offset_s):
    review = review_of(student, offset_s=offset_s)
    assert (review.outcome, review.overall, set(review.scores.values())) == (outcome, None, {None})
    assert {each.criterion for each in review.not_scored} == set(Criterion)
    assert words in review.not_scored[0].reason


@pytest.mark.parametrize("teacher", [FROZEN, NOBODY])
def test_a_teacher_who_does_not_dance_is_not_blamed_on_the_student(teacher):
    review = review_of(TEACHER, teacher)
    assert review.overall is None
    assert "teacher" in review.not_scored[0].reason


def test_recordings_that_do_not_overlap_at_the_given_offset_are_not_scored():
    assert review_of(TEACHER, offset_s=300).outcome is Outcome.TOO_SHORT


@pytest.mark.parametrize("offset_s", [0.0, None])
@pytest.mark.parametrize(
    ("student", "fault", "counts"),
    [
        (faults.forgetful(BEGINNER, *span_s(9, 16)), Fault.FORGOT, (9, 16)),
        (spliced(BEGINNER, unrelated(), *span_s(17, 24)), Fault.FORGOT, (17, 24)),
        (faults.forgetful(BEGINNER, 0, GRID.time_s(9)), Fault.STARTED_LATE, (1, 8)),
        (faults.forgetful(BEGINNER, GRID.time_s(17), 100), Fault.STOPPED_EARLY, (17, 32)),
        (BEGINNER.between(0, GRID.time_s(9)), Fault.STOPPED_EARLY, (9, 32)),
    ],
)
def test_a_beginner_is_scored_on_what_they_danced_and_told_what_they_missed(student, fault, counts, offset_s):
    review = review_of(faults.noisy(student, 0.01), offset_s=offset_s)
    assert review.findings[0].fault is fault
    assert review.findings[0].counts == pytest.approx(counts, abs=1)
    for criterion in (Criterion.SCALABILITY, Criterion.SHARPNESS, Criterion.TIMING):
        assert review.scores[criterion] == pytest.approx(
            review_of(BEGINNER, offset_s=offset_s).scores[criterion], abs=1
        )


@pytest.mark.parametrize(
    ("counts", "fault"), [(1, Fault.COUNTS_BEHIND), (2, Fault.COUNTS_BEHIND), (-1, Fault.COUNTS_AHEAD)]
)
def test_running_whole_counts_off_costs_timing_alone(counts, fault):
    review = review_of(faults.late(TEACHER, counts * COUNT_S))
    assert (review.findings[0].fault, review.findings[0].amount) == (fault, counts)
    assert review.lateness_ms == pytest.approx(1000 * counts * COUNT_S, abs=20)
    assert review.scores[Criterion.TIMING] == 1
    assert review.scores[Criterion.ACCURACY] > 9.5


def test_falling_a_count_behind_half_way_is_told_from_there():
    review = review_of(spliced(TEACHER, faults.late(TEACHER, COUNT_S), GRID.time_s(17), 100))
    assert (review.findings[0].fault, review.findings[0].counts[0]) == (Fault.COUNTS_BEHIND, 17)


def test_without_an_offset_motion_finds_it_and_the_review_says_so():
    review = review_of(replace(TEACHER.between(6, 16), times_s=TEACHER.between(6, 16).times_s - 4.321), offset_s=None)
    assert (review.aligned_by, review.lateness_ms) == ("motion", 0)
    assert review.offset_s == pytest.approx(-4.321, abs=0.005)
    assert any("lined up by their movement" in note for note in review.notes)


@pytest.mark.parametrize("speed", [0.5, 0.75, 0.9, 1.25])
def test_practice_at_another_speed_is_compared_at_that_speed(speed):
    review = review_of(replace(BEGINNER, times_s=BEGINNER.times_s / speed), offset_s=None)
    assert review.speed == speed
    assert review.scores == pytest.approx(review_of(BEGINNER, offset_s=None).scores, abs=0.3)
    assert f"{speed:g} times" in review.notes[0]


@pytest.mark.parametrize("turn_deg", [0, 70])
def test_going_to_the_other_side_is_not_called_forgetting(turn_deg):
    student, teacher = spliced(TEACHER, TEACHER.mirrored(), *span_s(1, 8)), faults.placed(TEACHER, turn_deg=turn_deg)
    found = {finding.fault for finding in review_of(student, teacher).findings}
    assert Fault.OTHER_SIDE in found
    assert Fault.FORGOT not in found


def test_counts_stood_through_are_in_no_other_finding_about_shape():
    student = faults.forgetful(faults.wrong_arm(TEACHER, faults.LEFT_ARM, *span_s(5, 20)), *span_s(9, 16))
    shapes = [finding.counts for finding in review_of(student).findings if finding.fault is Fault.WRONG_SHAPE]
    assert shapes
    assert all(last <= 9 or first >= 16 for first, last in shapes)


def test_the_motion_chooses_between_offsets_that_looped_music_allows():
    review = score_take(TEACHER, faults.late(TEACHER, 0.1), grid=GRID, music_offsets_s=[8 * COUNT_S, 0.0])
    assert (review.aligned_by, review.offset_s) == ("music", 0)
    assert review.lateness_ms == pytest.approx(100, abs=5)


@pytest.mark.parametrize("first_hidden", [Joint.L_HIP, Joint.L_ANKLE])
def test_legs_out_of_view_get_no_findings_and_no_stability(first_hidden):
    wrong_legs = replace(TEACHER, joints_m=TEACHER.joints_m.copy())
    wrong_legs.joints_m[:, Joint.L_KNEE :] = unrelated().joints_m[:, Joint.L_KNEE :]
    review = review_of(hidden(wrong_legs, list(Joint)[first_hidden:]))
    assert review.findings == ()
    assert [(each.criterion, each.reason) for each in review.not_scored] == [
        (Criterion.STABILITY, "Your legs and feet were out of view.")
    ]
    assert review.overall == 10
    assert "left leg" in " ".join(review.notes)


def test_counts_out_of_view_are_left_out_with_the_reason():
    review = review_of(hidden(TEACHER, list(Joint), *span_s(9, 16)))
    assert [segment.not_scored for segment in review.segments[1:5]] == [None, *["You were out of view."] * 2, None]
    assert (review.overall, review.findings) == (10, ())


@pytest.mark.parametrize(("turn_deg", "withheld"), [(30, False), (80, True), (180, True)])
def test_cameras_far_apart_withhold_what_the_view_could_explain(turn_deg, withheld):
    student = faults.placed(faults.smaller(TEACHER, 0.6), turn_deg=turn_deg)
    review = review_of(from_one_camera(student), from_one_camera(TEACHER))
    assert (review.scores[Criterion.SCALABILITY] is None) == withheld
    assert any(finding.fault is Fault.SMALLER for finding in review.findings) != withheld
    assert any("apart" in note for note in review.notes) == withheld
    assert review.scores[Criterion.TIMING] == 10


def test_a_slow_camera_is_not_read_as_soft_dancing():
    review = review_of(resample_motion(TEACHER, np.arange(0, TEACHER.duration_s, 1 / 8)))
    assert {each.criterion for each in review.not_scored} == {Criterion.DYNAMICS, Criterion.SHARPNESS}
    assert "8 frames a second" in review.not_scored[0].reason
    assert review.findings == ()


def test_count_one_moves_to_the_bar_where_the_teacher_starts():
    from_the_count_in = CountGrid(GRID.time_s(-3) + COUNT_S * np.arange(40))
    waiting = faults.forgetful(TEACHER, 0, GRID.time_s(1) - 0.2)
    assert from_first_danced_bar(from_the_count_in, waiting).time_s(1) == pytest.approx(GRID.time_s(1))


@given(seed=st.integers(0, 2**16), start_s=st.floats(0, 19), length_s=st.floats(0, 20), bpm=st.floats(40, 240))
@settings(max_examples=40)
def test_any_pattern_of_gaps_gives_a_review_that_is_plain_json(seed, start_s, length_s, bpm):
    random = np.random.default_rng(seed)

    def with_gaps(motion):
        for _ in range(random.integers(0, 6)):
            joints = np.flatnonzero(random.random(33) < random.random())
            motion = hidden(motion, joints, *np.sort(random.uniform(-5, 25, 2)))
        return Motion.from_joints(motion.times_s, motion.joints_m, single_view=bool(random.integers(2)))

    student = with_gaps(BEGINNER).between(start_s, start_s + length_s)
    offset_s = (0.0, None)[seed % 2]
    review = score_take(with_gaps(TEACHER), student, grid=CountGrid.steady(bpm, 0, 20), offset_s=offset_s)
    json.dumps(review.to_json(), allow_nan=False)
    assert {each.criterion for each in review.not_scored} == {c for c, score in review.scores.items() if score is None}
    assert all(score is None or 1 <= score <= 10 for score in review.scores.values())
