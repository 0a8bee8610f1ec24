"""The frames of a video file, upright and on the file's clock."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import av
import numpy as np
from av.stream import Disposition

from eightcount.errors import BadInputError
from eightcount.limits import MAX_LONG_SIDE_PX, MAX_SHORT_SIDE_PX, check_duration
from eightcount.media import Media, open_media
from eightcount.vision.frame import Frame, Orientation

_USUAL_FPS = 30
# A timestamp further back than this is a clock that restarted, not one frame stamped wrongly.
_RESTART_S = 0.25


@dataclass(frozen=True, slots=True)
class Video:
    path: Path
    media: Media
    stream: av.VideoStream

    def frames(self) -> Iterator[Frame]:
        """Every frame, all of one size, with strictly increasing times."""
        count = 0
        for count, frame in enumerate(self._decode(), start=1):  # noqa: B007
            yield frame
        if count == 0:
            raise BadInputError(self.path, "none of its pictures can be decoded", "Export it again as MP4")
        if count == 1:
            raise BadInputError(self.path, "it is a still picture, not a video", "Choose a video of the dance")

    def frames_from(self, time_s: float) -> Iterator[Frame]:
        """The frames from a key frame near this time on; none if the file cannot be searched."""
        assert self.stream.time_base is not None
        with suppress(av.FFmpegError):
            self.media.container.seek(round((time_s + self.media.zero_s) / self.stream.time_base), stream=self.stream)
            yield from self._decode()

    def _decode(self) -> Iterator[Frame]:
        clock = FrameClock(interval_s=1 / float(self.stream.guessed_rate or _USUAL_FPS))
        orientation = None
        for picture in self.media.decode(self.stream):
            _check_size(self.path, picture.width, picture.height)
            orientation = orientation or self._orientation(picture)
            time_s = clock.tick(self._stamp_s(picture))
            check_duration(self.path, time_s)
            yield Frame(picture, time_s, orientation)

    def _stamp_s(self, picture: av.VideoFrame) -> float | None:
        # AVI stores no presentation times, and those FFmpeg makes up are out of order where there are B-frames.
        stamp = picture.dts if self.media.container.format.name == "avi" else picture.pts
        if stamp is None or self.stream.time_base is None:
            return None
        return float(stamp * self.stream.time_base) - self.media.zero_s

    def _orientation(self, first: av.VideoFrame) -> Orientation:
        orientation = Orientation(pixel_aspect=float(self.stream.sample_aspect_ratio or 1))
        if (display_matrix := first.side_data.get("DISPLAYMATRIX")) is not None:
            # FFmpeg's matrix multiplies row vectors.
            (a, b), (c, d) = np.frombuffer(bytes(display_matrix), np.int32).reshape(3, 3)[:2, :2].T.tolist()
            a, b, c, d = (0, _sign(b), _sign(c), 0) if abs(b) > abs(a) else (_sign(a), 0, 0, _sign(d))
            orientation = replace(orientation, axes=((a, b), (c, d)))
        return replace(orientation, size_px=Frame(first, 0.0, orientation).size_px)


@contextmanager
def open_video(path: Path) -> Iterator[Video]:
    """Refuses, before decoding anything, a file with no video in it or one past the limits."""
    with open_media(path) as media:
        streams = [each for each in media.container.streams.video if not each.disposition & Disposition.attached_pic]
        if not streams:
            raise BadInputError(path, "it has no video in it", "Choose a video of the dance")
        stream = max(streams, key=lambda each: bool(each.disposition & Disposition.default))
        if stream.codec_context is None:
            raise BadInputError(path, "its video is in a format that cannot be decoded", "Export it again as MP4")
        _check_size(path, stream.codec_context.width, stream.codec_context.height)
        # Threads inside the decoder cost CPU time and memory; whole videos run side by side instead.
        stream.codec_context.thread_count = 1
        yield Video(path, media, stream)


def frames_at(path: Path, times_s: Sequence[float]) -> Iterator[Frame]:
    """The video's nearest frame to each of these increasing times."""
    with ExitStack() as stack:
        frames = stack.enter_context(open_video(path)).frames_from(max(times_s[0], 0))
        if (sought := next(frames, None)) and sought.time_s <= times_s[0]:
            frames = chain([sought], frames)
        else:
            frames = stack.enter_context(open_video(path)).frames()
        frame, coming = next(frames), next(frames, None)
        for time_s in times_s:
            while coming and abs(coming.time_s - time_s) <= abs(frame.time_s - time_s):
                frame, coming = coming, next(frames, None)
            yield frame


class FrameClock:
    """Makes timestamps strictly increasing. Good ones pass unchanged."""

    def __init__(self, interval_s: float) -> None:
        self._interval_s = interval_s
        self._shift_s = 0.0
        self._last_s: float | None = None

    def tick(self, stamp_s: float | None) -> float:
        if self._last_s is None:
            time_s = stamp_s or 0.0
        elif stamp_s is None:
            time_s = self._last_s + self._interval_s
        elif stamp_s + self._shift_s > self._last_s + 1e-6:
            time_s = stamp_s + self._shift_s
        elif stamp_s + self._shift_s > self._last_s - _RESTART_S:
            # Half a step, so that the stamps that follow can catch up.
            time_s = self._last_s + self._interval_s / 2
        else:
            time_s = self._last_s + self._interval_s
            self._shift_s = time_s - stamp_s
        self._last_s = time_s
        return time_s


def _sign(value: int) -> int:
    return -1 if value < 0 else 1


def _check_size(path: Path, width: int, height: int) -> None:
    if max(width, height) > MAX_LONG_SIDE_PX or min(width, height) > MAX_SHORT_SIDE_PX:
        limit = f"{MAX_LONG_SIDE_PX}x{MAX_SHORT_SIDE_PX}"
        raise BadInputError(
            path, f"at {width}x{height} it is larger than the limit of 4K ({limit})", "Export it at 1080p"
        )
