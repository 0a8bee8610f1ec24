"""On a synthetic walk."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from eightcount.motion.skeleton import Joint
from eightcount.rig.calibration.coverage import dance_area
from eightcount.rig.cameras import Camera, Rig
from eightcount.rig.headset_room import align
from eightcount.vectors import unit
from eightcount.vision.frame import inside
from tests.rig.scenes import WEBCAM, ring, walk

TIMES_S = np.arange(0, 4, 0.07)
EARS = [Joint.L_EAR, Joint.R_EAR]
FAR_M = np.array([[2.0, 1, 0], [0, 1, 2]])


def standing(times_s):
    return walk(np.zeros_like(times_s))


def heads(yaw_rad, shift_m, movement=walk, *, late_s=0.0, askew_rad=0.0):
    """As a headset with that origin reports the head, and as cameras with noise, a delay and a bias do."""
    joints_m, back = movement(TIMES_S), Rotation.from_euler("y", -yaw_rad)
    eyes_m = joints_m[:, [Joint.L_EYE, Joint.R_EYE]].mean(axis=1)
    ahead = unit(eyes_m - joints_m[:, EARS].mean(axis=1))
    ears_m = movement(TIMES_S - late_s)[:, EARS]
    middles_m = ears_m.mean(axis=1, keepdims=True)
    ears_m = middles_m + (ears_m - middles_m) @ Rotation.from_euler("y", askew_rad).as_matrix()
    ears_m += np.random.default_rng(0).normal(0, 0.01, ears_m.shape)
    return np.c_[TIMES_S, back.apply(eyes_m - shift_m), back.apply(ahead)], np.c_[TIMES_S, ears_m.reshape(-1, 6)]


def error_m(found, yaw_rad, shift_m):
    own_m = Rotation.from_euler("y", -yaw_rad).apply(FAR_M - shift_m)
    return np.linalg.norm(found.to_room(own_m) - FAR_M, axis=1).max()


@settings(max_examples=20, deadline=None)
@given(st.floats(-3.2, 3.2), st.tuples(*[st.floats(-5, 5)] * 3), st.floats(0, 0.25), st.sampled_from([walk, standing]))
def test_any_origin_is_found_whether_the_wearer_moves_or_stands(yaw_rad, shift_m, late_s, movement):
    assert error_m(align(*heads(yaw_rad, shift_m, movement, late_s=late_s)), yaw_rad, shift_m) < 0.07


def test_a_walk_outweighs_a_misjudged_heading_even_after_the_wearer_has_stopped():
    still = heads(1, (1, 0, 2), standing, askew_rad=0.25)
    walked = align(*heads(1, (1, 0, 2), askew_rad=0.25))
    assert abs(align(*still).yaw_rad - 1) > 0.2
    assert align(*still, walked).yaw_rad == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize(("yaw_rad", "shift_m"), [(2, (1, 0, 2)), (1, (2, 0, 2))])
def test_an_origin_that_moved_without_notice_is_found_afresh(yaw_rad, shift_m):
    before = align(*heads(1, (1, 0, 2)))
    assert error_m(align(*heads(yaw_rad, shift_m, standing), before), yaw_rad, shift_m) < 0.07


def test_a_few_wild_poses_are_left_out():
    worn, seen = heads(1, (1, 0, 2))
    seen[20:24, [1, 4]] += 1
    assert error_m(align(worn, seen), 1, (1, 0, 2)) < 0.07


def test_another_persons_head_or_too_little_of_ones_own_aligns_nothing():
    worn, seen = heads(1, (1, 0, 2))
    assert align(worn, heads(1, (1, 0, 2), standing)[1]) is None
    assert align(worn[:3], seen) is align(worn, seen[:0]) is align(worn, seen[::10]) is None


def test_the_dance_area_ends_where_a_camera_loses_a_tall_dancers_head_or_feet():
    rig = ring(50, 130)
    area = dance_area(rig)
    bearings = np.linspace(0, 2 * np.pi, len(area.reach_m), endpoint=False)

    def is_seen(beyond_m):
        places_m = area.middle_m + (area.reach_m + beyond_m)[:, None] * np.c_[np.sin(bearings), np.cos(bearings)]
        ends_m = np.stack([np.insert(places_m, 1, y_m, axis=1) for y_m in (0, 1.85)])
        return inside(rig.project(ends_m), (1280, 720)).all(axis=(0, 1))

    assert is_seen(0).all()
    assert not is_seen(0.06)[area.reach_m < 3.4].any()
    assert np.linalg.norm(area.middle_m) < 1
    assert area.front_rad == pytest.approx(np.pi / 2, abs=0.02)


def test_cameras_that_look_apart_have_no_dance_area():
    cameras = [Camera.aimed(f"{x}", WEBCAM, np.array([x, 1, 0]), np.array([2 * x, 1, 0])) for x in (-1, 1)]
    assert dance_area(Rig(tuple(cameras))) is None
