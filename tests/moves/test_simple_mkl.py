import numpy as np
import pytest
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from eightcount.moves.simple_mkl import simple_mkl


def test_a_worked_case():
    # With a linear kernel on each axis, the problem is to minimise |w1| + |w2| + |w3| under the margins, and each
    # weight is its axis's share of that sum. Here 2 w1 >= 1 and w2 >= 1, and the third axis is of no use.
    points = np.array([(2, 0, 1), (0, 1, -1), (-2, 0, 1), (0, -1, -1)], float)
    kernels = np.einsum("ik,jk->kij", points, points)
    machines = simple_mkl(kernels, np.array([[True, True, False, False]]), duality_gap=1e-3)
    assert machines.weights == pytest.approx([1 / 3, 2 / 3, 0], abs=0.005)
    new = np.array([(1, 1, 5), (-4, 1, 0)], float)
    assert machines.decide(np.einsum("ik,jk->kij", new, points))[:, 0] == pytest.approx([1.5, -1], abs=0.02)


@pytest.mark.parametrize("seed", range(2))
def test_three_classes_share_weights_that_no_point_of_a_grid_beats(seed):
    random, labels = np.random.default_rng(seed), np.arange(30) % 3
    views = [random.normal(size=(30, 2)) + gap * (labels == label)[:, None] for label, gap in enumerate((3, 2, 0))]
    kernels, members = np.array([rbf_kernel(each, gamma=0.2) for each in views]), np.arange(3)[:, None] == labels

    def objective(weights):
        fused, total = np.tensordot(weights, kernels, 1), 0
        for machine in (SVC(C=5, kernel="precomputed").fit(fused, each) for each in members):
            duals, support = machine.dual_coef_[0], machine.support_
            total += np.abs(duals).sum() - duals @ fused[np.ix_(support, support)] @ duals / 2
        return total

    weights = simple_mkl(kernels, members, c=5).weights
    assert weights.min() >= 0
    assert weights.sum() == pytest.approx(1)
    best = min(objective(np.array([a, b, 10 - a - b]) / 10) for a in range(11) for b in range(11 - a))
    assert objective(weights) <= 1.005 * best < objective(np.full(3, 1 / 3))
