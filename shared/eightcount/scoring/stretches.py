"""Finding what lasts in a noisy series."""

import numpy as np

from eightcount.arrays import BoolArray, FloatArray
from eightcount.viterbi import best_path


def stretches(flags: BoolArray) -> list[range]:
    """The runs of True."""
    padded = np.concatenate([[False], flags, [False]])
    changes = np.flatnonzero(padded[1:] != padded[:-1])
    return [range(start, stop) for start, stop in changes.reshape(-1, 2).tolist()]


def widened(flags: BoolArray) -> BoolArray:
    """With one more row on either side of each run."""
    return np.convolve(flags, np.ones(3))[1:-1] > 0


def persistent(evidence: FloatArray, needed: float) -> BoolArray:
    """Marks the runs whose evidence adds up to more than `needed`. NaN is no evidence either way."""
    # The small loss keeps a run from spreading over rows that say nothing.
    gains = np.where(np.isnan(evidence), -0.05 * needed, evidence)
    if np.maximum(gains, 0).sum() < needed:
        return np.zeros(len(gains), bool)
    states = np.c_[np.zeros(len(gains)), gains]
    return np.asarray(best_path(states, needed / 2 * (1 - np.eye(2)), end_costs=np.array([0, needed / 2])) == 1)
