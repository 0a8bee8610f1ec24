import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import pearsonr, spearmanr
from sklearn.metrics import cohen_kappa_score

from eightcount.evaluation.fractional_power import predict_by_least_squares
from eightcount.evaluation.weak_criteria import WeakCriteria, weak_criteria_of
from eightcount.fitting.agreement import Agreement, agreement_of


@given(st.lists(st.tuples(st.integers(1, 10), st.integers(1, 10)), max_size=30))
def test_agreement_matches_scipy_and_scikit_learn(pairs):
    ours, theirs = np.array([(1, 2), (9, 7), *pairs]).T
    agreement, levels = agreement_of(1.0 * ours, 1.0 * theirs), range(1, 11)
    assert (agreement.qwk, agreement.kappa, agreement.pearson, agreement.spearman, agreement.mae) == pytest.approx(
        (
            cohen_kappa_score(ours, theirs, labels=levels, weights="quadratic"),
            cohen_kappa_score(ours, theirs, labels=levels),
            pearsonr(ours, theirs)[0],
            spearmanr(ours, theirs)[0],
            np.abs(ours - theirs).mean(),
        ),
        abs=1e-4,
    )


def test_figures_without_meaning_are_none():
    assert agreement_of(np.array([np.nan, 3]), np.array([3, np.nan])) == Agreement(0)
    assert agreement_of(np.array([7.1, 6.9]), np.array([7.0, 7.0])) == Agreement(2, mae=0.1)
    assert weak_criteria_of(np.ones((4, 1)), np.ones((4, 1))) == WeakCriteria(0, None, None, None, None)


def test_weak_criteria_are_those_below_their_takes_mean():
    ratings = np.array([[2, 3, 9, 9], [9, 9, 9, 4], [5, 5, 5, 5], [3, np.nan, 8, 8]])
    predicted = np.array([[3, 8, 8, 8], [4, 9, 9, 4], [6, 6, 6, 6], [7, 1, 5, 9]])
    # Four are found and four are weak; two are both. The lowest is weak in the first, and half so in the second.
    assert weak_criteria_of(predicted, ratings) == WeakCriteria(4, 0.5, 0.5, 0.5, 0.5)


def test_the_fractional_power_baseline_finds_a_square_root_among_noise():
    differences = np.random.default_rng(0).uniform(0, 9, (80, 38))
    ratings = 10 - 3 * np.sqrt(differences[:, 5])
    predicted = predict_by_least_squares(differences, np.where(np.arange(80) < 60, ratings, np.nan))
    assert predicted[60:] == pytest.approx(ratings[60:], abs=0.01)
