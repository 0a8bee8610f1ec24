"""Stretches of a rehearsal as video with sound: heat over the footage, or on drawn figures."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from eightcount.arrays import ByteArray, FloatArray
from eightcount.film import shrunk, write_film
from eightcount.music.audio import PLAYBACK_RATE, Audio
from eightcount.together.groups.limbs import ENDS, POINTS
from eightcount.together.groups.scene import FPS, ClipScene
from eightcount.together.groups.synchrony import COUNTS_PER_SEGMENT
from eightcount.vision.decode import frames_at

_LONG_SIDE_PX = 1280
_STAGE_PX = (960, 540)
_TOGETHER, _APART, _UNJUDGED = (0x4F, 0xA8, 0xF5), (0xFF, 0x9D, 0x1C), (200, 204, 212)
_WALL, _FLOOR, _OUTLINE = (22, 24, 32), (40, 43, 55), (12, 12, 16)
# The heat at which a limb starts to warm, and is fully hot: at the usual sensitivity, about 10° and 45°.
_COOL, _HOT = 0.11, 0.42
_OVERLAY_SHARE = 0.75
_LOOKING_DOWN = 0.25  # metres lower in the picture, for each metre nearer the audience
_LIMB_WIDTH = 0.085  # of the length from neck to hip
_SUBPIXEL_BITS = 3
_CLICK_S = 0.04
_MISSING_S = 0.5  # a video with no frame this near has not begun, or has ended
_HEAD, _NECK, _HIP = (POINTS.index(name) for name in ("head", "neck", "l_hip"))
_TRUNK = [POINTS.index(name) for name in ("l_shoulder", "r_shoulder", "r_hip", "l_hip")]


@dataclass(frozen=True, slots=True)
class Footage:
    """The scene's clock reads `start_s` plus `speed` times the video's."""

    video: Path
    start_s: float = 0.0
    speed: float = 1.0


def write_clip(
    path: Path,
    scene: ClipScene,
    *,
    music: Audio | None = None,
    video: Path | None = None,
    video_start_s: float = 0.0,
    heat: bool = True,
) -> None:
    """An MP4. With no `video`, figures are drawn. With no `music`, on the scene's clock, the counts are clicked."""
    if video is None:
        pictures = _drawn(scene.points_m, _colours(scene.heat if heat else 0 * scene.heat))
    else:
        pictures = _overlaid(Footage(video, video_start_s), scene, slice(None if heat else 0), _LONG_SIDE_PX)
    write_film(path, _counted(pictures, scene) if heat else pictures, FPS, _sound(scene, music))


