"""Synthetic faults in real street dance. benchmarks/scoring.py does the same on every clip."""

import numpy as np
import pytest

from benchmarks.scoring import FAULTS, HARMLESS, lowest, read_clips
from eightcount.demo import faults


@pytest.fixture(scope="module")
def clips(data):
    return [clip for clip in read_clips() if clip.motion.duration_s < 15][::7]


@pytest.mark.parametrize(("noise_m", "share"), [(0, 0.9), (0.02, 0.85)])
def test_a_fault_lowers_its_own_criterion_most(clips, noise_m, share):
    named = {
        name: np.mean(
            [lowest(clip.review(faults.noisy(inject(clip), noise_m, n))) is own for n, clip in enumerate(clips)]
        )
        for name, (own, inject) in FAULTS.items()
    }
    assert np.mean(list(named.values())) >= share
    # Twenty clips say less about any one fault.
    assert min(named.values()) >= share - 0.15


@pytest.mark.parametrize("name", HARMLESS)
def test_what_is_no_fault_costs_at_most_half_a_point(clips, name):
    assert min(min(clip.review(HARMLESS[name](clip.motion)).scores.values()) for clip in clips) >= 9.5
