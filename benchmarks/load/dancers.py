"""Dancers and their rigs, which note when everything happened. Their times are Unix seconds, like the gateway's."""

import asyncio
import math
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from websockets.asyncio.client import ClientConnection
from websockets.frames import Frame, Opcode
from websockets.protocol import State

from benchmarks.load.studios import FPS, Routine
from eightcount.arrays import FloatArray
from eightcount.avatar.solver import solve_track
from eightcount.motion.motion import Motion
from eightcount_api.conversions import pack_joints
from eightcount_api.v1 import bus_pb2
from eightcount_edge.hosted.simulated import SimulatedFloor
from tests.services.screen import HEADER, Screen, open_socket

COUNT_IN_S = 0.5
_PATIENCE_S = 20


class Floor(SimulatedFloor):
    """Its frame `k` is due at `zero_s + k / FPS`."""

    def __init__(self, zero_s: float) -> None:
        self.zero_s = zero_s
        self.dancers: dict[str, Dancer] = {}  # by screen
        super().__init__(lambda screen_id, times_s: self.dancers[screen_id].at(times_s), lambda: time.time() - zero_s)

    def frames(self, start_s: float, end_s: float) -> range:
        return range(math.ceil((start_s - self.zero_s) * FPS), math.ceil((end_s - self.zero_s) * FPS))

    def _pose(self, screen_id: str, body: int, frame: int) -> bus_pb2.Pose:
        joints, figure = self.dancers[screen_id].pose(frame)
        return bus_pb2.Pose(time_s=frame / FPS, body=body, joints=joints, figure=figure)


class _LeanScreen(Screen):
    """Takes each pose as it leaves the socket, without a queue and a task in between."""

    def __init__(self, url: str, token: str, see: Callable[[float], None]) -> None:
        class Connection(ClientConnection):
            def process_event(self, event: Any) -> None:
                if not (isinstance(event, Frame) and event.opcode is Opcode.BINARY):
                    super().process_event(event)
                    return
                _, wants_ack, _, captured_s = HEADER.unpack_from(event.data)
                see(captured_s)
                if wants_ack and self.state is State.OPEN:
                    self.protocol.send_text(b'{"type": "ack"}')
                    self.send_data()

        super().__init__(url, token, local_clock=time.time)
        self._open = lambda: open_socket(url, token, figures=True, create_connection=Connection)


@dataclass(slots=True)
class Take:
    id: str
    music_zero_s: float
    end_s: float
    whole: bool
    reviewed_s: float = math.inf
    scores: dict[tuple[int, ...], dict[str, Any]] = field(default_factory=dict)  # the messages, by counts


class Dancer:
    def __init__(self, url: str, token: str, floor: Floor, routine: Routine, joints_m: FloatArray) -> None:
        self.floor, self.routine = floor, routine
        self.screen = _LeanScreen(url, token, self._see)
        self.takes: list[Take] = []
        self.posed_s: dict[int, float] = {}  # by frame
        self.seen_s: dict[int, float] = {}
        self._joints_m = joints_m
        # Worked out beforehand, since real rigs do it on machines of their own.
        poses = zip(joints_m, solve_track(joints_m, FPS).astype("<f4"), strict=True)
        self._packed = [(pack_joints(pose_m, np.ones(len(pose_m))), figure.tobytes()) for pose_m, figure in poses]
        self._first_frame = 0  # of the music

    def pose(self, frame: int) -> tuple[bytes, bytes]:
        self.posed_s[frame] = time.time()
        return self._packed[min(max(frame - self._first_frame, 0), len(self._packed) - 1)]

    def at(self, rig_s: FloatArray) -> Motion:
        joints_m = self._joints_m.take(np.rint(rig_s * FPS).astype(int) - self._first_frame, axis=0, mode="clip")
        return Motion(rig_s, joints_m, np.ones(joints_m.shape[:2]))

    async def dance(self, rig_id: str, lesson_id: str, start_s: float, stop_s: float) -> None:
        """Take after take, without waiting for a review. The last is cut short at `stop_s`."""
        await asyncio.sleep(start_s - time.time())
        await self.screen.watch(rig_id)
        while time.time() < stop_s:
            take_id = (await self.screen.start(rig_id, lesson_id))["take_id"]
            zero_s = time.time() + COUNT_IN_S
            end_s = min(zero_s + self.routine.duration_s, max(stop_s, zero_s + 4))
            self.takes.append(Take(take_id, zero_s, end_s, whole=end_s < stop_s))
            await asyncio.sleep(zero_s - time.time())
            self._first_frame = round((zero_s - self.floor.zero_s) * FPS)
            await self.screen.mark(take_id, 0, clock_s=zero_s)
            await asyncio.sleep(end_s - time.time())
            await self.screen.finish(take_id, end_s)
        with suppress(TimeoutError):
            async with asyncio.timeout(_PATIENCE_S):
                for take in self.takes:
                    await self.screen.outcome(take.id)
        self._read_messages()

    def _see(self, captured_s: float) -> None:
        self.seen_s.setdefault(round((captured_s - self.floor.zero_s) * FPS), time.time())

    def _read_messages(self) -> None:
        """A segment that says it was not scored is no score, and a review of part of a take is no review."""
        takes = {take.id: take for take in self.takes}
        for score in _emptied(self.screen.scores):
            if any(score["segment"]["scores"].values()):
                takes[score["take_id"]].scores.setdefault(tuple(score["segment"]["counts"]), score)
        for message in _emptied(self.screen.takes):
            shown, take = message["take"], takes[message["take"]["take_id"]]
            if shown["review"] and shown["review"]["overall"] and not shown["partial"]:
                take.reviewed_s = min(take.reviewed_s, message["received_s"])


def _emptied(queue: asyncio.Queue[Any]) -> Iterator[Any]:
    while not queue.empty():
        yield queue.get_nowait()
