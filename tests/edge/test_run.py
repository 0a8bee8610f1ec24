import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pytest

from eightcount.film import write_film
from eightcount.motion.files import read_motion
from eightcount.rig.camera_files import write_rig
from eightcount.rig.cameras import Rig
from eightcount.vision.pose import BODY_JOINTS
from eightcount_cli.main import main
from eightcount_edge.agent import Agent
from eightcount_edge.cameras.bank import CameraBank
from eightcount_edge.cameras.choose import cameras_of_rig
from eightcount_edge.cameras.devices import list_devices
from tests.edge import studio

needs_mediapipe = pytest.mark.skipif(not find_spec("mediapipe"), reason="the mediapipe extra is not installed")


@contextmanager
def running(*arguments):
    """The real command. Its time limit only ends a test that would hang."""
    command = [sys.executable, "-m", "eightcount_cli", "edge", "run", "--loop", "--seconds", "60", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def says(process, words):
    return any(words in line for line in process.stderr)


@pytest.mark.parametrize("pose", ["litert", pytest.param("mediapipe", marks=needs_mediapipe)])
def test_consumers_get_the_dancer_where_they_are_at_that_time(walk_films, pose):
    rig, sources = cameras_of_rig(None, [str(walk_films)], loop=True)
    poses, deadline_s = [], time.monotonic() + 60
    with CameraBank(sources) as bank, Agent(bank, rig, pose=pose) as agent:
        agent.consumers.append(poses.extend)
        agent.run(until=lambda: len(poses) >= 45 or time.monotonic() > deadline_s)
    times_s = np.array([each.time_s for each in poses]) - sources[0].playback.start_s
    true_m = np.concatenate([studio.walking(time_s) for time_s in times_s[:, None] % studio.WALK_S])
    errors_m = np.array([each.joints_m for each in poses]) - true_m
    assert len(poses) >= 45
    assert np.nanmedian(np.linalg.norm(errors_m[:, BODY_JOINTS], axis=-1)) < 0.1


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_take_is_saved_with_the_dancer_and_not_the_bystander(class_films, tmp_path, number):
    with running(class_films, "--record", tmp_path / "take.npz") as process:
        assert says(process, "is being recorded")
        time.sleep(1.5)
        process.send_signal(number)
        process.send_signal(number)
        assert "take.npz" in process.stdout.read()
    assert [path.name for path in tmp_path.iterdir()] == ["take.npz"]
    motion = read_motion(tmp_path / "take.npz")
    assert motion.times_s[0] == 0
    assert motion.duration_s > 0.7
    assert np.nanmedian(np.linalg.norm(motion.joints_m - studio.hand_up(-0.7)[0], axis=-1)) < 0.1


def test_nothing_is_stored_of_someone_who_never_joins(tmp_path, capsys):
    films = studio.film(tmp_path / "films", studio.hands_down(duration_s=3))
    assert main(["edge", "run", str(films), "--record", str(tmp_path / "take.npz")]) == 1
    assert "Nothing was recorded" in capsys.readouterr().err
    assert not list(tmp_path.rglob("*.npz"))


def test_a_camera_knocked_since_calibration_is_named(walk_films, tmp_path):
    door, window = studio.RIG.cameras
    write_rig(Rig((door, window.nudged(tilt_rad=np.radians(5)))), tmp_path / "before.json")
    with running(walk_films, "--rig", tmp_path / "before.json") as process:
        assert says(process, "window has moved since calibration")


def test_swapped_cameras_are_named(walk_films, tmp_path):
    door, window = studio.RIG.cameras
    write_rig(Rig((replace(door, name="window"), replace(window, name="door"))), tmp_path / "before.json")
    with running(walk_films, "--rig", tmp_path / "before.json") as process:
        assert says(process, "door and window have changed places")


def test_a_rig_finds_its_usb_cameras_by_name_at_the_size_it_was_calibrated(plug_in, tmp_path):
    plug_in(0, "HD Webcam", port=1, serial="_A1")
    plug_in(2, "HD Webcam", port=2, serial="_B2")
    names = [device.name for device in list_devices()]
    cameras = [replace(camera, name=name) for camera, name in zip(studio.RIG.cameras, names, strict=True)]
    write_rig(Rig(tuple(cameras)), tmp_path / "cameras.json")
    for choices in ([], names[::-1]):
        rig, sources = cameras_of_rig(tmp_path / "cameras.json", choices)
        assert [(source.name, source.size_px) for source in sources] == [(name, (720, 480)) for name in rig.names]
        assert rig.centres_m[rig.names.index(names[0])] == pytest.approx(cameras[0].centre_m)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("run films/door.mp4", "only camera"),
        ("run films/door.mp4 films/door.mp4", "two cameras have this name"),
        ("run films/door.mp4 --loop films/nothing.mp4", "neither a video nor"),
        ("run films/door.mp4 films/cameras.json", "not a video"),
        ("run films/door.mp4 webcam-0a1b2c", "not one of the cameras"),
        ("run --rig films/cameras.json", "not made from USB cameras"),
        ("run", "edge calibrate"),
        ("run films --record old.npz", "it exists"),
        ("run films --record nowhere/take.npz", "cannot be written"),
        ("run films --record take.bvh", "ends in .npz"),
        ("calibrate --height 1.7", "no camera is plugged in"),
        ("calibrate films/door.mp4 --height 1.7", "only camera"),
        ("calibrate films --height 170", "in metres"),
        ("calibrate films --height 1.7 -o films", "it is a folder"),
        ("calibrate films --height 1.7 -o films/door.mp4", "would replace"),
        ("calibrate films/door.mp4 webcam-0a1b2c --height 1.7", "webcam-0a1b2c: it is not plugged in"),
        ("calibrate films/door.mp4 capped.mp4 --height 1.7", "capped: its lens is covered"),
    ],
)
def test_bad_input_is_refused_in_one_line(class_films, tmp_path, monkeypatch, capsys, arguments, words):
    monkeypatch.setattr("eightcount_edge.cameras.bank._WARMING_UP_S", 0.5)
    monkeypatch.chdir(tmp_path)
    shutil.copytree(class_films, "films")
    write_film(tmp_path / "capped.mp4", [np.zeros((180, 320, 3), np.uint8)] * 120, 30)
    (tmp_path / "old.npz").write_text("an earlier take")
    assert main(["edge", *arguments.split()]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert words in line
    assert (tmp_path / "old.npz").read_text() == "an earlier take"


@pytest.mark.parametrize("arguments", ["{url}", "cameras {url}", "run --camera={url}", "run --seconds {url}"])
def test_a_usage_error_does_not_show_a_password(capsys, arguments):
    with pytest.raises(SystemExit):
        main(["edge", *arguments.format(url="rtsp://admin:s3cret@127.0.0.1/live").split()])
    assert "s3cret" not in capsys.readouterr().err
