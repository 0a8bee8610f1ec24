from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eightcount.demo.faults import placed
from eightcount.demo.routine import count_grid, teacher_motion
from eightcount.motion.files import read_motion
from eightcount.motion.skeleton import Joint
from eightcount.report.staging import FPS, POINTS, stage
from eightcount.scoring.take import score_take
from tests.report.reviews import scored_review, without

TEACHER = teacher_motion()
LEGS = list(range(Joint.L_KNEE, len(Joint)))


def staged(student, teacher=TEACHER, **review):
    return stage(scored_review(**review), teacher, student, 3.0, 7.0)


def point(points_m, name):
    return points_m[:, POINTS.index(name)]


@given(
    turn_deg=st.floats(-180, 180),
    room_turn_deg=st.floats(-180, 180),
    body_scale=st.floats(0.6, 1.2),
    offset_s=st.floats(-20, 20),
    mirrored=st.booleans(),
)
def test_the_same_dance_looks_the_same_whatever_the_body_place_side_and_clock(
    turn_deg, room_turn_deg, body_scale, offset_s, mirrored
):
    teacher = placed(TEACHER, turn_deg=room_turn_deg, at_m=(-2, 1))
    student = placed(teacher, body_scale=body_scale, turn_deg=-turn_deg, at_m=(4, -3))
    student = replace(student.mirrored() if mirrored else student, times_s=student.times_s + offset_s)
    both = staged(student, teacher, turn_deg=turn_deg, offset_s=offset_s, mirrored=mirrored)
    np.testing.assert_allclose(both.student.points_m, both.teacher.points_m, atol=1e-3)
    leftwards = (point(both.teacher.points_m, "l_hip") - point(both.teacher.points_m, "r_hip")).mean(axis=0)
    assert leftwards[0] > 5 * abs(leftwards[2])


@pytest.mark.parametrize("mirrored", [False, True])
def test_the_scorer_s_turn_mirror_and_offset_line_the_figures_up(mirrored):
    student = placed(TEACHER.mirrored() if mirrored else TEACHER, turn_deg=50)
    student = replace(student, times_s=student.times_s + 2)
    both = stage(score_take(TEACHER, student, grid=count_grid(), offset_s=2), TEACHER, student, 3.0, 7.0)
    np.testing.assert_allclose(both.student.points_m, both.teacher.points_m, atol=0.02)


def test_the_replay_opens_where_both_dancers_are_in_view():
    assert staged(TEACHER.between(4.0, 20)).first_frame_together == FPS


def test_unseen_legs_stay_unseen_and_the_body_keeps_its_height():
    student_m = staged(without(TEACHER, LEGS)).student.points_m
    assert np.isnan(point(student_m, "l_knee")).all()
    assert np.isnan(point(student_m, "r_toe")).all()
    assert np.median(point(student_m, "l_shoulder")[:, 1]) == pytest.approx(1.42, abs=0.05)


def test_the_view_closes_in_only_when_neither_dancer_s_feet_were_seen():
    glimpsed = without(TEACHER, LEGS)
    glimpsed.joints_m[100:103] = TEACHER.joints_m[100:103]
    assert staged(glimpsed, glimpsed).upper_body_only
    assert not staged(glimpsed).upper_body_only


def test_a_student_who_has_stopped_is_not_drawn():
    seen = np.isfinite(staged(TEACHER.between(0, 5.0)).student.points_m).any(axis=(1, 2))
    assert seen.tolist() == [frame <= 2 * FPS for frame in range(len(seen))]


def test_one_camera_s_pelvis_centred_joints_are_stood_on_the_floor():
    pelvis_m = TEACHER.joints_m[:, [Joint.L_HIP, Joint.R_HIP]].mean(axis=1, keepdims=True)
    both = staged(replace(TEACHER, joints_m=TEACHER.joints_m - pelvis_m, single_view=True))
    assert np.abs(both.student.points_m[..., 1].min(axis=1) - 0.035).max() < 0.04
    assert (
        np.corrcoef(point(both.student.points_m, "l_hip")[:, 1], point(both.teacher.points_m, "l_hip")[:, 1])[0, 1]
        > 0.9
    )


def test_a_walk_across_the_room_stays_in_the_picture():
    walk_m = TEACHER.times_s[:, None, None] * (1.5, 0, 0)
    student_m = staged(replace(TEACHER, joints_m=TEACHER.joints_m + walk_m)).student.points_m
    assert np.abs(point(student_m, "head")[:, 0]).max() < 0.5


def test_real_motion_capture_stands_on_the_floor_and_gets_no_invented_face(data):
    dancer = read_motion(data / "motion/aistpp/gBR_sBM_cAll_d05_mBR5_ch02.npz")
    teacher_m = staged(dancer, dancer).teacher.points_m
    assert 0 < np.median(np.nanmin(teacher_m[..., 1], axis=1)) < 0.1
    assert 1.2 < np.median(point(teacher_m, "head")[:, 1]) < 1.8
    assert np.isnan(point(teacher_m, "face")).all()
