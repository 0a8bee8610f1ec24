"""A floor with no cameras or networks, which has a synthetic dancer for each screen, and a synthetic group."""

import asyncio
import re
import time
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import NoReturn

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.avatar.live import LiveFigures
from eightcount.capture.trail import Cuts
from eightcount.demo import faults
from eightcount.demo.routine import BEAT_S, DURATION_S, count_grid, routine_at
from eightcount.motion.motion import TAKE_FPS, Motion
from eightcount.rig.cameras import Rig
from eightcount_api.conversions import pack_joints
from eightcount_api.errors import NotNowError
from eightcount_api.v1 import bus_pb2
from eightcount_edge.hosted.floor import ONLY_TRACK, Audience
from eightcount_edge.hosted.signs import Sign

# From the start of a take to time 0 of the demo's music.
LEAD_IN_S = 4 * BEAT_S
_TABLE_FPS = 120
_RETURN_S = 0.5
_TIME = re.compile(r"-?\d+\.\d+")

# A screen's dancer at these times on the rig's clock.
Dancer = Callable[[str, FloatArray], Motion]
# Everyone who dances to a screen's music, on one floor.
Group = Callable[[str, FloatArray], Sequence[Motion]]

# Each one's place in metres, size, lateness in seconds, and the degrees by which their right arm is off.
_FORMATION = (
    ((-1.8, -0.6), 0.92, 0, 0),
    ((-0.6, 0.4), 1, 0, 0),
    ((0.6, 0.4), 0.96, 0.12, 0),
    ((1.8, -0.6), 0.85, 0, 40),
)
_FIRST_GROUP_BODY = 101


class SimulatedFloor:
    """Without a `dancer`, each does the demo's routine over and over, and begins again LEAD_IN_S into each take.

    Without a `group`, four of that dancer make it. It is on the floor while it is recorded, or no screen has a dancer.
    """

    def __init__(
        self, dancer: Dancer | None = None, clock: Callable[[], float] = time.monotonic, group: Group | None = None
    ) -> None:
        self.take_started_s: dict[str, float] = {}  # of each screen's latest take
        self._dancer, self._clock = dancer or self._dance_routine, clock
        self._group = group or partial(in_formation, self._dancer)
        self._screen_ids: Sequence[str] = ()
        self._group_screen_ids: list[str] = []  # of the takes of the whole floor
        self._watched = False
        self._ahead: dict[str, dict[int, tuple[FloatArray, FloatArray]]] = {}  # joints and confidence, by frame
        self._figures = LiveFigures()
        # The routine is known in advance, and a second of it costs little more than a frame. Another dancer may not be.
        self._frames_at_once = 1 if dancer else TAKE_FPS
        if dancer is None:
            _routine_table()

    def now_s(self) -> float:
        return self._clock()

    @asynccontextmanager
    async def running(self, audience: Audience) -> AsyncIterator[None]:
        async with asyncio.TaskGroup() as tasks:
            posing = tasks.create_task(self._pose_for_ever(audience))
            yield
            posing.cancel()

    def health(self) -> bus_pb2.RigHealth:
        camera = bus_pb2.CameraHealth(name="Simulated: no camera", frames_per_s=TAKE_FPS, frame_age_s=0)
        return bus_pb2.RigHealth(simulated=True, cameras=[camera])

    def obstacle(self) -> str:
        return ""

    def attend(self, screen_ids: Sequence[str]) -> None:
        self._screen_ids = screen_ids
        self._ahead.clear()
        in_use = {*screen_ids, *self._group_screen_ids}
        self.take_started_s = {each: start_s for each, start_s in self.take_started_s.items() if each in in_use}

    def show_everyone(self, *, watched: bool) -> None:
        self._watched = watched

    def waiting(self) -> Mapping[str, Sign]:
        return {}

    def add_head(self, screen_id: str, sample: bus_pb2.HeadSample) -> None:
        """Each screen has its dancer already."""

    def record(self, screen_id: str, start_s: float, likeness: str = "") -> "_Reel":
        def tracks(times_s: FloatArray) -> dict[int, Motion]:
            return {ONLY_TRACK: self._dancer(screen_id, times_s)}

        return _Reel(tracks, Cuts(start_s), self._begin(screen_id, start_s, likeness), lambda: None)

    def record_everyone(self, screen_id: str, start_s: float, likeness: str = "") -> "_Reel":
        def tracks(times_s: FloatArray) -> dict[int, Motion]:
            return dict(enumerate(self._group(screen_id, times_s), _FIRST_GROUP_BODY))

        self._group_screen_ids.append(screen_id)
        close = partial(self._group_screen_ids.remove, screen_id)
        return _Reel(tracks, Cuts(start_s), self._begin(screen_id, start_s, likeness), close)

    def fitted(self, rig: Rig) -> Rig:
        return rig

    def use(self, rig: Rig) -> None:
        """Synthetic dancers are in 3D already."""

    def check_walk(self) -> NoReturn:
        raise NotNowError("This rig is simulated, and has no cameras. Choose a real one.")

    async def walk(self, height_m: float) -> NoReturn:
        self.check_walk()

    async def preview(self, camera: str) -> NoReturn:
        self.check_walk()

    def _begin(self, screen_id: str, start_s: float, likeness: str) -> str:
        """Gives the take's likeness, by which a resumed one goes on with the routine where it would have been."""
        began_s = float(likeness) if _TIME.fullmatch(likeness) else start_s
        self.take_started_s[screen_id] = began_s
        self._ahead.pop(screen_id, None)
        return f"{began_s:.6f}"

    async def _pose_for_ever(self, audience: Audience) -> None:
        frame = 0
        while True:
            frame = max(frame + 1, int(self.now_s() * TAKE_FPS))
            await asyncio.sleep(frame / TAKE_FPS - self.now_s())
            audience([(each, self._pose(each, body, frame)) for body, each in enumerate(self._screen_ids, 1)])
            if self._watched and (self._group_screen_ids or not self._screen_ids):
                audience([(None, pose) for pose in self._group_poses(np.array([frame / TAKE_FPS]))])

    def _group_poses(self, times_s: FloatArray) -> list[bus_pb2.Pose]:
        if self._group_screen_ids:
            group = self._group(self._group_screen_ids[-1], times_s)
        else:
            group = in_formation(lambda _, times_s: looped_routine(0 * times_s, times_s), "", times_s)
        return [
            self._message(body, times_s[0], motion.joints_m[0], motion.confidence[0])
            for body, motion in enumerate(group, _FIRST_GROUP_BODY)
            if motion.seen.any()
        ]

    def _pose(self, screen_id: str, body: int, frame: int) -> bus_pb2.Pose:
        if frame not in self._ahead.get(screen_id, ()):
            frames = range(frame, frame + self._frames_at_once)
            motion = self._dancer(screen_id, np.array(frames) / TAKE_FPS)
            self._ahead[screen_id] = dict(
                zip(frames, zip(motion.joints_m, motion.confidence, strict=True), strict=True)
            )
        return self._message(body, frame / TAKE_FPS, *self._ahead[screen_id][frame])

    def _message(self, body: int, time_s: float, joints_m: FloatArray, confidence: FloatArray) -> bus_pb2.Pose:
        figure = self._figures.pose(body, time_s, joints_m)
        return bus_pb2.Pose(time_s=time_s, body=body, joints=pack_joints(joints_m, confidence), figure=figure)

    def _dance_routine(self, screen_id: str, times_s: FloatArray) -> Motion:
        return looped_routine(times_s - self.take_started_s.get(screen_id, 0) - LEAD_IN_S, times_s)


