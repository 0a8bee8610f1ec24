"""Arithmetic round what was not seen."""

import numpy as np

from eightcount.arrays import FloatArray


def seen_median(values: FloatArray) -> FloatArray:
    """Along the first axis, of what is not NaN, or NaN. Many times quicker than `np.nanmedian`."""
    ordered = np.sort(values, axis=0)
    seen = (ordered == ordered).sum(axis=0)
    columns = np.indices(seen.shape, sparse=True)
    return np.asarray((ordered[(seen - 1) // 2, *columns] + ordered[seen // 2, *columns]) / 2)


def or_zero(values: np.ndarray) -> np.ndarray:
    """NaN as 0. Many times quicker than `np.nan_to_num`."""
    return np.where(values == values, values, 0)
