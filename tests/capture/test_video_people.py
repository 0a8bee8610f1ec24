"""Who is tracked. The scenes are synthetic, so that the truth is known in every frame."""

from dataclasses import replace

import numpy as np
import pytest

from eightcount.capture.video import track_dancer
from eightcount.demo.figure import LOOKS
from eightcount.demo.render import camera_facing_dancer, render
from eightcount.demo.routine import routine_at
from eightcount.motion.skeleton import Joint
from eightcount.vision.pose import BODY_JOINTS
from tests.vision.films import QUICK, write_video

FPS = 15
CAMERA = camera_facing_dancer(width_px=640, height_px=360)
RED, YELLOW, GREEN, BLUE, _ = LOOKS


def times(duration_s):
    return np.arange(round(duration_s * FPS)) / FPS


def dancing(times_s, from_s=4.0):
    return routine_at(times_s + from_s).joints_m


def standing(times_s):
    return np.repeat(dancing(np.zeros(1), from_s=0), len(times_s), axis=0)


def seated(times_s):
    joints_m = standing(times_s)
    thigh_m = joints_m[0, Joint.L_HIP, 1] - joints_m[0, Joint.L_KNEE, 1]
    joints_m[:, : Joint.L_KNEE] -= (0, thigh_m, thigh_m)
    return joints_m


def placed(joints_m, x_m=0.0, z_m=0.0):
    """Either coordinate may be one value a frame; NaN takes the person away."""
    return joints_m + np.stack(np.broadcast_arrays(x_m, np.zeros(len(joints_m)), z_m), axis=1)[:, None]


def follow(tmp_path, dancer, *others, camera=CAMERA, change=lambda picture, time_s: picture):
    """For each frame, whether the track is on the dancer, and whether it is on anything else."""
    pictures = (change(picture, row / FPS) for row, picture in enumerate(render(camera, [dancer, *others])))
    write_video(tmp_path / "take.mp4", pictures, fps=FPS, options=QUICK)
    found_px, true_px = track_dancer(tmp_path / "take.mp4").keypoints_px, camera.project(dancer[0])
    height_px = np.nanmedian(np.ptp(true_px[..., 1], axis=1))
    right = np.median(np.linalg.norm(found_px - true_px, axis=2)[:, BODY_JOINTS], axis=1) < 0.08 * height_px
    return right, ~right & np.isfinite(found_px[:, 0, 0])


@pytest.mark.parametrize(("x_m", "distance_m"), [(0, 10), (5, 14)])
def test_a_dancer_240_or_170_pixels_tall_in_1080p_is_found(tmp_path, x_m, distance_m):
    camera = camera_facing_dancer(distance_m=distance_m, width_px=1920, height_px=1080)
    right, _ = follow(tmp_path, (placed(dancing(times(1)), x_m), RED), camera=camera)
    assert right.all()


@pytest.mark.parametrize("still", [seated, standing])
def test_the_dancer_is_picked_over_a_nearer_more_central_onlooker(tmp_path, still):
    times_s = times(4)
    right, _ = follow(tmp_path, (placed(dancing(times_s), 1.8, -1.5), RED), (placed(still(times_s), -0.3), BLUE))
    assert right.mean() > 0.95


def test_a_dancer_who_comes_in_late_takes_over_from_an_onlooker(tmp_path):
    times_s = times(7.5)
    dancer = placed(dancing(times_s), np.where(times_s < 3, np.nan, 0.8))
    right, wrong = follow(tmp_path, (dancer, RED), (placed(seated(times_s), -1.2), BLUE))
    assert right[times_s > 4.2].all()
    assert not wrong.any()


@pytest.mark.parametrize(
    ("z_m", "speed_m_s", "look"),
    [
        (1.2, 1.0, BLUE),
        (0.4, 1.2, GREEN),
        (0.4, 0.7, YELLOW),
        (-0.6, 1.0, BLUE),
        (0.4, 1.0, replace(RED, shirt=(180, 70, 70))),
    ],
    ids=["near the camera", "just in front", "slowly", "behind", "dressed much the same"],
)
def test_the_track_does_not_leave_with_a_passer_by(tmp_path, z_m, speed_m_s, look):
    times_s = times(7)
    passer = placed(standing(times_s), speed_m_s * (times_s - 3.5), z_m)
    right, wrong = follow(tmp_path, (dancing(times_s), RED), (passer, look))
    assert wrong.sum() <= 2
    assert right[np.abs(times_s - 3.5) > 1.2].all()


def test_identical_twins_who_change_places_are_not_spliced(tmp_path):
    times_s = times(7)
    x_m = np.interp(times_s, (3, 5.5), (-0.4, 0.7))
    twins = [placed(dancing(times_s), x_m), placed(dancing(times_s), 0.9 - (x_m + 0.4) * 1.3, 0.1)]
    right, wrong = follow(tmp_path, *((twin, RED) for twin in twins))
    apart = np.abs(times_s - 4.25) > 0.75
    assert sorted([right[apart].any(), wrong[apart].any()]) == [False, True]


def test_a_teacher_who_steps_beside_the_dancer_does_not_take_the_track(tmp_path):
    times_s = times(5)
    teacher = placed(standing(times_s), np.interp(times_s, (1, 3), (3, 0.75)))
    right, wrong = follow(tmp_path, (dancing(times_s), RED), (teacher, GREEN))
    assert not wrong.any()
    assert right.mean() > 0.85


def test_the_same_dancer_is_taken_up_again_after_leaving_and_a_stand_in_is_not(tmp_path):
    times_s = times(7.5)
    dancer = placed(dancing(times_s), np.select([times_s < 3, times_s < 5.5], [0, np.nan], 1.2))
    stand_in = placed(dancing(times_s, 9), np.where((times_s > 3.6) & (times_s < 5), 0, np.nan))
    right, wrong = follow(tmp_path, (dancer, RED), (stand_in, BLUE))
    assert right[(times_s < 3) | (times_s > 6.1)].all()
    assert not wrong.any()


def test_a_change_of_light_is_not_a_change_of_dancer(tmp_path):
    def stage_light(picture, time_s):
        return (picture * [(1, 1, 1), (0.35, 0.6, 1), (1, 0.45, 0.4)][int(time_s) % 3]).astype(np.uint8)

    right, _ = follow(tmp_path, (dancing(times(4)), YELLOW), change=stage_light)
    assert right.all()


def test_halves_that_favour_different_people_are_not_spliced(tmp_path):
    times_s = times(9)
    first = placed(dancing(times_s, 3)[np.minimum(np.arange(len(times_s)), 5 * FPS)], -1)
    second = placed(dancing(times_s, -3.5), 1)
    right, wrong = follow(tmp_path, (first, RED), (second, BLUE))
    assert not wrong.any()
    assert right.mean() > 0.95
