"""Synthetic keypoints have none of the real network's bias, so these test the geometry and not the accuracy."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.calibration import errors
from eightcount.demo.puppet import HEIGHT_M
from eightcount.motion.skeleton import LEFT_RIGHT_SWAP
from eightcount.rig.calibration.solve import calibrate
from eightcount.rig.cameras import Lens, Rig
from tests.rig.scenes import film, hidden, lenses_of, ring, walk


def solve(rig, tracks=None, *, known=True):
    tracks = tracks or film(rig)
    calibration = calibrate(tracks, HEIGHT_M, lenses_of(rig) if known else None)
    return calibration, errors(calibration.rig, rig, tracks, [camera.lag_s for camera in rig.cameras])


@pytest.mark.parametrize("bearing_deg", [35, 90, 150])
def test_two_cameras_are_found_with_their_lag_and_the_floor(bearing_deg):
    rig = ring(0, bearing_deg, lags_s=(0, 0.047))
    calibration, error = solve(rig)
    assert error["rotation"] < 0.01
    assert error["position"] < 0.12
    assert error["up"] < 1
    assert [camera.lag_s for camera in calibration.rig.cameras] == pytest.approx([0, 0.047], abs=0.003)
    assert calibration.rig.centres_m[:, 1] == pytest.approx(rig.centres_m[:, 1], abs=0.08)
    assert calibration.verdict.good


def test_the_room_is_centred_on_the_walk_with_z_towards_the_cameras():
    (left, _, left_z), (right, _, right_z) = solve(ring(60, 140))[0].rig.centres_m
    assert (left, right, left_z, right_z) == pytest.approx((-2.6, 2.6, 3.1, 3.1), abs=0.6)


def test_each_unknown_lens_gets_its_own_focal_length():
    cameras = (ring(0, 80, lens=Lens.ideal(1280, 720, focal_px)).cameras[n] for n, focal_px in enumerate((700, 1150)))
    calibration, error = solve(Rig(tuple(cameras)), known=False)
    assert [camera.lens.focal_px for camera in calibration.rig.cameras] == pytest.approx([700, 1150], rel=0.03)
    assert error["rotation"] < 0.015


def test_phones_started_by_hand_at_different_frame_rates_are_put_in_step():
    rig = ring(0, 70, 200, lags_s=(0, -3.21, 1.37))
    tracks = film(rig) | {"cam1": film(rig, fps=24, duration_s=8)["cam1"], "cam2": film(rig, fps=60)["cam2"]}
    assert solve(rig, tracks)[1]["lag"] < 4


def test_cameras_that_never_share_the_dancer_are_chained_through_a_third():
    rig = ring(0, 160, 80, lags_s=(0, 0.2, -0.1))
    tracks = film(rig, duration_s=16)
    tracks |= {"cam0": hidden(tracks["cam0"], slice(225, None)), "cam1": hidden(tracks["cam1"], slice(255))}
    error = solve(rig, tracks)[1]
    assert error["rotation"] < 0.015
    assert error["lag"] < 5


def test_eight_cameras_are_solved_together():
    assert solve(ring(*range(0, 360, 45)))[1]["rotation"] < 0.01


def test_a_ten_minute_walk_is_solved():
    rig = ring(0, 80, lags_s=(0, 0.5))
    calibration, error = solve(rig, film(rig, duration_s=600, fps=15))
    assert error["rotation"] < 0.01
    assert calibration.verdict.duration_s > 550


@pytest.mark.parametrize("roll_deg", [12, 90, 180])
def test_a_crooked_sideways_or_upside_down_camera_does_not_tip_the_room(roll_deg):
    first, second = ring(0, 80, distance_m=4.5).cameras
    error = solve(Rig((first.nudged(roll_rad=np.radians(roll_deg)), second)))[1]
    assert error["up"] < 1


def test_swapped_sides_in_a_fifth_of_the_frames_do_no_harm():
    rig = ring(0, 80)
    tracks = film(rig)
    swapped = np.flatnonzero(np.arange(360) % 60 < 12)
    for values in (tracks["cam1"].keypoints_px, tracks["cam1"].world_m):
        values[swapped] = values[swapped][:, LEFT_RIGHT_SWAP]
    assert solve(rig, tracks)[1]["rotation"] < 0.012


def test_a_child_gives_the_same_rig_as_an_adult():
    rig = ring(0, 80, distance_m=3)
    tracks = film(rig, lambda times_s: 0.65 * walk(times_s))
    assert errors(calibrate(tracks, 0.65 * HEIGHT_M, lenses_of(rig)).rig, rig, tracks, (0, 0))["position"] < 0.1


def test_a_lens_measured_at_another_size_is_scaled_to_the_video():
    rig = ring(0, 80)
    full_hd = {name: lens.for_picture(1920, 1080, source=name) for name, lens in lenses_of(rig).items()}
    assert calibrate(film(rig), HEIGHT_M, full_hd).rig.cameras[0].lens.focal_px == pytest.approx(900)


@pytest.mark.parametrize(
    ("bearing_deg", "options", "words"),
    [
        (80, {"duration_s": 3}, "shared only 3 s"),
        (80, {"movement": lambda times_s: walk(times_s, reach_m=0)}, "stayed on one spot"),
        (175, {}, "nearly in line"),
    ],
)
def test_a_weak_take_is_called_rough_with_the_reason(bearing_deg, options, words):
    rig = ring(0, bearing_deg)
    verdict = solve(rig, film(rig, **options))[0].verdict
    assert not verdict.good
    assert words in " ".join(verdict.warnings)


def test_a_camera_knocked_halfway_through_is_not_called_good():
    rig = ring(0, 80)
    knocked = Rig((rig.cameras[0], rig.cameras[1].nudged(roll_rad=0.06, tilt_rad=0.01)))
    before, after = film(rig), film(knocked)["cam1"]
    pixels = np.concatenate([before["cam1"].keypoints_px[:180], after.keypoints_px[180:]])
    assert not solve(rig, before | {"cam1": replace(after, keypoints_px=pixels)})[0].verdict.good


def test_the_guide_points_at_floor_not_yet_walked_until_it_is_covered():
    rig = ring(0, 80, distance_m=5)
    small = solve(rig, film(rig, lambda times_s: walk(times_s, reach_m=0.3)))[0].coverage
    large = solve(rig, film(rig, lambda times_s: walk(times_s, reach_m=1.3), duration_s=25))[0].coverage
    assert np.hypot(*small.next_m) > 1
    assert small.share < 0.5 < large.share
    assert large.next_m is None


def test_a_camera_that_follows_a_bystander_for_a_while_is_named_and_outvoted():
    rig = ring(0, 80, 200)
    tracks, other = film(rig), film(rig, lambda times_s: walk(times_s + 100))["cam2"]
    tracks["cam2"].keypoints_px[:100], tracks["cam2"].world_m[:100] = other.keypoints_px[:100], other.world_m[:100]
    calibration, error = solve(rig, tracks)
    assert "from cam2 often disagrees" in " ".join(calibration.verdict.warnings)
    assert error["rotation"] < 0.015
