import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from benchmarks.avatar import ARMS, LEGS, aim_errors_deg, measure, slides_mm, soles_m, turned, twists_deg
from eightcount.avatar.live import LiveFigures
from eightcount.avatar.skeleton import BONES, FIRST_ROTATION
from eightcount.avatar.solver import solve_track
from eightcount.capture.sources import read_sources
from eightcount.demo.faults import noisy, placed
from eightcount.demo.routine import routine_at
from eightcount.motion.files import read_motion
from eightcount.motion.skeleton import Joint
from eightcount.report.posing import centred, posed

FPS = 30
DANCE = routine_at(3 + np.arange(4 * FPS) / FPS)
STANDING_M = routine_at(np.zeros(1)).joints_m[0]
seeds = st.integers(0, 2**32 - 1)
few = settings(max_examples=30)


def live(joints_m):
    figures = LiveFigures()
    return np.array(
        [np.frombuffer(figures.pose(1, n / FPS, pose_m), "<f4") for n, pose_m in enumerate(joints_m)], float
    )


def shown(poses):
    seen = np.isfinite(poses[:, FIRST_ROTATION:].reshape(len(poses), -1, 4)).all(axis=(0, 2))
    return {bone for bone, is_seen in zip(BONES, seen, strict=True) if is_seen}


def with_straight_limbs(pose_m):
    pose_m = pose_m.copy()
    for top, middle, end in ((11, 13, 15), (12, 14, 16), (23, 25, 27), (24, 26, 28)):
        pose_m[middle] = (pose_m[top] + pose_m[end]) / 2
    return pose_m


@few
@given(turn_deg=st.floats(-180, 180), body_scale=st.floats(0.55, 1.2), is_live=st.booleans())
def test_the_bones_point_as_the_dancer_s_limbs_do(turn_deg, body_scale, is_live):
    joints_m = placed(DANCE, turn_deg=turn_deg, body_scale=body_scale, at_m=(2, -3)).joints_m
    poses = live(joints_m) if is_live else posed(joints_m, FPS, single_view=False)
    assert aim_errors_deg(poses, joints_m, ARMS).max() < 0.1
    # Legs give a little, to keep the feet planted.
    assert np.percentile(aim_errors_deg(poses, joints_m, LEGS), 95) < 8


@given(seeds)
def test_any_joints_at_all_give_true_rotations_and_the_arms_directions(seed):
    rng = np.random.default_rng(seed)
    joints_m = rng.normal(1, 0.5, (5, 33, 3))
    joints_m[1], joints_m[2] = 0, np.round(joints_m[2])
    joints_m[3, rng.random(33) < 0.3] = np.nan
    for poses in (live(joints_m), solve_track(joints_m, FPS)):
        sizes = np.linalg.norm(poses[:, FIRST_ROTATION:].reshape(5, -1, 4), axis=2)
        np.testing.assert_allclose(sizes[np.isfinite(sizes)], 1, atol=1e-3)
        assert shown(poses[[0, 4]]) == set(BONES)
        assert aim_errors_deg(poses[[0, 4]], joints_m[[0, 4]], ARMS).max() < 0.1


@few
@given(seed=seeds, axis=st.sampled_from("xyz"))
def test_straight_noisy_limbs_do_not_flip_through_a_whole_turn_cartwheel_or_somersault(seed, axis):
    turns = Rotation.from_euler(axis, np.arange(0, 370, 5)[:, None], degrees=True).as_matrix()
    joints_m = (with_straight_limbs(STANDING_M) - (0, 1, 0)) @ turns.transpose(0, 2, 1) + (0, 2, 0)
    poses = solve_track(joints_m + np.random.default_rng(seed).normal(0, 0.008, joints_m.shape), FPS)
    assert twists_deg(poses).max() < 40
    assert (turned(poses, "chest", (0, 0, 1)) * turns[:, :, 2]).sum(axis=1).min() > 0.9


@pytest.mark.parametrize("plane", [(1, 0, 0), (0, 0, 1), (0.7, 0, 0.7)])
def test_a_straight_arm_circles_overhead_without_a_flip(plane):
    angles = np.radians(np.arange(0, 365, 5))[:, None]
    along = np.sin(angles) * plane - np.cos(angles) * (0, 1, 0)
    joints_m = np.tile(STANDING_M, (len(angles), 1, 1))
    joints_m[:, Joint.L_PINKY : Joint.L_HIP] = np.nan
    for joint, reach_m in ((Joint.L_ELBOW, 0.28), (Joint.L_WRIST, 0.53)):
        joints_m[:, joint] = joints_m[:, Joint.L_SHOULDER] + reach_m * along
    assert twists_deg(solve_track(joints_m, FPS)).max() < 15


def test_elbows_and_knees_fold_on_their_hinges():
    poses = posed(DANCE.joints_m, FPS, single_view=False)
    for upper, lower, folds in (("l_upper_arm", "l_forearm", 1), ("r_thigh", "r_shin", -1)):
        along = turned(poses, lower, (0, -1, 0))
        sideways, onwards = ((along * turned(poses, upper, axis)).sum(axis=1) for axis in ((1, 0, 0), (0, 0, folds)))
        is_bent = np.hypot(sideways, onwards) > 0.5
        assert np.median(np.degrees(np.abs(np.arctan2(sideways, onwards)))[is_bent]) < 10


