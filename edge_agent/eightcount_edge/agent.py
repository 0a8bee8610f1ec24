"""The loop from cameras to whoever wants the poses."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np

from eightcount.capture.live import DancerPose, LiveCapture
from eightcount.rig.cameras import Rig
from eightcount.vision.frame import Frame
from eightcount.vision.pose import PoseRuntime
from eightcount_edge.cameras.bank import CameraBank
from eightcount_edge.cameras.feed import CameraStatus
from eightcount_edge.walk import Walk

_RECENT_S = 3.0
_IN_VIEW_S = 0.5


class PoseConsumer(Protocol):
    def __call__(self, poses: Sequence[DancerPose], /) -> None:
        """Gets each step's new poses, if any, on the capture thread. It must not wait for a disk or a network."""


@dataclass(frozen=True, slots=True)
class DancerStatus:
    pose: DancerPose
    poses_per_s: float


@dataclass(frozen=True, slots=True)
class RigStatus:
    cameras: list[CameraStatus]
    dancers: list[DancerStatus]
    delay_s: float | None  # from capture to pose, at the 95th percentile
    alerts: list[str]  # of cameras that have been knocked or swapped


class Agent:
    """Its memory does not grow. `walk` and `rig` may be set from any thread; the rest belongs to the capture thread."""

    def __init__(self, bank: CameraBank, rig: Rig, *, pose: PoseRuntime = "litert") -> None:
        self.consumers: list[PoseConsumer] = []
        self.walk: Walk | None = None  # while there is one, it gets the frames and there are no poses
        self.rig = rig  # a new one starts capture afresh, with nobody claimed
        self.running_rig = rig  # the one in whose room the latest poses are
        self.capture = LiveCapture(rig, pose=pose)
        self.pose_count = 0
        self._bank, self._pose = bank, pose
        self._recent: deque[tuple[float, float, list[DancerPose]]] = deque()  # (done at, delay, poses)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.capture.__exit__()

    def run(self, until: Callable[[], bool]) -> None:
        """Until told to stop, or until the recordings that stand in for cameras end."""
        while not self._bank.ended and not until():
            frames = self._bank.next_frames()
            poses = self._step(frames)
            self.pose_count += len(poses)
            for consumer in self.consumers:
                consumer(poses)
            now_s = time.monotonic()
            if poses:
                self._recent.append((now_s, now_s - min(frame.time_s for frame in frames.values()), poses))
            while self._recent and self._recent[0][0] < now_s - _RECENT_S:
                self._recent.popleft()

    def _step(self, frames: dict[str, Frame]) -> list[DancerPose]:
        if walk := self.walk:
            walk.see(frames)
            return []
        if self.rig is not self.running_rig:
            self.capture.__exit__()
            self.running_rig = self.rig
            self.capture = LiveCapture(self.running_rig, pose=self._pose)
        return self.capture.step(frames) if frames else []

    def status(self) -> RigStatus:
        sightings: dict[int, list[tuple[float, DancerPose]]] = {}
        for done_s, _, poses in self._recent:
            for pose in poses:
                sightings.setdefault(pose.dancer_id, []).append((done_s, pose))
        dancers = [
            DancerStatus(seen[-1][1], (len(seen) - 1) / (seen[-1][0] - seen[0][0]))
            for _, seen in sorted(sightings.items())
            if seen[-1][0] > max(seen[0][0], time.monotonic() - _IN_VIEW_S)
        ]
        delay_s = float(np.percentile([delay_s for _, delay_s, _ in self._recent], 95)) if self._recent else None
        cameras = self._bank.statuses()
        return RigStatus(cameras, dancers, delay_s, [alert.message for alert in self.capture.camera_alerts])
