import threading
from importlib.util import find_spec
from itertools import islice

import numpy as np
import pytest

from eightcount.capture.video import track_dancer, track_dancers
from eightcount.demo.figure import LOOKS
from eightcount.demo.render import camera_facing_dancer, render
from eightcount.demo.routine import routine_at
from eightcount.errors import BadInputError
from eightcount.motion.skeleton import Joint
from eightcount.vision.decode import open_video
from eightcount.vision.pose import BODY_JOINTS, SEEN
from tests.vision.films import QUICK, quarters, write_video

CAMERA = camera_facing_dancer(width_px=360, height_px=400)


def film(path, times_s, **settings):
    """A synthetic take, and where its joints truly are."""
    joints_m = routine_at(times_s + 4).joints_m
    write_video(
        path,
        render(CAMERA, [(joints_m, LOOKS[0])]),
        options=QUICK,
        times_ms=np.round(1000 * times_s).astype(int).tolist(),
        **settings,
    )
    return path, CAMERA.project(joints_m)


def error_in_torsos(found_px, true_px):
    torso_px = np.median(np.linalg.norm(true_px[:, Joint.L_SHOULDER] - true_px[:, Joint.L_HIP], axis=1))
    return np.linalg.norm(found_px - true_px, axis=2)[:, BODY_JOINTS].mean() / torso_px


def test_uneven_frames_each_get_a_row_at_their_own_time(tmp_path):
    times_s = np.cumsum([0, *np.random.default_rng(0).choice([0.017, 0.033, 0.05], 45)])
    path, true_px = film(tmp_path / "take.mp4", times_s)
    track = track_dancer(path)
    assert track.times_s == pytest.approx(times_s)
    assert (track.width_px, track.height_px) == (360, 400)
    assert error_in_torsos(track.keypoints_px, true_px) < 0.07


def test_the_halves_of_a_long_video_join_without_a_seam(tmp_path):
    times_s = np.arange(90) / 10
    path, true_px = film(tmp_path / "take.mp4", times_s)
    reports = []
    track = track_dancer(path, progress=lambda *report: reports.append((*report, threading.current_thread())))
    assert track.times_s == pytest.approx(times_s)
    assert error_in_torsos(track.keypoints_px, true_px) < 0.07
    done_s, total_s, threads = zip(*reports, strict=True)
    assert list(done_s) == sorted(done_s)
    assert done_s[-1] == total_s[0] == pytest.approx(9, abs=0.1)
    assert set(threads) == {threading.current_thread()}


def test_videos_tracked_together_come_out_as_they_do_alone(tmp_path):
    paths = [film(tmp_path / f"{count}.mp4", np.arange(count) / 30)[0] for count in (10, 20, 15)]
    for path, track in zip(paths, track_dancers(paths), strict=True):
        np.testing.assert_array_equal(track.keypoints_px, track_dancer(path).keypoints_px)


def test_a_bad_file_is_refused_before_any_other_is_tracked(tmp_path):
    good = write_video(tmp_path / "good.mp4", [quarters()] * 5)
    with pytest.raises(BadInputError, match=r"gone\.mp4"):
        track_dancers([good, tmp_path / "gone.mp4"], progress=lambda *_: pytest.fail("tracking began"))


def test_a_fault_found_while_tracking_reaches_the_caller(tmp_path):
    with pytest.raises(BadInputError, match="still picture"):
        track_dancer(write_video(tmp_path / "photo.mp4", [quarters()]))


def test_a_carrier_bag_is_not_a_dancer(data):
    track = track_dancer(data / "video/awkward/no-duration.webm")
    assert track.keypoints_px.shape == (185, 33, 2)
    assert np.isnan(track.keypoints_px).all()
    assert not track.confidence.any()


def test_a_phones_turned_video_gives_an_upright_dancer(data):
    y_px = track_dancer(data / "video/awkward/rotated-h264.mp4").keypoints_px[..., 1]
    assert (y_px[:, Joint.NOSE] < y_px[:, Joint.L_HIP] - 100).all()


def excerpt(source, path, start, stop):
    with open_video(source) as video:
        return write_video(path, (frame.rgb() for frame in islice(video.frames(), start, stop)), options=QUICK)


def test_skipping_frames_stays_close_to_inferring_them_all_on_real_dance(data, tmp_path):
    path = excerpt(data / "video/pair-feels-real/b.mp4", tmp_path / "take.mp4", 120, 210)
    assert error_in_torsos(track_dancer(path).keypoints_px, track_dancer(path, every_frame=True).keypoints_px) < 0.04


def test_a_hand_thrust_at_the_camera_does_not_lose_a_dancer_seen_from_the_waist_up(data, tmp_path):
    track = track_dancer(excerpt(data / "video/pair-upper-body/a.mp4", tmp_path / "take.mp4", 0, 120))
    assert (track.confidence[:, Joint.L_SHOULDER] > SEEN).all()
    assert (track.confidence[:, Joint.L_ANKLE :] < SEEN).all()


def test_two_dancers_in_black_who_change_places_are_not_spliced(data):
    hips_px = track_dancer(data / "video/group/duo.mp4").keypoints_px[:, Joint.L_HIP, 0]
    starts_left, ends_left = hips_px[[30, -10]] < (260, 335)
    assert np.isfinite(hips_px[[30, -10]]).all()
    assert starts_left != ends_left


@pytest.mark.skipif(not find_spec("mediapipe"), reason="needs the mediapipe extra")
def test_the_reference_runtime_finds_the_same_joints(tmp_path):
    path, _ = film(tmp_path / "take.mp4", np.arange(30) / 30)
    reference, ours = track_dancer(path, pose="mediapipe"), track_dancer(path)
    assert error_in_torsos(reference.keypoints_px, ours.keypoints_px) < 0.06
    assert np.abs(reference.world_m - ours.world_m)[:, BODY_JOINTS].mean() < 0.04


@pytest.mark.skipif(bool(find_spec("mediapipe")), reason="the mediapipe extra is installed")
def test_asking_for_the_reference_without_its_extra_says_what_to_install(tmp_path):
    with pytest.raises(BadInputError, match=r"eightcount\[mediapipe\]"):
        track_dancer(write_video(tmp_path / "take.mp4", [quarters()] * 5), pose="mediapipe")
