"""A support vector regression from the 13 limbs' distances to a studio's own ratings of how together it looked."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.errors import BadInputError
from eightcount.formats import check_format
from eightcount.scoring.counts import seen_mean
from eightcount.together.groups.limbs import LIMBS, OTHER_SIDE
from eightcount.together.groups.sensitivity import DEFAULT_SENSITIVITY
from eightcount.together.groups.synchrony import VERSION

FORMAT = 1
MIN_RATINGS = 20
MIN_REHEARSALS = 3
MAX_RATINGS = 2000  # the time to fit grows with the square
_FOLDS = 5
# Differences run from 0 to about 0.6, so this is a gentle curve, which a few dozen ratings can bear.
_GAMMA = 1.0
_TUBE = 0.05
_ABSURD = 1e6


@dataclass(frozen=True, slots=True)
class Rating:
    """Of one segment. It says nothing of who danced."""

    rehearsal: str
    limb_distances: tuple[float | None, ...]
    summed: float  # the similarity that it has without a fit
    rating: float  # 0, not together at all, to 1


@dataclass(frozen=True, slots=True)
class Fit:
    ratings: int
    rehearsals: int
    used: bool = False
    # Root mean square errors on rehearsals that were held out.
    fit_error: float | None = None
    sum_error: float | None = None
    support: tuple[tuple[float, ...], ...] = ()
    weights: tuple[float, ...] = ()
    intercept: float = 0.0

    @property
    def text(self) -> str:
        if self.fit_error is None or self.sum_error is None:
            return (
                f"A fit needs {MIN_RATINGS} ratings from {MIN_REHEARSALS} rehearsals, and there are {self.ratings} "
                f"from {self.rehearsals}. Until then the simple sum is the score."
            )
        verdict = "The fit is the score." if self.used else "That is no clear gain, so the simple sum stays the score."
        return (
            f"On rehearsals that it had not seen, a fit to {self.ratings} ratings was off by {self.fit_error:.2f}, "
            f"and the simple sum by {self.sum_error:.2f}. {verdict}"
        )

    def similarity(self, limb_distances: FloatArray) -> float:
        apart = np.reshape(self.support, (-1, len(LIMBS))) - _differences(limb_distances)
        return float(np.clip(np.exp(-_GAMMA * (apart**2).sum(axis=1)) @ self.weights + self.intercept, 0, 1))

    def to_json(self) -> dict[str, Any]:
        return {"format": FORMAT, "version": VERSION, **asdict(self)}

    @classmethod
    def from_json(cls, stored: Any, source: str = "The fit") -> Self:
        try:
            check_format(source, stored["format"], FORMAT)
            if stored["version"] != VERSION:
                raise BadInputError(source, "it was fitted to another version of the measures", "Fit the ratings again")
            weights = np.array(stored["weights"], float).reshape(-1)
            support = np.array(stored["support"], float).reshape(len(weights), len(LIMBS))
            errors = [None if stored[key] is None else float(stored[key]) for key in ("fit_error", "sum_error")]
            if not (np.abs([*weights, *support.ravel(), intercept := float(stored["intercept"])]) < _ABSURD).all():
                raise ValueError
            counted = int(stored["ratings"]), int(stored["rehearsals"])
            vectors = tuple(tuple(each) for each in support.tolist())
            return cls(
                *counted, stored["used"] is True, errors[0], errors[1], vectors, tuple(weights.tolist()), intercept
            )
        except (KeyError, TypeError, ValueError, OverflowError):
            raise BadInputError(source, "it is not a synchrony fit", "Fit the ratings again") from None


def rating_of(synchrony: Mapping[str, Any], segment: int, rating: float, rehearsal: str) -> Rating:
    """For a segment of `Synchrony.to_json()`, by its place in the list."""
    segments = synchrony["segments"]
    if not 0 <= segment < len(segments) or segments[segment]["similarity_summed"] is None:
        raise BadInputError(rehearsal, "those counts have no similarity to rate", "Rate counts that were scored")
    rated = segments[segment]
    return Rating(rehearsal, tuple(rated["limb_distances"]), rated["similarity_summed"], rating)


def fit_to_ratings(ratings: Sequence[Rating]) -> Fit:
    """Of the last MAX_RATINGS. It is used if its gain on held-out rehearsals is more than its standard error."""
    ratings = ratings[-MAX_RATINGS:]
    names, rehearsals = np.unique([each.rehearsal for each in ratings], return_inverse=True)
    if len(ratings) < MIN_RATINGS or len(names) < MIN_REHEARSALS:
        return Fit(len(ratings), len(names))
    inputs = np.array([_differences(np.array(each.limb_distances, float)) for each in ratings])
    rated, by_sum = np.array([(each.rating, each.summed) for each in ratings]).T
    by_fit = np.zeros(len(ratings))
    for fold in range(min(_FOLDS, len(names))):
        held = rehearsals % _FOLDS == fold
        by_fit[held] = _trained(inputs[~held], rated[~held]).predict(inputs[held]).clip(0, 1)
    fit_squares, sum_squares = (by_fit - rated) ** 2, (by_sum - rated) ** 2
    gains = np.bincount(rehearsals, sum_squares - fit_squares) / np.bincount(rehearsals)
    # A fit that only learnt the mean rating can beat the sum too, and would give every rehearsal one score.
    learnt = fit_squares.mean() < 0.9 * rated.var()
    used = learnt and fit_squares.sum() < sum_squares.sum() and gains.mean() > gains.std(ddof=1) / np.sqrt(len(gains))
    model = _trained(inputs, rated)
    return Fit(
        len(ratings),
        len(names),
        bool(used),
        round(float(np.sqrt(fit_squares.mean())), 4),
        round(float(np.sqrt(sum_squares.mean())), 4),
        tuple(map(tuple, model.support_vectors_.round(5).tolist())),
        tuple(model.dual_coef_[0].tolist()),
        float(model.intercept_[0]),
    )


def _trained(inputs: FloatArray, rated: FloatArray) -> Any:
    from sklearn.svm import SVR

    # A routine danced to the other side would be rated the same.
    return SVR(gamma=_GAMMA, epsilon=_TUBE).fit(np.vstack([inputs, inputs[:, OTHER_SIDE]]), np.tile(rated, 2))


def _differences(limb_distances: FloatArray) -> FloatArray:
    """An unseen limb counts as the others do."""
    differences = limb_distances**DEFAULT_SENSITIVITY
    return np.where(np.isnan(differences), seen_mean(differences), differences)
