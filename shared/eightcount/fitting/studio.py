"""A studio's fit to its teacher's ratings, used only if it predicts unseen dancers better than the default."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict

from eightcount.arrays import FloatArray, IntArray
from eightcount.fitting.agreement import Agreement, agreement_of
from eightcount.fitting.correction import DEFAULT_CORRECTION, Correction, Takes, terms_of, usual_marks
from eightcount.fitting.needs import FIT_PREFIX, MIN_DANCERS, MIN_RATINGS, MIN_RATINGS_PER_CRITERION
from eightcount.fitting.summary import TakeSummary, shortfalls_of
from eightcount.formats import known_format
from eightcount.scoring.counts import seen_mean
from eightcount.scoring.learned.scorer import Evidence
from eightcount.scoring.review import Criterion

RATINGS_BEFORE_RETRY = 10
# How often luck may pass for a gain: in the fit as a whole, and then in one criterion of a fit that has passed.
LUCK, CRITERION_LUCK = 0.01, 0.1
# Random ratings are missed by 2.5 points. Closer than this they are steady, even if the takes hardly differ.
STEADY_ERROR_POINTS = 2.0


class StudioFit(BaseModel):
    """A `Fit`. `model_dump_json` and `model_validate_json` store and read it. It holds nothing of any dancer."""

    model_config = ConfigDict(frozen=True)

    format: Annotated[Literal[1], BeforeValidator(known_format("The studio's fit"))] = 1
    scorer_version: str  # whose scores it corrects; fit again when that changes
    corrections: dict[Criterion, Correction]  # the other criteria stay at the default

    @property
    def version(self) -> str:
        """Follows from the coefficients, in whatever order a database returns them."""
        terms = sorted((name, each.top, sorted(each.weights.items())) for name, each in self.corrections.items())
        return FIT_PREFIX + hashlib.sha256(json.dumps(terms).encode()).hexdigest()[:8]

    def corrected(self, scores: Mapping[Criterion, FloatArray], evidence: Evidence) -> dict[Criterion, FloatArray]:
        shortfalls = shortfalls_of(scores, evidence)
        return {**scores, **{name: each.scores(terms_of(shortfalls, name)) for name, each in self.corrections.items()}}


@dataclass(frozen=True, slots=True)
class RatedTake:
    dancer: str
    summary: TakeSummary
    ratings: Mapping[Criterion, float]  # 1 to 10, for some of the six


class Agreements(BaseModel):
    """With the teacher, on dancers who were left out of the fit."""

    model_config = ConfigDict(frozen=True)

    fitted: Agreement
    default: Agreement


class FitResult(BaseModel):
    model_config = ConfigDict(frozen=True)

    accepted: bool
    reason: str  # for the teacher
    ratings: int  # rated takes that counted
    dancers: int
    ratings_needed: int  # before another try is worth while; 0 when accepted
    fit: StudioFit | None = None  # only when accepted
    overall: Agreements | None = None  # all criteria together; None with too few ratings
    criteria: dict[Criterion, Agreements] = {}


def fit_studio(takes: Sequence[RatedTake]) -> FitResult:
    """Give the newest take last: takes that another version of the scorer summarised are left out."""
    takes = [take for take in takes if take.summary.scorer_version == takes[-1].summary.scorer_version]
    by_criterion = [Takes.of([take.summary for take in takes], criterion) for criterion in Criterion]
    default = np.array([each.scores(DEFAULT_CORRECTION) for each in by_criterion])
    ratings = np.array([[take.ratings.get(criterion) for take in takes] for criterion in Criterion], dtype=float)
    if ((ratings < 1) | (ratings > 10)).any():
        raise ValueError("ratings must be from 1 to 10")
    ratings += 0 * default
    rated = np.isfinite(ratings)
    dancers = np.unique([take.dancer for take in takes], return_inverse=True)[1]
    count, people = int(rated.any(axis=0).sum()), len(set(dancers[rated.any(axis=0)]))
    if count < MIN_RATINGS or people < MIN_DANCERS:
        needed = max(MIN_RATINGS - count, MIN_DANCERS - people)
        reason = _too_few(needed, MIN_DANCERS - people)
        return FitResult(accepted=False, reason=reason, ratings=count, dancers=people, ratings_needed=needed)

    enough = [own.sum() >= MIN_RATINGS_PER_CRITERION and len(set(dancers[own])) >= MIN_DANCERS for own in rated]
    fitted = default.copy()
    for at in np.flatnonzero(enough):
        fitted[at] = by_criterion[at].held_out_scores(ratings[at], dancers)
    errors = np.abs(fitted - ratings)
    # Guessing the teacher's usual mark beats the default's error too, and would give every dancer the same score.
    over_default, over_usual = (np.abs(each - ratings) - errors for each in (default, usual_marks(ratings, dancers)))
    improved = {
        criterion: by_criterion[at].fit(ratings[at])
        for at, criterion in enumerate(Criterion)
        if _is_real(over_default[[at]], dancers, CRITERION_LUCK)
        and (_is_real(over_usual[[at]], dancers, CRITERION_LUCK) or seen_mean(errors[at]) <= STEADY_ERROR_POINTS)
    }
    follows = _is_real(over_usual[enough], dancers, LUCK)
    accepted = bool(improved) and follows and _is_real(over_default[enough], dancers, LUCK)
    if accepted:
        fitted = np.where([[criterion in improved] for criterion in Criterion], fitted, default)
    overall = _agreements(fitted, default, ratings)
    return FitResult(
        accepted=accepted,
        reason=_accepted(overall, list(improved)) if accepted else _rejected(any(enough), follows),
        ratings=count,
        dancers=people,
        ratings_needed=0 if accepted else RATINGS_BEFORE_RETRY,
        fit=StudioFit(scorer_version=takes[-1].summary.scorer_version, corrections=improved) if accepted else None,
        overall=overall,
        criteria={each: _agreements(fitted[at], default[at], ratings[at]) for at, each in enumerate(Criterion)},
    )


def _is_real(gains: FloatArray, dancers: IntArray, luck: float) -> bool:
    """A one-sided t-test on (criteria, takes) gains. One dancer's takes are alike, so each dancer counts once."""
    from scipy.special import stdtrit

    means = np.array([seen_mean(gains[:, dancers == dancer].ravel()) for dancer in set(dancers)])
    means = means[np.isfinite(means)]
    if len(means) < MIN_DANCERS:
        return False
    return bool(means.mean() > stdtrit(len(means) - 1, 1 - luck) * means.std(ddof=1) / np.sqrt(len(means)) + 1e-6)


