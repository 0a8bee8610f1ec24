"""A video as every browser can play and seek it: silent, upright H.264 in an MP4 with its index first."""

from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import numpy as np
from av.container import OutputContainer
from av.video.frame import PictureType
from av.video.reformatter import ColorRange, VideoReformatter

from eightcount.progress import Progress, ignore_progress
from eightcount.vision.decode import Video, open_video
from eightcount.vision.frame import Frame, Orientation

_LONG_SIDE_PX = 1280
_MAX_FPS = 30
_KEY_FRAMES_APART_S = 1
_MAX_BITS_PER_S = 2_500_000
_TICK_S = Fraction(1, 90_000)
_ENCODING = {
    "preset": "superfast",
    "crf": "26",
    "maxrate": str(_MAX_BITS_PER_S),
    "bufsize": str(2 * _MAX_BITS_PER_S),
    "g": str(_MAX_FPS * _KEY_FRAMES_APART_S),
    "bf": "0",
}


def write_playable(source: Path, target: Path, progress: Progress = ignore_progress) -> float:
    """Returns the time of its first frame on the source's clock. Tags, such as where it was filmed, are left out."""
    with open_video(source) as video:
        first = next(video.frames())
        fit = _is_plain(video, first)
    if fit:
        with open_video(source) as video:
            fit = _is_light_and_seekable(video)
    with open_video(source) as video, av.open(target, "w", format="mp4", options={"movflags": "faststart"}) as output:
        if fit:
            _copy(video, output, first)
        else:
            _encode(video, output, progress)
    return first.time_s


def _is_plain(video: Video, first: Frame) -> bool:
    return (
        "mp4" in video.media.container.format.name
        and (video.stream.codec_context.name, first.picture.format.name) == ("h264", "yuv420p")
        and first.orientation == Orientation(size_px=first.size_px)
        and max(first.size_px) <= _LONG_SIDE_PX
    )


def _is_light_and_seekable(video: Video) -> bool:
    """A clip that was trimmed without encoding starts with packets that are not shown, and players differ on those."""
    size, keys_s, stamps = 0, [], []
    try:
        for packet in video.media.container.demux(video.stream):
            if packet.is_discard or packet.is_corrupt:
                return False
            size += packet.size
            if packet.dts is not None:
                stamps.append(packet.dts)
            if packet.is_keyframe and packet.pts is not None:
                keys_s.append(float(packet.pts * packet.time_base) - video.media.zero_s)
    except av.FFmpegError:
        return False
    if (np.diff(stamps) <= 0).any():
        return False
    longest_s = np.diff([0, *keys_s, video.media.duration_s]).max()
    return bool(longest_s <= 2.1 * _KEY_FRAMES_APART_S and 8 * size <= _MAX_BITS_PER_S * video.media.duration_s)


def _copy(video: Video, output: OutputContainer, first: Frame) -> None:
    stream = output.add_stream_from_template(video.stream)
    for packet in video.media.container.demux(video.stream):
        if packet.pts is not None and packet.dts is not None:
            packet.pts -= first.picture.pts or 0
            packet.dts -= first.picture.pts or 0
            packet.stream = stream
            output.mux(packet)


def _encode(video: Video, output: OutputContainer, progress: Progress) -> None:
    frames = video.frames()
    first = next(frames)
    stream = output.add_stream("libx264", rate=_MAX_FPS, options=_ENCODING)
    assert isinstance(stream, av.VideoStream)
    shrink = min(1, _LONG_SIDE_PX / max(first.size_px))
    stream.width, stream.height = (max(2, 2 * round(side * shrink / 2)) for side in first.size_px)
    encoder, reformatter = stream.codec_context, VideoReformatter()
    encoder.time_base, encoder.thread_count, encoder.color_range = _TICK_S, 1, ColorRange.MPEG
    if not (first.picture.format.is_rgb or first.picture.format.has_palette):
        # With these, a browser shows a phone's HDR video in about its right colours.
        for tag in ("colorspace", "color_primaries", "color_trc"):
            setattr(encoder, tag, getattr(first.picture, tag))
    shown_s = key_s = -np.inf
    for frame in chain([first], frames):
        if frame.time_s - shown_s < 0.7 / _MAX_FPS:
            continue
        picture = _upright(frame, reformatter, stream.width, stream.height)
        shown_s = frame.time_s
        picture.pts, picture.time_base = round((shown_s - first.time_s) / _TICK_S), _TICK_S
        picture.pict_type = PictureType.NONE
        if shown_s - key_s >= _KEY_FRAMES_APART_S - 1e-3:
            picture.pict_type, key_s = PictureType.I, shown_s
        output.mux(stream.encode(picture))
        progress(shown_s, video.media.duration_s)
    output.mux(stream.encode(None))


def _upright(frame: Frame, reformatter: VideoReformatter, width: int, height: int) -> av.VideoFrame:
    (a, b), (c, d) = frame.orientation.axes
    stored_px = (height, width) if b else (width, height)
    small = reformatter.reformat(frame.picture, *stored_px, "yuv420p", dst_color_range=ColorRange.MPEG, threads=1)
    upright = av.VideoFrame(width, height, "yuv420p")
    for source, target in zip(small.planes, upright.planes, strict=True):
        samples = _samples(source)
        _samples(target)[:] = samples.T[::c, ::b] if b else samples[::d, ::a]
    return upright


def _samples(plane: "av.video.plane.VideoPlane") -> np.ndarray:
    return np.frombuffer(memoryview(plane), np.uint8).reshape(plane.height, plane.line_size)[:, : plane.width]
