"""A folder of videos from known cameras to the motion of its dancers."""

import heapq
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from eightcount.capture.rig_loop import RigLoop
from eightcount.capture.trail import Trail, even_times
from eightcount.capture.video import track_dancers
from eightcount.motion.motion import Motion
from eightcount.progress import Progress, ignore_progress
from eightcount.rig.body import Body
from eightcount.rig.cameras import Camera, Rig
from eightcount.rig.cast import choose_dancers
from eightcount.rig.folder import open_folder
from eightcount.rig.lags import estimate_lags
from eightcount.rig.sides import Exchange
from eightcount.rig.sighting import Sighting
from eightcount.rig.triangulation import View
from eightcount.vision.decode import open_video
from eightcount.vision.frame import Frame
from eightcount.vision.track import PoseTrack

_LOOK_EVERY_S = 0.07
_MAX_FPS = 120
# Cameras this far out of step still follow a dancer together. Further out, each has to follow them alone first.
_NEARLY_IN_STEP_S = 0.3
_MAX_LAG_S = 10.0
_WELL_FOLLOWED = 0.8
# Telling dancers apart relies on where each is expected, so it is done again after a correction this large.
_REDO_LAG_S = 0.04


def capture_folder(folder: Path, *, every_frame: bool = False, progress: Progress = ignore_progress) -> list[Motion]:
    """The dancers, the main one first, all at the same evenly spaced true times. Empty if nobody was seen.

    A camera's lag is estimated where `cameras.json` states none.
    """
    source = open_folder(folder)
    filming = _Filming(source.videos, every_frame, progress)
    stated_s = [camera.lag_s for camera in source.rig.cameras]
    take = filming.follow(source.rig, stated_s)
    if None not in stated_s:
        return take.dancers(stated_s)

    lags_s = take.estimate_lags(stated_s)
    if not take.is_well_followed() or None in lags_s:
        lags_s = filming.lags_from_each_alone(source.rig, stated_s, otherwise_s=lags_s)
    moved_s = max(abs((lag_s or 0) - (was_s or 0)) for lag_s, was_s in zip(lags_s, stated_s, strict=True))
    if moved_s > _REDO_LAG_S and (len(take.trails) != 1 or not take.is_well_followed() or moved_s > _NEARLY_IN_STEP_S):
        take = filming.follow(source.rig, lags_s)
    return take.dancers(lags_s)


@dataclass(slots=True)
class _Take:
    rig: Rig
    frame_times_s: list[list[float]]  # of each camera, on its own clock
    trails: dict[Body, Trail] = field(default_factory=dict)

    def witness(self, body: Body, news: Sighting | Exchange) -> None:
        if body not in self.trails:
            self.trails[body] = Trail(self.rig)
        self.trails[body].add(news)

    def is_well_followed(self) -> bool:
        durations_s = sorted(times_s[-1] - times_s[0] for times_s in self.frame_times_s)
        return any(body.seen_s >= _WELL_FOLLOWED * durations_s[-2] for body in self.trails)

    def estimate_lags(self, stated_s: Sequence[float | None]) -> list[float | None]:
        """From the first body, the longest seen first, whose movement tells every lag."""
        for body in sorted(self.trails, key=lambda body: -body.seen_s):
            lags_s = estimate_lags(self.trails[body].views(), stated_s, within_s=_NEARLY_IN_STEP_S)
            if None not in lags_s:
                return lags_s
        return list(stated_s)

    def dancers(self, lags_s: Sequence[float | None]) -> list[Motion]:
        clocks_s = [np.array(times_s) - (lag_s or 0) for times_s, lag_s in zip(self.frame_times_s, lags_s, strict=True)]
        fps = min(max((len(times_s) - 1) / np.ptp(times_s) for times_s in clocks_s), _MAX_FPS)
        # From when two cameras are running until only one is.
        start_s, end_s = sorted(each[0] for each in clocks_s)[1], sorted(each[-1] for each in clocks_s)[-2]
        times_s = even_times(start_s, end_s, fps)
        people = [trail for body, trail in self.trails.items() if body.proven and not body.is_reflection]
        if len(times_s) < 2:
            return []
        return choose_dancers([trail.motion(lags_s, times_s) for trail in people], self.rig)


