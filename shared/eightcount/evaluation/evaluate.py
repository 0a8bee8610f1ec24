"""A ratings table to every model's agreement with it, as JSON."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.evaluation.models import PRODUCT, predict_held_out
from eightcount.evaluation.observe import Observation, observe
from eightcount.evaluation.table import RatingsTable
from eightcount.evaluation.weak_criteria import weak_criteria_of
from eightcount.fitting.agreement import agreement_of, ratio
from eightcount.progress import Progress, ignore_progress
from eightcount.scoring.learned.scorer import DEFAULT_SCORER
from eightcount.scoring.review import Outcome

FEW_DANCERS = 10
_NOTES = {
    "no_dancer": "Rows that show nobody, and are left out: {}.",
    "no_reference": "Takes in a lesson without a usable reference, predicted from like takes alone: {}.",
    "unmatched": "Takes that could not be scored count by count, predicted from like takes alone: {}.",
}


def observe_table(table: RatingsTable, progress: Progress = ignore_progress) -> list[Observation]:
    """The slow step, which does not depend on the ratings. Progress is in rows."""
    observations = {}
    for at, observation in observe(table.rows):
        observations[at] = observation
        progress(len(observations), len(table.rows))
    return [observations[at] for at in range(len(table.rows))]


def evaluate(table: RatingsTable, observations: Sequence[Observation]) -> dict[str, Any]:
    """The keys are those of docs/evaluation.md."""
    predictions = predict_held_out(table, observations)
    judged = [at for at, row in enumerate(table.rows) if not row.is_reference]
    dancers = len({table.rows[at].dancer for at in judged})
    models = {model: _figures(table, predicted) for model, predicted in predictions.items()}
    return {
        "scorer_version": DEFAULT_SCORER.version,
        "takes": len(judged),
        "dancers": dancers,
        **models[PRODUCT],
        "models": models,
        "notes": _notes(table, observations, dancers),
        "predictions": [
            {
                "file": table.rows[at].file,
                "outcome": observations[at].outcome,
                "scores": {
                    name: None if np.isnan(score) else round(float(score), 3)
                    for name, score in zip(table.criteria, predictions[PRODUCT][at], strict=True)
                },
            }
            for at in judged
        ],
    }


def _figures(table: RatingsTable, predicted: FloatArray) -> dict[str, Any]:
    lessons = np.array([row.lesson for row in table.rows])
    criteria = {}
    for name, ours, theirs in zip(table.criteria, predicted.T, table.ratings.T, strict=True):
        by_lesson = {
            str(each): agreement_of(ours[lessons == each], theirs[lessons == each]).spearman
            for each in np.unique(lessons)
        }
        known = [each for each in by_lesson.values() if each is not None]
        criteria[name] = asdict(agreement_of(ours, theirs)) | {
            "spearman_by_lesson": by_lesson,
            "mean_lesson_spearman": ratio(sum(known), len(known)),
        }
    return {"criteria": criteria, "weak_criteria": asdict(weak_criteria_of(predicted, table.ratings))}


def _notes(table: RatingsTable, observations: Sequence[Observation], dancers: int) -> list[str]:
    outcomes = Counter(
        each.outcome if each.outcome in _NOTES else "unmatched"
        for each in observations
        if each.outcome not in (Outcome.SCORED, "reference")
    )
    notes = [text.format(outcomes[outcome]) for outcome, text in _NOTES.items() if outcomes[outcome]]
    if table.ignored_columns:
        notes.append(f"Columns without a number, which are ignored: {', '.join(table.ignored_columns)}.")
    if dancers < FEW_DANCERS:
        notes.append(f"With only {dancers} dancers, these figures are rough.")
    return notes
