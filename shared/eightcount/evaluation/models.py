"""Every model's prediction for every take, made without that dancer's ratings."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.evaluation.fractional_power import predict_by_least_squares
from eightcount.evaluation.laban import predict_by_forest
from eightcount.evaluation.observe import Observation
from eightcount.evaluation.table import RatingsTable
from eightcount.fitting.blend import blended_scores
from eightcount.fitting.correction import Takes, folds_of
from eightcount.fitting.likeness import likeness_of
from eightcount.scoring.criteria import overall_score
from eightcount.scoring.review import Criterion, Scores

PRODUCT = "eightcount"
MODELS = (PRODUCT, "correction", "default", "measures", "no_reference", "laban_forest", "fractional_power", "mean")


def predict_held_out(table: RatingsTable, observations: Sequence[Observation]) -> dict[str, FloatArray]:
    """(rows, criteria) by model. NaN where a model has no prediction, and for references and takes that show nobody."""
    seen = np.array([each.profile is not None for each in observations])
    judged = seen & [not row.is_reference for row in table.rows]
    ratings = np.where(seen[:, None], table.ratings, np.nan)
    dancers = np.unique([row.dancer for row in table.rows], return_inverse=True)[1]
    lessons = np.unique([row.lesson for row in table.rows], return_inverse=True)[1]
    criteria = [next((each for each in Criterion if each == name.casefold()), None) for name in table.criteria]

    predictions: dict[str, FloatArray] = defaultdict(lambda: np.full(ratings.shape, np.nan))
    for at, observation in enumerate(observations):
        for model, scores in observation.unfitted.items():
            predictions[model][at] = [_score_for(criterion, scores) for criterion in criteria]

    takes = {name: Takes.of([each.summary for each in observations], name) for name in set(criteria)}
    profiles = _stacked([each.profile for each in observations])
    # The forest is told the lesson, since its features know nothing of a reference.
    laban = np.column_stack([_stacked([each.laban for each in observations]), lessons])
    differences = _stacked([each.differences for each in observations])
    compared = np.isfinite(differences).any(axis=1)
    folds = folds_of(dancers)
    for fold in np.unique(folds[judged]):
        held, known = judged & (folds == fold), seen & (folds != fold)
        if not known.any():
            continue
        likeness = likeness_of(profiles, lessons, known)
        for column, criterion in enumerate(criteria):
            given, own = np.where(known, ratings[:, column], np.nan), takes[criterion]
            if np.isnan(given).all():
                continue
            fitted = {
                PRODUCT: blended_scores(own, likeness, given, dancers),
                "correction": own.scores(own.fit(given)),
                "laban_forest": predict_by_forest(laban, given),
                "mean": np.full(len(given), np.nanmean(given)),
            }
            if np.isfinite(given[compared]).any():
                by_powers = predict_by_least_squares(differences, np.where(compared, given, np.nan))
                fitted["fractional_power"] = np.where(compared, by_powers, np.nan)
            for model, predicted in fitted.items():
                predictions[model][held, column] = predicted[held]
    return {model: predictions[model] for model in MODELS if model == PRODUCT or np.isfinite(predictions[model]).any()}


def _score_for(criterion: Criterion | None, scores: Scores) -> float | None:
    return scores[criterion] if criterion else overall_score(scores)


def _stacked(rows: Sequence[FloatArray | None]) -> FloatArray:
    blank = np.full(max((len(row) for row in rows if row is not None), default=1), np.nan)
    return np.array([blank if row is None else row for row in rows])
