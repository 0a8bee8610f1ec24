import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eightcount.motion.motion import Motion
from eightcount.motion.resample import resample, resample_motion

TIMES_S = np.arange(60) / 30
FINE_S = np.linspace(0, TIMES_S[-1], 1000)


@given(st.integers(0, 1000), st.integers(0, 12))
def test_original_samples_come_back_exactly(seed, frames):
    random = np.random.default_rng(seed)
    times_s = np.cumsum(random.uniform(0.001, 0.5, frames))
    values = random.normal(size=(frames, 4, 3))
    values[random.random(values.shape) < 0.3] = np.nan
    np.testing.assert_array_equal(resample(times_s, values, times_s, max_gap_s=0), values)


@given(st.integers(0, 1000))
def test_steady_travel_stays_steady_through_uneven_frames_and_gaps(seed):
    random = np.random.default_rng(seed)
    times_s = np.cumsum(random.uniform(0.001, 0.1, 30))
    values = np.outer(times_s, (1, -2, 3))
    values[1:-1][random.random((28, 3)) < 0.3] = np.nan
    new_times_s = random.uniform(times_s[0], times_s[-1], 50)
    expected = np.outer(new_times_s, (1, -2, 3))
    np.testing.assert_allclose(resample(times_s, values, new_times_s, max_gap_s=5), expected, atol=1e-5)


def test_a_five_hertz_shake_at_30_fps_keeps_its_peaks():
    shake = resample(TIMES_S, np.sin(10 * np.pi * TIMES_S), FINE_S, max_gap_s=0.1)
    # Straight lines lose 13% of each peak.
    assert np.abs(shake - np.sin(10 * np.pi * FINE_S))[100:-100].max() < 0.02


def test_short_gaps_are_bridged_and_long_ones_stay_unseen_in_each_channel():
    values = np.stack([np.sin(TIMES_S)] * 3, axis=1)
    values[10:12, 0] = values[10:20, 1] = values[:, 2] = np.nan
    result = resample(TIMES_S, values, TIMES_S, max_gap_s=0.1)
    np.testing.assert_allclose(result[:, 0], np.sin(TIMES_S), atol=1e-4)
    np.testing.assert_array_equal(result[:, 1:], values[:, 1:])


def test_absent_frames_are_a_gap_and_what_lies_beyond_it_has_no_say():
    times_s = np.r_[TIMES_S[:10], TIMES_S[40:]]
    result = resample(times_s, (times_s > 1) * 5.0, np.array([-0.01, 0.25, 0.29, 0.8, 1.35, 2.0]), max_gap_s=0.25)
    np.testing.assert_array_equal(result, [np.nan, 0, 0, np.nan, 5, np.nan])


def test_two_noisy_frames_stamped_together_cause_no_swing():
    times_s = np.insert(TIMES_S, 31, TIMES_S[30] + 1e-4)
    values = np.insert(np.zeros(60), 31, 0.01)
    assert np.abs(resample(times_s, values, FINE_S, max_gap_s=0.1)).max() < 0.015


def test_a_resampled_motion_has_confidence_only_where_it_has_joints():
    joints_m, confidence = np.ones((60, 33, 3)), np.full((60, 33), 0.8)
    joints_m[10:12, 0] = joints_m[10:40, 1] = joints_m[:, 2] = np.nan
    confidence[np.isnan(joints_m[..., 0])] = 0
    motion = resample_motion(Motion(TIMES_S, joints_m, confidence, single_view=True), FINE_S)
    assert motion.single_view
    assert motion.seen[:, :3].mean(axis=0) == pytest.approx([1, 28 / 59, 0], abs=0.01)
    np.testing.assert_allclose(motion.confidence, 0.8 * motion.seen)
