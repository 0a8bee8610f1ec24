from dataclasses import replace

import numpy as np
import pytest

from eightcount.demo import faults
from eightcount.fitting.likeness import likeness_of, predict_by_likeness
from eightcount.fitting.profile import profile_of
from tests.fitting.lesson import LESSON

TEACHER = LESSON.teacher


def test_size_place_direction_and_mirroring_leave_the_profile_alone():
    other = faults.placed(TEACHER.mirrored(), body_scale=0.7, turn_deg=130, at_m=(2, -3))
    assert profile_of(other) == pytest.approx(profile_of(TEACHER), abs=0.01)
    assert np.abs(profile_of(faults.smaller(TEACHER)) - profile_of(TEACHER)).max() > 0.2


@pytest.mark.filterwarnings("error")
def test_unseen_joints_are_gaps_in_the_profile_and_nobody_has_none():
    joints_m = TEACHER.joints_m.copy()
    joints_m[:, faults.LEFT_LEG + faults.RIGHT_LEG] = np.nan
    assert 0.2 < np.isnan(profile_of(replace(TEACHER, joints_m=joints_m))).mean() < 0.8
    assert profile_of(replace(TEACHER, joints_m=joints_m * np.nan)) is None
    assert np.isfinite(profile_of(replace(TEACHER, joints_m=0 * TEACHER.joints_m + TEACHER.joints_m[0]))).all()


def test_a_rated_take_is_predicted_as_if_its_dancer_had_no_ratings():
    random = np.random.default_rng(0)
    dancers, ratings = np.arange(24) // 3, random.uniform(1, 10, 24)
    likeness = likeness_of(random.normal(size=(24, 5)), np.arange(24) % 2, np.ones(24, bool))
    without = predict_by_likeness(likeness, np.where(dancers == 2, np.nan, ratings), dancers)
    assert predict_by_likeness(likeness, ratings, dancers)[dancers == 2] == pytest.approx(without[dancers == 2])
