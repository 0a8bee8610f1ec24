"""A rig's cameras to its dancers' poses, as the frames arrive."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.capture.camera_watch import CameraWatch
from eightcount.capture.rig_loop import RigLoop
from eightcount.capture.trail import Trail, even_times
from eightcount.capture.turns import Turns
from eightcount.limits import MAX_DURATION_S
from eightcount.motion.motion import TAKE_FPS, Motion
from eightcount.rig.alerts import CameraAlert
from eightcount.rig.body import Body
from eightcount.rig.cameras import Rig
from eightcount.rig.claims import Claims, Likeness
from eightcount.rig.roster import Witness
from eightcount.rig.sides import Exchange
from eightcount.rig.sighting import Sighting
from eightcount.vision.frame import Frame
from eightcount.vision.pose import PoseRuntime


@dataclass(frozen=True, slots=True, eq=False)
class DancerPose:
    dancer_id: int  # from 1; someone who comes back in the same clothes gets theirs again
    time_s: float  # true time on the frames' clock; increases for each dancer
    joints_m: FloatArray  # (33, 3) in the room, NaN where unseen
    confidence: FloatArray  # (33,), 0 where unseen
    claimed: bool


class LiveCapture:
    """Call it from one thread. Only `add_headset_sample` and the properties may be used from others."""

    def __init__(self, rig: Rig, *, pose: PoseRuntime = "litert") -> None:
        # By dancer: whatever is to be told of each sighting of them, such as a RollingTrail's `add`.
        self.witnesses: Mapping[int, Sequence[Callable[[Sighting | Exchange], None]]] = {}
        # Whatever is to be told of everyone, claimed or not.
        self.floor_witnesses: Sequence[Witness] = ()
        self._rig = rig
        self._loop = RigLoop(rig, self._witness, live=True, pose=pose)
        self._turns = Turns()
        self._claims = Claims()
        self._watch = CameraWatch(rig)
        self._least_lag_s = min(camera.lag_s or 0.0 for camera in rig.cameras)
        self._posed_s: dict[Body, float] = {}
        self._due: set[Body] = set()
        self._take: _Take | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._loop.close()

    def step(self, frames: Mapping[str, Frame]) -> list[DancerPose]:
        """Takes the new frame of each camera that has one, stamped with its capture time on one monotonic clock.

        Returns a pose for each body whose turn it was, if two cameras have just seen it: about 30 a second for each.
        """
        self._due = set()
        self._loop.step(frames, self._is_due)
        roster = self._loop.roster
        self._turns.keep_only(body.id for body in roster.bodies)
        self._claims.update(roster.bodies + roster.lost, self._loop.time_s)
        self._watch.step(self._loop, frames)
        # A slower camera's frame is news about the past, but the pose is for now.
        time_s = max((frame.time_s for frame in frames.values()), default=-np.inf) - self._least_lag_s
        self._posed_s = {body: self._posed_s.get(body, -np.inf) for body in roster.bodies}
        due = [body for body, posed_s in self._posed_s.items() if body in self._due and time_s > posed_s]
        poses = [self._pose(body, time_s) for body in due if not body.is_reflection]
        return [pose for pose in poses if pose.confidence.any()]

    @property
    def camera_alerts(self) -> tuple[CameraAlert, ...]:
        """Each stands until the cameras agree again."""
        return self._watch.alerts

    @property
    def headsets(self) -> dict[str, int]:
        """The dancer that each bound headset is on."""
        return dict(self._claims.headsets)

    @property
    def claimed(self) -> set[int]:
        return set(self._claims.claimed)

    def add_headset_sample(self, headset_id: str, time_s: float, position_m: Sequence[float] | FloatArray) -> None:
        """Time is on the frames' clock. The position is right-handed with y up, from any origin and heading."""
        self._claims.add_headset_sample(headset_id, time_s, position_m)

    def forget_headset(self, headset_id: str) -> None:
        self._claims.forget_headset(headset_id)

    def in_view(self) -> list[Body]:
        return [body for body in self._loop.roster.bodies if body.is_seen(self._loop.time_s)]

    def likeness(self, dancer_id: int) -> Likeness | None:
        """None unless they are in view."""
        return next((Likeness.of(body) for body in self.in_view() if body.id == dancer_id), None)

    def reclaim(self, likeness: Likeness) -> int | None:
        """The dancer that an earlier capture had, if only one person can be them."""
        return self._claims.reclaim(likeness, self._loop.roster.bodies)

    def release(self, dancer_id: int) -> None:
        """Ends a dancer's claim. What the running take already holds of them stays."""
        self._claims.release(dancer_id)

    def start_take(self) -> None:
        """Records each dancer from now, or from when they claim their body. Discards any unfinished take."""
        self._take = _Take(self._rig)

    def finish_take(self) -> dict[int, Motion]:
        """Each claimed dancer's zero-lag motion, by id, all at the same true times. Keeps the first 15 minutes."""
        take, self._take = self._take, None
        return take.motions() if take else {}

    def _is_due(self, body: Body, camera: str, frame: Frame) -> bool:
        only_claimed = (self._take is not None or bool(self.witnesses)) and not self.floor_witnesses
        onlooker = only_claimed and bool(self._claims.claimed) and body.id not in self._claims.claimed
        due = self._turns.is_due(body.id, camera, frame.time_s, glance=onlooker or body.is_reflection)
        if due:
            self._due.add(body)
        return due

    def _witness(self, body: Body, news: Sighting | Exchange) -> None:
        for floor_witness in self.floor_witnesses:
            floor_witness(body, news)
        if body.id in self._claims.claimed:
            if self._take:
                self._take.add(body.id, news)
            for witness in self.witnesses.get(body.id, ()):
                witness(news)

    def _pose(self, body: Body, time_s: float) -> DancerPose:
        self._posed_s[body] = time_s
        confidence = body.confidence_at(self._loop.time_s) * body.proven
        joints_m = np.where(confidence[:, None] > 0, body.filter.show(time_s), np.nan)
        return DancerPose(body.id, time_s, joints_m, confidence, body.id in self._claims.claimed)


class _Take:
    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        self._trails: defaultdict[int, Trail] = defaultdict(lambda: Trail(rig))
        self._start_s, self._end_s = np.inf, -np.inf

    def add(self, dancer_id: int, news: Sighting | Exchange) -> None:
        if isinstance(news, Sighting):
            if news.time_s - self._start_s > MAX_DURATION_S:
                return
            self._start_s, self._end_s = min(self._start_s, news.time_s), max(self._end_s, news.time_s)
        self._trails[dancer_id].add(news)

    def motions(self) -> dict[int, Motion]:
        if self._end_s - self._start_s < 2 / TAKE_FPS:
            return {}
        times_s = even_times(self._start_s, self._end_s, TAKE_FPS)
        lags_s = [camera.lag_s for camera in self._rig.cameras]
        motions = {dancer_id: trail.motion(lags_s, times_s) for dancer_id, trail in self._trails.items()}
        return {dancer_id: motion for dancer_id, motion in motions.items() if motion.seen.any()}
