import numpy as np
import pytest

from eightcount.demo.routine import routine_at
from eightcount.motion.skeleton import LEFT_RIGHT_SWAP, Joint
from eightcount.vision.fill import fill_track
from eightcount.vision.pose import Pose

SIZE_PX = (640, 640)
TIMES_S = np.arange(60) / 30
STANDING_M = routine_at(np.zeros(1)).joints_m[0] * (1, -1, -1)


def pose_at(time_s, world_m=STANDING_M, shift_px=(0, 0)):
    keypoints_px = 250 * world_m[:, :2] + (320, 560) + shift_px
    return Pose(time_s, keypoints_px, np.ones(33), world_m, np.array([(320.0, 320), (320, 80)]), 0.9)


def test_no_poses_give_rows_of_nan_with_no_confidence():
    track = fill_track([], TIMES_S, SIZE_PX)
    assert np.isnan(track.keypoints_px).all()
    assert np.isnan(track.world_m).all()
    assert track.confidence.shape == (60, 33)
    assert not track.confidence.any()


def test_a_short_gap_is_bridged_and_a_long_one_is_not():
    missing = {10, 11, 12, *range(30, 45), 59}
    track = fill_track([pose_at(time_s) for row, time_s in enumerate(TIMES_S) if row not in missing], TIMES_S, SIZE_PX)
    assert np.flatnonzero(np.isnan(track.keypoints_px[:, 0, 0])).tolist() == [*range(30, 45), 59]
    assert (track.confidence[30:45] == 0).all()


def test_a_joint_outside_the_picture_keeps_its_place_and_has_no_confidence():
    track = fill_track([pose_at(time_s, shift_px=(0, 150)) for time_s in TIMES_S[::2]], TIMES_S[:-1], SIZE_PX)
    assert np.isfinite(track.keypoints_px).all()
    assert (track.confidence[:, Joint.L_ANKLE] == 0).all()
    assert track.confidence[:, Joint.L_HIP] == pytest.approx(1)


@pytest.mark.parametrize("flipped", [{20}, {20, 22}])
def test_a_brief_left_right_flip_is_dropped(flipped):
    poses = [
        pose_at(TIMES_S[row], STANDING_M[LEFT_RIGHT_SWAP] if row in flipped else STANDING_M) for row in range(0, 60, 2)
    ]
    assert np.abs(fill_track(poses, TIMES_S[:-1], SIZE_PX).world_m - STANDING_M).max() < 1e-5


def test_a_lasting_flip_is_not_interpolated_through():
    poses = [pose_at(TIMES_S[row], STANDING_M[LEFT_RIGHT_SWAP] if row > 20 else STANDING_M) for row in range(0, 60, 2)]
    world_m = fill_track(poses, TIMES_S[:-1], SIZE_PX).world_m
    widths_m = np.abs(world_m[:, Joint.L_SHOULDER, 0] - world_m[:, Joint.R_SHOULDER, 0])
    assert np.flatnonzero(np.isnan(widths_m)).tolist() == [21]
    assert np.nanmin(widths_m) == pytest.approx(widths_m[0])


def test_a_fast_spin_is_not_taken_for_a_flip():
    def turned(angle):
        return STANDING_M @ np.array([[np.cos(angle), 0, np.sin(angle)], [0, 1, 0], [-np.sin(angle), 0, np.cos(angle)]])

    truth_m = np.array([turned(2.5 * 2 * np.pi * time_s) for time_s in TIMES_S[:-1]])
    poses = [pose_at(time_s, world_m) for time_s, world_m in zip(TIMES_S[::2], truth_m[::2], strict=True)]
    assert np.abs(fill_track(poses, TIMES_S[:-1], SIZE_PX).world_m - truth_m).max() < 0.04
