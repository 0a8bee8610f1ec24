"""Painting other people out of a crop. Shown two people at once, the network blends them or follows the nearer."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from eightcount.arrays import BoolArray, ByteArray, FloatArray
from eightcount.motion.skeleton import JOINT_COUNT, Joint
from eightcount.rig.cameras import Camera
from eightcount.rig.matching import hips_m, trunk_m
from eightcount.vectors import dot, length
from eightcount.vision.frame import Frame
from eightcount.vision.pose import Region

# A body as thick lines: two joints, and the line's width in trunk lengths.
_STROKES = [
    (Joint.L_EAR, Joint.R_EAR, 0.55),
    (Joint.L_SHOULDER, Joint.R_SHOULDER, 0.4),
    (Joint.L_SHOULDER, Joint.R_HIP, 0.4),
    (Joint.R_SHOULDER, Joint.L_HIP, 0.4),
    *(
        (Joint[f"{side}_{start}"], Joint[f"{side}_{end}"], width)
        for start, end, width in (
            ("EAR", "SHOULDER", 0.25),
            ("SHOULDER", "HIP", 0.35),
            ("SHOULDER", "ELBOW", 0.22),
            ("ELBOW", "INDEX", 0.18),
            ("HIP", "KNEE", 0.35),
            ("KNEE", "HEEL", 0.25),
            ("HEEL", "TOE", 0.2),
        )
        for side in "LR"
    ),
]
# The same body as balls along those lines, each a mix of joints.
_ONE_JOINT = np.eye(JOINT_COUNT)
_BEADS = np.concatenate([np.linspace(_ONE_JOINT[start], _ONE_JOINT[end], 5) for start, end, _ in _STROKES])
_BEAD_RADII = np.repeat([width / 2 for _, _, width in _STROKES], 5)
_IN_FRONT_M = 0.1
# In trunk lengths, for the error in where people are expected.
_MARGIN = 0.2
_SPARED = 0.1
_FILL_PX = 32


@dataclass(frozen=True, slots=True, eq=False)
class _Outline:
    joints_px: FloatArray
    trunk_px: float

    def draw(self, mask: ByteArray, crop_from_frame: FloatArray, *, margin: float, value: int) -> None:
        points = (self.joints_px @ crop_from_frame[:2, :2].T + crop_from_frame[:2, 2]).round().astype(int).tolist()
        trunk = self.trunk_px * float(length(crop_from_frame[:2, 0]))
        for start, end, width in _STROKES:
            cv2.line(
                mask, points[start], points[end], (value,), min(max(round((width + margin) * trunk), 1), len(mask))
            )


@dataclass(frozen=True, eq=False)
class _VeiledFrame(Frame):
    outlines: tuple[_Outline, ...] = ()  # the wanted person's, then the others'

    def warp(self, frame_from_crop: FloatArray, size_px: tuple[int, int]) -> ByteArray:
        crop = super().warp(frame_from_crop, size_px)
        crop_from_frame = np.linalg.inv(frame_from_crop)
        wanted, *others = self.outlines
        veil = np.zeros(crop.shape[:2], np.uint8)
        for other in others:
            other.draw(veil, crop_from_frame, margin=_MARGIN, value=255)
        people = veil.copy()
        wanted.draw(people, crop_from_frame, margin=_MARGIN, value=255)
        wanted.draw(veil, crop_from_frame, margin=_SPARED, value=0)
        return np.asarray(cv2.copyTo(_background(crop, people), veil, crop), np.uint8)


def veiled(frame: Frame, camera: Camera, region: Region, wanted_m: FloatArray, others_m: Sequence[FloatArray]) -> Frame:
    """The frame with the other (33, 3) bodies painted out wherever they do not overlap the wanted one."""
    if not others_m:
        return frame
    wanted, *others = (_outline(camera, joints_m) for joints_m in (wanted_m, *others_m))
    centre_px = region.x_px, region.y_px
    near = [other for other in others if other and length(other.joints_px - centre_px).min() < region.side_px / 2]
    return _VeiledFrame(frame.picture, frame.time_s, frame.orientation, (wanted, *near)) if wanted and near else frame


def hidden_joints(camera: Camera, wanted_m: FloatArray, others_m: Sequence[FloatArray]) -> BoolArray:
    """Which of a body's 33 joints lie behind one of the other (33, 3) bodies."""
    hidden = np.zeros(len(wanted_m), bool)
    offsets_m = wanted_m - camera.centre_m
    ranges_m = length(offsets_m)
    rays = offsets_m / ranges_m[:, None]
    for other_m in others_m:
        beads_m = _BEADS @ other_m - camera.centre_m
        along_m = rays @ beads_m.T
        covering = dot(beads_m, beads_m) - along_m**2 < (_BEAD_RADII * trunk_m(other_m)) ** 2
        hidden |= (covering & (along_m > 0) & (along_m < ranges_m[:, None] - _IN_FRONT_M)).any(axis=1)
    return hidden


def _outline(camera: Camera, joints_m: FloatArray) -> _Outline | None:
    joints_px, range_m = camera.project(joints_m), float(length(hips_m(joints_m) - camera.centre_m))
    if not (np.abs(joints_px) < 10 * camera.lens.width_px).all():
        return None
    return _Outline(joints_px, float(trunk_m(joints_m)) * camera.lens.focal_px / range_m)


def _background(crop: ByteArray, people: ByteArray) -> ByteArray:
    """What lies beside the people, smeared across them. Rooms change from floor to wall, so it smears sideways."""
    size = _FILL_PX, _FILL_PX
    clear = (cv2.resize(people, size, interpolation=cv2.INTER_AREA) == 0).astype(np.float32)[..., None] + 1e-3
    small = np.dstack([cv2.resize(crop, size, interpolation=cv2.INTER_AREA) * clear, clear])
    small = cv2.blur(small, (_FILL_PX // 2 + 1, 1))
    return np.asarray(cv2.resize((small[..., :3] / small[..., 3:]).astype(np.uint8), crop.shape[1::-1]), np.uint8)
