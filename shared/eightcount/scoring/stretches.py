"""Finding what lasts in a noisy series."""

import numpy as np

from eightcount.arrays import BoolArray, FloatArray, IntArray


def stretches(flags: BoolArray) -> list[range]:
    """The runs of True."""
    changes = np.flatnonzero(np.diff(np.r_[False, flags, False]))
    return [range(start, stop) for start, stop in changes.reshape(-1, 2).tolist()]


def persistent(evidence: FloatArray, needed: float) -> BoolArray:
    """Marks the runs whose evidence adds up to more than `needed`. NaN is no evidence either way."""
    # The small loss keeps a run from spreading over rows that say nothing.
    gains = np.nan_to_num(evidence, nan=-0.05 * needed)
    states = np.c_[np.zeros(len(gains)), gains]
    return np.asarray(best_path(states, needed / 2 * (1 - np.eye(2)), end_costs=np.array([0, needed / 2])) == 1)


def best_path(gains: FloatArray, step_costs: FloatArray, end_costs: FloatArray) -> IntArray:
    """Viterbi over (rows, states) gains. `end_costs` are paid for the first state and for the last."""
    total = gains[0] - end_costs
    came_from = []
    for gain in gains[1:]:
        options = total - step_costs
        came_from.append(options.argmax(axis=1))
        total = options.max(axis=1) + gain
    path = [int((total - end_costs).argmax())]
    for previous in reversed(came_from):
        path.append(int(previous[path[-1]]))
    return np.array(path[::-1])
