import json

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from eightcount.demo.puppet import HEIGHT_M
from eightcount.errors import BadInputError
from eightcount.motion.skeleton import Joint
from eightcount.rig.calibration.headset import HeadsetHeight, HeadsetPath, read_headset_path
from eightcount.rig.calibration.refusals import HeadsetMismatchError, ImpossibleHeightError
from eightcount.rig.calibration.solve import calibrate
from eightcount.vectors import unit
from tests.rig.scenes import film, lenses_of, ring, walk, walking

RIG = ring(10, 100, lags_s=(0.13, 0.21))
TRACKS = film(RIG, duration_s=10)
TIMES_S = np.arange(-1, 11, 1 / 72)


def eyes_m(joints_m):
    return joints_m[:, [Joint.L_EYE, Joint.R_EYE]].mean(axis=1)


def guided_walk(times_s):
    angles = np.linspace(np.pi, 3 * np.pi, 600)
    x, z = np.sin(angles) + 2 * np.sin(2 * angles), np.cos(angles) - 2 * np.cos(2 * angles)
    return walking(0.42 * np.c_[x, 0 * x, z], times_s)


@pytest.mark.parametrize("height_m", [None, 1.5])
def test_a_path_gives_the_headsets_room_scale_and_clock_whatever_height_is_stated(height_m):
    turn, origin_m = Rotation.from_euler("y", 2.5), np.array([1.5, 0, -0.7])
    path = HeadsetPath(TIMES_S, turn.apply(eyes_m(walk(TIMES_S))) + origin_m)
    calibration = calibrate(TRACKS, height_m, lenses_of(RIG), path)
    np.testing.assert_allclose(calibration.rig.centres_m, turn.apply(RIG.centres_m) + origin_m, atol=0.05)
    assert [camera.lag_s for camera in calibration.rig.cameras] == pytest.approx([0.13, 0.21], abs=0.008)
    assert calibration.height_m == pytest.approx(HEIGHT_M, rel=0.03)


@pytest.mark.parametrize("ahead_of_eyes_m", [0, 0.05])
@pytest.mark.parametrize("heard_s", [[(-3, 11)], [(1.5, 7)], [(-1, 2), (6, 11)], [(0, 1), (2, 2.6), (5, 7), (9, 9.5)]])
def test_a_smooth_path_with_gaps_gives_the_same_room_and_clock(heard_s, ahead_of_eyes_m):
    """Along a curve, a later clock looks much like a turned room."""
    times_s = np.concatenate([np.arange(*span_s, 1 / 30) for span_s in heard_s])
    joints_m = guided_walk(times_s)
    ahead = unit(joints_m[:, Joint.NOSE] - joints_m[:, [Joint.L_EAR, Joint.R_EAR]].mean(axis=1))
    path = HeadsetPath(times_s, eyes_m(joints_m) + ahead_of_eyes_m * ahead)
    rig = calibrate(film(RIG, guided_walk, duration_s=10), None, lenses_of(RIG), path).rig
    assert [camera.lag_s for camera in rig.cameras] == pytest.approx([0.13, 0.21], abs=0.015)
    np.testing.assert_allclose(rig.centres_m, RIG.centres_m, atol=0.06)


def test_a_height_gives_the_scale_and_puts_the_first_pose_at_the_origin_facing_minus_z():
    def stand_then_walk(times_s):
        return walk(np.maximum(times_s - 1, 0))

    rig = calibrate(film(RIG, stand_then_walk), None, lenses_of(RIG), HeadsetHeight(0.935 * HEIGHT_M)).rig
    first_m = walk(np.zeros(1))[0]
    x, _, z = (first_m[[Joint.R_SHOULDER, Joint.R_HIP]] - first_m[[Joint.L_SHOULDER, Joint.L_HIP]]).sum(axis=0)
    origin_m = first_m[[Joint.L_EAR, Joint.R_EAR]].mean(axis=0) * (1, 0, 1)
    right_hand_to_x = Rotation.from_euler("y", np.arctan2(z, x))
    np.testing.assert_allclose(rig.centres_m, right_hand_to_x.apply(RIG.centres_m - origin_m), atol=0.2)


@pytest.mark.parametrize(
    ("times_s", "positions_m", "words"),
    [
        (TIMES_S, eyes_m(walk(1.7 * TIMES_S + 40)), "not that of the dancer's head"),
        (TIMES_S, eyes_m(walk(TIMES_S)) * (1, 1, -1), "not that of the dancer's head, in right-handed"),
        (TIMES_S, eyes_m(walk(TIMES_S)) * (1, 0, 0), "too straight"),
        (TIMES_S, np.tile([0, 1.6, 0], (len(TIMES_S), 1)), "too short"),
        (TIMES_S + 1.7e9, eyes_m(walk(TIMES_S)), "same time"),
    ],
    ids=["another walk", "left-handed axes", "a line", "on a table", "another clock"],
)
def test_a_path_that_cannot_fix_the_room_is_refused(times_s, positions_m, words):
    with pytest.raises(HeadsetMismatchError, match=words):
        calibrate(TRACKS, None, lenses_of(RIG), HeadsetPath(times_s, positions_m))


def test_a_path_in_centimetres_is_refused():
    with pytest.raises(ImpossibleHeightError, match="headset"):
        calibrate(TRACKS, None, lenses_of(RIG), HeadsetPath(TIMES_S, 100 * eyes_m(walk(TIMES_S))))


def test_a_path_file_is_put_in_time_order_without_repeats(tmp_path):
    (file := tmp_path / "path.json").write_text(
        json.dumps({"times_s": [1, 0, 1], "positions_m": [[1, 1.6, 0], [0, 1.6, 0], [1, 1.6, 0]]})
    )
    assert read_headset_path(file).positions_m[:, 0].tolist() == [0, 1]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("t,x,y,z", "the file is wrong"),
        ('{"times_s": [0, 1], "positions_m": [[0, 1, 0]]}', "2 times and 1 positions"),
        ('{"times_s": [0, 1], "positions_m": [[0, 1, 0], [0, 1]]}', r"positions_m\.1"),
        ('{"times_s": [0, 20000], "positions_m": [[0, 1, 0], [0, 1, 1]]}', "in seconds"),
    ],
)
def test_a_bad_path_file_is_refused_with_its_cause(tmp_path, content, words):
    (file := tmp_path / "path.json").write_text(content)
    with pytest.raises(BadInputError, match=words):
        read_headset_path(file)