@few
@given(seed=seeds, body_scale=st.floats(0.55, 1.2), shins=st.floats(0.85, 1.15), hips=st.floats(0.7, 1.5))
def test_planted_feet_neither_slide_nor_sink_whatever_the_build_and_noise(seed, body_scale, shins, hips):
    joints_m = np.tile(STANDING_M, (2 * FPS, 1, 1))
    joints_m[:, Joint.L_HIP : Joint.L_KNEE, 0] *= hips
    joints_m[:, : Joint.L_ANKLE, 1] += 0.42 * (shins - 1)
    sway = np.sin(np.arange(2 * FPS) / 5)[:, None, None]
    joints_m[:, : Joint.L_KNEE] += sway * (0.08, 0, 0) - sway**2 * (0, 0.05, 0)
    joints_m[:, Joint.L_KNEE : Joint.L_ANKLE] += sway * (0.04, 0, 0) + sway**2 * (0, -0.025, 0.12)
    joints_m = body_scale * (joints_m + np.random.default_rng(seed).normal(0, 0.002, joints_m.shape))
    for poses in (live(joints_m)[10:], centred(posed(joints_m, FPS, single_view=False), FPS)):
        assert slides_mm(poses).max() < 0.5
        np.testing.assert_allclose(soles_m(poses)[..., 1].min(axis=1), 0, atol=0.001)


def test_a_jump_leaves_the_floor_and_a_glide_is_followed():
    jump_m, glide_m = (np.linspace(0, 1, FPS)[:, None, None] * way for way in ((0, 0.3, 0), (0.5, 0, 0)))
    assert soles_m(live(STANDING_M + jump_m))[:, :, -1, 1].min() > 0.25
    assert np.ptp(soles_m(live(STANDING_M + glide_m))[0, 0, :, 0]) > 0.43


def test_one_camera_s_dancer_sways_over_feet_that_stay():
    joints_m = np.tile(STANDING_M, (2 * FPS, 1, 1))
    joints_m[:, Joint.L_ANKLE :, 0] += 0.15 * np.sin(np.arange(2 * FPS) / 5)[:, None]
    poses = posed(joints_m, FPS, single_view=True)
    assert slides_mm(poses).max() < 0.5
    assert np.ptp(poses[:, 1]) > 0.25


def test_one_camera_s_moment_of_taking_the_front_for_the_back_is_no_flip():
    joints_m = noisy(DANCE, 0.01).joints_m.copy()
    joints_m[50:54] *= (-1, 1, -1)
    assert twists_deg(posed(joints_m, FPS, single_view=True)).max() < 36


@pytest.mark.parametrize(
    ("unseen", "hidden"),
    [
        ([Joint.L_WRIST], "l_forearm l_hand"),
        ([Joint.R_ELBOW], "r_upper_arm r_forearm r_hand"),
        ([Joint.L_ANKLE], "l_shin l_foot"),
        (range(Joint.L_HIP, 33), "hips spine l_thigh l_shin l_foot r_thigh r_shin r_foot"),
        (range(Joint.L_SHOULDER), "neck head"),
        ([*range(1, Joint.L_SHOULDER), *range(Joint.L_PINKY, Joint.L_HIP), *range(Joint.L_HEEL, 33)], ""),
        (range(33), " ".join(BONES)),
    ],
)
def test_what_was_not_seen_is_not_invented_and_comes_back_afterwards(unseen, hidden):
    joints_m = DANCE.joints_m[:30].copy()
    joints_m[10:20, list(unseen)] = np.nan
    for poses in (live(joints_m), solve_track(joints_m, FPS)):
        assert set(BONES) - shown(poses[10:20]) == set(hidden.split())
        assert shown(poses[20:]) == set(BONES)


def test_a_live_figure_has_the_dancer_s_size_and_place_and_a_track_s_rotations():
    child = placed(DANCE, body_scale=0.7, at_m=(2, -1)).joints_m
    poses, track = live(child), posed(child, FPS, single_view=False)
    np.testing.assert_allclose(poses[:, 1:4], child[:, Joint.L_HIP : Joint.L_KNEE].mean(axis=1), atol=1e-4)
    np.testing.assert_allclose(poses[:, 1:4] / poses[:, :1], track[:, 1:4], atol=0.05)
    np.testing.assert_allclose(poses[:, FIRST_ROTATION:], track[:, FIRST_ROTATION:], atol=0.06)


@pytest.mark.parametrize("name", ["aistpp/gBR_sBM_cAll_d05_mBR5_ch02.npz", "cmu_salsa/61_02.npz"])
def test_real_motion_capture_is_followed_on_planted_feet(data, name):
    measured = measure(read_motion(data / "motion" / name))
    assert measured.arms_deg.max() < 0.1
    assert np.percentile(measured.legs_deg, 99) < 12
    assert measured.twist_deg.max() < 70
    assert np.median(measured.slide_mm) < 0.1 < 1 < np.median(measured.dancers_slide_mm)
    assert measured.sunk_mm.max() < 5


def test_a_real_single_camera_capture_does_not_flip(data):
    measured = measure(read_sources([data / "video/solo/dim-room.mp4"])[0].motion)
    assert np.median(measured.arms_deg) < 2
    assert measured.twist_deg.max() < 36
