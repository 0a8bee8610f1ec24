"""How far each of the pose network's keypoints can be trusted."""

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.rig.calibration.body import EARS, HIPS, JOINTS, NOSE, SHOULDERS

_ERROR_M = np.full(len(JOINTS), 0.008)
_ERROR_M[[NOSE, *EARS]], _ERROR_M[SHOULDERS], _ERROR_M[HIPS] = 0.0126, 0.0113, 0.018


def correct_keypoints(pixels: FloatArray, confidence: FloatArray, world_m: FloatArray) -> tuple[FloatArray, FloatArray]:
    spread_px, spread_m = (
        np.linalg.norm(points - points.mean(axis=1, keepdims=True), axis=(1, 2))
        for points in (pixels, world_m[..., :2])
    )
    return pixels, _ERROR_M * (spread_px / spread_m)[:, None] / np.maximum(confidence, 0.1)
