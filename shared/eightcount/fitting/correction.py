"""One criterion's correction: a segment scores `top` less a weighted sum of its shortfalls, kept within 1 to 10.

No weight is negative, so a larger shortfall never scores higher.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel, ConfigDict, NonNegativeFloat

from eightcount.arrays import FloatArray, IntArray
from eightcount.fitting.summary import BY_REGION, REGIONS, TakeSummary
from eightcount.scoring.counts import seen_mean
from eightcount.scoring.review import Criterion
from eightcount.vectors import squared

MAX_FOLDS = 10
# Two of the terms bend the scale here: some teachers punish the first slip most, and some only large faults.
BEND_POINTS = 2.5
# However little the ratings follow a fault, it costs this share of its default points.
MIN_WHOLE_WEIGHT = 0.25
# Moving a weight by 1 from its default costs as much as this squared error in one rating.
PULL_TO_DEFAULT = 2.0
# An error beyond this counts in proportion, not squared: a slip of the finger must not bend the whole scale.
OUTLIER_POINTS = 1.5
_ROUNDS = 5


class Correction(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    top: float  # the score without a fault, before it is kept within 1 to 10
    weights: dict[str, NonNegativeFloat]  # by the names of `terms_of`

    def scores(self, terms: Mapping[str, FloatArray]) -> FloatArray:
        return np.asarray(np.clip(self.top - sum(weight * terms[name] for name, weight in self.weights.items()), 1, 10))


DEFAULT_CORRECTION = Correction(top=10, weights={"whole": 1})


def terms_of(shortfalls: Mapping[str, FloatArray], criterion: Criterion | None) -> dict[str, FloatArray]:
    """One of the six draws on its own shortfalls only. Any other criterion, given as None, draws on them all."""
    if criterion is None:
        whole = seen_mean(np.array([shortfalls[each] for each in Criterion]), axis=0)
        parts = {name: np.where(np.isnan(points), whole, points) for name, points in shortfalls.items()}
    else:
        whole = shortfalls[criterion]
        parts = {region: shortfalls[f"{criterion}.{region}"] for region in REGIONS if criterion in BY_REGION}
    first = np.minimum(whole, BEND_POINTS)
    return {"whole": whole, "slight": first, "severe": whole - first, **parts}


def folds_of(dancers: IntArray) -> IntArray:
    """(takes,) folds that keep each dancer's takes together. Ratings have no say in them."""
    return np.asarray(np.unique(dancers, return_inverse=True)[1] % MAX_FOLDS)


def usual_marks(ratings: FloatArray, dancers: IntArray) -> FloatArray:
    """For (..., takes) ratings, the mean rating of the other dancers: what a fit that learned nothing would say."""
    means = {dancer: seen_mean(ratings[..., dancers != dancer]) for dancer in set(dancers)}
    return np.stack([means[dancer] for dancer in dancers], axis=-1)


@dataclass(frozen=True, slots=True, eq=False)
class Takes:
    """Many takes' terms for one criterion. In every method, ratings are (takes,) and NaN leaves a take out."""

    names: tuple[str, ...]
    terms: FloatArray  # (names, segments): the scored segments of all takes, one after another
    owners: IntArray  # (segments,) their takes
    shares: FloatArray  # (segments,) their say in those takes' scores
    count: int

    @classmethod
    def of(cls, summaries: Sequence[TakeSummary | None], criterion: Criterion | None) -> "Takes":
        names: tuple[str, ...] = ("whole",)
        rows = []
        for take, summary in enumerate(summaries):
            if summary:
                terms = terms_of(summary.arrays(), criterion)
                weights = np.isfinite(terms["whole"]) * np.array(summary.weights)
                names = tuple(terms)
                columns = [np.full(len(weights), take), weights / (weights.sum() or 1), *terms.values()]
                rows.append(np.array(columns)[:, weights > 0])
        table = np.concatenate(rows, axis=1) if rows else np.empty((3, 0))
        return cls(names, table[2:], table[0].astype(int), table[1], len(summaries))

    def scores(self, correction: Correction) -> FloatArray:
        """(takes,) as a review would give them, NaN where the criterion was not scored."""
        by_segment = correction.scores(dict(zip(self.names, self.terms, strict=True)))
        return np.where(self._means(1) > 0, self._means(by_segment), np.nan)

    def fit(self, ratings: FloatArray) -> Correction:
        """Non-negative least squares with Huber's loss, drawn towards the default."""
        from scipy.optimize import nnls

        rated = np.isfinite(ratings) & (self._means(1) > 0)
        if not rated.any():
            return DEFAULT_CORRECTION
        # The unknowns are the weights beyond their least, then how far `top` is above and below 10.
        slopes = np.vstack([-self.terms, np.ones_like(self.shares), -np.ones_like(self.shares)])
        base = 10 - MIN_WHOLE_WEIGHT * self.terms[0]
        pull = np.diag(np.sqrt([*[PULL_TO_DEFAULT] * len(self.names), 0.01, 0.01]))
        default = (1 - MIN_WHOLE_WEIGHT) * np.eye(len(slopes))[0]

        # A segment at either end of the scale does not answer to the weights, so the fit is repeated without those.
        scores, free, trust, attempts = base, np.ones(len(base), bool), np.ones(rated.sum()), []
        for _ in range(_ROUNDS):
            design = np.array([self._means(each * free)[rated] for each in slopes]).T
            wanted = (ratings - self._means(np.where(free, base, scores)))[rated]
            unknowns = nnls(np.vstack([design * trust[:, None], pull]), np.r_[wanted * trust, pull @ default])[0]
            scores = np.clip(base + unknowns @ slopes, 1, 10)
            errors = np.abs(self._means(scores) - ratings)[rated]
            cost = (errors**2 - (errors - OUTLIER_POINTS).clip(0) ** 2).sum() + squared(pull @ (unknowns - default))
            attempts.append((float(cost), unknowns))
            free, trust = (scores > 1) & (scores < 10), np.sqrt(OUTLIER_POINTS / errors.clip(OUTLIER_POINTS))
        *weights, above, below = min(attempts, key=lambda attempt: attempt[0])[1]
        weights[0] += MIN_WHOLE_WEIGHT
        named = {name: round(weight, 3) for name, weight in zip(self.names, weights, strict=True)}
        return Correction(top=round(10 + above - below, 3), weights=named)

    def held_out_scores(self, ratings: FloatArray, dancers: IntArray) -> FloatArray:
        """(takes,) each rated take's score after fitting to other dancers alone, else NaN."""
        folds = np.full(self.count, -1)
        rated = np.isfinite(ratings)
        folds[rated] = folds_of(dancers[rated])
        scores = np.full(self.count, np.nan)
        for fold in np.unique(folds[rated]):
            held = folds == fold
            scores[held] = self.scores(self.fit(np.where(held, np.nan, ratings)))[held]
        return scores

    def _means(self, by_segment: FloatArray | float) -> FloatArray:
        return np.asarray(np.bincount(self.owners, self.shares * by_segment, minlength=self.count), dtype=float)
