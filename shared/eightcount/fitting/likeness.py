"""Ratings predicted from those of takes with a like profile: kernel ridge regression."""

import numpy as np

from eightcount.arrays import BoolArray, FloatArray, IntArray
from eightcount.scoring.counts import seen_mean

RIDGE = 0.1
# How much a take of another lesson counts, beside an equally like take of the same one.
OTHER_LESSON_WEIGHT = 0.25
# In standard deviations. Beyond it a feature adds little, so that a tracking glitch cannot set a take apart.
SOFT_LIMIT = 1.5
# A lesson with few takes borrows this many takes' worth of the spread within all lessons.
BORROWED_TAKES = 3


def likeness_of(profiles: FloatArray, lessons: IntArray, known: BoolArray) -> FloatArray:
    """(takes, takes), 0 to 1. Only the `known` takes set the scales, so no other take affects another's prediction."""
    features = np.nan_to_num(np.tanh(_standardised(profiles, lessons, known) / SOFT_LIMIT))
    lengths = (features**2).sum(axis=1)
    distances = (lengths[:, None] + lengths - 2 * features @ features.T).clip(0)
    usual = 2 * distances[np.ix_(known, known)].mean() + 1e-9
    return np.asarray(np.exp(-distances / usual) * np.where(lessons[:, None] == lessons, 1, OTHER_LESSON_WEIGHT))


def predict_by_likeness(likeness: FloatArray, ratings: FloatArray, dancers: IntArray) -> FloatArray:
    """(takes,) from the ratings that are not NaN. A rated take is predicted from the other dancers' alone."""
    rated = np.flatnonzero(np.isfinite(ratings))
    inverse = np.linalg.inv(likeness[np.ix_(rated, rated)] + RIDGE * np.eye(len(rated)))
    mean = ratings[rated].mean()
    predicted = mean + likeness[:, rated] @ inverse @ (ratings[rated] - mean)
    for dancer in np.unique(dancers[rated]):
        own = dancers[rated] == dancer
        if not own.all():
            # Leaving rows out of a ridge regression needs no second fit.
            weights = inverse[own] @ (ratings[rated] - ratings[rated[~own]].mean())
            predicted[rated[own]] = ratings[rated[own]] - np.linalg.solve(inverse[np.ix_(own, own)], weights)
    return np.asarray(predicted.clip(1, 10))


def _standardised(profiles: FloatArray, lessons: IntArray, known: BoolArray) -> FloatArray:
    """Each take against the known takes of its own lesson, or against all where there are none."""
    centred = profiles - seen_mean(profiles[known], axis=0)
    groups = [lessons == lesson for lesson in np.unique(lessons[known])]
    for group in groups:
        centred[group] -= seen_mean(centred[group & known], axis=0)
    pooled = seen_mean(centred[known] ** 2, axis=0)
    variances = np.tile(pooled, (len(profiles), 1))
    for group in groups:
        own = centred[group & known] ** 2
        variances[group] = (np.nansum(own, axis=0) + BORROWED_TAKES * pooled) / (len(own) + BORROWED_TAKES)
    return np.asarray(centred / (np.sqrt(variances) + 1e-3))
