from dataclasses import replace

import numpy as np
import pytest

from eightcount.demo.puppet import HEIGHT_M
from eightcount.motion.skeleton import LEFT_RIGHT_SWAP, Joint
from eightcount.rig.calibration import refusals
from eightcount.rig.calibration.solve import calibrate
from tests.rig.scenes import film, hidden, ring, walk

RIG = ring(0, 80, 200)
THREE = film(RIG, duration_s=8)
TWO = {name: THREE[name] for name in ("cam0", "cam1")}


def refusal(kind, tracks, height_m=HEIGHT_M):
    with pytest.raises(kind) as caught:
        calibrate(tracks, height_m)
    return caught.value


def without_legs(track):
    return replace(track, confidence=track.confidence * (np.arange(33) < Joint.L_KNEE))


def test_one_camera_is_told_to_add_another():
    assert "second camera" in refusal(refusals.CameraCountError, {"cam0": TWO["cam0"]}).remedy


def test_nine_cameras_are_too_many():
    assert "not 9" in refusal(refusals.CameraCountError, dict.fromkeys("abcdefghi", TWO["cam0"])).cause


@pytest.mark.parametrize("height_m", [170, 5.9, 0, -1.7, float("nan")])
def test_an_impossible_height_is_asked_for_in_metres(height_m):
    assert "in metres" in refusal(refusals.ImpossibleHeightError, TWO, height_m).remedy


@pytest.mark.parametrize("seen_frames", [0, 1, 20])
def test_a_covered_lens_is_named(seen_frames):
    covered = hidden(THREE["cam1"], slice(seen_frames, None))
    assert refusal(refusals.NobodySeenError, THREE | {"cam1": covered}).cameras == ("cam1",)


def test_a_camera_with_three_frames_a_second_is_named():
    assert refusal(refusals.FrameRateError, TWO | {"cam1": film(RIG, fps=3)["cam1"]}).cameras == ("cam1",)


def test_standing_still_is_told_where_to_walk():
    still = film(ring(0, 80), lambda times_s: walk(0.004 * np.sin(times_s)), duration_s=5)
    assert "each corner" in refusal(refusals.StandingStillError, still).remedy


def test_the_camera_that_shows_no_feet_is_named():
    assert refusal(refusals.FeetUnseenError, TWO | {"cam1": without_legs(TWO["cam1"])}).cameras == ("cam1",)


def test_a_head_out_of_the_picture_gives_no_scale():
    headless = replace(TWO["cam1"], confidence=TWO["cam1"].confidence * (np.arange(33) >= Joint.L_SHOULDER))
    refusal(refusals.BodyCutOffError, TWO | {"cam1": headless})


def test_a_third_camera_need_not_show_the_feet():
    assert calibrate(THREE | {"cam2": without_legs(THREE["cam2"])}, HEIGHT_M).rig.names == RIG.names


def test_feet_that_two_cameras_never_see_at_once_are_refused():
    early = (np.arange(240) < 110)[:, None]
    tracks = {
        name: replace(track, confidence=np.where(when, without_legs(track).confidence, track.confidence))
        for (name, track), when in zip(TWO.items(), (early, ~early), strict=True)
    }
    refusal(refusals.FeetUnseenError, tracks)


def test_cameras_that_never_see_the_dancer_together_are_told_to_overlap():
    tracks = film(ring(0, 80), duration_s=8)
    tracks = {"cam0": hidden(tracks["cam0"], slice(110, None)), "cam1": hidden(tracks["cam1"], slice(130))}
    assert refusal(refusals.NoOverlapError, tracks).cameras == ("cam1",)


@pytest.mark.parametrize("stranger", RIG.names)
def test_the_camera_that_shows_another_time_is_named(stranger):
    later = film(RIG, lambda times_s: walk(times_s + 100), duration_s=8)
    assert refusal(refusals.ViewsDisagreeError, THREE | {stranger: later[stranger]}).cameras == (stranger,)


def test_a_bystander_in_part_of_a_short_take_is_refused_and_in_part_of_a_long_one_is_not():
    def with_bystander(duration_s):
        tracks = film(ring(0, 80), duration_s=duration_s)
        other = film(ring(0, 80), lambda times_s: walk(times_s + 100), duration_s=duration_s)["cam1"]
        tracks["cam1"].keypoints_px[:30], tracks["cam1"].world_m[:30] = other.keypoints_px[:30], other.world_m[:30]
        return tracks

    assert "nobody else" in refusal(refusals.DancerLostError, with_bystander(4)).remedy
    assert calibrate(with_bystander(12), HEIGHT_M).rig.names == ("cam0", "cam1")


def test_a_mirrored_picture_is_called_that():
    track = THREE["cam2"]
    mirrored = replace(
        track,
        keypoints_px=track.keypoints_px[:, LEFT_RIGHT_SWAP] * (-1, 1) + (1279, 0),
        world_m=track.world_m[:, LEFT_RIGHT_SWAP] * (-1, 1, 1),
    )
    assert refusal(refusals.MirroredViewError, THREE | {"cam2": mirrored}).cameras == ("cam2",)


def test_the_same_video_twice_shows_no_depth():
    refusal(refusals.CamerasTooCloseError, {"a": TWO["cam0"], "b": TWO["cam0"]})


def test_cameras_side_by_side_show_no_depth():
    refusal(refusals.CamerasTooCloseError, film(ring(0, 3), duration_s=8))
