from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from eightcount.errors import BadInputError
from eightcount.rig.cameras import Lens
from tests.rig.scenes import WEBCAM, ring

POINTS_M = np.random.default_rng(0).uniform((-1, 0, -1), (1, 1.8, 1), (50, 3))
OFF_CENTRE = replace(WEBCAM, matrix=np.array([[900.0, 0, 650], [0, 905, 340], [0, 0, 1]]))
CAMERA = ring(30, lens=OFF_CENTRE).cameras[0]


def test_projection_agrees_with_opencv():
    expected, _ = cv2.projectPoints(
        POINTS_M, cv2.Rodrigues(CAMERA.rotation)[0], CAMERA.translation_m, OFF_CENTRE.matrix, OFF_CENTRE.distortion
    )
    np.testing.assert_allclose(CAMERA.project(POINTS_M), expected.reshape(-1, 2), atol=1e-6)


@given(x=st.floats(0, 1279), y=st.floats(0, 719), k1=st.floats(-0.33, 0.2))
def test_a_pixels_ray_projects_back_onto_it_even_in_a_wide_lenss_corner(x, y, k1):
    camera = replace(CAMERA, lens=replace(WEBCAM, distortion=np.array([k1, 0.1, 0, 0, 0])))
    pixel = np.array([x, y])
    np.testing.assert_allclose(camera.project(camera.centre_m + 3 * camera.rays(pixel)), pixel, atol=0.05)


def test_what_is_behind_the_camera_or_unseen_is_nan():
    assert np.isnan(CAMERA.project(CAMERA.centre_m - CAMERA.rotation[2])).all()
    assert np.isnan(CAMERA.rays(np.array([[np.nan, np.nan]]))).all()


def test_a_smaller_video_scales_about_the_pictures_corner():
    small = CAMERA.for_picture(640, 360)
    np.testing.assert_allclose(small.project(POINTS_M), (CAMERA.project(POINTS_M) + 0.5) / 2 - 0.5)


def test_a_codecs_padding_moves_no_pixel():
    lens = Lens.ideal(1088, 1920).for_picture(1080, 1920, source="cam")
    assert (lens.width_px, lens.matrix[0, 2]) == (1080, 543.5)


def test_a_picture_of_another_shape_is_refused():
    with pytest.raises(BadInputError, match=r"cam0: its picture is 640x480.*1280x720"):
        CAMERA.for_picture(640, 480)


@pytest.mark.parametrize("roll_deg", [90, -90])
def test_a_sideways_camera_fits_its_video_turned_upright(roll_deg):
    sideways = CAMERA.nudged(roll_rad=np.radians(roll_deg))
    x, y = sideways.project(POINTS_M).T
    turned_px = np.c_[719 - y, x] if roll_deg > 0 else np.c_[y, 1279 - x]
    np.testing.assert_allclose(sideways.for_picture(720, 1280).project(POINTS_M), turned_px, atol=1e-6)


def test_an_upright_camera_that_now_films_in_portrait_is_refused():
    with pytest.raises(BadInputError, match="turned since"):
        CAMERA.for_picture(720, 1280)


def test_a_lens_measured_in_landscape_serves_in_portrait():
    lens = WEBCAM.for_picture(1080, 1920, source="phone")
    assert (lens.focal_px, *lens.matrix[:2, 2], lens.distortion[0]) == pytest.approx((1350, 539.5, 959.5, -0.1))


def test_nudges_go_the_way_they_are_named():
    ahead_m = CAMERA.centre_m + CAMERA.rotation[2]
    x, y = CAMERA.project(ahead_m)
    assert CAMERA.nudged(pan_rad=0.1).project(ahead_m)[0] < x - 80
    assert CAMERA.nudged(tilt_rad=0.1).project(ahead_m)[1] > y + 80
    assert CAMERA.nudged(roll_rad=0.1).rotation[0, 1] < -0.09
    moved = CAMERA.nudged(move_m=(0, 0.2, 0), pan_rad=1)
    np.testing.assert_allclose(moved.centre_m - CAMERA.centre_m, (0, 0.2, 0), atol=1e-12)


@given(seed=st.integers(0, 1000), scale=st.floats(0.2, 5))
def test_changing_the_rooms_frame_changes_no_picture(seed, scale):
    rig, turn, shift_m = ring(0, 80), Rotation.random(rng=seed), np.array([1.0, -2, 3])
    moved = rig.in_frame(turn.as_matrix(), shift_m, scale)
    np.testing.assert_allclose(moved.project(scale * turn.apply(POINTS_M) + shift_m), rig.project(POINTS_M))
