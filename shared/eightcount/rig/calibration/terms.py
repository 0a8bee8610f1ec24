"""The evidence that the adjustment weighs. Residuals are in units of their expected error."""

from dataclasses import dataclass

import numpy as np

from eightcount.arrays import BoolArray, FloatArray
from eightcount.rig.calibration.adjust import LAG, PER_CAMERA, SHIFT, TURN, ZOOM, Estimate, NormalEquations
from eightcount.rig.calibration.body import BONE_ENDS, BONE_GIVE_M, BONE_KINDS, BONE_STARTS
from eightcount.rig.calibration.views import Signal

_NEAREST_M = 0.05
BONE_COLUMNS = int(BONE_KINDS.max()) + 1


def robust_cost(squared: FloatArray, tolerance: float) -> float:
    """Cauchy's loss: an error far beyond the tolerance, such as a swapped leg, hardly pulls."""
    return float(tolerance**2 * np.log1p(squared / tolerance**2).sum())


def robust_gain(squared: FloatArray, tolerance: float) -> FloatArray:
    """What to multiply a residual and its derivatives by, for a least-squares step on `robust_cost`."""
    return np.asarray(1 / np.sqrt(1 + squared / tolerance**2))


def by_turn(turned: FloatArray) -> FloatArray:
    """(..., 3, 3): how (..., 3) points move with a small extra rotation."""
    return np.cross(np.eye(3), turned[..., None, :]).mT


@dataclass(frozen=True, slots=True, eq=False)
class Keypoints:
    """Each joint appears where a camera saw it."""

    camera: int
    directions: Signal
    times_s: FloatArray  # (frames,), true time
    trust: FloatArray  # (frames, joints)
    tolerance: float

    def errors(self, estimate: Estimate) -> FloatArray:
        """(frames, joints) sizes of the residuals."""
        return np.asarray(np.linalg.norm(self._project(estimate)[0], axis=-1))

    def cost(self, estimate: Estimate) -> float:
        return robust_cost(self.errors(estimate) ** 2, self.tolerance)

    def linearize(self, estimate: Estimate, equations: NormalEquations) -> None:
        residual, expected, turned_m, depth_m = self._project(estimate)
        camera = estimate.cameras[self.camera]
        gain = robust_gain((residual**2).sum(axis=-1, keepdims=True), self.tolerance) * residual.any(-1, keepdims=True)
        by_camera = np.zeros((*residual.shape, PER_CAMERA))
        by_shift = by_camera[..., SHIFT]
        by_shift[..., :2], by_shift[..., 2] = np.exp(camera[ZOOM]) * np.eye(2), -expected
        by_shift /= depth_m[..., None]
        by_camera[..., TURN] = np.cross(turned_m[..., None, :], by_shift)
        by_camera[..., ZOOM] = expected
        by_camera[..., LAG] = -np.nan_to_num(self.directions.rate_at(self.times_s + camera[LAG]))
        by_camera *= (gain * self.trust[..., None])[..., None]
        columns = self.camera * PER_CAMERA + np.arange(PER_CAMERA)
        equations.add_per_joint(residual * gain, by_shift @ estimate.rotations[self.camera], by_camera, columns)

    def _project(self, estimate: Estimate) -> tuple[FloatArray, FloatArray, FloatArray, FloatArray]:
        camera = estimate.cameras[self.camera]
        turned_m = estimate.points_m @ estimate.rotations[self.camera].T
        placed_m = turned_m + camera[SHIFT]
        depth_m = np.maximum(placed_m[..., 2:], _NEAREST_M)
        expected = np.exp(camera[ZOOM]) * placed_m[..., :2] / depth_m
        residual = (expected - self.directions.at(self.times_s + camera[LAG])) * self.trust[..., None]
        return np.where(np.isnan(residual), 0, residual), expected, turned_m, depth_m


@dataclass(frozen=True, slots=True, eq=False)
class Bones:
    """Bones keep their lengths. The body's first unknowns are the logs of those lengths.

    Errors are relative, so that shrinking the whole scene gains nothing.
    """

    trust: FloatArray  # (frames, bones): one over the expected relative error
    tolerance: float

    @classmethod
    def of(cls, estimate: Estimate, seen: BoolArray, tolerance: float) -> "Bones":
        """`seen` is (frames, joints): those that two cameras saw."""
        lengths_m = np.exp(estimate.body[BONE_KINDS])
        return cls((seen[:, BONE_STARTS] & seen[:, BONE_ENDS]) * lengths_m / BONE_GIVE_M, tolerance)

    def cost(self, estimate: Estimate) -> float:
        return robust_cost(self._stretch(estimate)[0] ** 2, self.tolerance)

    def linearize(self, estimate: Estimate, equations: NormalEquations) -> None:
        residual, spans = self._stretch(estimate)
        gain = robust_gain(residual**2, self.tolerance)
        trust, lengths = gain * self.trust, np.linalg.norm(spans, axis=-1) + 1e-9
        pull = spans * (trust / lengths / np.exp(estimate.body[BONE_KINDS]))[..., None]
        bones = np.arange(len(BONE_KINDS))
        by_points = np.zeros((*residual.shape, *estimate.points_m.shape[1:]))
        by_points[:, bones, BONE_ENDS], by_points[:, bones, BONE_STARTS] = pull, -pull
        by_lengths = -(trust * lengths)[..., None] * np.eye(BONE_COLUMNS)[BONE_KINDS]
        columns = estimate.cameras.size + np.arange(BONE_COLUMNS)
        equations.add(residual * gain, by_points.reshape(*residual.shape, -1), by_lengths, columns)

    def _stretch(self, estimate: Estimate) -> tuple[FloatArray, FloatArray]:
        """The residuals, and each bone as a vector in units of its length."""
        spans_m = estimate.points_m[:, BONE_ENDS] - estimate.points_m[:, BONE_STARTS]
        spans = spans_m / np.exp(estimate.body[BONE_KINDS, None])
        return (np.linalg.norm(spans, axis=-1) - 1) * self.trust, spans


@dataclass(frozen=True, slots=True, eq=False)
class NearZero:
    """Shared unknowns that are expected to stay small, such as zooms."""

    columns: np.ndarray
    spread: FloatArray

    def cost(self, estimate: Estimate) -> float:
        return float((self._residual(estimate) ** 2).sum())

    def linearize(self, estimate: Estimate, equations: NormalEquations) -> None:
        equations.add_prior(self._residual(estimate), np.diag(1 / self.spread), self.columns)

    def _residual(self, estimate: Estimate) -> FloatArray:
        return np.asarray(np.append(estimate.cameras, estimate.body)[self.columns] / self.spread)
