"""Frames from a rig's cameras to followed bodies: the one loop behind folders of videos and live capture."""

import math
import os
import threading
from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace

from eightcount.capture.look import Look
from eightcount.capture.lookout import Lookout, Shot
from eightcount.rig.body import Body
from eightcount.rig.cameras import Rig
from eightcount.rig.roster import Roster, Witness
from eightcount.rig.sighting import Sighting
from eightcount.vision.frame import Frame, inside
from eightcount.vision.landmarks import LandmarkNetwork
from eightcount.vision.pose import Pose, PoseRuntime
from eightcount.vision.stock import MediaPipeNetwork

_MAX_WORKERS = 4
_SEARCH_WANTING_S = 0.3  # between searches while nobody is in view, or someone has just been lost
_SEARCH_S = 1.0
_JUST_LOST_S = 3.0
# A search compares frames of one instant, so the faster cameras' last few are kept.
_FRAMES_KEPT = 8
_ABSENT_S = 0.5

# Whether to look for this body in this camera's frame.
Schedule = Callable[[Body, str, Frame], bool]


class _OwnNetwork(LandmarkNetwork, threading.local):
    """Each thread that uses it loads its own."""


class RigLoop:
    def __init__(self, rig: Rig, witness: Witness, *, live: bool, pose: PoseRuntime = "litert") -> None:
        """`live` searches for newcomers in the background, so that no step waits for it."""
        self.roster = Roster(rig, witness)
        self.time_s = -math.inf  # the true time of the newest frame
        self.searched: list[Sighting] | None = None  # whom a search that ended in the last step found
        self._live = live
        self._opened = ExitStack()
        self._network = MediaPipeNetwork(self._opened) if pose == "mediapipe" else _OwnNetwork()
        self._calibrated = {camera.name: camera for camera in rig.cameras}
        self.cameras = dict(self._calibrated)  # each fitted to its pictures
        self._recent: dict[str, deque[Frame]] = {name: deque(maxlen=_FRAMES_KEPT) for name in rig.names}
        self._searching: Future[list[Sighting]] | None = None
        self._searched_s = -math.inf
        self._workers = ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_WORKERS), "pose")
        self._searcher = ThreadPoolExecutor(1, "search")
        self._lookout = Lookout(rig, self._network, map if live else self._workers.map)

    def close(self) -> None:
        self._searcher.shutdown(cancel_futures=True)
        self._workers.shutdown(cancel_futures=True)
        self._opened.close()

    def step(self, frames: Mapping[str, Frame], is_due: Schedule) -> list[Sighting]:
        """Takes a new frame from any of the cameras, and returns whatever was seen in them.

        A frame that is no later than its camera's last is dropped.
        """
        frames = {name: frame for name, frame in frames.items() if self._take(name, frame)}
        looks = [
            look
            for name, frame in frames.items()
            for body in self.roster.bodies
            if is_due(body, name, frame) and (look := self._plan(body, name, frame))
        ]
        mapper = self._workers.map if len(looks) > 1 else map
        sightings = [sighting for sighting in mapper(lambda look: look.take(self._network), looks) if sighting]
        for name in sorted(frames, key=lambda name: self._true_s(name, frames[name])):
            self.roster.observe([sighting for sighting in sightings if sighting.camera.name == name])
        self.roster.review(self.time_s)
        self._search()
        return sightings + (self.searched or [])

    def cameras_facing(self, body: Body | None) -> set[str]:
        """The running cameras that should have the whole body in their pictures."""
        return {
            name
            for name, frame in self._one_instant().items()
            if body and inside(self.cameras[name].project(body.joints_at(self.time_s)), frame.size_px).all()
        }

    def _take(self, name: str, frame: Frame) -> bool:
        recent = self._recent[name]
        if recent and frame.time_s <= recent[-1].time_s:
            return False
        lens = self.cameras[name].lens
        if frame.size_px != (lens.width_px, lens.height_px):
            self.cameras[name] = self._calibrated[name].for_picture(*frame.size_px)
            recent.clear()
        recent.append(frame)
        self.time_s = max(self.time_s, self._true_s(name, frame))
        return True

    def _true_s(self, name: str, frame: Frame) -> float:
        return frame.time_s - (self.cameras[name].lag_s or 0.0)

    def _plan(self, body: Body, name: str, frame: Frame) -> Look | None:
        camera, time_s = self.cameras[name], self._true_s(name, frame)
        others_m = [other.joints_at(time_s) for other in self.roster.bodies if other is not body]
        return Look.plan(camera, frame, body.region_in(camera, time_s), body.joints_at(time_s), others_m)

    def _search(self) -> None:
        self.searched = None
        if self._searching is None and self.time_s - self._searched_s >= self._search_period_s():
            frames = self._one_instant()
            if len(frames) > 1:
                shots = [Shot(self.cameras[name], frame, self._known(name, frame)) for name, frame in frames.items()]
                known_m = [body.joints_at(self.time_s) for body in self.roster.bodies if body.is_seen(self.time_s)]
                self._searching = self._searcher.submit(self._lookout.find, shots, known_m)
                self._searched_s = self.time_s
        if self._searching and (self._searching.done() or not self._live or not self.roster.bodies):
            searching, self._searching = self._searching, None
            self.searched = searching.result()
            self.roster.admit(self.searched)

    def _search_period_s(self) -> float:
        bodies = [body for body in self.roster.bodies + self.roster.lost if not body.is_reflection]
        unseen_s = [self.time_s - body.last_seen_s for body in bodies if not body.is_seen(self.time_s)]
        wanting = len(unseen_s) == len(bodies) or min(unseen_s, default=math.inf) < _JUST_LOST_S
        return _SEARCH_WANTING_S if wanting else _SEARCH_S

    def _one_instant(self) -> dict[str, Frame]:
        newest_s = {name: self._true_s(name, recent[-1]) for name, recent in self._recent.items() if recent}
        present = [name for name, time_s in newest_s.items() if self.time_s - time_s < _ABSENT_S]
        instant_s = min((newest_s[name] for name in present), default=self.time_s)
        return {
            name: min(self._recent[name], key=lambda frame: abs(self._true_s(name, frame) - instant_s))
            for name in present
        }

    def _known(self, name: str, frame: Frame) -> list[Pose]:
        """Where the bodies that need no finding are in this frame."""
        time_s = self._true_s(name, frame)
        return [
            replace(latest.pose, keypoints_px=self.cameras[name].project(body.joints_at(time_s)))
            for body in self.roster.bodies
            if body.is_seen(time_s) and (latest := body.latest.get(name)) and time_s - latest.time_s < _ABSENT_S
        ]