def _agreements(fitted: FloatArray, default: FloatArray, ratings: FloatArray) -> Agreements:
    return Agreements(fitted=agreement_of(fitted, ratings), default=agreement_of(default, ratings))


def _too_few(ratings: int, dancers: int) -> str:
    whose = f", including {dancers} more {'dancer' if dancers == 1 else 'dancers'}" if dancers > 0 else ""
    return f"Rate {ratings} more {'take' if ratings == 1 else 'takes'}{whose}, so that we can learn how you score."


def _accepted(overall: Agreements, criteria: list[Criterion]) -> str:
    *others, last = criteria
    names = f"{', '.join(others)} and {last}" if others else last
    return (
        f"Scores for {names} now follow your ratings. On dancers we had not learned from, scores were "
        f"{overall.fitted.mae:.1f} points from yours on average. The standard scores were {overall.default.mae:.1f}."
    )


def _rejected(any_criterion_has_enough: bool, follows: bool) -> str:
    if not any_criterion_has_enough:
        return f"No criterion has {MIN_RATINGS_PER_CRITERION} ratings of {MIN_DANCERS} dancers yet. Rate more takes."
    if follows:
        return "The standard scores stay: we could not get clearly closer to your ratings than they already are."
    return (
        "The standard scores stay: we could not tell from the dancing which takes you would rate higher. "
        "Rate more takes, strong and weak ones, of different dancers."
    )
