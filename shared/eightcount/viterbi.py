"""The best path through a sequence of choices, such as the tempo or the lateness from moment to moment."""

import numpy as np

from eightcount.arrays import FloatArray, IntArray


def best_path(gains: FloatArray, change_costs: FloatArray, end_costs: FloatArray | float = 0.0) -> IntArray:
    """One state per step, for (steps, states) gains and (to, from) costs. Both ends pay `end_costs`."""
    states = np.arange(gains.shape[1])
    came_from = np.zeros(gains.shape, int)
    total = gains[0] - end_costs
    options = np.empty(change_costs.shape, gains.dtype)
    for step in range(1, len(gains)):
        np.subtract(total, change_costs, out=options)
        came_from[step] = options.argmax(axis=1)
        total = options[states, came_from[step]] + gains[step]
    path = np.full(len(gains), (total - end_costs).argmax())
    for step in range(len(gains) - 1, 0, -1):
        path[step - 1] = came_from[step, path[step]]
    return path
