"""Whether a model finds what each take most needs to work on."""

from dataclasses import dataclass

import numpy as np

from eightcount.arrays import BoolArray, FloatArray
from eightcount.fitting.agreement import ratio
from eightcount.scoring.counts import seen_mean


@dataclass(frozen=True, slots=True)
class WeakCriteria:
    """A criterion is weak in a take if it lies below the mean of that take's criteria."""

    takes: int  # with two criteria or more, rated and predicted
    precision: float | None
    recall: float | None
    f1: float | None
    lowest_is_weak: float | None  # among the takes that have a weak criterion


def weak_criteria_of(predicted: FloatArray, ratings: FloatArray) -> WeakCriteria:
    """Both are (takes, criteria), NaN where there is no value."""
    predicted, ratings = predicted + 0 * ratings, ratings + 0 * predicted
    kept = np.isfinite(ratings).sum(axis=1) >= 2
    predicted, ratings = predicted[kept], ratings[kept]
    found, weak = _weak(predicted), _weak(ratings)
    hits = (found & weak).sum()
    # Criteria that tie for lowest share the credit, so that the order of the columns has no say.
    lowest = predicted == np.fmin.reduce(predicted, axis=1, keepdims=True)
    return WeakCriteria(
        takes=len(ratings),
        precision=ratio(hits, found.sum()),
        recall=ratio(hits, weak.sum()),
        f1=ratio(2 * hits, found.sum() + weak.sum()),
        lowest_is_weak=ratio(((lowest & weak).sum(axis=1) / lowest.sum(axis=1)).sum(), weak.any(axis=1).sum()),
    )


def _weak(scores: FloatArray) -> BoolArray:
    return np.asarray(scores < seen_mean(scores)[:, None] - 1e-9)
