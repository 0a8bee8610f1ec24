from itertools import combinations

import numpy as np
import pytest

from eightcount.demo.routine import count_grid, routine_at, teacher_motion
from eightcount.motion.skeleton import Joint

BONES = ["SHOULDER ELBOW", "ELBOW WRIST", "WRIST INDEX", "HIP KNEE", "KNEE ANKLE", "ANKLE HEEL", "HEEL TOE"]


def on_counts(counts):
    return routine_at(np.array([count_grid().time_s(count) for count in counts]))


@pytest.mark.parametrize("side", "LR")
@pytest.mark.parametrize("bone", BONES)
def test_bones_keep_their_length(side, bone):
    start, end = (teacher_motion().joints_m[:, Joint[f"{side}_{name}"]] for name in bone.split())
    assert np.ptp(np.linalg.norm(end - start, axis=1)) < 1e-9


def test_one_foot_is_always_planted_and_nothing_is_below_the_floor():
    joints_m = teacher_motion().joints_m
    toes_m = joints_m[:, [Joint.L_TOE, Joint.R_TOE]]
    assert (np.linalg.norm(np.diff(toes_m, axis=0), axis=-1).min(axis=1) < 1e-9).all()
    assert 0 <= joints_m[..., 1].min() < 0.03


def test_the_dancer_faces_z_with_their_left_towards_x():
    joints_m = teacher_motion().joints_m
    assert (joints_m[:, Joint.L_SHOULDER, 0] > joints_m[:, Joint.R_SHOULDER, 0]).all()
    assert (joints_m[:, Joint.NOSE, 2] > joints_m[:, Joint.L_EAR, 2]).all()


def test_no_eight_is_like_another_or_like_a_mirror_image():
    eights = [on_counts(range(first, first + 8)) for first in (1, 9, 17, 25)]
    for one, other in combinations([*eights, *(eight.mirrored() for eight in eights)], 2):
        assert np.linalg.norm(one.joints_m - other.joints_m, axis=-1)[:, Joint.L_WRIST].mean() > 0.25


def test_a_hit_stops_on_its_count():
    before, on, after = on_counts([0.75, 1, 1.25]).joints_m[:, [Joint.L_SHOULDER, Joint.L_WRIST]]
    reach = [np.diff(pose, axis=0) for pose in (before, on, after)]
    assert np.linalg.norm(reach[1] - reach[0]) > 0.2
    assert np.linalg.norm(reach[2] - reach[1]) < 1e-9


def test_the_third_eight_drops_low_and_then_balances_on_one_leg():
    standing, low, balancing = on_counts([0, 17, 22]).joints_m
    assert standing[Joint.L_HIP, 1] - low[Joint.L_HIP, 1] > 0.25
    assert balancing[Joint.L_TOE, 1] > 0.3
    assert abs(balancing[[Joint.L_HIP, Joint.R_HIP], 0].mean() - balancing[Joint.R_ANKLE, 0]) < 0.05
