"""The last rounds of adjustment, which weigh each picture's keypoints by how the pose network is known to err."""

from dataclasses import dataclass, replace

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.rig.calibration.adjust import Estimate, NormalEquations, adjust
from eightcount.rig.calibration.body import HEELS, TOES
from eightcount.rig.calibration.detector_bias import describe_view
from eightcount.rig.calibration.detector_noise import correlation, relative_noise
from eightcount.rig.calibration.fit import TIGHT, Fit
from eightcount.rig.calibration.terms import Keypoints, robust_cost
from eightcount.vectors import squared, unit

_ROUNDS = 5
# Feet are otherwise counted as less sure than they are, because they stray together.
_FOOT_TRUST = 1.5
_UNSEEN_VARIANCE = 1e4


@dataclass(frozen=True, slots=True, eq=False)
class Pictures:
    """One camera's keypoints, each picture's taken together: a heel and an ankle that stray alike are one error."""

    keypoints: Keypoints
    whitening: FloatArray  # (frames, 2 joints, 2 joints), to independent errors of size 1

    @classmethod
    def of(cls, keypoints: Keypoints, estimate: Estimate) -> "Pictures":
        """A keypoint that is now far off gets an error of its own, which does what Cauchy's loss does."""
        errors = keypoints.errors(estimate)
        own = np.repeat(np.where(errors > 0, (errors / TIGHT) ** 2, _UNSEEN_VARIANCE), 2, axis=1)
        # The correlation is that of an upright dancer, and the camera may be on its side.
        _, picture_from_crop = describe_view(estimate.in_camera_axes()[keypoints.camera])
        turn = np.kron(np.eye(errors.shape[1]), unit(picture_from_crop.sum(axis=0).T))
        covariance = turn.T @ correlation() @ turn + own[:, None] * np.eye(len(turn))
        return cls(keypoints, np.linalg.inv(np.linalg.cholesky(covariance)))

    def cost(self, estimate: Estimate) -> float:
        return float(squared(self._whitened(self.keypoints.residuals(estimate))).sum())

    def linearize(self, estimate: Estimate, equations: NormalEquations) -> None:
        residual, by_joint, by_camera, by_bias = self.keypoints.derivatives(estimate)
        frames, joints, _ = residual.shape
        by_points = (self.whitening.reshape(frames, -1, joints, 2).swapaxes(1, 2) @ by_joint).swapaxes(1, 2)
        by_shared = [
            self.whitening @ by_camera.reshape(frames, 2 * joints, -1),
            self.whitening * by_bias.reshape(frames, 1, -1),
        ]
        equations.add(
            self._whitened(residual),
            by_points.reshape(frames, 2 * joints, -1),
            np.concatenate(by_shared, axis=-1),
            np.append(self.keypoints.columns(estimate), estimate.bias_columns[self.keypoints.camera]),
        )

    def _whitened(self, residual: FloatArray) -> FloatArray:
        return np.asarray((self.whitening @ residual.reshape(len(residual), -1, 1))[..., 0])


def polish(fit: Fit) -> Fit:
    """Changes only the estimate, so that the verdict still sees the pictures that were set aside here."""
    trust = fit.trust / relative_noise(fit.estimate.in_camera_axes()) / _confusion(fit)[..., None]
    trust[..., np.r_[HEELS, TOES]] *= _FOOT_TRUST
    keypoints, estimate = replace(fit, trust=trust).keypoint_terms(), fit.estimate
    for _ in range(_ROUNDS):
        terms = [*(Pictures.of(term, estimate) for term in keypoints), *fit.other_terms()]
        estimate = adjust(estimate, terms, fit.free, rounds=1)
    return replace(fit, estimate=estimate)


def _confusion(fit: Fit) -> FloatArray:
    """(cameras, frames), 1 or more. Where the network has lost the dancer, even the keypoints that fit are off."""
    costs = np.array([robust_cost(term.errors(fit.estimate) ** 2, TIGHT).sum(axis=1) for term in fit.keypoint_terms()])
    costs /= np.maximum((fit.trust > 0).sum(axis=2), 1)
    return np.asarray(np.maximum(costs / max(np.median(costs), 1), 1))
