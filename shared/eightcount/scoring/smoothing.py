"""`low_pass`, with a quick way through for the short excerpts of a running take."""

from functools import cache

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.filters import low_pass

# Excerpts are cut to a multiple of this, so that a few matrices serve every tempo.
BLOCK_FRAMES = 16
MAX_MATRIX_FRAMES = 256


def smooth(values: FloatArray, fps: float, cutoff_hz: float) -> FloatArray:
    """(frames, ...) values. NaN stays where it is and does not spread."""
    frames = len(values)
    if frames > MAX_MATRIX_FRAMES or frames % BLOCK_FRAMES:
        return low_pass(values, fps, cutoff_hz)
    channels = values.reshape(frames, -1)
    result = _matrix(frames, fps, cutoff_hz) @ channels
    if (gappy := np.isnan(result[0])).any():
        result[:, gappy] = low_pass(channels[:, gappy], fps, cutoff_hz)
    return result.reshape(values.shape)


@cache
def _matrix(frames: int, fps: float, cutoff_hz: float) -> FloatArray:
    """The filter is linear, so what it does to each single frame says what it does to all."""
    return low_pass(np.eye(frames), fps, cutoff_hz)
