"""Each feature against a case worked by hand. At 120 bpm a count is 0.5 s, and an eight 4 s."""

from dataclasses import replace

import numpy as np
import pytest

from eightcount.demo.salsa import Style, salsa_couple
from eightcount.motion.skeleton import Joint
from eightcount.together.couples.features import FEATURES
from eightcount.together.couples.review import review_couple

LEADER = Style(late_s=(0.02, -0.05, 0.09, -0.13), step_m=0.3)
FOLLOWER = Style(late_s=(0.07, 0.11, -0.03, -0.16), step_m=0.2)
SWING_S = 0.8


def overlap(apart_s):
    """The integral of the product of two squared-sine bumps of height 1 that are this far apart."""
    share = abs(apart_s) / SWING_S
    return SWING_S * ((1 - share) * (2 + np.cos(2 * np.pi * share)) / 8 + 3 * np.sin(2 * np.pi * share) / (16 * np.pi))


def correlation(*apart_s):
    """Of two bumps each, in six counts."""
    mean_squared = (SWING_S / 3) ** 2
    return (sum(map(overlap, apart_s)) / 3 - mean_squared) / (2 * overlap(0) / 3 - mean_squared)


def speed_change(step_m):
    """Up to the peak speed and down again, twice. A squared sine's peak is twice its mean."""
    return 4 * 2 * step_m / SWING_S


WORKED = {
    "leader_rhythm_error_1_ms": 20,
    "follower_rhythm_error_1_ms": 70,
    "leader_rhythm_error_3_ms": 50,
    "follower_rhythm_error_3_ms": 110,
    "leader_rhythm_error_5_ms": 90,
    "follower_rhythm_error_5_ms": 30,
    "leader_rhythm_error_7_ms": 130,
    "follower_rhythm_error_7_ms": 160,
    "foot_correlation_1_3": correlation(0.05, 0.16),
    "foot_correlation_5_7": correlation(0.12, 0.03),
    "time_difference_1_ms": 50,
    "time_difference_3_ms": 160,
    "time_difference_5_ms": 120,
    "time_difference_7_ms": 30,
    # Below, each right foot is made to go half as far.
    "leader_left_foot_travel_m": 0.6,
    "leader_right_foot_travel_m": 0.3,
    "leader_left_foot_speed_change_m_s": speed_change(0.3),
    "leader_right_foot_speed_change_m_s": speed_change(0.15),
    "follower_left_foot_travel_m": 0.4,
    "follower_right_foot_travel_m": 0.2,
    "follower_left_foot_speed_change_m_s": speed_change(0.2),
    "follower_right_foot_speed_change_m_s": speed_change(0.1),
    "leader_right_hand_to_hips_m": 0.5,
    "leader_left_hand_to_hips_m": 0.65,
    "follower_right_hand_to_hips_m": 0.25,
    "follower_left_hand_to_hips_m": 1.0,
    "bpm": 120,
}


def shaped(motion, right_m, left_m):
    """Each hand is this far from the hips, on the diagonal of a 3-4-5 triangle."""
    joints_m = motion.joints_m.copy()
    hips_m = joints_m[:, [Joint.L_HIP, Joint.R_HIP]].mean(axis=1)
    joints_m[:, Joint.R_WRIST] = hips_m + right_m * np.array([0.6, 0.8, 0])
    joints_m[:, Joint.L_WRIST] = hips_m + left_m * np.array([0, 0.6, 0.8])
    joints_m[:, Joint.R_ANKLE, 2] /= 2
    return replace(motion, joints_m=joints_m)


@pytest.fixture(scope="module")
def window():
    leader, follower, grid = salsa_couple(LEADER, FOLLOWER, bpm=120, eights=3)
    return review_couple(shaped(leader, 0.5, 0.65), shaped(follower, 0.25, 1), grid=grid).to_json()["windows"][1]


def test_a_window_has_the_27_features_in_order_and_its_place(window):
    assert list(window["features"]) == list(WORKED) == list(FEATURES)
    assert len(FEATURES) == 27
    assert (window["counts"], window["start_s"], window["end_s"]) == ([9, 16], 5.5, 9.5)
    assert window["lateness_ms"] == {"leader": [20, -50, 90, -130], "follower": [70, 110, -30, -160]}


@pytest.mark.parametrize("name", WORKED)
def test_a_feature_has_its_worked_value(window, name):
    # Smoothing leaves a slight ripple beside each step, which counts as change of speed.
    share = 0.025 if "speed_change" in name else 0.01
    assert window["features"][name] == pytest.approx(WORKED[name], rel=share, abs=1 if name.endswith("_ms") else 0)


def test_features_do_not_depend_on_the_place_in_the_room():
    leader, follower, grid = salsa_couple(LEADER, FOLLOWER)
    turn = np.array([[0.6, 0, 0.8], [0, 1, 0], [-0.8, 0, 0.6]])
    moved = [replace(each, joints_m=each.joints_m @ turn + (3, 0, -2)) for each in (leader, follower)]
    here, there = (review_couple(*pair, grid=grid).windows[1].features for pair in ((leader, follower), moved))
    assert there == pytest.approx(here)


def test_feet_that_move_at_opposite_times_have_no_correlation():
    leader, follower, grid = salsa_couple(follower=Style(swing_counts=1), leader=Style(swing_counts=1), bpm=120)
    follower = replace(follower, times_s=follower.times_s + 0.3)
    window = review_couple(leader, follower, grid=grid).to_json()["windows"][1]
    assert window["tracking"] < 0
    assert window["features"]["foot_correlation_1_3"] == 0


def test_what_was_not_seen_is_null_with_its_reason_and_the_rest_stays():
    leader, follower, grid = salsa_couple(bpm=120)
    whole = review_couple(leader, follower, grid=grid).to_json()["windows"]
    follower.joints_m[(follower.times_s > 6.3) & (follower.times_s < 9), Joint.L_ANKLE] = np.nan
    leader.joints_m[:, Joint.R_WRIST] = np.nan
    window = review_couple(leader, follower, grid=grid).to_json()["windows"][1]
    reasons = {each["reason"]: each["features"] for each in window["not_scored"]}
    assert reasons == {
        "The follower's left foot was not seen.": [
            "follower_rhythm_error_5_ms",
            "follower_rhythm_error_7_ms",
            "foot_correlation_5_7",
            "time_difference_5_ms",
            "time_difference_7_ms",
            "follower_left_foot_travel_m",
            "follower_left_foot_speed_change_m_s",
        ],
        "The leader's right hand or a hip was not seen.": ["leader_right_hand_to_hips_m"],
    }
    nulls = {name: None for names in reasons.values() for name in names}
    assert window["features"] == pytest.approx(whole[1]["features"] | nulls, abs=0.01)


def test_a_step_that_was_not_taken_is_not_guessed():
    leader, follower, grid = salsa_couple(follower=Style(step_m=0))
    window = review_couple(leader, follower, grid=grid).to_json()["windows"][1]
    assert window["features"]["follower_rhythm_error_3_ms"] is None
    assert window["features"]["follower_left_foot_travel_m"] == 0
    assert "The follower's right foot made no step near 3." in [each["reason"] for each in window["not_scored"]]


def test_a_joint_that_jumps_for_a_frame_adds_no_travel():
    leader, follower, grid = salsa_couple(bpm=120, fps=60)
    leader.joints_m[480, Joint.L_ANKLE] += (0.8, 0, 0)
    features = review_couple(leader, follower, grid=grid).windows[1].features
    assert features["leader_left_foot_travel_m"] == pytest.approx(0.6, abs=0.01)
