import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eightcount.motion.motion import Motion
from eightcount.motion.resample import MAX_GAP_S
from eightcount.timing.timeline import MAX_MARKS, Mark, Timeline
from tests.timing.studio import START_S, timeline_of


def stopwatch(duration_s):
    """Every joint's place is the time since the start, which tells where each pose came from."""
    since_s = np.arange(0, duration_s, 1 / 30)
    return Motion.from_joints(START_S + since_s, np.broadcast_to(since_s[:, None, None], (len(since_s), 33, 3)))


def in_music(timeline):
    return timeline.in_music_time(stopwatch(timeline.end_s - START_S + 1))


def filmed_at_s(timeline, music_s):
    motion = in_music(timeline)
    return np.interp(music_s, motion.times_s, motion.joints_m[:, 0, 0])


@pytest.mark.parametrize(
    ("spans", "music_s", "expected_s"),
    [
        pytest.param([(2, 10, 0.5)], [3, 9], [2, 14], id="slowed"),
        pytest.param([(0, 4, 1), (4, 3, 0), (4, 8, 1)], [3.9, 5], [3.9, 8], id="a pause"),
        pytest.param([(4, 8, 1)] * 3, [5, 7], [9, 11], id="the last pass"),
        pytest.param([(4, 8, 1), (4, 8, 1), (4, 7, 1)], [5, 7.5], [5, 7.5], id="not a stub"),
        pytest.param([(0, 20, 1), (5, 12, 1)], [3, 8, 15], [3, 23, 15], id="a passage danced again"),
        pytest.param([(0, 20, 1), (5, 7, 1)], [6], [6], id="not a rewind that was stopped at once"),
        pytest.param([(0, 9, 1), (2, 2.8, 1), (9, 15, 1)], [2.6], [2.6], id="not a search for the place"),
        pytest.param([(4, 8, 1), (4, 6, 1), (6, 2, 0), (6, 8, 1)], [5, 7], [5, 9], id="a pass with a pause in it"),
    ],
)
def test_each_moment_of_music_gets_the_pose_that_counts(spans, music_s, expected_s):
    assert filmed_at_s(timeline_of(*spans), music_s) == pytest.approx(expected_s, abs=1e-4)


def test_a_late_dancers_last_moves_are_kept():
    assert filmed_at_s(timeline_of((0, 4, 1), (10, 14, 0.5)), [4.3, 14.15]) == pytest.approx([4.3, 12.3], abs=1e-4)


def test_skipped_music_is_unseen_and_leaves_the_frame_rate_alone():
    motion = in_music(timeline_of((0, 4, 1), (50, 54, 1)))
    assert not motion.between(5, 50).seen.any()
    assert motion.fps == pytest.approx(30, abs=0.1)


SPEEDS = st.sampled_from([0, 0.5, 0.75, 1, 1.5])


@settings(max_examples=150, deadline=None)
@given(st.lists(st.tuples(st.floats(-2, 12), st.floats(0, 6), SPEEDS), min_size=1, max_size=8))
def test_poses_from_different_moments_are_never_close_enough_to_be_joined(spans):
    timeline = timeline_of(*((at, length + at * bool(speed), speed) for at, length, speed in spans))
    motion = in_music(timeline)
    seen = motion.seen[:, 0]
    seam = np.abs(np.diff(motion.joints_m[seen, 0, 0])) > 0.2
    assert (np.diff(motion.times_s[seen])[seam] > MAX_GAP_S).all()
    assert timeline.played_s[0] <= timeline.played_s[1]
    assert timeline.speed in (0.5, 0.75, 1, 1.5)


def test_marks_sent_again_with_drift_are_one_whole_play():
    drifts_s = np.random.default_rng(0).normal(0, 0.004, MAX_MARKS)
    marks = [Mark(START_S + index / 100, index / 100 + drift_s, 1) for index, drift_s in enumerate(drifts_s)]
    timeline = Timeline(marks, START_S + 20)
    assert timeline.is_whole_at_full_speed(0, 20)
    motion = in_music(timeline)
    assert motion.seen.all()
    assert motion.times_s == pytest.approx(motion.joints_m[:, 0, 0], abs=0.02)


@pytest.mark.parametrize(
    ("spans", "whole"),
    [
        ([(0, 12, 1)], True),
        ([(0, 5, 0), (0, 1, 0.5), (1, 11, 1), (11, 3, 0)], True),
        ([(0, 12, 0.75)], False),
        ([(0, 5, 1), (5, 6, 0.9), (6, 12, 1)], False),
        ([(0, 5, 1), (5, 0.3, 0), (5, 12, 1)], False),
        ([(0, 5, 1), (5.2, 12, 1)], False),
        ([(0, 12, 1), (0, 12, 1)], False),
        ([(3, 12, 1)], False),
        ([(0, 9, 1)], False),
        ([(start / 5, start / 5 + 0.24, 1) for start in range(60)], False),
    ],
)
def test_only_one_unbroken_play_at_full_speed_is_whole(spans, whole):
    assert timeline_of(*spans).is_whole_at_full_speed(2, 10) is whole


def test_the_usual_speed_is_that_of_the_music_that_counts():
    timeline = timeline_of((4, 12, 0.5), (4, 12, 0.5), (4, 10, 0.75), (10, 12, 1))
    assert timeline.speed == 0.75
    assert timeline.played_s == pytest.approx((4, 12))


def test_a_running_take_ends_with_its_last_pose():
    timeline = Timeline([Mark(START_S, 0, 1), Mark(START_S + 8, 0, 1)], None)
    motion = timeline.in_music_time(stopwatch(9))
    assert motion.between(0, 8).joints_m[:, 0, 0] == pytest.approx(motion.between(0, 8).times_s, abs=1e-4)


@pytest.mark.parametrize("marks", [[], [Mark(START_S, 3, 0)]])
def test_with_no_music_there_is_no_motion(marks):
    assert not len(Timeline(marks, START_S + 5).in_music_time(stopwatch(5)).times_s)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Mark(np.nan, 0, 1), "finite"),
        (lambda: Mark(0, 0, 0.4), "speed"),
        (lambda: Mark(0, 0, -1), "speed"),
        (lambda: Mark(0, 1e9, 1), "15 minutes"),
        (lambda: Timeline([Mark(2, 0, 1), Mark(1, 0, 1)], None), "in order"),
        (lambda: Timeline([Mark(2, 0, 1)], 1), "before its last mark"),
        (lambda: Timeline([Mark(2, 0, 1)], np.inf), "finite"),
        (lambda: Timeline([Mark(0, 0, 1)] * (MAX_MARKS + 1), None), "2,000 marks"),
    ],
)
def test_a_bad_timeline_names_its_fault(make, cause):
    with pytest.raises(ValueError, match=cause):
        make()
