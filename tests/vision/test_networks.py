import subprocess
import sys

import av
import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eightcount.demo.figure import LOOKS
from eightcount.demo.render import camera_facing_dancer, render
from eightcount.demo.routine import routine_at
from eightcount.motion.skeleton import Joint
from eightcount.vision.detector import PersonDetector
from eightcount.vision.frame import Frame
from eightcount.vision.landmarks import _AVX512_VNNI, LandmarkNetwork, _refine
from eightcount.vision.network import WEIGHTS, Network
from eightcount.vision.pose import BODY_JOINTS, Region
from eightcount.vision.search import Search

CAMERA = camera_facing_dancer()
JOINTS_M = routine_at(np.array([5.0])).joints_m
TRUE_PX = CAMERA.project(JOINTS_M[0])
PICTURE = next(render(CAMERA, [(JOINTS_M, LOOKS[0])]))
EMPTY = next(render(CAMERA, [(JOINTS_M * np.nan, LOOKS[0])]))


def frame_of(picture, time_s=0.0):
    return Frame(av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24"), time_s)


@pytest.fixture(scope="module")
def network():
    return LandmarkNetwork()


@pytest.fixture(scope="module")
def detector():
    return PersonDetector()


@pytest.mark.parametrize(
    ("ours", "within_px", "within_m"), [("pose_landmarks", 0.25, 0.006), ("pose_landmarks_vnni", 0.4, 0.012)]
)
def test_the_quickened_networks_find_what_the_stock_one_does(ours, within_px, within_m):
    outputs = ["Identity", "Identity_3", "Identity_4"]
    crop = frame_of(PICTURE).warp(Region(320, 320, 560).frame_from_crop(256), (256, 256))
    networks = [Network(name, outputs, black=0) for name in (ours, "pose_landmarks_stock")]
    found = [network.run(crop) for network in networks]
    ours_px, theirs_px = (_refine(marks.reshape(-1, 5)[:35, :2], heatmaps)[0] for marks, heatmaps, _ in found)
    assert np.median(np.abs(ours_px - theirs_px)) < within_px
    assert np.abs(found[0][2] - found[1][2]).mean() < within_m
    with pytest.raises(KeyError):
        Network(ours, ["Identity_2"], black=0)


def test_the_processor_is_asked_about_the_right_feature():
    assert cv2.getHardwareFeatureName(_AVX512_VNNI) == "AVX512VNNI"


def test_every_network_comes_with_its_licence_and_is_named_in_the_notice():
    assert "Apache License" in (WEIGHTS / "LICENSE").read_text()
    named = {
        line for line in (WEIGHTS / "NOTICE").read_text().splitlines() if line.endswith(".tflite") and " " not in line
    }
    assert named == {path.name for path in WEIGHTS.glob("*.tflite")}


def test_loading_a_network_prints_nothing_and_leaves_standard_error_working():
    code = (
        "import os; from eightcount.vision.landmarks import LandmarkNetwork; LandmarkNetwork(); os.write(2, b'after')"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stderr == b"after"


@given(st.integers(0, 1000))
def test_refinement_is_the_centre_of_mass_of_the_window_even_at_the_edges(seed):
    random = np.random.default_rng(seed)
    points, logits = random.uniform(-20, 276, (35, 2)), random.normal(-2.2, 1, (64, 64, 39))
    expected = points.copy()
    for point, (x, y) in enumerate((points / 4).astype(int)):
        if 0 <= x < 64 and 0 <= y < 64:
            rows, columns = np.mgrid[max(y - 3, 0) : min(y + 4, 64), max(x - 3, 0) : min(x + 4, 64)]
            heat = 1 / (1 + np.exp(-logits[rows, columns, point]))
            if heat.max() >= 0.5:
                expected[point] = 4 * np.average(columns, weights=heat), 4 * np.average(rows, weights=heat)
    assert _refine(points, logits)[0] == pytest.approx(expected, abs=1e-4)


def test_a_turned_region_gives_the_same_pose_in_the_pictures_axes(network):
    upright = network.infer(frame_of(PICTURE), Region(320, 320, 560))
    lying = network.infer(frame_of(np.rot90(PICTURE, -1)), Region(319, 320, 560, np.pi / 2))
    x, y = upright.keypoints_px.T
    assert np.linalg.norm(upright.keypoints_px - TRUE_PX, axis=1)[BODY_JOINTS].mean() < 10
    assert lying.keypoints_px == pytest.approx(np.column_stack([639 - y, x]), abs=4)
    assert lying.world_m == pytest.approx(upright.world_m[:, [1, 0, 2]] * (-1, 1, 1), abs=0.05)


def test_the_detectors_box_frames_the_person(detector):
    (box,) = detector.detect(frame_of(PICTURE))
    assert (box.left, box.top, box.right, box.bottom) == pytest.approx(
        (*TRUE_PX.min(axis=0), *TRUE_PX.max(axis=0)), abs=60
    )


def test_legs_outside_the_picture_have_no_confidence(detector, network):
    (pose,) = Search(detector, network).look(frame_of(PICTURE[: int(TRUE_PX[Joint.L_KNEE, 1]) - 30]))
    assert not pose.confidence[Joint.L_ANKLE :].any()
    assert pose.confidence[Joint.L_SHOULDER] > 0.9


def test_an_empty_room_is_searched_again_only_when_it_changes(detector, network, monkeypatch):
    search = Search(detector, network)
    assert search.look(frame_of(EMPTY)) == []
    with monkeypatch.context() as patch:
        patch.setattr(detector, "detect", lambda *_: pytest.fail("the detector ran"))
        noise = np.random.default_rng(0).normal(0, 4, EMPTY.shape)
        assert search.look(frame_of(np.clip(EMPTY + noise, 0, 255).astype(np.uint8), 1)) == []
    assert len(search.look(frame_of(PICTURE, 2))) == 1
