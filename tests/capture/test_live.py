from dataclasses import replace
from itertools import chain, islice, pairwise

import cv2
import numpy as np
import pytest

from eightcount.capture.live import LiveCapture
from eightcount.capture.picture_watch import PictureWatch
from eightcount.capture.turns import Turns
from eightcount.demo.figure import LOOKS
from eightcount.rig.alerts import CameraAlert
from eightcount.rig.folder import open_folder
from eightcount.vision.decode import open_video
from tests.capture.studio import frame, live_frames
from tests.rig.stage import bystander, dancer, error_mm, make_rig, raising


def poses_of(capture, frames):
    return [pose for each in frames for pose in capture.step(each)]


def test_a_dancer_gets_a_pose_for_every_frame_from_cameras_out_of_step():
    rig = make_rig(lags_s=[0.0, 0.07])
    one_by_one = ({name: each[name]} for each in live_frames(rig, [(dancer(), LOOKS[0])], 0, 2) for name in each)
    with LiveCapture(rig) as capture:
        poses = poses_of(capture, one_by_one)
        assert capture.camera_alerts == ()
    times_s = np.array([pose.time_s for pose in poses])
    assert {(pose.dancer_id, pose.claimed) for pose in poses} == {(1, False)}
    assert times_s[0] < 0.6
    assert np.diff(times_s) == pytest.approx(1 / 30)
    assert error_mm(np.array([pose.joints_m for pose in poses]), dancer()(times_s)) < 50


def test_with_one_camera_left_nothing_is_guessed_and_the_dancer_returns_as_themselves():
    rig, people = make_rig(), [(dancer(), LOOKS[0])]
    with LiveCapture(rig) as capture:
        poses_of(capture, live_frames(rig, people, 0, 0.7))
        alone = poses_of(capture, ({"cam0": each["cam0"]} for each in live_frames(rig, people, 0.7, 1.7)))
        assert capture.step(next(live_frames(rig, people, 0.5, 0.6))) == []  # the clock was set back
        again = poses_of(capture, live_frames(rig, people, 1.7, 2.3))
    assert all(pose.time_s < 1 for pose in alone)
    assert {pose.dancer_id for pose in again} == {1}


def test_a_take_holds_only_whoever_raised_a_hand():
    rig, claimer = make_rig(), raising(bystander(at_m=(0.8, 0)))
    people = [(claimer, LOOKS[0]), (dancer(at_m=(-0.9, 0)), LOOKS[1])]
    with LiveCapture(rig) as capture:
        capture.start_take()
        poses = poses_of(capture, live_frames(rig, people, 0, 2.8))
        ((dancer_id, motion),) = capture.finish_take().items()
        capture.release(dancer_id)
        capture.start_take()
        assert not any(pose.claimed for pose in poses_of(capture, live_frames(rig, people, 2.8, 3.1)))
        assert capture.finish_take() == {}
    assert len({pose.dancer_id for pose in poses}) == 2
    assert {pose.dancer_id for pose in poses if pose.claimed} == {dancer_id}
    assert motion.times_s[0] > 1.5
    assert error_mm(motion.joints_m, claimer(motion.times_s)) < 45


@pytest.mark.parametrize("fps", [30, 60])
@pytest.mark.parametrize("phase", [0, 0.15, 0.5, 0.9])
def test_two_cameras_share_about_thirty_looks_a_second_whatever_their_phase(fps, phase):
    turns, jitter = Turns(), np.random.default_rng(0)
    frames = [((n + phase * k) / fps + jitter.uniform(0, 0.003), f"cam{k}") for n in range(10 * fps) for k in (0, 1)]
    looks = [(time_s, name) for time_s, name in sorted(frames) if turns.is_due(1, name, time_s, glance=False)]
    assert len(looks) == pytest.approx(300, abs=5)
    assert all(a[1] != b[1] and b[0] - a[0] < 0.06 for a, b in pairwise(looks[20:]))


