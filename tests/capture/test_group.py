"""Everyone in one video. The scenes are synthetic but for the last, so that the truth is known in every frame."""

import cv2
import numpy as np
import pytest

from eightcount.capture.group import track_group
from eightcount.demo.render import render
from eightcount.errors import BadInputError
from eightcount.motion.files import checks
from eightcount.motion.skeleton import LEFT_RIGHT_SWAP
from eightcount.vision.appearance import Appearance
from eightcount.vision.pose import BODY_JOINTS, Pose
from eightcount.vision.roll_call import roll_call
from eightcount.vision.room import Sighting
from tests.capture.test_video_people import BLUE, CAMERA, FPS, GREEN, RED, YELLOW, dancing, placed, standing, times
from tests.vision.films import QUICK, quarters, write_video


def film(tmp_path, *people):
    write_video(tmp_path / "group.mp4", render(CAMERA, people), fps=FPS, options=QUICK)
    return track_group(tmp_path / "group.mp4")


def on(person, joints_m):
    """For each frame, whether the track is on this body."""
    true_px = CAMERA.project(joints_m)
    apart_px = np.median(np.linalg.norm(person.keypoints2d[..., :2] - true_px, axis=2)[:, BODY_JOINTS], axis=1)
    return apart_px < 0.1 * np.nanmedian(np.ptp(true_px[..., 1], axis=1))


@pytest.mark.parametrize("second_look", [BLUE, RED], ids=["other clothes", "in uniform"])
def test_dancers_who_cross_end_as_themselves_and_the_hidden_one_is_unseen(tmp_path, second_look):
    times_s = times(4)
    x_m = np.interp(times_s, (0.5, 3.5), (-1.2, 1.2))
    front, back = placed(dancing(times_s), x_m, -0.5), placed(dancing(times_s), -x_m, -1.2)
    first, second = film(tmp_path, (front, RED), (back, second_look)).people
    assert on(first, front).mean() > 0.9
    assert on(second, back)[: FPS // 2].all()
    assert on(second, back)[-FPS // 2 :].all()
    assert not second.motion.seen[2 * FPS, BODY_JOINTS].all()


def test_an_onlooker_and_a_reflection_are_left_out_and_a_latecomer_is_not(tmp_path):
    times_s = times(5)
    dancer = placed(dancing(times_s), -0.2, -0.6)
    reflection = placed(dancing(times_s)[:, LEFT_RIGHT_SWAP] * (-1, 1, 1), -2.2, -2.6)
    latecomer = placed(dancing(times_s), np.where(times_s < 1.6, np.nan, 1.3), -0.8)
    onlooker = placed(standing(times_s), 3.3, -2)
    group = film(tmp_path, (dancer, RED), (reflection, RED), (latecomer, GREEN), (onlooker, YELLOW))
    first, second = group.people
    assert on(first, dancer).mean() > 0.95
    assert 0.5 < on(second, latecomer).mean() < 0.7
    assert group.bystanders == 1
    for person, look in ((first, RED), (second, GREEN)):
        left, top, right, bottom = np.multiply(person.box, group.size_px * 2).astype(int)
        still, portrait = (
            cv2.imdecode(np.frombuffer(each, np.uint8), 1) for each in (group.still_jpeg, person.portrait_jpeg)
        )
        for picture in (still[top:bottom, left:right], portrait):
            assert (np.abs(picture[..., ::-1] - 0.9 * np.array(look.shirt)).max(axis=2) < 30).mean() > 0.02


def test_a_dancer_whose_back_is_another_colour_stays_one_person(tmp_path):
    times_s = times(3)
    turned = (times_s > 1) & (times_s < 2)
    front, back = (placed(dancing(times_s), np.where(away, np.nan, 0)) for away in (turned, ~turned))
    group = film(tmp_path, (front, YELLOW), (back, BLUE))
    assert ([each.seen_share for each in group.people], group.bystanders) == ([1], 0)


def test_tracks_that_change_bodies_without_a_gap_are_put_right_by_slight_differences_in_clothes():
    """Each track turns back at the meeting, while the people walk on."""
    sightings = []
    for at_s in times(4):
        for track, side in enumerate((-1, 1)):
            x_px, person = 300 + side * 40 * abs(at_s - 2), track ^ (at_s > 2)
            axis_px = np.array([(x_px, 200), (x_px, 100)])
            pose = Pose(at_s, np.zeros((33, 2)), np.ones(33), np.zeros((33, 3)), axis_px, 1.0)
            sightings.append(Sighting(track, pose, Appearance(np.full((5, 3), 3.0 * person)), 1.0))
    ends_px = sorted([round(trail[end].pose.region.x_px) for end in (0, -1)] for trail in roll_call(sightings))
    assert ends_px == [[220, 377], [380, 223]]


def test_an_empty_room_has_nobody(tmp_path):
    group = film(tmp_path, (placed(dancing(times(0.4)), np.nan), RED))
    assert (group.people, group.bystanders) == ((), 0)


def test_a_real_duo_in_black_end_as_themselves_after_their_swap(data):
    left, right = track_group(data / "video" / "group" / "duo.mp4").people
    assert np.nanmean(left.keypoints2d[-5:, :, 0]) > np.nanmean(right.keypoints2d[-5:, :, 0]) + 50


@pytest.mark.parametrize("name", ["counted.mp4", "uncounted.mkv"])
def test_a_video_past_the_limit_of_frames_is_refused(tmp_path, monkeypatch, name):
    monkeypatch.setattr(checks, "MAX_FRAMES", 3)
    with pytest.raises(BadInputError, match="limit of 3 frames"):
        track_group(write_video(tmp_path / name, [quarters(64, 64)] * 4))
