"""Bundle adjustment: Levenberg-Marquardt, with each frame's joints eliminated by the Schur complement."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.spatial.transform import Rotation

from eightcount.arrays import BoolArray, FloatArray, IntArray

# Each camera's unknowns. Zoom is the log of its focal length over that of the lens it started with.
TURN, SHIFT, ZOOM, LAG, PER_CAMERA = slice(0, 3), slice(3, 6), 6, 7, 8
PARTS = 6
_SETTLED_RAD = 5e-4
_MIN_DAMPING, _MAX_DAMPING = 1e-9, 1e3


@dataclass(frozen=True, slots=True, eq=False)
class Estimate:
    cameras: FloatArray  # (cameras, PER_CAMERA); the turn is a rotation vector, room to camera
    # (cameras, joints, 2): metres by which a camera's keypoint always sits beside the joint, as with a baggy sleeve
    biases_m: FloatArray
    body: FloatArray  # unknowns of the dancer that all frames share, such as bone lengths
    points_m: FloatArray  # (frames, joints, 3)

    @property
    def shared(self) -> FloatArray:
        """Every unknown but the points, in the order of their columns."""
        return np.concatenate([self.cameras.ravel(), self.biases_m.ravel(), self.body])

    @property
    def bias_columns(self) -> IntArray:
        return self.cameras.size + np.arange(self.biases_m.size).reshape(self.biases_m.shape)

    @property
    def body_columns(self) -> IntArray:
        return self.cameras.size + self.biases_m.size + np.arange(self.body.size)

    @property
    def rotations(self) -> FloatArray:
        return np.asarray(Rotation.from_rotvec(self.cameras[:, TURN]).as_matrix())

    def in_camera_axes(self) -> FloatArray:
        """The points, (cameras, frames, joints, 3)."""
        return self.points_m @ self.rotations.mT[:, None] + self.cameras[:, None, None, SHIFT]

    def moved(self, shared_step: FloatArray, points_step_m: FloatArray) -> "Estimate":
        step = shared_step[: self.cameras.size].reshape(self.cameras.shape)
        cameras = self.cameras + step
        turned = Rotation.from_rotvec(step[:, TURN]) * Rotation.from_rotvec(self.cameras[:, TURN])
        cameras[:, TURN] = turned.as_rotvec()
        biases_m, body = self.biases_m + shared_step[self.bias_columns], self.body + shared_step[self.body_columns]
        return Estimate(cameras, biases_m, body, self.points_m + points_step_m)


class NormalEquations:
    """J'J and J'r. The residual is carried as one more column after the shared unknowns.

    Sums over frames are kept apart for each of PARTS runs of frames, so that a run can be left out.
    """

    def __init__(self, estimate: Estimate) -> None:
        frames, joints, _ = estimate.points_m.shape
        columns = len(estimate.shared) + 1
        self._parts = [slice(part * frames // PARTS, (part + 1) * frames // PARTS) for part in range(PARTS)]
        self._points = np.zeros((frames, 3 * joints, 3 * joints))
        self._across = np.zeros((frames, 3 * joints, columns))
        self._shared = np.zeros((PARTS, columns, columns))
        self._prior = np.zeros((columns, columns))

    def add(self, residual: FloatArray, by_points: FloatArray, by_shared: FloatArray, columns: IntArray) -> None:
        """(frames, rows) residuals, with derivatives (frames, rows, 3 joints) and (frames, rows, columns)."""
        tall, columns = self._add_shared(residual, by_shared, columns)
        self._points += by_points.mT @ by_points
        self._across[..., columns] += by_points.mT @ tall

    def add_per_joint(
        self,
        residual: FloatArray,
        by_joint: FloatArray,
        by_shared: FloatArray,
        columns: IntArray,
        by_own: FloatArray,
        own_columns: IntArray,
    ) -> None:
        """Faster, for (frames, joints, rows) residuals that each depend on one joint: (frames, joints, rows, 3).

        Each also has a shared unknown of its own: (joints, rows) `own_columns`, with derivative `by_own`.
        """
        frames, joints, _ = residual.shape
        tall, columns = self._add_shared(residual, by_shared, columns)
        np.einsum("fjajb->fjab", self._points.reshape(frames, joints, 3, joints, 3))[...] += by_joint.mT @ by_joint
        self._across[..., columns] += (by_joint.mT @ tall).reshape(frames, 3 * joints, -1)

        coordinates = np.arange(3 * joints).reshape(joints, 1, 3)
        self._across[:, coordinates, own_columns[..., None]] += by_joint * by_own[..., None]
        own = own_columns.ravel()
        for shared, part in zip(self._shared, self._parts, strict=True):
            block = (tall[part] * by_own[part, ..., None]).sum(axis=0).reshape(len(own), -1)
            shared[np.ix_(own, columns)] += block
            shared[np.ix_(columns, own)] += block.T
            shared[own, own] += (by_own[part] ** 2).sum(axis=0).ravel()

    def add_prior(self, residual: FloatArray, by_own: FloatArray, own_columns: IntArray) -> None:
        """Residuals that belong to no frame, each of one shared unknown."""
        self._prior[own_columns, own_columns] += by_own**2
        self._prior[own_columns, -1] += by_own * residual

    def _add_shared(
        self, residual: FloatArray, by_shared: FloatArray, columns: IntArray
    ) -> tuple[FloatArray, IntArray]:
        tall, columns = np.concatenate([by_shared, residual[..., None]], axis=-1), np.append(columns, -1)
        self._shared[:, columns[:, None], columns] += self._products(tall, tall)
        return tall, columns

    def _products(self, left: FloatArray, right: FloatArray) -> FloatArray:
        size = left.shape[-1]
        return np.array([left[part].reshape(-1, size).T @ right[part].reshape(-1, size) for part in self._parts])

    def reduce(self, free: BoolArray, damping: float) -> "ReducedEquations":
        kept = np.append(np.flatnonzero(free), -1)
        points, across = self._points.copy(), self._across.take(kept, axis=2)
        diagonal = np.einsum("fii->fi", points)
        # The constant holds joints that nobody saw, and those on the line between two facing cameras.
        diagonal += damping * diagonal + 1
        eliminated = np.linalg.inv(points) @ across
        parts = self._shared[:, kept[:, None], kept] - self._products(across, eliminated)
        prior = self._prior[np.ix_(kept, kept)] + np.diag(damping * np.einsum("pii->i", self._shared)[kept] + 1e-6)
        return ReducedEquations(free, parts, prior, eliminated)


@dataclass(frozen=True, slots=True, eq=False)
class ReducedEquations:
    """The equations of the free shared unknowns alone; the last column is the gradient."""

    free: BoolArray
    parts: FloatArray  # (PARTS, free + 1, free + 1)
    prior: FloatArray
    eliminated: FloatArray  # (frames, 3 joints, free + 1)

    def shared_step(self, *, without_part: int | None = None) -> FloatArray:
        system = self.parts[np.arange(PARTS) != without_part].sum(axis=0) + self.prior
        step = np.zeros(len(self.free))
        step[self.free] = -np.linalg.solve(system[:-1, :-1], system[:-1, -1])
        return step

    def points_step_m(self, shared_step: FloatArray) -> FloatArray:
        step_m: FloatArray = -(self.eliminated @ np.append(shared_step[self.free], 1))
        return step_m.reshape(len(step_m), -1, 3)


class Term(Protocol):
    """One kind of evidence."""

    def cost(self, estimate: Estimate) -> float: ...

    def linearize(self, estimate: Estimate, equations: NormalEquations) -> None: ...


def linearize(estimate: Estimate, terms: Sequence[Term]) -> NormalEquations:
    equations = NormalEquations(estimate)
    for term in terms:
        term.linearize(estimate, equations)
    return equations


def adjust(estimate: Estimate, terms: Sequence[Term], free: BoolArray, *, rounds: int) -> Estimate:
    """Lowers the terms' cost by moving the points, and those shared unknowns that are `free`."""
    cost, damping = sum(term.cost(estimate) for term in terms), 1e-6
    for _ in range(rounds):
        equations = linearize(estimate, terms)
        while True:
            reduced = equations.reduce(free, damping)
            step = reduced.shared_step()
            trial = estimate.moved(step, reduced.points_step_m(step))
            trial_cost = sum(term.cost(trial) for term in terms)
            if trial_cost <= cost:
                break
            damping = max(30 * damping, 1e-5)
            if damping > _MAX_DAMPING:
                return estimate
        turn_rad = np.abs(step[: estimate.cameras.size].reshape(-1, PER_CAMERA)[:, TURN]).max()
        if turn_rad < _SETTLED_RAD and trial_cost > 0.999 * cost:
            return trial
        estimate, cost, damping = trial, trial_cost, max(damping / 10, _MIN_DAMPING)
    return estimate
