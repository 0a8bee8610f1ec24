"""What a small copy of a frame says about the camera and the light."""

import cv2
import numpy as np

from eightcount.arrays import ByteArray
from eightcount.vision.frame import Frame

_THUMBNAIL_PX = (128, 72)
# Of 255, between neighbouring patches. Sensor noise and the glow through a finger stay well below it.
_FAINTEST_EDGE = 6


def thumbnail(frame: Frame) -> ByteArray:
    """Grey samples rather than averages, so that a live sensor's noise makes every one different."""
    scale = np.divide(frame.size_px, _THUMBNAIL_PX)
    return np.asarray(cv2.cvtColor(frame.warp(np.diag([*scale, 1]), _THUMBNAIL_PX), cv2.COLOR_RGB2GRAY), np.uint8)


def shows_nothing(grey: ByteArray) -> bool:
    """Whether the picture has no edges, as behind a lens cap, a sticker or a finger."""
    patches = cv2.resize(grey.astype(np.float32), None, fx=1 / 4, fy=1 / 4, interpolation=cv2.INTER_AREA)
    # Second differences ignore a smooth glow.
    edges = np.concatenate([np.abs(np.diff(patches, 2, axis=axis)).ravel() for axis in (0, 1)])
    return bool(np.percentile(edges, 98) < 2 * _FAINTEST_EDGE)


def brightness(grey: ByteArray) -> float:
    """0 to 1. The upper quartile, so that a dark floor or curtain does not count as a dark room."""
    return float(np.percentile(grey, 75)) / 255
