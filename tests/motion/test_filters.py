import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eightcount.motion.filters import fft_size, low_pass, noise_density, noise_gain

TIMES_S = np.arange(600) / 60


def test_slow_movement_passes_without_lag_and_fast_jitter_does_not():
    slow = np.sin(2 * np.pi * 1.5 * TIMES_S)
    smooth = low_pass(slow + np.sin(2 * np.pi * 12 * TIMES_S), 60, 4.5)
    assert smooth[30:-30] == pytest.approx(slow[30:-30], abs=0.01)


def test_a_gap_stays_where_it_is():
    values = np.ones((600, 2))
    values[100:150, 0] = values[:, 1] = np.nan
    assert low_pass(values, 60, 4.5) == pytest.approx(values, nan_ok=True)


@pytest.mark.parametrize("derivative", [0, 1, 2])
def test_the_noise_left_after_smoothing_is_predicted(derivative):
    noise = np.random.default_rng(0).normal(0, 0.02, (20_000, 1, 3))
    dance = np.sin(2 * np.pi * 2 * np.arange(20_000) / 60)[:, None, None]
    left = low_pass(noise, 60, 4.5)
    for _ in range(derivative):
        left = np.gradient(left, axis=0) * 60
    predicted = noise_density(dance + noise, 60)[0] * noise_gain(60, 4.5, derivative=derivative)
    assert predicted == pytest.approx(left.var(), rel=0.06)


@given(st.integers(1, 10**6))
def test_an_fft_size_is_large_enough_and_wastes_little(frames):
    assert frames <= fft_size(frames) <= 1.25 * frames + 1
