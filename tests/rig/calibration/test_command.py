"""`eightcount calibrate`, on real footage where it matters."""

import json
from itertools import islice

import av
import numpy as np
import pytest

from benchmarks.calibration import (
    HEADSET_DELAY_S,
    HEADSET_ORIGIN_M,
    HEADSET_ROOM,
    rotation_error_rad,
    simulated_headset,
)
from eightcount.rig.camera_files import read_rig
from eightcount_cli.main import main


def refusal(capsys, folder, *options):
    assert main(["calibrate", str(folder), "-o", str(folder / "out.json"), *options]) == 2
    assert not (folder / "out.json").exists()
    (line,) = capsys.readouterr().err.splitlines()
    return line


def write_dark_video(path):
    with av.open(path, "w") as container:
        stream = container.add_stream("mpeg4", rate=5, width=320, height=240)
        for _ in range(8):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.zeros((240, 320, 3), np.uint8), "rgb24")))
        container.mux(stream.encode())


def test_a_real_walk_gives_the_boards_cameras_from_the_lenses_alone(data, tmp_path, capsys):
    source, folder = data / "video/mv-opencap", tmp_path / "walk"
    folder.mkdir()
    for video in (source / "walk").glob("*.mov"):
        (folder / video.name).symlink_to(video)
    (folder / "cameras.json").write_text("not to be read")
    lenses = json.loads((source / "cameras.json").read_text())
    for camera in lenses["cameras"]:
        camera.update(R=np.eye(3).tolist(), t=[0, 0, 0], lag_s=9)
    (tmp_path / "lenses.json").write_text(json.dumps(lenses))

    options = ["--height", "1.85", "--lenses", str(tmp_path / "lenses.json"), "-o", str(folder / "cameras.json")]
    assert main(["calibrate", str(folder), *options]) == 0
    found, true = read_rig(folder / "cameras.json"), read_rig(source / "cameras.json")
    assert rotation_error_rad(found, true) < 0.018
    assert np.linalg.norm(np.diff(found.centres_m, axis=0)) == pytest.approx(1.46, abs=0.06)
    assert [camera.lag_s for camera in found.cameras] == pytest.approx([0, -5 / 60], abs=1 / 120)
    assert "Good calibration" in capsys.readouterr().out


def test_covered_lenses_and_a_height_in_centimetres_get_different_messages(tmp_path, capsys):
    for name in ("door.mp4", "window.mp4"):
        write_dark_video(tmp_path / name)
    assert "door, window: nobody was seen" in refusal(capsys, tmp_path, "--height", "1.7")
    assert "170 m tall" in refusal(capsys, tmp_path, "--height", "170")


def test_one_camera_is_refused_before_its_video_is_opened(tmp_path, capsys):
    (tmp_path / "door.mp4").touch()
    assert "Add a second camera" in refusal(capsys, tmp_path, "--height", "1.7")


def test_a_walk_needs_a_height_or_a_headset(tmp_path, capsys):
    assert "--height 1.70" in refusal(capsys, tmp_path)


def test_real_footage_from_the_waist_up_is_refused_for_its_feet(data, tmp_path, capsys):
    for name in ("cam_1.mp4", "cam_2.mp4"):
        (tmp_path / name).symlink_to(data / "video/mv-caliscope" / name)
    assert "feet were not in view" in refusal(capsys, tmp_path, "--height", "1.8")


def test_a_real_walk_filmed_in_a_mirror_is_called_that(data, tmp_path, capsys):
    walk = data / "video/mv-opencap/walk"
    (tmp_path / "cam0.mov").symlink_to(walk / "cam0.mov")
    with av.open(walk / "cam1.mov") as source, av.open(tmp_path / "cam1.mp4", "w") as mirrored:
        stream = mirrored.add_stream("mpeg4", rate=30, width=720, height=1280, bit_rate=8_000_000)
        for frame in islice(source.decode(video=0), 0, None, 2):
            upright = np.rot90(frame.to_ndarray(format="rgb24"), frame.rotation // 90)
            mirrored.mux(stream.encode(av.VideoFrame.from_ndarray(upright[:, ::-1].copy(), "rgb24")))
        mirrored.mux(stream.encode())
    assert "mirror image" in refusal(capsys, tmp_path, "--height", "1.85")


def test_a_rendered_rig_with_a_headset_comes_out_in_the_headsets_room_as_toml(data, tmp_path):
    footage = "rendered/calibrate-unequal"
    folder, path = data / "video" / footage, simulated_headset(footage)
    (tmp_path / "path.json").write_text(
        json.dumps({"times_s": path.times_s.tolist(), "positions_m": path.positions_m.tolist()})
    )
    options = ["--headset", str(tmp_path / "path.json"), "--lenses", str(folder / "cameras.json")]
    assert main(["calibrate", str(folder), *options, "-o", str(tmp_path / "rig.toml")]) == 0
    found, true = read_rig(tmp_path / "rig.toml"), read_rig(folder / "cameras.json")
    assert rotation_error_rad(found, true) < 0.018
    np.testing.assert_allclose(found.centres_m, HEADSET_ROOM.apply(true.centres_m) + HEADSET_ORIGIN_M, atol=0.1)
    assert [camera.lag_s - HEADSET_DELAY_S for camera in found.cameras] == pytest.approx([0, 0.08], abs=0.017)
