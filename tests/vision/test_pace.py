import numpy as np
import pytest

from eightcount.vision.pace import Pace
from eightcount.vision.pose import Pose

SIDE_PX = 1000


def inferences(fps, sides_at, duration_s=20):
    """The times inferred for a body whose position is `sides_at(time_s)`, and the times of steps gone back over."""
    pace, poses, hits_s = Pace(), [], []
    for time_s in np.arange(duration_s * fps) / fps:
        if pace.wants(time_s):
            axis_px = np.array([(0, 0), (0, -SIDE_PX / 2.5)])
            poses.append(
                Pose(
                    time_s,
                    np.full((33, 2), (SIDE_PX * sides_at(time_s), 0)),
                    np.ones(33),
                    np.zeros((33, 3)),
                    axis_px,
                    1,
                )
            )
            if len(poses) > 1 and pace.moved(*poses[-2:]):
                hits_s.append(time_s)
    return np.array([pose.time_s for pose in poses]), np.array(hits_s)


@pytest.mark.parametrize(
    ("fps", "slow", "fast"), [(6, 1, 1), (15, 1, 1), (24, 2, 1), (25, 2, 1), (29.97, 3, 2), (30, 3, 2), (60, 6, 4)]
)
def test_frames_are_skipped_by_time_and_by_speed(fps, slow, fast):
    for speed, stride in ((0.1, slow), (1.2, fast)):
        times_s, _ = inferences(fps, lambda time_s, speed=speed: speed * time_s)
        assert np.diff(times_s[2:]) * fps == pytest.approx(stride)


def test_every_hit_out_of_a_hold_is_gone_back_over():
    _, hits_s = inferences(30, lambda time_s: 0.3 * (int(time_s + 0.5) % 2))
    assert hits_s == pytest.approx(np.arange(20) + 0.55, abs=0.06)


def test_the_wildest_dance_costs_little_more_than_every_second_frame():
    times_s, hits_s = inferences(30, lambda time_s: 3 * time_s)
    assert len(hits_s) > 0
    assert len(times_s) + len(hits_s) < 0.52 * 20 * 30
