"""Fitted scores for takes of any kind: a studio's correction, backed by the ratings of like takes."""

import numpy as np

from eightcount.arrays import FloatArray, IntArray
from eightcount.fitting.correction import Takes, usual_marks
from eightcount.fitting.likeness import predict_by_likeness


def blended_scores(takes: Takes, likeness: FloatArray, ratings: FloatArray, dancers: IntArray) -> FloatArray:
    """(takes,) for those whose rating is NaN. A take that was not scored count by count goes by likeness alone.

    The two are mixed in the proportion that best predicts each rated dancer from the other rated dancers.
    """
    by_likeness = predict_by_likeness(likeness, ratings, dancers)
    corrected = takes.held_out_scores(ratings, dancers)
    gaps = corrected - by_likeness
    if len(set(dancers[np.isfinite(gaps)])) < 2:
        # Nothing can be held out, and the correction at least starts from the default.
        share = 1.0
    elif np.nansum((corrected - ratings) ** 2 - (usual_marks(ratings, dancers) - ratings) ** 2) > 0:
        share = 0.0
    else:
        share = float(np.clip(np.nansum(gaps * (ratings - by_likeness)) / (np.nansum(gaps**2) + 1e-9), 0, 1))
    return np.asarray(by_likeness + share * np.nan_to_num(takes.scores(takes.fit(ratings)) - by_likeness))
