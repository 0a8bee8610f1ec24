from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eightcount.motion.filters import low_pass
from eightcount.motion.skeleton import Joint
from eightcount.rig.denoise import denoised
from eightcount.rig.lags import estimate_lags, measure_drift
from eightcount.rig.triangulation import triangulate
from eightcount.vectors import length
from tests.rig.stage import bystander, dancer, error_mm, make_rig, view

TIMES_S = np.arange(15, 105) / 30
FRAMES_S = np.arange(120) / 30


def views_of(person, rig=None, **options):
    cameras = (rig or make_rig()).cameras
    return [view(camera, person, FRAMES_S, seed=seed, **options) for seed, camera in enumerate(cameras)]


@given(st.sampled_from([24, 30, 34.5, 60]), st.floats(0, 0.04))
def test_cameras_are_paired_by_time_whatever_their_rates(fps, phase_s):
    first, second = make_rig().cameras
    views = [view(first, dancer(), FRAMES_S), view(second, dancer(), np.arange(phase_s, 4, 1 / fps))]
    motion = triangulate(views, TIMES_S)
    assert motion.seen.all()
    assert error_mm(motion.joints_m, dancer()(TIMES_S)) < 3


def test_a_view_of_someone_else_is_outvoted():
    rig = make_rig(-50, 0, 50, 120)
    views = views_of(dancer(), rig, noise_px=1)
    views[1] = view(rig.cameras[1], bystander(at_m=(0.5, 0.3)), FRAMES_S)
    motion = triangulate(views, TIMES_S)
    assert motion.seen.mean() > 0.98
    assert error_mm(motion.joints_m, dancer()(TIMES_S)) < 15


def test_two_cameras_that_disagree_about_a_joint_leave_it_unseen():
    views = views_of(dancer())
    views[0].rays[30:90, Joint.L_WRIST] = views[0].rays[30:90, Joint.L_ANKLE]
    seen = triangulate(views, FRAMES_S).seen
    assert not seen[30:90, Joint.L_WRIST].any()
    assert seen[:, Joint.L_ELBOW].all()


@pytest.mark.parametrize(("lost_frames", "bridged"), [(3, True), (60, False)])
def test_a_short_gap_is_bridged_and_a_long_one_is_unseen(lost_frames, bridged):
    views = views_of(dancer())
    gap = slice(40, 40 + lost_frames)
    views[1].confidence[gap, Joint.R_WRIST] = 0
    motion = triangulate(views, FRAMES_S)
    assert (motion.seen[gap, Joint.R_WRIST] == bridged).all()
    assert ((motion.confidence > 0) == motion.seen).all()


def test_a_joint_that_no_camera_saw_outright_is_not_guessed():
    views = views_of(dancer())
    for each in views:
        each.confidence[:, Joint.L_KNEE :] = 0.3
    assert not triangulate(views, TIMES_S).seen[:, Joint.L_KNEE :].any()


def test_bones_keep_their_length_through_noise():
    joints_m = triangulate(views_of(dancer(), noise_px=3), TIMES_S).joints_m
    for inner, outer in [(Joint.L_ELBOW, Joint.L_WRIST), (Joint.R_HIP, Joint.R_KNEE)]:
        assert np.nanstd(length(joints_m[:, inner] - joints_m[:, outer])) < 0.004


def test_hits_keep_their_sharpness_and_their_time_when_cameras_take_turns():
    times_s = np.arange(480) / 30
    views = [view(camera, dancer(), times_s[n::2], noise_px=1) for n, camera in enumerate(make_rig().cameras)]
    found, true = (
        length(np.diff(low_pass(joints_m[3:-3, Joint.R_WRIST], 30, 4.5), 2, axis=0))
        for joints_m in (triangulate(views, times_s).joints_m, dancer()(times_s))
    )
    hits = true > np.quantile(true, 0.9)
    assert found[hits].mean() / true[hits].mean() == pytest.approx(1, abs=0.05)
    assert np.correlate(found, true[5:-5]).argmax() == 5


def test_the_filter_calms_a_held_pose_and_leaves_a_hit_alone():
    held_m = np.random.default_rng(0).normal(0, 0.002, (120, 1, 3))
    assert np.diff(denoised(held_m, 30), axis=0).std() < 0.4 * np.diff(held_m, axis=0).std()
    hit_m = np.clip(np.arange(120) - 60, 0, 3)[:, None, None] * np.array([0.15, 0, 0])
    assert np.abs(denoised(hit_m, 30) - hit_m).max() < 0.003


def test_a_long_take_has_no_seams():
    times_s = np.arange(2100) / 240
    views = [view(camera, dancer(), np.arange(0, 9, 1 / 60)) for camera in make_rig().cameras]
    assert length(triangulate(views, times_s).joints_m - dancer()(times_s)).max() < 0.02


@given(st.floats(-0.25, 0.25))
def test_a_lag_is_found_to_a_fraction_of_a_frame(lag_s):
    first, second = make_rig().cameras
    views = [
        view(first, dancer(), FRAMES_S, noise_px=1),
        view(second, dancer(), FRAMES_S, noise_px=1, lag_s=lag_s, seed=1),
    ]
    lags_s = estimate_lags(views, [None, None])
    assert min(lags_s) == 0
    assert lags_s[1] - lags_s[0] == pytest.approx(lag_s, abs=0.008)


def test_a_stated_lag_is_kept_and_the_others_count_from_it():
    cameras = make_rig(-50, 0, 50).cameras
    views = [view(each, dancer(), FRAMES_S, lag_s=lag_s) for each, lag_s in zip(cameras, (0.1, 0.2, 0.05), strict=True)]
    assert estimate_lags(views, [0.1, None, None]) == pytest.approx([0.1, 0.2, 0.05], abs=0.005)


def test_someone_standing_still_or_unseen_tells_no_lag():
    views = views_of(bystander(), noise_px=1)
    assert None in estimate_lags(views, [None, None])
    nothing = replace(views[1], times_s=FRAMES_S[:0], rays=views[1].rays[:0], confidence=views[1].confidence[:0])
    assert estimate_lags([views[0], nothing], [None, None]) == [0, None]


@pytest.mark.parametrize("rate", [0.0, 0.001])
def test_a_clock_that_drifts_is_measured(rate):
    def repeating(times_s):
        return np.concatenate([dancer()(lap_s - lap_s[0] // 15 * 15) for lap_s in np.array_split(times_s, 60)])

    times_s, (first, second) = np.arange(900) / 15, make_rig().cameras
    drifting = view(second, repeating, times_s, noise_px=1, lag_s=rate * (times_s - 30), seed=1)
    found = measure_drift(drifting, view(first, repeating, times_s, noise_px=1))
    assert found == pytest.approx((rate, -30 * rate), rel=0.15)
