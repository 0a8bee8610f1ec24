"""Where a dancer was in the picture, which our .npz files hold beside the motion."""

import io

import numpy as np

from eightcount.arrays import FloatArray


def keypoints_from_npz_bytes(data: bytes) -> FloatArray | None:
    """Only for what `npz_bytes` wrote. (frames, 33, (x px, y px, confidence))"""
    with np.load(io.BytesIO(data), allow_pickle=False) as archive:
        keypoints: FloatArray | None = archive.get("keypoints2d")
    return keypoints
