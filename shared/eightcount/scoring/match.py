"""Match: how far two bodies move together, from -1 to 1. It decides alignment, lateness and "another dance"."""

import numpy as np

from eightcount.arrays import FloatArray


def products(ours: FloatArray, theirs: FloatArray) -> FloatArray:
    """Two of (frames, tips, 3) to (frames, 3, tips): each one's squared lengths, then their dot products."""
    result = np.empty((len(ours), 3, ours.shape[1]), ours.dtype)
    for index, each in enumerate((ours * ours, theirs * theirs, ours * theirs)):
        result[:, index] = each[..., 0] + each[..., 1] + each[..., 2]
    return result


def match_of(product: FloatArray, teacher_energy: FloatArray, student_energy: FloatArray) -> FloatArray:
    """From sums over the frames and tips that both dancers show. Next to no movement matches nothing."""
    floor = 0.1 * np.maximum(teacher_energy, student_energy) + 1e-6
    return np.asarray(product / np.sqrt(np.maximum(teacher_energy, floor) * np.maximum(student_energy, floor)))