def in_formation(dancer: Dancer, screen_id: str, times_s: FloatArray) -> list[Motion]:
    """Four of this dancer, from left to right. The third is late, and the fourth holds their right arm wrongly."""
    group = []
    for at_m, size, lateness_s, degrees in _FORMATION:
        motion = replace(dancer(screen_id, times_s - lateness_s), times_s=times_s)
        if degrees:
            motion = faults.wrong_arm(motion, faults.RIGHT_ARM, -np.inf, np.inf, degrees)
        group.append(faults.placed(motion, body_scale=size, at_m=at_m))
    return group


def looped_routine(music_s: FloatArray, times_s: FloatArray) -> Motion:
    """The demo's routine with small faults, at these times in its music, stamped `times_s`. Cheap at any length."""
    table_m = _routine_table()
    rows = np.maximum(music_s, 0) % DURATION_S * _TABLE_FPS
    before = rows.astype(int)
    joints_m = table_m[before] + (rows - before)[:, None, None] * (table_m[before + 1] - table_m[before])
    return Motion(times_s, joints_m, np.ones(joints_m.shape[:2]))


@cache
def _routine_table() -> FloatArray:
    times_s, grid = np.arange(round(DURATION_S * _TABLE_FPS) + 2) / _TABLE_FPS, count_grid()
    motion = faults.smaller(faults.late(routine_at(times_s), 0.04), 0.9)
    joints_m = faults.wrong_arm(motion, faults.LEFT_ARM, grid.time_s(9), grid.time_s(12.6), degrees=-30).joints_m
    returned = np.clip((times_s - DURATION_S) / _RETURN_S + 1, 0, 1)[:, None, None]
    return np.asarray(joints_m + returned * (joints_m[0] - joints_m))


@dataclass(slots=True)
class _Reel:
    tracks: Callable[[FloatArray], Mapping[int, Motion]]
    cuts: Cuts
    likeness: str
    on_close: Callable[[], None]
    margin_s: float = 0.0

    async def cut(self, until_s: float) -> Mapping[int, Motion]:
        times_s = self.cuts.next_times(until_s)
        return self.tracks(times_s) if len(times_s) else {}

    def close(self) -> None:
        self.on_close()
