"""The evidence that the adjustment weighs. Residuals are in units of their expected error."""

from dataclasses import dataclass

import numpy as np

from eightcount.arrays import BoolArray, FloatArray, IntArray
from eightcount.motion.signal import Signal
from eightcount.rig.calibration.adjust import LAG, PER_CAMERA, SHIFT, TURN, ZOOM, Estimate, NormalEquations
from eightcount.rig.calibration.body import BONE_ENDS, BONE_KINDS, BONE_STARTS
from eightcount.vectors import squared

_NEAREST_M = 0.05
_BONE_GIVE_M = 0.003
# The body's unknowns: the log of each kind of bone's length, then how much of the expected bias this dancer shows.
BONE_COLUMNS = BIAS_SHARE = int(BONE_KINDS.max()) + 1


def robust_cost(squares: FloatArray, tolerance: float) -> FloatArray:
    """Cauchy's loss: an error far beyond the tolerance, such as a swapped leg, hardly pulls."""
    return np.asarray(tolerance**2 * np.log1p(squares / tolerance**2))


def robust_gain(squares: FloatArray, tolerance: float) -> FloatArray:
    """What to multiply a residual and its derivatives by, for a least-squares step on `robust_cost`."""
    return np.asarray(1 / np.sqrt(1 + squares / tolerance**2))


@dataclass(frozen=True, slots=True, eq=False)
class Keypoints:
    """Each joint appears where a camera saw it."""

    camera: int
    directions: Signal
    times_s: FloatArray  # (frames,), true time
    trust: FloatArray  # (frames, joints)
    distances_m: FloatArray  # (frames,), of the dancer from the camera
    expected_bias: FloatArray  # (frames, joints, 2)
    tolerance: float

    def residuals(self, estimate: Estimate) -> FloatArray:
        """(frames, joints, 2), 0 where unseen."""
        return self._project(estimate)[0]

    def errors(self, estimate: Estimate) -> FloatArray:
        """(frames, joints) sizes of the residuals."""
        return np.asarray(np.linalg.norm(self.residuals(estimate), axis=-1))

    def cost(self, estimate: Estimate) -> float:
        return float(robust_cost(self.errors(estimate) ** 2, self.tolerance).sum())

    def linearize(self, estimate: Estimate, equations: NormalEquations) -> None:
        residual, by_joint, by_camera, by_bias = self.derivatives(estimate)
        gain = robust_gain(squared(residual), self.tolerance)[..., None]
        equations.add_per_joint(
            residual * gain,
            by_joint * gain[..., None],
            by_camera * gain[..., None],
            self.columns(estimate),
            by_bias * gain,
            estimate.bias_columns[self.camera],
        )

    def columns(self, estimate: Estimate) -> IntArray:
        return np.append(self.camera * PER_CAMERA + np.arange(PER_CAMERA), estimate.body_columns[BIAS_SHARE])

    def derivatives(self, estimate: Estimate) -> tuple[FloatArray, FloatArray, FloatArray, FloatArray]:
        """The residuals, and their derivatives by their own joint, by the `columns` and by their own bias."""
        residual, expected, turned_m, depth_m = self._project(estimate)
        camera, trust = estimate.cameras[self.camera], (self.trust * residual.any(axis=-1))[..., None]
        by_camera = np.zeros((*residual.shape, PER_CAMERA + 1))
        by_shift = by_camera[..., SHIFT]
        by_shift[..., :2], by_shift[..., 2] = np.exp(camera[ZOOM]) * np.eye(2), -expected
        by_shift /= depth_m[..., None]
        by_camera[..., TURN] = np.cross(turned_m[..., None, :], by_shift)
        by_camera[..., ZOOM] = expected
        by_camera[..., LAG] = -np.nan_to_num(self.directions.rate_at(self.times_s + camera[LAG]))
        by_camera[..., -1] = self.expected_bias
        by_camera *= trust[..., None]
        by_bias = np.broadcast_to(trust / self.distances_m[:, None, None], residual.shape)
        return residual, by_shift @ estimate.rotations[self.camera], by_camera, by_bias

    def _project(self, estimate: Estimate) -> tuple[FloatArray, FloatArray, FloatArray, FloatArray]:
        camera = estimate.cameras[self.camera]
        turned_m = estimate.points_m @ estimate.rotations[self.camera].T
        placed_m = turned_m + camera[SHIFT]
        depth_m = np.maximum(placed_m[..., 2:], _NEAREST_M)
        expected = np.exp(camera[ZOOM]) * placed_m[..., :2] / depth_m
        bias = estimate.body[BIAS_SHARE] * self.expected_bias
        bias += estimate.biases_m[self.camera] / self.distances_m[:, None, None]
        residual = (expected + bias - self.directions.at(self.times_s + camera[LAG])) * self.trust[..., None]
        return np.where(np.isnan(residual), 0, residual), expected, turned_m, depth_m


@dataclass(frozen=True, slots=True, eq=False)
class Bones:
    """Bones keep their lengths. Errors are relative, so that shrinking the whole scene gains nothing."""

    trust: FloatArray  # (frames, bones): one over the expected relative error
    tolerance: float

    @classmethod
    def of(cls, estimate: Estimate, seen: BoolArray, tolerance: float) -> "Bones":
        """`seen` is (frames, joints): those that two cameras saw."""
        lengths_m = np.exp(estimate.body[BONE_KINDS])
        return cls((seen[:, BONE_STARTS] & seen[:, BONE_ENDS]) * lengths_m / _BONE_GIVE_M, tolerance)

    def cost(self, estimate: Estimate) -> float:
        return float(robust_cost(self._stretch(estimate)[0] ** 2, self.tolerance).sum())

    def linearize(self, estimate: Estimate, equations: NormalEquations) -> None:
        residual, spans = self._stretch(estimate)
        gain = robust_gain(residual**2, self.tolerance)
        trust, lengths = gain * self.trust, np.linalg.norm(spans, axis=-1) + 1e-9
        pull = spans * (trust / lengths / np.exp(estimate.body[BONE_KINDS]))[..., None]
        bones = np.arange(len(BONE_KINDS))
        by_points = np.zeros((*residual.shape, *estimate.points_m.shape[1:]))
        by_points[:, bones, BONE_ENDS], by_points[:, bones, BONE_STARTS] = pull, -pull
        by_lengths = -(trust * lengths)[..., None] * np.eye(BONE_COLUMNS)[BONE_KINDS]
        columns = estimate.body_columns[:BONE_COLUMNS]
        equations.add(residual * gain, by_points.reshape(*residual.shape, -1), by_lengths, columns)

    def _stretch(self, estimate: Estimate) -> tuple[FloatArray, FloatArray]:
        """The residuals, and each bone as a vector in units of its length."""
        spans_m = estimate.points_m[:, BONE_ENDS] - estimate.points_m[:, BONE_STARTS]
        spans = spans_m / np.exp(estimate.body[BONE_KINDS, None])
        return (np.linalg.norm(spans, axis=-1) - 1) * self.trust, spans


@dataclass(frozen=True, slots=True, eq=False)
class Prior:
    """Shared unknowns stay near their usual value."""

    columns: IntArray
    usual: float
    spread: FloatArray | float

    def cost(self, estimate: Estimate) -> float:
        return float((self._residual(estimate) ** 2).sum())

    def linearize(self, estimate: Estimate, equations: NormalEquations) -> None:
        equations.add_prior(self._residual(estimate), np.ones(len(self.columns)) / self.spread, self.columns)

    def _residual(self, estimate: Estimate) -> FloatArray:
        return np.asarray((estimate.shared[self.columns] - self.usual) / self.spread)
