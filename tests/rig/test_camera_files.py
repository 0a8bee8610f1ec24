import json
import tomllib

import cv2
import numpy as np
import pytest

from eightcount.errors import BadInputError
from eightcount.rig.camera_files import Y_UP_FROM, read_lenses, read_rig, write_lenses, write_rig
from eightcount_cli.main import main
from tests.rig.scenes import WEBCAM, ring

RIG = ring(-40, 40, 170, lags_s=(0.0, 0.08, None))
POINTS_M = np.array([[0.0, 0, 0], [0.5, 1.7, -0.3]])


@pytest.fixture
def file(tmp_path):
    write_rig(RIG, tmp_path / "cameras.json")
    return tmp_path / "cameras.json"


def edit(file, change):
    content = json.loads(file.read_text())
    change(content)
    file.write_text(json.dumps(content))


@pytest.mark.parametrize("name", ["cameras.json", "Calib.TOML"])
def test_a_rig_survives_a_round_trip(tmp_path, name):
    write_rig(RIG, tmp_path / name)
    rig = read_rig(tmp_path / name)
    assert (rig.names, [camera.lag_s for camera in rig.cameras]) == (RIG.names, [0, 0.08, None])
    np.testing.assert_allclose(rig.project(POINTS_M), RIG.project(POINTS_M))
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_exported_toml_has_z_up_as_pose2sim_expects(tmp_path):
    write_rig(RIG, tmp_path / "a.toml")
    table = tomllib.loads((tmp_path / "a.toml").read_text())["cam_0"]
    from_room = cv2.Rodrigues(np.array(table["rotation"]))[0]
    assert (-from_room.T @ table["translation"])[2] == pytest.approx(1.1)


@pytest.mark.parametrize("axis", Y_UP_FROM)
@pytest.mark.parametrize("stated", [True, False])
def test_any_vertical_axis_becomes_y(file, axis, stated):
    write_rig(RIG.in_frame(Y_UP_FROM[axis].T, np.zeros(3)), file)
    edit(file, lambda content: content.update(world_up=axis.lower().lstrip("+") if stated else "unknown"))
    np.testing.assert_allclose(read_rig(file).centres_m, RIG.centres_m, atol=1e-9)
    assert Y_UP_FROM[axis][1, "XYZ".index(axis[1])] == int(f"{axis[0]}1")


def test_pose2sims_layout_is_read_with_its_float_sizes_and_four_distortion_terms(tmp_path):
    (tmp_path / "a.toml").write_text(
        '[one]\nname = "int_cam01_img"\nsize = [1088.0, 1920.0]\nmatrix = [[1600, 0, 540], [0, 1600, 960], [0, 0, 1]]\n'
        "distortions = [-0.05, 0.1, 0.0, 0.0]\nrotation = [1.5707963268, 0, 0]\ntranslation = [0, 1.2, 3]\n"
        "fisheye = false\n[metadata]\nadjusted = false\nerror = 0.0\n"
    )
    (camera,) = read_rig(tmp_path / "a.toml").cameras
    assert (camera.name, camera.lens.width_px, *camera.lens.distortion) == ("int_cam01_img", 1088, -0.05, 0.1, 0, 0, 0)
    np.testing.assert_allclose(camera.centre_m, (0, 1.2, 3), atol=1e-6)


def test_caliscopes_own_file_gives_the_same_rig_as_its_json(data):
    toml, ours = (read_rig(data / "video/mv-caliscope" / name) for name in ("camera_array.toml", "cameras.json"))
    assert toml.names == ours.names
    point_m = ours.centres_m.mean(axis=0)
    np.testing.assert_allclose(toml.project(point_m), ours.project(point_m))


def test_a_file_of_lenses_is_not_a_rig(file):
    write_lenses({"door": WEBCAM}, file)
    assert read_lenses(file)["door"].focal_px == 900
    with pytest.raises(BadInputError, match="lens of door but not its place"):
        read_rig(file)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_saved_by_notepad_is_read(file, encoding):
    file.write_text(file.read_text(), encoding=encoding)
    assert read_rig(file).names == RIG.names


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"R": np.diag([1, 1, -1]).tolist()}, "not a rotation"),
        ({"K": [[900, 0, 0], [0, 900, 0], [640, 360, 1]]}, "last row"),
        ({"t": [0, float("nan"), 0]}, "finite"),
        ({"t": [0, 900, 4000]}, "cannot be metres"),
        ({"name": "CAM1"}, "same name"),
        ({"width": 0}, r"cameras\.0\.width"),
        ({"fisheye": True}, "fisheye"),
    ],
)
def test_a_wrong_value_is_named(file, fields, cause):
    edit(file, lambda content: content["cameras"][0].update(fields))
    with pytest.raises(BadInputError, match=cause):
        read_rig(file)


@pytest.mark.parametrize("suffix", [".json", ".toml"])
@pytest.mark.parametrize(
    "content", [b"", b"[]", b"\xff\x00\xd8", b"[" * 100_000, b"a = " + b"[" * 9000, b" " * 2_000_000], ids=len
)
def test_other_files_are_refused(tmp_path, suffix, content):
    (path := tmp_path / f"a{suffix}").write_bytes(content)
    with pytest.raises(BadInputError):
        read_rig(path)


def test_a_newer_format_is_refused(file):
    edit(file, lambda content: content.update(version=2))
    with pytest.raises(BadInputError, match="newer Eightcount"):
        read_rig(file)


def test_the_command_nudges_only_the_named_camera(file, capsys):
    assert main(["cameras", str(file), "--nudge", "cam1", "--move", "0", "-0.25", "0", "-o", str(file)]) == 0
    np.testing.assert_allclose(read_rig(file).centres_m[:, 1], (1.1, 1.25, 1.9))
    assert "cam1: 1.25 m high" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("options", "words"), [(["--nudge", "door"], "cam0, cam1, cam2"), (["--nudge", "cam0", "--pan", "3"], "Add -o")]
)
def test_the_command_refuses_a_nudge_that_would_do_nothing(file, capsys, options, words):
    assert main(["cameras", str(file), *options]) == 2
    assert words in capsys.readouterr().err
