from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eightcount.demo import faults
from eightcount.motion.resample import resample_motion
from eightcount.scoring.review import BodyPart, Criterion, Fault
from tests.scoring.takes import COUNT_S, TEACHER, from_one_camera, review_of, span_s, spliced

STUDENTS = {
    Fault.LATE: (Criterion.TIMING, faults.late(TEACHER, 0.12)),
    Fault.EARLY: (Criterion.TIMING, faults.late(TEACHER, -0.12)),
    Fault.SMALLER: (Criterion.SCALABILITY, faults.smaller(TEACHER)),
    Fault.SOFTER: (Criterion.SHARPNESS, faults.softened(TEACHER)),
    Fault.WEAKER: (Criterion.DYNAMICS, faults.weaker(TEACHER, COUNT_S)),
    Fault.WRONG_SHAPE: (Criterion.ACCURACY, faults.wrong_arm(TEACHER, faults.LEFT_ARM, *span_s(9, 16))),
    Fault.SWAY: (Criterion.STABILITY, faults.wobbly(TEACHER)),
    Fault.OFF_BALANCE: (Criterion.STABILITY, faults.off_balance(TEACHER, *span_s(17, 32), metres=0.25)),
}


def test_the_teachers_own_motion_scores_ten_with_nothing_to_fix():
    review = review_of(TEACHER)
    assert set(review.scores.values()) == {10}
    assert (review.overall, review.findings, review.mirrored) == (10, (), False)
    assert [segment.counts for segment in review.segments[:8]] == [(n, n + 3) for n in range(1, 33, 4)]
    assert (review.measures["area_score"], review.measures["angle_score"]) == (100, 100)


@pytest.mark.parametrize("noise_m", [0, 0.02])
@pytest.mark.parametrize("fault", STUDENTS)
def test_a_fault_lowers_its_own_criterion_most_and_is_the_top_finding(fault, noise_m):
    criterion, student = STUDENTS[fault]
    review = review_of(faults.noisy(student, noise_m))
    assert all(review.scores[criterion] < score for other, score in review.scores.items() if other != criterion)
    assert review.findings[0].fault is fault
    assert review.strength.criterion is not criterion


@given(st.floats(-0.25, 0.25))
@settings(max_examples=10)
def test_lateness_is_measured_to_a_few_milliseconds_and_costs_only_timing(late_s):
    review = review_of(faults.late(TEACHER, late_s))
    assert review.lateness_ms == pytest.approx(1000 * late_s, abs=5)
    assert all(score > 9.8 for criterion, score in review.scores.items() if criterion is not Criterion.TIMING)


def test_lateness_on_one_eight_is_found_there():
    review = review_of(spliced(TEACHER, faults.late(TEACHER, 0.15), *span_s(17, 24)))
    assert [(finding.fault, finding.counts) for finding in review.findings] == [(Fault.LATE, (17, 24))]
    assert [segment.lateness_ms for segment in review.segments[:8]] == pytest.approx(
        [0] * 4 + [150] * 2 + [0] * 2, abs=15
    )


@given(first=st.integers(1, 28), left=st.booleans(), mirrored=st.booleans())
@settings(max_examples=12)
def test_a_wrong_arm_is_named_from_the_students_own_side_with_its_counts(first, left, mirrored):
    arm = faults.LEFT_ARM if left else faults.RIGHT_ARM
    review = review_of(faults.wrong_arm(TEACHER.mirrored() if mirrored else TEACHER, arm, *span_s(first, first + 3)))
    finding = review.findings[0]
    assert review.mirrored == mirrored
    assert finding.body_part is (BodyPart.LEFT_ARM if left else BodyPart.RIGHT_ARM)
    assert finding.counts == pytest.approx((first, first + 3), abs=1)
    assert finding.amount == pytest.approx(50, abs=15)
    assert f"{finding.counts[0]} to {finding.counts[1]}, your {'left' if left else 'right'} arm" in finding.text


def test_one_small_arm_is_named_with_its_amount():
    joints_m = TEACHER.joints_m.copy()
    shoulder_m = joints_m[:, faults.LEFT_ARM[:1]]
    arm_m = joints_m[:, faults.LEFT_ARM] - shoulder_m
    joints_m[:, faults.LEFT_ARM] = shoulder_m + arm_m.mean(axis=0) + 0.6 * (arm_m - arm_m.mean(axis=0))
    finding = review_of(replace(TEACHER, joints_m=joints_m)).findings[0]
    assert (finding.fault, finding.body_part, finding.unit) == (Fault.SMALLER, BodyPart.LEFT_ARM, "%")
    assert finding.amount == pytest.approx(-40, abs=5)


def test_dancing_too_big_is_told_and_costs_less_than_dancing_too_small():
    modest = faults.smaller(TEACHER, 0.65)
    too_big, too_small = review_of(TEACHER, modest), review_of(modest)
    assert Fault.BIGGER in {finding.fault for finding in too_big.findings}
    assert too_small.scores[Criterion.SCALABILITY] < too_big.scores[Criterion.SCALABILITY] < 9


def test_one_camera_reports_a_mild_fault_only_when_it_runs_through_the_take():
    small, teacher = from_one_camera(faults.smaller(TEACHER, 0.8)), from_one_camera(TEACHER)
    assert [finding.fault for finding in review_of(small, teacher).findings] == [Fault.SMALLER]
    assert review_of(spliced(teacher, small, *span_s(9, 16)), teacher).findings == ()


def test_a_glitch_of_a_few_frames_is_no_finding():
    start_s = span_s(10, 10)[0] + 0.2
    assert review_of(spliced(TEACHER, TEACHER.mirrored(), start_s, start_s + 0.1)).findings == ()


def test_a_larger_fault_scores_lower_on_every_measure_of_it():
    reviews = [
        review_of(faults.wrong_arm(TEACHER, faults.LEFT_ARM, *span_s(1, 32), degrees)) for degrees in (20, 45, 80)
    ]
    for figure in (lambda r: r.overall, lambda r: r.measures["area_score"], lambda r: r.measures["angle_score"]):
        assert figure(reviews[0]) > figure(reviews[1]) > figure(reviews[2])


@given(
    body_scale=st.floats(0.5, 1.3),
    turn_deg=st.floats(-180, 180),
    fps=st.sampled_from([15, 24, 34.5, 60, 120]),
    noisy_teacher=st.booleans(),
    offset_s=st.floats(-100, 100),
)
@settings(max_examples=15)
def test_size_place_clock_frame_rate_and_noise_cost_nothing(body_scale, turn_deg, fps, noisy_teacher, offset_s):
    student = faults.noisy(resample_motion(TEACHER, np.arange(0, TEACHER.duration_s, 1 / fps)), 0.01)
    student = faults.placed(student, body_scale=body_scale, turn_deg=turn_deg, at_m=(3, -2))
    teacher = faults.noisy(TEACHER, 0.01 * noisy_teacher, seed=1)
    review = review_of(replace(student, times_s=student.times_s + offset_s), teacher, offset_s)
    assert min(review.scores.values()) >= 9.5
    assert review.findings == ()
    assert (review.turn_deg + turn_deg + 180) % 360 == pytest.approx(180, abs=2)
