"""SimpleMKL (Rakotomamonjy, Bach, Canu and Grandvalet 2008): support vector machines that weigh several kernels."""

from dataclasses import dataclass

import numpy as np
import scipy

from eightcount.arrays import BoolArray, FloatArray

C = 100.0
DUALITY_GAP = 0.01
_MAX_STEPS, _MAX_ITERATIONS = 50, 100_000


@dataclass(frozen=True, slots=True, eq=False)
class Machines:
    """One for each class against the rest. They share their kernel weights."""

    weights: FloatArray  # (kernels,), none negative, adding up to 1
    duals: FloatArray  # (classes, samples), with the labels' signs
    biases: FloatArray  # (classes,)

    def decide(self, kernels: FloatArray) -> FloatArray:
        """(kernels, queries, samples) to (queries, classes). The margin is at 1 for a class and -1 for the rest."""
        return np.asarray(np.tensordot(self.weights, kernels, 1) @ self.duals.T + self.biases)


def simple_mkl(kernels: FloatArray, members: BoolArray, c: float = C, duality_gap: float = DUALITY_GAP) -> Machines:
    """(kernels, samples, samples) and (classes, samples). Every class needs a member, and a sample outside it.

    Minimises the sum of the machines' objectives over the weights, by reduced gradient on the simplex.
    """

    def solve(weights: FloatArray) -> _Solution:
        weights = np.where(weights > 1e-9, weights, 0)
        return _solve(kernels, members, weights / weights.sum(), c)

    best = solve(np.ones(len(kernels)))
    for _ in range(_MAX_STEPS):
        if best.gap <= duality_gap * best.objective:
            break
        start, direction = best, _descent(best.machines.weights, best.gradient)
        # Kernels are dropped one by one, without a new gradient, for as long as that helps.
        while (falling := direction < -1e-12).any():
            weights = best.machines.weights
            longest = (weights[falling] / -direction[falling]).min()
            edge = solve(weights + longest * direction)
            if edge.objective >= best.objective or edge.gradient @ direction > 0:
                step = scipy.optimize.minimize_scalar(
                    lambda step, at=weights, way=direction: solve(at + step * way).objective,
                    bounds=(0, longest),
                    options={"xatol": longest * duality_gap},
                ).x
                best = min(best, solve(weights + step * direction), key=lambda each: each.objective)
                break
            best, direction = edge, _descent(edge.machines.weights, start.gradient)
        if best is start:
            break
    return best.machines


@dataclass(frozen=True, slots=True, eq=False)
class _Solution:
    machines: Machines
    objective: float
    gradient: FloatArray  # of the objective, by kernel weight

    @property
    def gap(self) -> float:
        return float(self.machines.weights @ self.gradient - self.gradient.min())


def _solve(kernels: FloatArray, members: BoolArray, weights: FloatArray, c: float) -> _Solution:
    # Slow to import, and only learning needs it.
    import sklearn
    from sklearn.svm import SVC

    fused = np.tensordot(weights, kernels, 1).astype(float)
    duals, biases = np.zeros(members.shape), np.zeros(len(members))
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        for row, labels in enumerate(members):
            machine = SVC(C=c, kernel="precomputed", tol=1e-4, max_iter=_MAX_ITERATIONS).fit(fused, labels)
            duals[row, machine.support_], biases[row] = machine.dual_coef_[0], machine.intercept_[0]
    gradient = -0.5 * np.tensordot(kernels, duals.T @ duals, 2)
    return _Solution(Machines(weights, duals, biases), float(np.abs(duals).sum() + weights @ gradient), gradient)


def _descent(weights: FloatArray, gradient: FloatArray) -> FloatArray:
    """The heaviest kernel makes up for the others' changes, and one at zero is not pushed below it."""
    heaviest = weights.argmax()
    direction = gradient[heaviest] - gradient
    direction[(weights == 0) & (direction < 0)] = 0
    direction[heaviest] = -direction.sum()
    return np.asarray(direction)
