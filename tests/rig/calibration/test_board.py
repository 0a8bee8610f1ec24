import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from eightcount.errors import BadInputError
from eightcount.rig.calibration.board import board_picture, lens_from_pictures
from eightcount.rig.camera_files import read_lenses
from eightcount.rig.cameras import Lens
from eightcount_cli.main import main

LENS = Lens(800, 450, np.array([[560.0, 0, 399.5], [0, 560, 224.5], [0, 0, 1]]), np.array([-0.15, 0, 0, 0, 0]))


def filmed(sheet, *, tilt_rad, count=14):
    """Synthetic pictures of a sheet 0.24 m wide, moved about the picture."""
    rng, sheet = np.random.default_rng(0), cv2.resize(sheet, (360, 480), interpolation=cv2.INTER_AREA)
    rays = LENS.normalize(np.dstack(np.meshgrid(np.arange(800.0), np.arange(450.0))))
    rays = np.dstack([rays, np.ones((450, 800))])
    for _ in range(count):
        turn = Rotation.from_rotvec(rng.uniform(-1, 1, 3) * (tilt_rad, tilt_rad, 0.3)).as_matrix()
        places = rays @ np.linalg.inv(np.c_[turn[:, :2], rng.uniform((-0.25, -0.06, 0.45), (0.25, 0.06, 0.55))]).T
        on_sheet = places[..., :2] / places[..., 2:] * 1500 + (180, 240)
        yield cv2.remap(sheet, on_sheet.astype("f4"), None, cv2.INTER_LINEAR, borderValue=128)


def test_the_printed_board_gives_the_lens_that_filmed_it(tmp_path):
    assert main(["lenses", "board", "-o", str(tmp_path / "board.png")]) == 0
    sheet = cv2.imread(str(tmp_path / "board.png"), cv2.IMREAD_GRAYSCALE)
    lens = lens_from_pictures("cam", filmed(sheet, tilt_rad=0.6)).lens
    assert lens.focal_px == pytest.approx(560, rel=0.01)
    assert lens.distortion[0] == pytest.approx(-0.15, abs=0.02)


def test_a_board_that_is_never_tilted_is_refused():
    with pytest.raises(BadInputError, match="tilt it"):
        lens_from_pictures("cam", filmed(board_picture(), tilt_rad=0))


def test_a_video_without_the_board_is_refused():
    with pytest.raises(BadInputError, match="only 0 pictures"):
        lens_from_pictures("cam", [np.full((450, 800), 128, np.uint8)] * 10)


def test_a_real_wide_webcam_comes_out_as_caliscope_measured_it(data, tmp_path):
    folder, output = data / "video/mv-caliscope", tmp_path / "lenses.json"
    assert main(["lenses", "measure", str(folder / "cam_0.mp4"), "--squares", "4", "5", "-o", str(output)]) == 0
    ours, theirs = read_lenses(output)["cam_0"], read_lenses(folder / "camera_array.toml")["cam_0"]
    assert ours.focal_px == pytest.approx(theirs.focal_px, rel=0.02)
    assert ours.distortion[0] == pytest.approx(theirs.distortion[0], abs=0.06)
