import numpy as np
import pytest

from eightcount.capture.video import track_dancer
from eightcount.demo.figure import LOOKS
from eightcount.demo.puppet import TORSO_M
from eightcount.demo.render import camera_facing_dancer, render
from eightcount.demo.routine import FPS, teacher_motion
from eightcount.film import write_film
from eightcount.motion.skeleton import Joint
from eightcount.vision.pose import BODY_JOINTS

CAMERA = camera_facing_dancer()
STANDING_M = teacher_motion().joints_m[:1]


def picture_of(*dancers):
    return next(render(CAMERA, dancers))


@pytest.mark.parametrize(("bearing_deg", "look"), [(0, 1), (-35, 4)])
def test_the_pose_network_finds_the_joints_that_were_drawn(tmp_path, bearing_deg, look):
    camera, joints_m = camera_facing_dancer(bearing_deg), teacher_motion().between(11, 14.5).joints_m
    write_film(tmp_path / "take.mp4", render(camera, [(joints_m, LOOKS[look])]), FPS)
    errors_px = np.linalg.norm(track_dancer(tmp_path / "take.mp4").keypoints_px - camera.project(joints_m), axis=-1)
    torso_px = camera.lens.focal_px * TORSO_M / np.linalg.norm(camera.centre_m[::2])
    assert errors_px[:, BODY_JOINTS].mean() < 0.06 * torso_px


def test_the_nearer_dancer_hides_the_other_in_either_order():
    near, far = (STANDING_M, LOOKS[0]), (STANDING_M - (0, 0, 1), LOOKS[3])
    x, y = CAMERA.project(STANDING_M[0, [Joint.L_SHOULDER, Joint.R_HIP]].mean(axis=0)).astype(int)
    assert tuple(picture_of(near, far)[y, x]) == tuple(picture_of(far, near)[y, x]) == LOOKS[0].shirt


def test_a_dancer_who_is_unseen_or_behind_the_camera_is_not_drawn():
    there, unseen, behind = render(
        CAMERA, [(np.concatenate([STANDING_M, STANDING_M * np.nan, np.add(STANDING_M, (0, 0, 5))]), LOOKS[0])]
    )
    empty = picture_of((STANDING_M * np.nan, LOOKS[0]))
    assert (unseen == empty).all()
    assert (behind == empty).all()
    assert (there != empty).any()
