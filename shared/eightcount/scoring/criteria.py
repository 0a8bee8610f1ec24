"""Measures to the six scores."""

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.scoring.attendance import CHANCE_MATCH
from eightcount.scoring.counts import seen_mean
from eightcount.scoring.measures import Measures
from eightcount.scoring.review import Criterion, Scores
from eightcount.scoring.tolerances import Tolerances

# Dancing too big is a smaller fault than dancing too small.
TOO_BIG_WEIGHT = 0.5
WORST_LIMB_WEIGHT = 0.25
# Other steps, however well danced, are not a good take of this routine.
MAX_OVERALL_ABOVE_ACCURACY = 2.5


def segment_scores(measures: Measures, tolerances: Tolerances) -> dict[Criterion, FloatArray]:
    """(segments,) per criterion. NaN is not scored."""
    whole, *limbs = (
        tolerances.size.score(np.maximum(-size.lasting, TOO_BIG_WEIGHT * size.lasting))
        for size in (measures.size, *measures.limb_size.values())
    )
    match_cap = accuracy_cap(measures, tolerances)
    shape = tolerances.angle_deg.score(measures.angle_deg.lasting)
    return {
        Criterion.DYNAMICS: tolerances.power.score(-measures.power.lasting),
        Criterion.SHARPNESS: tolerances.sharpness.score(-measures.sharpness.lasting),
        Criterion.SCALABILITY: whole + WORST_LIMB_WEIGHT * (np.fmin.reduce([whole, *limbs]) - whole),
        Criterion.TIMING: tolerances.lateness_s.score(np.abs(measures.lateness_s.lasting)),
        Criterion.ACCURACY: np.where(match_cap < shape, match_cap, shape),
        Criterion.STABILITY: np.minimum(
            tolerances.sway_deg.score(measures.sway_deg.lasting), tolerances.balance_m.score(measures.balance_m.lasting)
        ),
    }


def accuracy_cap(measures: Measures, tolerances: Tolerances) -> FloatArray:
    """Two routines can pass through like poses, so shapes earn their score only while the movement matches too."""
    match = np.maximum(measures.match, (measures.match + seen_mean(measures.match)) / 2)
    return np.asarray(np.interp(match, (CHANCE_MATCH, tolerances.full_match), (1, 10)))


def overall_score(scores: Scores) -> float | None:
    scored = [score for score in scores.values() if score is not None]
    if not scored:
        return None
    return round(min(sum(scored) / len(scored), (scores[Criterion.ACCURACY] or 10) + MAX_OVERALL_ABOVE_ACCURACY), 1)
