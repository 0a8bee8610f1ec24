"""Video files, played in real time as stand-ins for cameras."""

import itertools
import time
from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Lock

from eightcount.vision.decode import open_video
from eightcount.vision.frame import Frame

_LEAD_IN_S = 0.2
_SEEK_FROM_S = 1.0


class Playback:
    """One clock for a set of files, which starts when the first is opened. A loop is as long as the shortest."""

    def __init__(self, paths: Sequence[Path], *, loop: bool) -> None:
        durations_s = []
        for path in paths:
            with open_video(path) as video:
                durations_s.append(video.media.duration_s)
        self.loop_s = min(durations_s) if loop and paths else None
        self._start_s: float | None = None
        self._lock = Lock()

    @property
    def start_s(self) -> float:
        with self._lock:
            self._start_s = self._start_s or time.monotonic() + _LEAD_IN_S
            return self._start_s


@dataclass(frozen=True, slots=True)
class FileCamera:
    path: Path
    playback: Playback

    @property
    def name(self) -> str:
        return self.path.stem

    def frames(self) -> Generator[Frame]:
        start_s, loop_s = self.playback.start_s, self.playback.loop_s
        if loop_s is None:
            yield from self._play(start_s, float("inf"))
            return
        for lap in itertools.count(max(0, int((time.monotonic() - start_s) / loop_s))):
            yield from self._play(start_s + lap * loop_s, loop_s)

    def _play(self, start_s: float, length_s: float) -> Generator[Frame]:
        missed_s = time.monotonic() - start_s
        with open_video(self.path) as video:
            if missed_s >= video.media.duration_s:
                return
            interval_s = 1 / float(video.stream.guessed_rate or float("inf"))
            for frame in video.frames_from(missed_s) if missed_s > _SEEK_FROM_S else video.frames():
                if frame.time_s >= length_s:
                    return
                if frame.time_s + interval_s >= missed_s:
                    _sleep_until(start_s + frame.time_s)
                    yield replace(frame, time_s=start_s + frame.time_s)
                    # A camera's next picture cannot be decoded before it is taken.
                    _sleep_until(start_s + frame.time_s + interval_s)


def _sleep_until(time_s: float) -> None:
    time.sleep(max(0.0, time_s - time.monotonic()))
