"""How well predicted scores agree with a teacher's ratings."""

from dataclasses import dataclass

import numpy as np

from eightcount.arrays import FloatArray

_LEVELS = np.arange(1, 11)


@dataclass(frozen=True, slots=True)
class Agreement:
    """None where a figure has no meaning, such as a correlation with ratings that are all the same."""

    ratings: int  # that had a prediction
    qwk: float | None = None  # quadratic weighted kappa
    kappa: float | None = None
    pearson: float | None = None
    spearman: float | None = None
    mae: float | None = None


def agreement_of(predicted: FloatArray, ratings: FloatArray) -> Agreement:
    """Both from 1 to 10, or NaN to leave a pair out. The kappas round both to whole points."""
    both = np.isfinite(predicted) & np.isfinite(ratings)
    ours, theirs = predicted[both], ratings[both]
    if not both.any():
        return Agreement(0)
    gaps = _LEVELS[:, None] - _LEVELS
    return Agreement(
        ratings=len(ours),
        qwk=_kappa(ours, theirs, gaps**2.0),
        kappa=_kappa(ours, theirs, 1.0 * (gaps != 0)),
        pearson=_correlation(ours, theirs),
        spearman=_correlation(_ranks(ours), _ranks(theirs)),
        mae=ratio(np.abs(ours - theirs).sum(), len(ours)),
    )


def ratio(part: float, whole: float) -> float | None:
    return round(float(part / whole), 4) + 0.0 if whole > 1e-12 else None


def _kappa(ours: FloatArray, theirs: FloatArray, costs: FloatArray) -> float | None:
    rows, columns = (np.floor(each + 0.5).astype(int) - 1 for each in (ours, theirs))
    counts = [np.bincount(each, minlength=len(_LEVELS)) for each in (rows, columns)]
    by_chance = float(counts[0] @ costs @ counts[1]) / len(ours)
    return ratio(by_chance - costs[rows, columns].sum(), by_chance)


def _correlation(ours: FloatArray, theirs: FloatArray) -> float | None:
    ours, theirs = ours - ours.mean(), theirs - theirs.mean()
    return ratio(float(ours @ theirs), float(np.linalg.norm(ours) * np.linalg.norm(theirs)))


def _ranks(values: FloatArray) -> FloatArray:
    """Ties share their mean rank. Values that differ by rounding error alone are ties."""
    _, places, counts = np.unique(values.round(9), return_inverse=True, return_counts=True)
    return np.asarray((counts.cumsum() - counts / 2)[places])
