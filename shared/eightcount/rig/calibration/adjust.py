"""Bundle adjustment: Levenberg-Marquardt, with each frame's joints eliminated by the Schur complement."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.spatial.transform import Rotation

from eightcount.arrays import BoolArray, FloatArray, IntArray

# Each camera's unknowns. Zoom is the log of its focal length over that of the lens it started with.
TURN, SHIFT, ZOOM, LAG, PER_CAMERA = slice(0, 3), slice(3, 6), 6, 7, 8
_SETTLED_RAD = 2e-4
_MIN_DAMPING, _MAX_DAMPING = 1e-9, 1e3


@dataclass(frozen=True, slots=True, eq=False)
class Estimate:
    cameras: FloatArray  # (cameras, PER_CAMERA); the turn is a rotation vector, room to camera
    body: FloatArray  # unknowns of the dancer that all frames share, such as bone lengths
    points_m: FloatArray  # (frames, joints, 3)

    @property
    def rotations(self) -> FloatArray:
        return np.asarray(Rotation.from_rotvec(self.cameras[:, TURN]).as_matrix())

    def moved(self, shared_step: FloatArray, points_step_m: FloatArray) -> "Estimate":
        step = shared_step[: self.cameras.size].reshape(self.cameras.shape)
        cameras = self.cameras + step
        turned = Rotation.from_rotvec(step[:, TURN]) * Rotation.from_rotvec(self.cameras[:, TURN])
        cameras[:, TURN] = turned.as_rotvec()
        return Estimate(cameras, self.body + shared_step[self.cameras.size :], self.points_m + points_step_m)


class NormalEquations:
    """J'J and J'r, kept frame by frame. The shared unknowns are the cameras', then the body's."""

    def __init__(self, estimate: Estimate) -> None:
        frames, joints, _ = estimate.points_m.shape
        shared = estimate.cameras.size + estimate.body.size
        self._points = np.zeros((frames, 3 * joints, 3 * joints))
        # The residual is carried as one more shared column, so that one product gives both J'J and J'r.
        self._across = np.zeros((frames, 3 * joints, shared + 1))
        self._shared = np.zeros((frames, shared + 1, shared + 1))
        self._prior = np.zeros((shared + 1, shared + 1))

    def add(self, residual: FloatArray, by_points: FloatArray, by_shared: FloatArray, columns: IntArray) -> None:
        """(frames, rows) residuals, with derivatives (frames, rows, 3 joints) and (frames, rows, columns)."""
        tall, columns = self._add_shared(residual, by_shared, columns)
        self._points += by_points.mT @ by_points
        self._across[..., columns] += by_points.mT @ tall

    def add_per_joint(
        self, residual: FloatArray, by_joint: FloatArray, by_shared: FloatArray, columns: IntArray
    ) -> None:
        """Faster, for (frames, joints, rows) residuals that each depend on one joint: (frames, joints, rows, 3)."""
        frames, joints, _ = residual.shape
        tall, columns = self._add_shared(residual, by_shared, columns)
        np.einsum("fjajb->fjab", self._points.reshape(frames, joints, 3, joints, 3))[...] += by_joint.mT @ by_joint
        self._across[..., columns] += (by_joint.mT @ tall).reshape(frames, 3 * joints, -1)

    def add_prior(self, residual: FloatArray, by_shared: FloatArray, columns: IntArray) -> None:
        """(rows,) residuals that belong to no frame, with derivatives (rows, columns)."""
        tall, columns = np.column_stack([by_shared, residual]), np.append(columns, -1)
        self._prior[np.ix_(columns, columns)] += tall.T @ tall

    def _add_shared(
        self, residual: FloatArray, by_shared: FloatArray, columns: IntArray
    ) -> tuple[FloatArray, IntArray]:
        tall, columns = np.concatenate([by_shared, residual[..., None]], axis=-1), np.append(columns, -1)
        rows = tall.reshape(len(tall), -1, len(columns))
        self._shared[:, columns[:, None], columns] += rows.mT @ rows
        return tall, columns

    def reduce(self, free: BoolArray, damping: float) -> "ReducedEquations":
        kept = np.append(np.flatnonzero(free), -1)
        points, across = self._points.copy(), self._across[..., kept]
        diagonal = np.einsum("fii->fi", points)
        # The constant holds joints that nobody saw, and those on the line between two facing cameras.
        diagonal += damping * diagonal + 1
        eliminated = np.linalg.solve(points, across)
        per_frame = self._shared[:, kept[:, None], kept] - across.mT @ eliminated
        prior = self._prior[np.ix_(kept, kept)] + np.diag(damping * np.einsum("fii->i", self._shared)[kept] + 1e-6)
        return ReducedEquations(free, per_frame, prior, eliminated)


@dataclass(frozen=True, slots=True, eq=False)
class ReducedEquations:
    """The equations of the free shared unknowns alone; the last column is the gradient."""

    free: BoolArray
    per_frame: FloatArray  # (frames, free + 1, free + 1)
    prior: FloatArray
    eliminated: FloatArray  # (frames, 3 joints, free + 1)

    def shared_step(self, frames: BoolArray | slice = slice(None)) -> FloatArray:
        """The step that these frames ask for."""
        system = self.per_frame[frames].sum(axis=0) + self.prior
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
