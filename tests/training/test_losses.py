import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from eightcount_training import losses

# The first two are alike, and the third is like neither.
ALIKE = torch.tensor([[True, True, False], [True, True, False], [False, False, True]])


def apart(*places):
    return losses.distances(torch.tensor(places)[:, None])


def test_label_distances_are_euclidean_or_manhattan():
    labels = torch.tensor([[0.0, 0.0], [3.0, 4.0]])
    assert [float(losses.label_distances(labels, kind)[0, 1]) for kind in ("euclidean", "manhattan")] == [5, 7]


def test_the_losses_have_their_textbook_values():
    assert float(losses.contrastive_loss(apart(0, 0.5, 0.8), ALIKE)) == pytest.approx((0.25 + 0.36 + 0.91) / 3)
    assert float(losses.triplet_loss(apart(0, 0.5, 0.8), ALIKE)) == pytest.approx((0.7 + 1.2) / 2)
    assert float(losses.triplet_loss(apart(0, 0.5, 3.0), ALIKE)) == 0


@pytest.mark.parametrize(("places", "share"), [((0, 0.5, 3), 0), ((0, 0.5, 0.8), 0.5), ((1.0, 1, 1), 1)])
def test_swap_error_counts_the_triplets_whose_negative_is_as_near(places, share):
    assert losses.swap_error(apart(*places), ALIKE) == share


@given(st.floats(1, 10))
def test_the_expected_score_of_a_labels_distribution_is_the_label(label):
    logits = losses.label_distribution(torch.tensor([label])).log()
    assert float(losses.expected_score(logits)) == pytest.approx(label, abs=0.1)


def test_a_near_miss_costs_less_than_a_far_one_and_a_missing_label_nothing():
    logits = losses.label_distribution(torch.tensor([[6.0, 2.0]])).log()
    same, near, far = (float(losses.distribution_loss(logits, torch.tensor([[n, torch.nan]]))) for n in (6, 7, 9))
    assert same == pytest.approx(0, abs=1e-6)
    assert same < near < far
