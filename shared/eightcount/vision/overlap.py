"""People who overlap in a picture."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from eightcount.arrays import ByteArray, FloatArray
from eightcount.motion.skeleton import Joint
from eightcount.vision.frame import Frame
from eightcount.vision.pose import Pose

_WITHIN_REACH_SIDES = 0.5
_FEET_APART_SIDES = 0.02
_TRUNK = [Joint.L_SHOULDER, Joint.R_SHOULDER, Joint.R_HIP, Joint.L_HIP]
# Lines through a body, and their widths in region sides.
_OUTLINE = (
    ([*_TRUNK, Joint.L_SHOULDER], 0.09),
    ([Joint.L_EAR, Joint.NOSE, Joint.R_EAR], 0.11),
    *(([Joint[f"{side}_{name}"] for name in ("HIP", "KNEE", "ANKLE", "TOE")], 0.07) for side in "LR"),
    *(([Joint[f"{side}_{name}"] for name in ("SHOULDER", "ELBOW", "INDEX")], 0.05) for side in "LR"),
)


def as_visible(pose: Pose, everyone: Sequence[Pose]) -> Pose:
    """The network is sure even of a joint behind somebody else. One behind a nearer person's trunk becomes unseen."""
    hidden = np.zeros(len(Joint), bool)
    for other in everyone:
        if other.region.sides_from(pose.region) < _WITHIN_REACH_SIDES and _is_nearer(other, pose):
            trunk = cv2.convexHull(other.keypoints_px[_TRUNK].astype(np.float32))
            hidden |= [cv2.pointPolygonTest(trunk, point, False) > 0 for point in pose.keypoints_px.tolist()]
    return replace(pose, confidence=pose.confidence * ~hidden) if hidden.any() else pose


def _is_nearer(first: Pose, second: Pose) -> bool:
    """A camera is above the floor, so whoever is nearer has their feet lower in the picture."""
    first_px, second_px = (each.keypoints_px[Joint.L_ANKLE :, 1].max() for each in (first, second))
    return bool(first_px > second_px + _FEET_APART_SIDES * second.region.side_px)


def without(frame: Frame, others: Sequence[Pose], kept: Pose | None) -> Frame:
    """The frame with these people painted in the colour of the background, except where they meet the kept one."""
    return _PaintedOver(frame.picture, frame.time_s, frame.orientation, others, kept)


@dataclass(frozen=True, eq=False)
class _PaintedOver(Frame):
    others: Sequence[Pose] = ()
    kept: Pose | None = None

    def warp(self, frame_from_crop: FloatArray, size_px: tuple[int, int]) -> ByteArray:
        crop, mask = super().warp(frame_from_crop, size_px), np.zeros(size_px[::-1], np.uint8)
        crop_from_frame = np.linalg.inv(frame_from_crop)
        for pose, value in (*((other, 1) for other in self.others), *([(self.kept, 0)] if self.kept else [])):
            points = (pose.keypoints_px @ crop_from_frame[:2, :2].T + crop_from_frame[:2, 2]).round().astype(np.int32)
            side = pose.region.side_px * np.hypot(*crop_from_frame[0, :2])
            cv2.fillPoly(mask, [points[_TRUNK]], value)
            for joints, width in _OUTLINE:
                cv2.polylines(mask, [points[joints]], False, value, min(max(round(width * side), 1), size_px[0]))
        # Each row has its own colour, since wall and floor differ.
        background = np.median(crop[:, ::16], axis=1, keepdims=True).astype(np.uint8)
        return np.where(mask[..., None], background, crop)