def write_side_by_side(
    path: Path, scene: ClipScene, videos: Sequence[Footage], *, music: Audio | None = None, heat: bool = True
) -> None:
    """As `write_clip`, for dancers who each have a video of their own."""
    columns = math.ceil(math.sqrt(len(videos))) if len(videos) > 3 else len(videos)
    side_px = 2 * (_LONG_SIDE_PX // columns // 2)
    streams = [_overlaid(each, scene, slice(at, at + heat), side_px) for at, each in enumerate(videos)]

    def tiled(tiles: Sequence[ByteArray]) -> ByteArray:
        height, width = np.max([tile.shape[:2] for tile in tiles], axis=0)
        picture = np.zeros((math.ceil(len(tiles) / columns) * height, columns * width, 3), np.uint8)
        for index, tile in enumerate(tiles):
            top, left = (
                np.multiply(divmod(index, columns), (height, width)) + ((height, width) - np.array(tile.shape[:2])) // 2
            )
            picture[top : top + tile.shape[0], left : left + tile.shape[1]] = tile
        return picture

    pictures = map(tiled, zip(*streams, strict=True))
    write_film(path, _counted(pictures, scene) if heat else pictures, FPS, _sound(scene, music))


def _colours(heat: FloatArray) -> FloatArray:
    warmth = ((heat - _COOL) / (_HOT - _COOL)).clip(0, 1)[..., None]
    return np.where(np.isnan(warmth), _UNJUDGED, _TOGETHER + warmth * np.subtract(_APART, _TOGETHER))


def _sound(scene: ClipScene, music: Audio | None) -> Audio:
    rate = music.rate if music else PLAYBACK_RATE
    samples = np.zeros(round(len(scene.times_s) / FPS * rate), np.float32)
    if music:
        heard = music.starting_at(scene.start_s).samples[: len(samples)]
        samples[: len(heard)] = heard
        return Audio(samples, rate)
    since_s = np.arange(round(_CLICK_S * rate)) / rate
    for time_s, number in scene.counts[scene.counts[:, 0] > scene.start_s - 1e-3]:
        hz = 1500 if number % COUNTS_PER_SEGMENT == 1 else 1000
        click = samples[max(round((time_s - scene.start_s) * rate), 0) :][: len(since_s)]
        click[:] = (0.6 * np.sin(2 * np.pi * hz * since_s) * (1 - since_s / _CLICK_S) ** 2)[: len(click)]
    return Audio(samples, rate)


def _counted(pictures: Iterator[ByteArray], scene: ClipScene) -> Iterator[ByteArray]:
    for picture, row in zip(pictures, scene.counts[:, 0].searchsorted(scene.times_s + 1e-3), strict=True):
        size = max(picture.shape) / 1100
        for colour, width in ((_OUTLINE, 6), ((255, 255, 255), 2)) if row else ():
            text, corner = f"Count {scene.counts[row - 1, 1]:.0f}", (round(20 * size), round(44 * size))
            cv2.putText(
                picture, text, corner, cv2.FONT_HERSHEY_SIMPLEX, size, colour, max(round(width * size), 1), cv2.LINE_AA
            )
        yield picture


def _overlaid(footage: Footage, scene: ClipScene, dancers: slice, long_side_px: int) -> Iterator[ByteArray]:
    points, colours = scene.picture[dancers], _colours(scene.heat[dancers])
    times_s = (scene.times_s - footage.start_s) / footage.speed
    for index, frame in enumerate(frames_at(footage.video, times_s.tolist())):
        picture = shrunk(frame.rgb(), long_side_px)
        if abs(frame.time_s - times_s[index]) > _MISSING_S:
            picture[:] = 0
        painted = picture.copy()
        for own_points, own_colours in zip(points[:, index], colours[:, index], strict=True):
            _paint(painted, own_points * picture.shape[1::-1], own_colours, solid=False)
        yield np.asarray(cv2.addWeighted(painted, _OVERLAY_SHARE, picture, 1 - _OVERLAY_SHARE, 0), np.uint8)


def _drawn(points_m: FloatArray, colours: FloatArray) -> Iterator[ByteArray]:
    flat_m = np.stack([points_m[..., 0], _LOOKING_DOWN * points_m[..., 2] - points_m[..., 1]], axis=-1)
    seen_m = np.vstack([flat_m[np.isfinite(flat_m).all(axis=-1)], [(0, 0), (0, -1.7)]])
    low_m, high_m = seen_m.min(axis=0) - 0.35, seen_m.max(axis=0) + 0.35
    scale = (_STAGE_PX / (high_m - low_m)).min()
    origin_px = np.divide(_STAGE_PX, 2) - scale * (low_m + high_m) / 2
    depths_m = np.nan_to_num(points_m[:, :, _NECK, 2])
    stage = np.full((*_STAGE_PX[::-1], 3), _WALL, np.uint8)
    stage[max(round(origin_px[1] + scale * _LOOKING_DOWN * (depths_m.min(initial=0) - 1.2)), 0) :] = _FLOOR
    for frame in range(points_m.shape[1]):
        picture = stage.copy()
        for dancer in depths_m[:, frame].argsort():
            _paint(picture, origin_px + scale * flat_m[dancer, frame], colours[dancer, frame], solid=True)
        yield picture


def _paint(picture: ByteArray, points_px: FloatArray, colours: FloatArray, *, solid: bool) -> None:
    """One dancer's (14, 2) points. A `solid` figure has a trunk and a head."""
    seen = np.asarray(np.isfinite(points_px).all(axis=1))
    if seen.sum() < 2:
        return
    size_px = np.linalg.norm(points_px[_NECK] - points_px[_HIP]) if seen[[_NECK, _HIP]].all() else 0
    size_px = min(max(size_px, np.ptp(points_px[seen], axis=0).max() / 3.5), len(picture))
    width = max(2, round(size_px * _LIMB_WIDTH * (2 if solid else 1.3)))
    fine = np.nan_to_num(points_px * 2**_SUBPIXEL_BITS).clip(-(2**20), 2**20).round().astype(np.int32)
    if solid and seen[_TRUNK].all():
        trunk = (0.55 * colours[ENDS[:, 0] == _NECK].mean(axis=0)).tolist()
        cv2.fillPoly(picture, [fine[_TRUNK]], trunk, cv2.LINE_AA, _SUBPIXEL_BITS)
    limbs = [
        (fine[ends].tolist(), colour.tolist()) for ends, colour in zip(ENDS, colours, strict=True) if seen[ends].all()
    ]
    for edge in (2, 0):
        for (start, end), colour in limbs:
            cv2.line(picture, start, end, _OUTLINE if edge else colour, width + edge, cv2.LINE_AA, _SUBPIXEL_BITS)
    if solid and seen[_HEAD]:
        radius = round(0.21 * size_px * 2**_SUBPIXEL_BITS)
        cv2.circle(picture, fine[_HEAD].tolist(), radius, colours[0].tolist(), -1, cv2.LINE_AA, _SUBPIXEL_BITS)
