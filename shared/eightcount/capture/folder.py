"""A folder of videos from known cameras to the motion of its dancers."""

import heapq
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from eightcount.capture.filmed_take import FilmedTake
from eightcount.capture.folder_faults import CameraFaults
from eightcount.capture.rig_loop import RigLoop
from eightcount.capture.turns import Turns
from eightcount.capture.video import track_dancers
from eightcount.motion.motion import Motion
from eightcount.progress import Progress, ignore_progress
from eightcount.rig.body import Body
from eightcount.rig.cameras import Camera, Rig
from eightcount.rig.folder import open_folder
from eightcount.rig.lags import estimate_lags
from eightcount.rig.roster import Roster
from eightcount.rig.triangulation import View
from eightcount.vision.decode import open_video
from eightcount.vision.frame import Frame
from eightcount.vision.pace import Pace
from eightcount.vision.pose import PoseRuntime
from eightcount.vision.track import PoseTrack

# Cameras this far out of step still frame their dancers well, so the network need not look again.
_NEARLY_IN_STEP_S = 0.2
_BACKGROUND = 0.3  # of the largest body's size in the pictures
_WELL_FOLLOWED = 0.8
_FOLLOWED_AT_ALL = 0.3
# Telling dancers apart, and left from right, relies on where each joint is expected. A larger correction redoes it.
_IN_STEP_S = 0.03
_AS_GOOD = 0.8

_Shot = tuple[float, str, Frame]  # true time, camera, frame


@dataclass(frozen=True, slots=True)
class FolderCapture:
    dancers: list[Motion]  # the main one first, all at the same evenly spaced true times; empty if nobody was seen
    lags_s: dict[Path, float]  # of each video: its own time less this is true time


def capture_folder(
    folder: Path, *, every_frame: bool = False, pose: PoseRuntime = "litert", progress: Progress = ignore_progress
) -> FolderCapture:
    """A camera's lag is estimated where `cameras.json` states none."""
    source = open_folder(folder)
    filming = _Filming(source.videos, every_frame, pose, progress)
    take = _in_step(filming, source.rig)
    dancers = take.dancers(may_drift=any(camera.lag_s is None for camera in source.rig.cameras))
    filming.faults[-1].check(folder, followed=bool(dancers) and take.followed_share >= _FOLLOWED_AT_ALL)
    return FolderCapture(
        dancers, {video: lag_s or 0.0 for video, lag_s in zip(source.videos, take.lags_s, strict=True)}
    )


def _in_step(filming: "_Filming", stated: Rig) -> FilmedTake:
    take = filming.follow(stated)
    if None not in take.lags_s:
        return take

    lags_s = take.estimate_lags()
    if None in lags_s or take.followed_share < _WELL_FOLLOWED:
        lags_s = filming.lags_from_each_alone(stated, otherwise_s=lags_s)
    # Any lag that is still unknown counts as none.
    rig = Rig(tuple(replace(each, lag_s=lag_s or 0.0) for each, lag_s in zip(stated.cameras, lags_s, strict=True)))
    moved_s = max(abs((lag_s or 0) - (was_s or 0)) for lag_s, was_s in zip(lags_s, take.lags_s, strict=True))
    if moved_s <= _IN_STEP_S:
        return replace(take, rig=rig)
    well_framed = take.followed_share >= _WELL_FOLLOWED and moved_s <= _NEARLY_IN_STEP_S
    again = take.replayed(rig) if well_framed and take.can_replay else filming.follow(rig)
    # Lags under which the cameras agree on much less came from comparing different people.
    return again if again.followed_share >= _AS_GOOD * take.followed_share else take


class _Filming:
    def __init__(self, videos: Sequence[Path], every_frame: bool, pose: PoseRuntime, progress: Progress) -> None:
        self._videos = videos
        self._every_frame = every_frame
        self._pose = pose
        self._progress = progress
        self._done_s = 0.0  # in earlier passes
        self.faults: list[CameraFaults] = []  # of each pass

    def follow(self, rig: Rig) -> FilmedTake:
        take = FilmedTake(rig, [[] for _ in rig.cameras])
        with ExitStack() as stack:
            videos = [stack.enter_context(open_video(path)) for path in self._videos]
            total_s = max(video.media.duration_s for video in videos)
            loop = stack.enter_context(closing(RigLoop(rig, take.witness, live=False, pose=self._pose)))
            decoders = stack.enter_context(ThreadPoolExecutor(len(videos), "decode"))
            streams = [
                _ahead(decoders, self._wanted(video.frames(), camera, times_s))
                for video, camera, times_s in zip(videos, rig.cameras, take.frame_times_s, strict=True)
            ]
            is_due = partial(_is_due, loop.roster, Turns())
            self.faults.append(faults := CameraFaults(rig))
            for frames in _rounds(streams, faults):
                take.keep(sightings := loop.step(frames, is_due))
                faults.step(loop, sightings)
                self._progress(self._done_s + min(max(loop.time_s, 0), total_s), self._done_s + total_s)
        self._done_s += total_s
        self._progress(self._done_s, self._done_s)
        return take

    def lags_from_each_alone(self, rig: Rig, *, otherwise_s: list[float | None]) -> list[float | None]:
        tracks = track_dancers(self._videos, pose=self._pose)
        views = [_view(camera, track) for camera, track in zip(rig.cameras, tracks, strict=True)]
        lags_s = estimate_lags(views, [camera.lag_s for camera in rig.cameras])
        return otherwise_s if lags_s.count(None) > otherwise_s.count(None) else lags_s

    def _wanted(self, frames: Iterator[Frame], camera: Camera, times_s: list[float]) -> Iterator[_Shot]:
        """The frames to look at, with their true times. Notes every frame's time."""
        pace, skipped = Pace(), None
        for frame in frames:
            times_s.append(frame.time_s)
            skipped = (frame.time_s - (camera.lag_s or 0), camera.name, frame)
            if self._every_frame or pace.wants(frame.time_s):
                yield skipped
                skipped = None
        if skipped:
            yield skipped


def _is_due(roster: Roster, turns: Turns, body: Body, camera: str, frame: Frame) -> bool:
    """Reflections and people far in the background are only glanced at."""
    background = body.is_reflection or _size_px(body) < _BACKGROUND * max(map(_size_px, roster.bodies))
    return not background or turns.is_due(body.id, camera, frame.time_s, glance=True)


def _size_px(body: Body) -> float:
    return sum(sighting.pose.region.side_px for sighting in body.latest.values())


def _ahead(pool: ThreadPoolExecutor, items: Iterator[_Shot]) -> Iterator[_Shot]:
    """Decodes the next frame while the caller works on this one."""
    coming = pool.submit(next, items, None)
    while item := coming.result():
        coming = pool.submit(next, items, None)
        yield item


def _rounds(streams: Sequence[Iterator[_Shot]], faults: CameraFaults) -> Iterator[dict[str, Frame]]:
    """The frames in order of true time, as many at once as come from different cameras. A frozen one gives none."""
    frames: dict[str, Frame] = {}
    for true_s, name, frame in heapq.merge(*streams, key=lambda item: item[0]):
        if faults.is_frozen(name, frame, true_s):
            continue
        if name in frames:
            yield frames
            frames = {}
        frames[name] = frame
    yield frames


def _view(camera: Camera, track: PoseTrack) -> View:
    found = np.isfinite(track.keypoints_px).all(axis=(1, 2))
    rays = camera.for_picture(track.width_px, track.height_px).rays(track.keypoints_px[found])
    return View(camera.centre_m, track.times_s[found], rays, track.confidence[found])