class _Filming:
    def __init__(self, videos: Sequence[Path], every_frame: bool, progress: Progress) -> None:
        self._videos = videos
        self._every_frame = every_frame
        self._progress = progress
        self._done_s = 0.0  # in earlier passes

    def follow(self, rig: Rig, lags_s: Sequence[float | None]) -> _Take:
        rig = Rig(tuple(replace(camera, lag_s=lag_s) for camera, lag_s in zip(rig.cameras, lags_s, strict=True)))
        take = _Take(rig, [[] for _ in rig.cameras])
        with ExitStack() as stack:
            videos = [stack.enter_context(open_video(path)) for path in self._videos]
            total_s = max(video.media.duration_s for video in videos)
            loop = stack.enter_context(closing(RigLoop(rig, take.witness, live=False)))
            decoders = stack.enter_context(ThreadPoolExecutor(len(videos), "decode"))
            streams = [
                _ahead(decoders, self._wanted(video.frames(), camera, times_s))
                for video, camera, times_s in zip(videos, rig.cameras, take.frame_times_s, strict=True)
            ]
            for frames in _rounds(streams):
                loop.step(frames, lambda body, name, frame: True)
                self._progress(self._done_s + min(max(loop.time_s, 0), total_s), self._done_s + total_s)
        self._done_s += total_s
        self._progress(self._done_s, self._done_s)
        return take

    def lags_from_each_alone(
        self, rig: Rig, stated_s: Sequence[float | None], *, otherwise_s: list[float | None]
    ) -> list[float | None]:
        tracks = track_dancers(self._videos)
        views = [_view(camera, track) for camera, track in zip(rig.cameras, tracks, strict=True)]
        lags_s = estimate_lags(views, stated_s, within_s=_MAX_LAG_S)
        return otherwise_s if lags_s.count(None) > otherwise_s.count(None) else lags_s

    def _wanted(
        self, frames: Iterator[Frame], camera: Camera, times_s: list[float]
    ) -> Iterator[tuple[float, str, Frame]]:
        """The frames to look at, with their true times. Notes every frame's time."""
        looked_s, skipped = -np.inf, None
        for frame in frames:
            next_s = 2 * frame.time_s - (times_s[-1] if times_s else frame.time_s)
            times_s.append(frame.time_s)
            skipped = (frame.time_s - (camera.lag_s or 0), camera.name, frame)
            if self._every_frame or next_s - looked_s > _LOOK_EVERY_S:
                yield skipped
                looked_s, skipped = frame.time_s, None
        if skipped:
            yield skipped


def _ahead(pool: ThreadPoolExecutor, items: Iterator[tuple[float, str, Frame]]) -> Iterator[tuple[float, str, Frame]]:
    """Decodes the next frame while the caller works on this one."""
    coming = pool.submit(next, items, None)
    while item := coming.result():
        coming = pool.submit(next, items, None)
        yield item


def _rounds(streams: Sequence[Iterator[tuple[float, str, Frame]]]) -> Iterator[dict[str, Frame]]:
    """The frames in order of true time, as many at once as come from different cameras."""
    frames: dict[str, Frame] = {}
    for _, name, frame in heapq.merge(*streams, key=lambda item: item[0]):
        if name in frames:
            yield frames
            frames = {}
        frames[name] = frame
    yield frames


def _view(camera: Camera, track: PoseTrack) -> View:
    found = np.isfinite(track.keypoints_px).all(axis=(1, 2))
    rays = camera.for_picture(track.width_px, track.height_px).rays(track.keypoints_px[found])
    return View(camera.centre_m, track.times_s[found], rays, track.confidence[found])
