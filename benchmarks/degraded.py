"""Real footage as it would have come out further away, in less light or in a headset."""

from collections.abc import Callable, Iterator
from itertools import takewhile
from pathlib import Path

import cv2
import numpy as np

from eightcount.arrays import ByteArray, FloatArray
from eightcount.motion.skeleton import Joint
from eightcount.vision.decode import open_video

# From a picture and the dancer's keypoints in it.
Change = Callable[[ByteArray, FloatArray], ByteArray]
GAMMA = 2.2


def pictures_of(path: Path, start_s: float, end_s: float) -> Iterator[ByteArray]:
    """At most 720 pixels high."""
    with open_video(path) as video:
        for frame in takewhile(lambda frame: frame.time_s < end_s, video.frames()):
            if frame.time_s >= start_s:
                scale = min(1, 720 / frame.size_px[1])
                size_px = [round(scale * side / 2) * 2 for side in frame.size_px]
                yield cv2.resize(frame.rgb(), size_px, interpolation=cv2.INTER_AREA)


def shrunk(scale: float) -> Change:
    """In the middle of a grey 640x360 picture, or of one that it fills."""

    def change(picture: ByteArray, _: FloatArray) -> ByteArray:
        small = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        height, width = small.shape[:2]
        down, across = max(360 - height, height % 2), max(640 - width, width % 2)
        borders = (down // 2, down - down // 2, across // 2, across - across // 2)
        return cv2.copyMakeBorder(small, *borders, cv2.BORDER_CONSTANT, value=(128, 128, 128))

    return change


def dimmed(light: float, noise_levels: float = 4) -> Change:
    """This share of the light, with a sensor's noise and no more exposure."""
    random = np.random.default_rng(0)
    grain = random.normal(0, noise_levels, 4_000_000).round().astype(np.int16)

    def change(picture: ByteArray, _: FloatArray) -> ByteArray:
        start = random.integers(len(grain) - picture.size)
        noise = grain[start : start + picture.size].reshape(picture.shape)
        return cv2.addWeighted(picture, light ** (1 / GAMMA), noise, 1, 0, dtype=cv2.CV_8U)

    return change


def in_headset(picture: ByteArray, keypoints_px: FloatArray) -> ByteArray:
    """A pale box from the brow to below the nose."""
    if np.isnan(keypoints_px).any():
        return picture
    eyes, ears = keypoints_px[[Joint.L_EYE, Joint.R_EYE]], keypoints_px[[Joint.L_EAR, Joint.R_EAR]]
    across, torso_px = ears[0] - ears[1], _torso_px(keypoints_px)
    box = (eyes.mean(axis=0), (0.42 * torso_px, 0.22 * torso_px), np.degrees(np.arctan2(across[1], across[0])))
    return cv2.fillConvexPoly(picture.copy(), cv2.boxPoints(box).astype(np.int32), (225, 225, 228))


def _torso_px(keypoints_px: FloatArray) -> float:
    shoulders, hips = keypoints_px[[Joint.L_SHOULDER, Joint.R_SHOULDER]], keypoints_px[[Joint.L_HIP, Joint.R_HIP]]
    return float(np.linalg.norm(shoulders.mean(axis=0) - hips.mean(axis=0)))
