"""How the pose network's keypoints stray once their bias is allowed for: how far in a given view, and which together.

Fitted with the bias, and to the same synthetic pictures.
"""

from functools import cache
from pathlib import Path

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.rig.calibration.detector_bias import describe_view, run_layers

WEIGHTS = Path(__file__).with_name("detector_noise.npz")
# The fitted sizes have a floor under them, which flattens their differences.
_CONTRAST = 1.5
# Real people's keypoints need not stray together quite as the synthetic ones do.
_CORRELATION_SHARE = 0.75


def relative_noise(points: FloatArray) -> FloatArray:
    """(cameras, frames, joints, 3) points in camera axes to (cameras, frames, joints) multiples of a joint's usual."""
    logs = np.array([run_layers(_model()[1:], describe_view(seen)[0])[-1] for seen in points])
    logs = logs.reshape(*points.shape[:-1], 2).mean(axis=-1)
    return np.asarray(np.exp(_CONTRAST * (logs - logs.mean(axis=(0, 1)))))


def correlation() -> FloatArray:
    """(2 joints, 2 joints), between the errors of one upright picture's keypoints: each joint's x, then its y."""
    fitted = _model()[0]
    return _CORRELATION_SHARE * fitted + (1 - _CORRELATION_SHARE) * np.eye(len(fitted))


@cache
def _model() -> list[FloatArray]:
    """The correlation, then the layers."""
    with np.load(WEIGHTS) as file:
        return [file[name].astype(float) for name in file.files]
