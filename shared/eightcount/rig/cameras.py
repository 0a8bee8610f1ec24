"""Lenses, cameras and rigs.

Camera axes are OpenCV's: x right, y down, z forward. The room is in metres, right-handed, y up.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from eightcount.arrays import FloatArray
from eightcount.errors import BadInputError

MIN_CAMERAS = 2
MAX_CAMERAS = 8
TYPICAL_FIELD_OF_VIEW_RAD = np.radians(65)
# Codecs pad the right and bottom edges to whole blocks, which makes 1080 into 1088 and moves no pixel.
CODEC_BLOCK_PX = 16
# OpenCV's default of five rounds leaves a wide lens's corners several pixels out.
UNDISTORT_UNTIL = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 40, 0.01)
QUARTER_TURN = np.array([[0.0, -1, 0], [1, 0, 0], [0, 0, 1]])  # of the picture, clockwise


@dataclass(frozen=True, slots=True, eq=False)
class Lens:
    width_px: int
    height_px: int
    matrix: FloatArray  # (3, 3), K
    distortion: FloatArray  # (5,): k1, k2, p1, p2, k3

    @classmethod
    def ideal(cls, width_px: int, height_px: int, focal_px: float | None = None) -> "Lens":
        """Centred and free of distortion; by default as wide as a typical webcam or phone."""
        focal_px = focal_px or max(width_px, height_px) / 2 / np.tan(TYPICAL_FIELD_OF_VIEW_RAD / 2)
        matrix = np.array([[focal_px, 0, (width_px - 1) / 2], [0, focal_px, (height_px - 1) / 2], [0, 0, 1]])
        return cls(width_px, height_px, matrix, np.zeros(5))

    @property
    def focal_px(self) -> float:
        return float(self.matrix[0, 0] + self.matrix[1, 1]) / 2

    def project(self, points: FloatArray) -> FloatArray:
        """(..., 3) in camera axes to (..., 2) pixels. NaN behind the camera."""
        depth = np.where(points[..., 2] > 0, points[..., 2], np.nan)
        x, y = points[..., 0] / depth, points[..., 1] / depth
        k1, k2, p1, p2, k3 = self.distortion
        r2 = x * x + y * y
        gain = 1 + r2 * (k1 + r2 * (k2 + r2 * k3)) + 2 * (p1 * y + p2 * x)
        bent = np.stack([x * gain + p2 * r2, y * gain + p1 * r2], axis=-1)
        return np.asarray(bent * self.matrix.diagonal()[:2] + self.matrix[:2, 2])

    def normalize(self, pixels: FloatArray) -> FloatArray:
        """(..., 2) pixels to (..., 2) x/z and y/z in camera axes, distortion removed. NaN stays NaN."""
        if not self.distortion.any() or not pixels.size:
            return np.asarray((pixels - self.matrix[:2, 2]) / self.matrix.diagonal()[:2])
        flat = np.ascontiguousarray(pixels, dtype=float).reshape(-1, 1, 2)
        normalized = cv2.undistortPoints(flat, self.matrix, self.distortion, criteria=UNDISTORT_UNTIL)
        return np.asarray(normalized, dtype=float).reshape(pixels.shape)

    def is_sideways_to(self, width_px: int, height_px: int) -> bool:
        return (self.width_px - self.height_px) * (width_px - height_px) < 0

    def turned(self) -> "Lens":
        """The lens of the picture turned a quarter clockwise."""
        (fx, _, cx), (_, fy, cy), _ = self.matrix
        k1, k2, p1, p2, k3 = self.distortion
        matrix = np.array([[fy, 0, self.height_px - 1 - cy], [0, fx, cx], [0, 0, 1]])
        return Lens(self.height_px, self.width_px, matrix, np.array([k1, k2, p2, -p1, k3]))

    def for_picture(self, width_px: int, height_px: int, *, source: str) -> "Lens":
        """The same lens filming at another size, or on its side. `source` names the video in a refusal."""
        lens = self
        if self.is_sideways_to(width_px, height_px):
            # Nothing says which way it was turned, so keep only what both ways share.
            lens = Lens.ideal(self.height_px, self.width_px, self.focal_px)
            lens = replace(lens, distortion=self.distortion * (1, 1, 0, 0, 1))
        size, wanted = np.array([lens.width_px, lens.height_px]), np.array([width_px, height_px])
        for scale in (1.0, wanted.max() / size.max()):
            if np.abs(size * scale - wanted).max() < CODEC_BLOCK_PX:
                shift = (scale - 1) / 2  # pixel centres are whole numbers, so the picture's corner is at -0.5
                resize = np.array([[scale, 0, shift], [0, scale, shift], [0, 0, 1]])
                return Lens(width_px, height_px, resize @ lens.matrix, lens.distortion)
        raise BadInputError(
            source,
            f"its picture is {width_px}x{height_px}, but its lens was measured at {self.width_px}x{self.height_px}, "
            "which is another shape",
            "Film at the size that was calibrated, or calibrate again",
        )


@dataclass(frozen=True, slots=True, eq=False)
class Camera:
    """A point in camera axes is `rotation @ room_point + translation_m`."""

    name: str
    lens: Lens
    rotation: FloatArray  # (3, 3), R
    translation_m: FloatArray  # (3,), t
    lag_s: float | None = None  # frame time minus this is true time; None where it was never measured

    @classmethod
    def aimed(cls, name: str, lens: Lens, centre_m: FloatArray, target_m: FloatArray) -> "Camera":
        """A level camera at `centre_m` that looks at `target_m`."""
        forward = np.subtract(target_m, centre_m)
        right = np.cross(forward, (0, 1, 0))
        rotation = np.array([axis / np.linalg.norm(axis) for axis in (right, np.cross(forward, right), forward)])
        return cls(name, lens, rotation, -rotation @ centre_m)

    @property
    def centre_m(self) -> FloatArray:
        return -self.rotation.T @ self.translation_m

    def project(self, points_m: FloatArray) -> FloatArray:
        """(..., 3) room points to (..., 2) pixels. NaN behind the camera."""
        return self.lens.project(points_m @ self.rotation.T + self.translation_m)

    def rays(self, pixels: FloatArray) -> FloatArray:
        """(..., 2) pixels to (..., 3) unit directions in the room, from `centre_m`."""
        return np.asarray(Rig((self,)).rays(pixels[None])[0])

    def for_picture(self, width_px: int, height_px: int) -> "Camera":
        """The same camera filming at another size, or with its sideways picture turned upright."""
        camera = self
        if self.lens.is_sideways_to(width_px, height_px):
            x_points_up = self.rotation[0, 1] > 0
            for _ in range(3 if x_points_up else 1):
                camera = replace(
                    camera,
                    lens=camera.lens.turned(),
                    rotation=QUARTER_TURN @ camera.rotation,
                    translation_m=QUARTER_TURN @ camera.translation_m,
                )
            if camera.rotation[1, 1] > -abs(camera.rotation[0, 1]):
                raise BadInputError(
                    self.name,
                    f"its picture is {width_px}x{height_px}, but it was calibrated upright at "
                    f"{self.lens.width_px}x{self.lens.height_px}, so it has been turned since",
                    "Calibrate again",
                )
        return replace(camera, lens=camera.lens.for_picture(width_px, height_px, source=self.name))

    def nudged(
        self,
        *,
        move_m: Sequence[float] = (0, 0, 0),
        pan_rad: float = 0,
        tilt_rad: float = 0,
        roll_rad: float = 0,
    ) -> "Camera":
        """Moved along the room's axes and turned on the spot: pan right, tilt up, roll clockwise from behind."""
        pan, tilt, roll = (
            np.asarray(cv2.Rodrigues(np.array(turn, dtype=float))[0], dtype=float)
            for turn in ((0, pan_rad, 0), (-tilt_rad, 0, 0), (0, 0, -roll_rad))
        )
        rotation = roll @ tilt @ self.rotation @ pan
        return replace(self, rotation=rotation, translation_m=-rotation @ (self.centre_m + np.array(move_m)))


