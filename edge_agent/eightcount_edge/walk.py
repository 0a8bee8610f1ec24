"""The calibration walk: one person, followed live in every camera. Only their keypoints are kept."""

import math
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from threading import Thread

import numpy as np

from eightcount.motion.skeleton import Joint
from eightcount.rig.calibration.headset import HeadsetHeight, HeadsetPath
from eightcount.rig.calibration.refusals import CalibrationRefusedError, NobodySeenError
from eightcount.rig.calibration.solve import Calibration, calibrate
from eightcount.rig.cameras import MIN_CAMERAS, Lens, Rig
from eightcount.rig.rays import nearest_point
from eightcount.vision.detector import PersonDetector
from eightcount.vision.fill import fill_track
from eightcount.vision.frame import Frame
from eightcount.vision.identity import pick_dancer
from eightcount.vision.landmarks import LandmarkNetwork
from eightcount.vision.pose import SEEN, Pose
from eightcount.vision.room import Room, Sighting
from eightcount.vision.track import PoseTrack

SHORTEST_S, LONGEST_S = 15.0, 40.0
WAIT_S = 30.0  # for the walker to get from the computer to the floor
_FIRST_DRAFT_S = 4.0
_DRAFT_EVERY_S = 2.0
_IN_VIEW_S = 0.7


@dataclass(frozen=True, slots=True)
class Guidance:
    text: str
    walked_s: float
    draft: Calibration | None  # from the walk so far
    walker_m: tuple[float, float] | None  # x and z in the draft's room


@dataclass(slots=True)
class _View:
    room: Room
    size_px: tuple[int, int] = (0, 0)
    times_s: list[float] = field(default_factory=list)
    sightings: list[Sighting] = field(default_factory=list)
    latest: Pose | None = None

    def see(self, frame: Frame) -> None:
        sightings = self.room.see(frame)
        self.size_px = frame.size_px
        self.times_s.append(frame.time_s)
        self.sightings += sightings
        if sightings:
            self.latest = max(sightings, key=lambda sighting: sighting.merit).pose

    def track(self) -> PoseTrack:
        poses = [sighting.pose for sighting in pick_dancer(list(self.sightings))]
        return fill_track(poses, np.array(list(self.times_s)), self.size_px)


class Walk:
    """Give it frames until it `is_over`, then `solve`. Drafts, solved in the background, say where to walk next."""

    def __init__(self, names: Sequence[str], height: float | HeadsetHeight, lenses: Mapping[str, Lens] | None) -> None:
        detector, network = PersonDetector(), LandmarkNetwork()
        self._views = {name: _View(Room(detector, network)) for name in names}
        self._height, self._lenses = height, lenses
        self._opened_s = time.monotonic()
        self._started_s = math.inf  # when two cameras first saw the whole walker
        self._drafted_s = -math.inf
        self._draft: Calibration | None = None
        self._drafter: Thread | None = None

    @property
    def walked_s(self) -> float:
        return max(0.0, time.monotonic() - self._started_s)

    @property
    def is_over(self) -> bool:
        if not self.walked_s:
            return time.monotonic() - self._opened_s > WAIT_S
        enough = self._draft is not None and self._draft.verdict.good and self._draft.coverage.next_m is None
        return self.walked_s > (SHORTEST_S if enough else LONGEST_S)

    def see(self, frames: Mapping[str, Frame]) -> None:
        for name, frame in frames.items():
            self._views[name].see(frame)
        now_s = time.monotonic()
        if sum(map(_shows_feet, self._in_view().values())) >= MIN_CAMERAS:
            self._started_s = min(self._started_s, now_s)
        busy = self._drafter is not None and self._drafter.is_alive()
        if not busy and self.walked_s > _FIRST_DRAFT_S and now_s - self._drafted_s > _DRAFT_EVERY_S:
            self._drafter = Thread(target=self._make_draft, name="calibration draft")
            self._drafter.start()

    def tracks(self) -> dict[str, PoseTrack]:
        """Raises NobodySeenError."""
        if unseen := [name for name, view in self._views.items() if view.latest is None]:
            raise NobodySeenError(unseen)
        return {name: view.track() for name, view in self._views.items()}

    def solve(self, path: HeadsetPath | None = None) -> Calibration:
        """Raises a CalibrationRefusedError that says why, where the walk will not do."""
        tracks = self.tracks()
        if isinstance(self._height, HeadsetHeight):
            return calibrate(tracks, None, self._lenses, path or self._height)
        return calibrate(tracks, self._height, self._lenses, path)

    def guidance(self) -> Guidance:
        poses, draft = self._in_view(), self._draft
        blind = [name for name in self._views if name not in poses]
        footless = [name for name, pose in poses.items() if not _shows_feet(pose)]
        if len(poses) < MIN_CAMERAS or (blind and not draft):
            text = f"Step into the middle of the floor: {' and '.join(blind)} cannot see you."
        elif len(poses) - len(footless) < MIN_CAMERAS:
            text = f"Step back: {' and '.join(footless)} cannot see your feet."
        elif draft and draft.coverage.next_m:
            text = f"Walk {direction(draft.coverage.next_m)}, as you face the cameras."
        else:
            text = "Walk round the floor, turning and swinging your arms."
        return Guidance(text, self.walked_s, draft, _place_m(draft.rig, poses) if draft else None)

    def _in_view(self) -> dict[str, Pose]:
        since_s = time.monotonic() - _IN_VIEW_S
        return {name: view.latest for name, view in self._views.items() if view.latest and view.latest.time_s > since_s}

    def _make_draft(self) -> None:
        # A few more steps may cure a refusal. If not, the last solve reports it.
        with suppress(CalibrationRefusedError):
            self._draft = self.solve()
        self._drafted_s = time.monotonic()


def direction(place_m: tuple[float, float]) -> str:
    """The room is centred on the walk, with +z towards the cameras. Someone facing them has +x on their left."""
    ways = ("front", "front left", "left", "back left", "back", "back right", "right", "front right")
    return f"to the {ways[round(math.atan2(*place_m) / (math.pi / 4)) % 8]}"


def _shows_feet(pose: Pose) -> bool:
    return bool(pose.confidence[[Joint.L_ANKLE, Joint.R_ANKLE]].max() >= SEEN)


def _place_m(rig: Rig, poses: Mapping[str, Pose]) -> tuple[float, float] | None:
    hips_px = np.array([poses[name].axis_px[0] if name in poses else (np.nan, np.nan) for name in rig.names])
    x_m, _, z_m = nearest_point(rig.centres_m, rig.rays(hips_px), np.ones(len(hips_px)))
    return (x_m, z_m) if np.isfinite(x_m) else None
