"""Synthetic pictures of dancers in a studio, through any camera."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from eightcount.arrays import BoolArray, ByteArray, FloatArray, IntArray
from eightcount.demo.figure import Ball, Figure, Look, Part
from eightcount.rig.cameras import Camera, Lens
from eightcount.vectors import unit

# Smaller, brighter copies of an outline, shifted towards the light, make it look round: (size, brightness).
_SHADES = ((1.0, 0.62), (0.86, 0.78), (0.66, 0.91), (0.4, 1.0))
_TOWARDS_LIGHT = np.array((-0.35, -0.45))
_ANGLES = np.linspace(0, 2 * np.pi, 20, endpoint=False)
_AROUND = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1)
_SUBPIXEL_BITS = 4
_NEAREST_M = 0.5
_FRAMES_AT_ONCE = 64
_ROOM_M = np.array(((-6.0, 0.0, -4.0), (6.0, 4.0, 8.0)))


def camera_facing_dancer(
    bearing_deg: float = 0, *, name: str = "front", distance_m: float = 3.6, width_px: int = 640, height_px: int = 640
) -> Camera:
    """Frames a dancer in the middle of the floor. Bearing 0 is in front, and 90 on the dancer's left."""
    bearing = np.radians(bearing_deg)
    centre_m = np.array((distance_m * np.sin(bearing), 1.15, distance_m * np.cos(bearing)))
    forward = unit(np.array((0, 1.0, 0)) - centre_m)
    right = unit(np.cross(forward, (0, 1, 0)))
    rotation = np.stack([right, np.cross(forward, right), forward])
    return Camera(name, Lens.ideal(width_px, height_px, 1.3 * min(width_px, height_px)), rotation, -rotation @ centre_m)


def render(camera: Camera, dancers: Sequence[tuple[FloatArray, Look]]) -> Iterator[ByteArray]:
    """An RGB picture for each frame of the dancers' (frames, 33, 3) joints. A dancer is away while any is NaN."""
    studio = _studio(camera)
    for first in range(0, len(dancers[0][0]), _FRAMES_AT_ONCE):
        batch = [(joints_m[first : first + _FRAMES_AT_ONCE], look) for joints_m, look in dancers]
        painters = [_Painter(camera, joints_m, look) for joints_m, look in batch if _in_front(camera, joints_m).any()]
        for frame in range(len(batch[0][0])):
            picture = studio.copy()
            present = (painter for painter in painters if painter.present[frame])
            for painter in sorted(present, key=lambda painter: -painter.distance_m[frame]):
                painter.paint(picture, frame)
            yield picture


def _depths_m(camera: Camera, points_m: FloatArray) -> FloatArray:
    return np.asarray(points_m @ camera.rotation[2] + camera.translation_m[2])


def _in_front(camera: Camera, joints_m: FloatArray) -> BoolArray:
    return np.asarray((_depths_m(camera, joints_m) > _NEAREST_M).all(axis=1))


class _Painter:
    """Works out one dancer's outlines for many frames at once, which leaves only the filling for each frame."""

    def __init__(self, camera: Camera, joints_m: FloatArray, look: Look) -> None:
        self.present = _in_front(camera, joints_m)
        joints_m = np.where(self.present[:, None, None], joints_m, joints_m[self.present][0])
        figure = Figure(joints_m, look, camera.centre_m)
        self.distance_m = figure.distance_m
        parts = figure.parts()
        self._behind_m = np.stack([part.behind_m for part in parts], axis=1)
        self._strokes = [list(_strokes(camera, part, figure.scale)) for part in parts]

    def paint(self, picture: ByteArray, frame: int) -> None:
        behind_m = self._behind_m[frame]
        for part in np.argsort(-behind_m, kind="stable")[: np.isfinite(behind_m).sum()]:
            for outlines, colour, line_type in self._strokes[part]:
                cv2.fillConvexPoly(picture, outlines[frame], colour, line_type, _SUBPIXEL_BITS)


def _strokes(camera: Camera, part: Part, scale: float) -> Iterator[tuple[IntArray, list[float], int]]:
    rims = [_rim(camera, hull, scale) for hull in part.hulls]
    for size, brightness in _SHADES if part.shaded else ((1.0, 1.0),):
        for centres_px, radii_px in rims:
            outlines_px = centres_px + radii_px * (size * _AROUND + (1 - size) * _TOWARDS_LIGHT)
            outlines = np.ascontiguousarray(np.rint(outlines_px * 2**_SUBPIXEL_BITS), dtype=np.int32)
            # Smooth edges are slow, and only show on the silhouette.
            yield outlines, [brightness * value for value in part.colour], cv2.LINE_AA if size == 1 else cv2.LINE_8


def _rim(camera: Camera, hull: list[Ball], scale: float) -> tuple[FloatArray, FloatArray]:
    """For each frame and direction in the picture, the centre and radius of the ball that reaches furthest."""
    centres_m = np.stack([centre_m for centre_m, _ in hull], axis=1)
    radii_m = scale * np.array([radius_m for _, radius_m in hull])
    centres_px = camera.project(centres_m)
    radii_px = (camera.lens.focal_px * radii_m / _depths_m(camera, centres_m))[..., None]
    furthest = (centres_px @ _AROUND.T + radii_px).argmax(axis=1)[..., None]
    return np.take_along_axis(centres_px, furthest, axis=1), np.take_along_axis(radii_px, furthest, axis=1)


def _studio(camera: Camera) -> ByteArray:
    """A wooden floor and pale walls, found by following each pixel's ray."""
    pixels = np.dstack(np.meshgrid(np.arange(camera.lens.width_px), np.arange(camera.lens.height_px)))
    rays = camera.rays(pixels.astype(float)) + 1e-9
    reach = (np.where(rays > 0, _ROOM_M[1], _ROOM_M[0]) - camera.centre_m) / rays
    x_m, y_m, _ = np.moveaxis(camera.centre_m + rays * reach.min(axis=-1, keepdims=True), -1, 0)
    floor = (1 + 0.04 * np.sin(np.floor(x_m / 0.18) * 2.4))[..., None] * (186, 152, 112)
    wall = np.where(y_m < 0.12, 0.7, 0.94 + 0.02 * y_m)[..., None] * (212, 214, 216)
    return np.asarray(cv2.blur(np.where(y_m[..., None] < 1e-6, floor, wall).astype(np.uint8), (3, 3)))
