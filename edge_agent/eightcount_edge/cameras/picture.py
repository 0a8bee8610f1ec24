"""What a frame's thumbnail says about the camera and the light."""

import cv2
import numpy as np

from eightcount.arrays import ByteArray

# Of 255, between neighbouring patches. Sensor noise and the glow through a finger stay well below it.
_FAINTEST_EDGE = 6


def shows_nothing(grey: ByteArray) -> bool:
    """Whether the picture has no edges, as behind a lens cap, a sticker or a finger."""
    patches = cv2.resize(grey.astype(np.float32), None, fx=1 / 4, fy=1 / 4, interpolation=cv2.INTER_AREA)
    # Second differences ignore a smooth glow.
    edges = np.concatenate([np.abs(np.diff(patches, 2, axis=axis)).ravel() for axis in (0, 1)])
    return bool(np.percentile(edges, 98) < 2 * _FAINTEST_EDGE)


def brightness(grey: ByteArray) -> float:
    """0 to 1. The upper quartile, so that a dark floor or curtain does not count as a dark room."""
    return float(np.percentile(grey, 75)) / 255
