"""Video files to pose tracks, on every core."""

import math
import os
import threading
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

import numpy as np

from eightcount.motion.files.checks import check_frame_count
from eightcount.progress import Progress, ignore_progress
from eightcount.vision.decode import open_video
from eightcount.vision.fill import fill_track
from eightcount.vision.frame import Frame
from eightcount.vision.pose import Pose, PoseRuntime
from eightcount.vision.stock import MediaPipeTracker
from eightcount.vision.track import PoseTrack
from eightcount.vision.tracker import LiteRtTracker, Tracker

# Each worker holds its own networks and decoder.
_MAX_WORKERS = 4
# A shorter half would not repay finding the dancer a second time.
_MIN_HALF_S = 4.0
_REPORT_S = 0.1
_BRIGHTNESS_EVERY = 30  # frames


def track_dancer(
    path: Path, *, every_frame: bool = False, pose: PoseRuntime = "litert", progress: Progress = ignore_progress
) -> PoseTrack:
    """The person who dances most in the video. With nobody in view, every row is NaN."""
    return track_dancers([path], every_frame=every_frame, pose=pose, progress=progress)[0]


def track_dancers(
    paths: Sequence[Path],
    *,
    every_frame: bool = False,
    pose: PoseRuntime = "litert",
    progress: Progress = ignore_progress,
) -> list[PoseTrack]:
    """`track_dancer` for each video. Every file is opened before any is tracked, so a bad one is refused at once.

    Progress counts all the videos together, and is reported on the calling thread.
    """
    plans = [_plan(path, halve=pose == "litert") for path in paths]
    total_s = sum(part.duration_s for plan in plans for part in plan)
    crew = _Crew(every_frame, pose)
    crew.run([part for plan in plans for part in plan], progress, total_s)
    # Halves that settled on different people cannot be joined, and one pass over the whole has to decide.
    redone = {
        index: [_Part(plan[0].path, sum(part.duration_s for part in plan))]
        for index, plan in enumerate(plans)
        if not _meet(plan)
    }
    if redone:
        again = [part for plan in redone.values() for part in plan]
        more_s = sum(part.duration_s for part in again)
        crew.run(again, lambda done_s, _: progress(total_s + done_s, total_s + more_s), more_s)
    return [_join(redone.get(index, plan)) for index, plan in enumerate(plans)]


@dataclass(slots=True)
class _Part:
    """A stretch of one video, and what has been found in it. Neighbours share the frame where they meet."""

    path: Path
    duration_s: float
    seek_s: float | None = None
    end_s: float = math.inf
    size_px: tuple[int, int] = (0, 0)
    times_s: list[float] = field(default_factory=list)
    poses: list[Pose] = field(default_factory=list)
    brightnesses: list[float] = field(default_factory=list)

    @property
    def done_s(self) -> float:
        return min(self.times_s[-1] - self.times_s[0], self.duration_s) if self.times_s else 0.0


def _plan(path: Path, *, halve: bool) -> list[_Part]:
    """Following is sequential, so two cores take half a video each. The plan does not depend on the machine."""
    with open_video(path) as video:
        duration_s = video.media.duration_s
        # WebM states no count.
        check_frame_count(path, video.stream.frames or 1)
        if halve and duration_s >= 2 * _MIN_HALF_S:
            for seek_s in (0.6 * duration_s, 0.75 * duration_s):
                key_frame = next(video.frames_from(seek_s), None)
                if key_frame and max(_MIN_HALF_S, duration_s / 4) <= key_frame.time_s <= duration_s - _MIN_HALF_S:
                    middle_s = key_frame.time_s
                    return [_Part(path, middle_s, end_s=middle_s), _Part(path, duration_s - middle_s, seek_s)]
    return [_Part(path, duration_s)]


def _meet(parts: list[_Part]) -> bool:
    """Whether the halves agree on the frame they share: its time, its size and who is dancing in it."""
    if len(parts) == 1:
        return True
    first, second = parts
    if first.times_s[-1:] != second.times_s[:1] or first.size_px != second.size_px:
        return False
    shared = [pose for pose in first.poses[-1:] + second.poses[:1] if pose.time_s == second.times_s[0]]
    if first.poses and second.poses:
        return len(shared) == 2 and shared[0].is_same_body(shared[1])
    return not shared


def _join(parts: list[_Part]) -> PoseTrack:
    first, *later = parts
    times_s = np.array([*first.times_s, *chain.from_iterable(part.times_s[1:] for part in later)])
    check_frame_count(first.path, len(times_s))
    poses = {pose.time_s: pose for part in parts for pose in part.poses}
    brightness = float(np.median([each for part in parts for each in part.brightnesses]))
    return replace(fill_track(list(poses.values()), times_s, first.size_px), brightness=brightness)


class _Crew:
    """Threads are enough: decoding and inference release the GIL."""

    def __init__(self, every_frame: bool, pose: PoseRuntime) -> None:
        self._every_frame = every_frame
        self._pose = pose
        self._own = threading.local()
        self._stopping = threading.Event()

    def run(self, parts: list[_Part], progress: Progress, total_s: float) -> None:
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_WORKERS)) as pool:
            try:
                pending = {pool.submit(self._track, part) for part in sorted(parts, key=lambda part: -part.duration_s)}
                while pending:
                    done, pending = wait(pending, _REPORT_S, FIRST_EXCEPTION)
                    for job in done:
                        job.result()
                    progress(sum(part.done_s for part in parts) if pending else total_s, total_s)
            except BaseException:
                self._stopping.set()
                raise

    def _track(self, part: _Part) -> None:
        with open_video(part.path) as video:
            frames = video.frames() if part.seek_s is None else video.frames_from(part.seek_s)
            part.poses = self._tracker().track(self._noting(frames, part))

    def _tracker(self) -> Tracker:
        if not hasattr(self._own, "tracker"):
            stock = self._pose == "mediapipe"
            self._own.tracker = MediaPipeTracker() if stock else LiteRtTracker(every_frame=self._every_frame)
        tracker: Tracker = self._own.tracker
        return tracker

    def _noting(self, frames: Iterable[Frame], part: _Part) -> Iterator[Frame]:
        for frame in frames:
            if self._stopping.is_set():
                raise CancelledError
            part.size_px = frame.size_px
            if len(part.times_s) % _BRIGHTNESS_EVERY == 0:
                part.brightnesses.append(frame.brightness())
            part.times_s.append(frame.time_s)
            yield frame
            if frame.time_s >= part.end_s:
                return