def turned(camera, picture, **turn):
    warp = camera.lens.matrix @ camera.nudged(**turn).rotation @ camera.rotation.T @ np.linalg.inv(camera.lens.matrix)
    return cv2.warpPerspective(picture, warp, picture.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


def clutter(seed, width_px=854, height_px=480):
    blocks = np.random.default_rng(seed).integers(0, 255, (height_px // 20, width_px // 20, 3), np.uint8)
    return cv2.resize(blocks, (width_px, height_px), interpolation=cv2.INTER_NEAREST)


@pytest.mark.parametrize(
    ("change", "alerts"),
    [
        (lambda camera, rooms: [rooms[0], turned(camera, rooms[1], pan_rad=0.04)], [("knocked", ("cam1",))]),
        (lambda camera, rooms: [rooms[0], turned(camera, rooms[1], roll_rad=0.09)], [("knocked", ("cam1",))]),
        (lambda _, rooms: rooms[::-1], [("swapped", ("cam0", "cam1"))]),
        (lambda _, rooms: [rooms[0] // 2, np.zeros_like(rooms[1])], []),
        (lambda _, rooms: [np.hstack([rooms[0][:, 30:400], rooms[0][:, 370:]]), rooms[1]], []),
    ],
    ids=["pan", "roll", "swap", "dimmed and covered", "a curtain moves"],
)
def test_the_room_in_the_picture_tells_which_camera_moved(change, alerts):
    cameras, rooms, watch = make_rig().cameras, [clutter(0), clutter(1)], PictureWatch()

    def look(pictures, times_s):
        for time_s in times_s:
            for camera, picture in zip(cameras, pictures, strict=True):
                watch.look(camera, frame(picture, time_s), [])
        return watch.alerts

    assert look(rooms, [0, 1]) == []
    assert look(change(cameras[1], rooms), [2, 3]) == [CameraAlert(*alert) for alert in alerts]
    assert look(rooms, [4]) == []


def test_in_a_bare_room_the_dancer_shows_which_camera_was_knocked():
    rig, people = make_rig(), [(dancer(), LOOKS[0])]
    knocked = replace(rig, cameras=(rig.cameras[0].nudged(tilt_rad=np.radians(5)), rig.cameras[1]))
    with LiveCapture(rig) as capture:
        poses_of(capture, live_frames(knocked, people, 0, 6))
        assert capture.camera_alerts == (CameraAlert("knocked", ("cam0",)),)


def test_real_footage_raises_no_alert_until_a_camera_is_panned(data):
    source = open_folder(data / "video" / "mv-opencap" / "squat")
    first, second = (replace(camera, lag_s=lag_s) for camera, lag_s in zip(source.rig.cameras, (0.05, 0), strict=True))
    alerts = {}
    with (
        open_video(source.videos[0]) as a,
        open_video(source.videos[1]) as b,
        LiveCapture(replace(source.rig, cameras=(first, second))) as capture,
    ):
        for steady, shaky in islice(zip(a.frames(), b.frames(), strict=False), 0, 540, 4):
            if shaky.time_s > 6:
                shaky = frame(turned(second, shaky.rgb(), pan_rad=np.radians(4)), shaky.time_s)
            capture.step({"cam0": steady, "cam1": shaky})
            alerts[shaky.time_s] = capture.camera_alerts
    assert not any(chain.from_iterable(each for time_s, each in alerts.items() if time_s <= 6))
    assert capture.camera_alerts == (CameraAlert("knocked", ("cam1",)),)


def test_the_mediapipe_package_follows_a_dancer_too():
    pytest.importorskip("mediapipe")
    rig = make_rig()
    with LiveCapture(rig, pose="mediapipe") as capture:
        poses = poses_of(capture, live_frames(rig, [(dancer(), LOOKS[0])], 0, 1.2))
    assert len(poses) > 15
    true_m = dancer()(np.array([pose.time_s for pose in poses]))
    assert error_mm(np.array([pose.joints_m for pose in poses]), true_m) < 60