@dataclass(frozen=True, slots=True, eq=False)
class Rig:
    cameras: tuple[Camera, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(camera.name for camera in self.cameras)

    @property
    def centres_m(self) -> FloatArray:
        """(cameras, 3)"""
        return np.array([camera.centre_m for camera in self.cameras])

    def project(self, points_m: FloatArray) -> FloatArray:
        """(..., 3) room points to (cameras, ..., 2) pixels."""
        return np.stack([camera.project(points_m) for camera in self.cameras])

    def rays(self, pixels: FloatArray) -> FloatArray:
        """(cameras, ..., 2) pixels to (cameras, ..., 3) unit directions in the room."""
        # Held axis by axis, which numpy and `nearest_point` work through fastest.
        axes = np.empty((len(self.cameras), 3, pixels[0].size // 2))
        for camera, view, in_room in zip(self.cameras, pixels, axes, strict=True):
            np.matmul(camera.rotation[:2].T, camera.lens.normalize(view).reshape(-1, 2).T, out=in_room)
        axes += np.array([camera.rotation[2] for camera in self.cameras])[..., None]
        lengths = np.einsum("cin,cin->cn", axes, axes)
        axes /= np.sqrt(lengths, out=lengths)[:, None]
        return axes.mT.reshape(*pixels.shape[:-1], 3)

    def in_frame(self, rotation: FloatArray, shift_m: FloatArray, scale: float = 1.0) -> "Rig":
        """The same cameras in the room whose points are `scale * rotation @ point + shift_m`."""
        cameras = []
        for camera in self.cameras:
            turned = camera.rotation @ rotation.T
            translation_m = scale * camera.translation_m - turned @ shift_m
            cameras.append(replace(camera, rotation=turned, translation_m=translation_m))
        return Rig(tuple(cameras))
