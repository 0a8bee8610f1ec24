"""A picture from a video or a camera, seen upright."""

from dataclasses import dataclass
from functools import cache, cached_property

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange

from eightcount.arrays import BoolArray, ByteArray, FloatArray

# The warps are small and callers run their own threads, so OpenCV's pool would only spin.
cv2.setNumThreads(1)

# Colour is sampled as FFmpeg's own conversion to RGB does it, which is also the cheaper way.
_INTERPOLATIONS = (cv2.INTER_LINEAR, cv2.INTER_NEAREST, cv2.INTER_NEAREST)
_PLANAR_8_BIT = {"yuv420p", "yuvj420p", "yuv422p", "yuvj422p", "yuv444p", "yuvj444p"}
# The share of red and blue in luma, by FFmpeg's AVColorSpace. As in FFmpeg, anything else is BT.601.
_LUMA_SHARES = {1: (0.2126, 0.0722), 9: (0.2627, 0.0593), 10: (0.2627, 0.0593)}
_BT601 = 6
_THUMBNAIL_PX = (128, 72)
_BT601_SHARES = (0.299, 0.114)


@dataclass(frozen=True, slots=True)
class Orientation:
    """How a stored picture is shown. The default shows it as it is."""

    # Shown (x, y) from stored (x, y): a quarter turn, a mirroring or both.
    axes: tuple[tuple[int, int], tuple[int, int]] = ((1, 0), (0, 1))
    pixel_aspect: float = 1.0
    # A picture of another size is fitted into this one, so that a video keeps one size throughout.
    size_px: tuple[int, int] | None = None


@dataclass(frozen=True, eq=False)
class Frame:
    """Nothing is converted until it is asked for, and then only that part.

    Positions are (x, y) in the upright picture, with (0, 0) the centre of its top left pixel.
    """

    picture: av.VideoFrame
    time_s: float
    orientation: Orientation = Orientation()

    @property
    def size_px(self) -> tuple[int, int]:
        """Width and height."""
        return _layout(self.picture.width, self.picture.height, self.orientation)[0]

    def warp(self, frame_from_crop: FloatArray, size_px: tuple[int, int]) -> ByteArray:
        """(height, width, 3) RGB, sampled through a (3, 3) affine map. The picture's edge extends outwards."""
        planes = [
            cv2.warpAffine(
                plane, onto @ frame_from_crop, size_px, None, how | cv2.WARP_INVERSE_MAP, cv2.BORDER_REPLICATE
            )
            for (plane, onto), how in zip(self._planes, _INTERPOLATIONS, strict=True)
        ]
        return np.asarray(cv2.transform(cv2.merge(planes), self._rgb_from_yuv), np.uint8)

    def yuv_at(self, points_px: FloatArray) -> FloatArray:
        """(points, 2) to (points, 3): the nearest samples, as stored."""
        row_px = points_px[None].astype(np.float32)
        samples = [
            cv2.remap(plane, cv2.transform(row_px, onto), None, cv2.INTER_NEAREST, None, cv2.BORDER_REPLICATE)
            for plane, onto in self._planes
        ]
        return np.asarray(cv2.merge(samples)[0], np.float32)

    def rgb(self) -> ByteArray:
        """The whole upright picture, (height, width, 3)."""
        return self.warp(np.eye(3), self.size_px)

    def thumbnail(self) -> ByteArray:
        """Grey samples rather than averages, so that a live sensor's noise makes every one different."""
        return np.asarray(cv2.cvtColor(self._sampled(), cv2.COLOR_RGB2GRAY), np.uint8)

    def brightness(self) -> float:
        """From 0 to 1, of the brightest two-hundredth, so that a lit dancer on a black stage is bright."""
        return float(np.percentile(self._sampled().max(axis=-1), 99.5)) / 255

    def _sampled(self) -> ByteArray:
        return self.warp(np.diag([*np.divide(self.size_px, _THUMBNAIL_PX), 1]), _THUMBNAIL_PX)

    @cached_property
    def _yuv(self) -> av.VideoFrame:
        picture = self.picture
        if picture.format.name in _PLANAR_8_BIT:
            return picture
        converted = picture.reformat(format="yuv420p", dst_color_range=ColorRange.MPEG, threads=1)
        if picture.format.is_rgb or picture.format.has_palette:
            converted.colorspace = _BT601
        return converted

    @cached_property
    def _planes(self) -> list[tuple[ByteArray, FloatArray]]:
        """Y, U and V, not copied, each with the (2, 3) map from the upright picture onto it."""
        width, height = self._yuv.width, self._yuv.height
        planes = []
        for plane in self._yuv.planes:
            rows = np.frombuffer(memoryview(plane), np.uint8).reshape(plane.height, plane.line_size)
            steps = round(width / plane.width), round(height / plane.height)
            planes.append((rows[:, : plane.width], _plane_from_frame(width, height, self.orientation, steps)))
        return planes

    @property
    def _rgb_from_yuv(self) -> FloatArray:
        full_range = self._yuv.color_range == ColorRange.JPEG or self._yuv.format.name.startswith("yuvj")
        return _rgb_from_yuv(self._yuv.colorspace, full_range)


def inside(points_px: FloatArray, size_px: tuple[int, int]) -> BoolArray:
    """Which of (..., 2) points lie in a picture of this width and height."""
    x, y = points_px[..., 0], points_px[..., 1]
    return (x >= -0.5) & (x <= size_px[0] - 0.5) & (y >= -0.5) & (y <= size_px[1] - 0.5)


@cache
def _layout(width: int, height: int, orientation: Orientation) -> tuple[tuple[int, int], FloatArray]:
    """The upright size, and the (3, 3) map from stored to upright pixels."""
    stored = np.array([width, height])
    linear = np.array(orientation.axes) * (orientation.pixel_aspect, 1.0)
    natural = np.abs(linear) @ stored
    size = np.array(orientation.size_px or np.maximum(natural.round(), 1))
    linear *= (size / natural).min()
    frame_from_stored = np.eye(3)
    frame_from_stored[:2] = np.column_stack([linear, (size - 1) / 2 - linear @ (stored - 1) / 2])
    return (int(size[0]), int(size[1])), frame_from_stored


@cache
def _plane_from_frame(width: int, height: int, orientation: Orientation, steps: tuple[int, int]) -> FloatArray:
    """For a plane with one sample to every `steps` pixels across and down."""
    scale = 1 / np.array(steps)
    plane_from_stored = np.column_stack([np.diag(scale), (scale - 1) / 2])
    return np.asarray(plane_from_stored @ np.linalg.inv(_layout(width, height, orientation)[1]))


@cache
def _rgb_from_yuv(colour_space: int, full_range: bool) -> FloatArray:
    red, blue = _LUMA_SHARES.get(colour_space, _BT601_SHARES)
    luma = np.array([red, 1 - red - blue, blue])
    yuv_from_rgb = np.array([luma, ((0, 0, 1) - luma) / (2 - 2 * blue), ((1, 0, 0) - luma) / (2 - 2 * red)])
    span, black = ((255, 255, 255), 0) if full_range else ((219, 224, 224), 16)
    linear = np.linalg.inv(yuv_from_rgb) * 255 / span
    return np.column_stack([linear, -linear @ (black, 128, 128)])
