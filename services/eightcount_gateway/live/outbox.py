"""What waits to be sent to one screen. Putting something in never waits, so a slow screen slows nobody.

Buffers between here and the screen's code would hold many seconds of old poses, and only that code knows when one has
arrived. So some poses ask for an acknowledgement, and while too many are unanswered only each body's newest is kept.
"""

import asyncio
import struct
import time
from collections import deque

from prometheus_client import Counter
from starlette.types import Send

from eightcount.avatar.skeleton import CHANNELS
from eightcount_api.v1.bus_pb2 import Pose
from eightcount_gateway.live.messages import FromServer

# The kind (1), whether to acknowledge, two spare bytes, the body, and the time on the shared clock.
POSE_HEADER = struct.Struct("<B?xxId")
ASK_EVERY_S, MAX_UNANSWERED = 0.2, 3
MAX_BODIES = 64
MAX_WAITING_TEXT = 4 * 2**20
_POSE = 1
_FIGURE_BYTES = 4 * CHANNELS

POSES = Counter("eightcount_live_poses", "Poses for screens", ["outcome"])
_SENT, _REPLACED = POSES.labels("sent"), POSES.labels("replaced")


class Outbox:
    def __init__(self, *, with_figures: bool = False) -> None:
        self._with_figures = with_figures
        self.overflowed = asyncio.Event()
        self._texts: deque[str] = deque()
        self._text_length = 0
        self._poses: dict[int, Pose] = {}
        self._unanswered, self._asked_s = 0, 0.0
        self._filled = asyncio.Event()

    def say(self, message: FromServer) -> None:
        if self._text_length > MAX_WAITING_TEXT:
            self.overflowed.set()
            return
        text = message.text()
        self._texts.append(text)
        self._text_length += len(text)
        self._filled.set()

    def show(self, pose: Pose) -> None:
        if self._poses.pop(pose.body, None) is not None:
            _REPLACED.inc()
        elif len(self._poses) >= MAX_BODIES:
            del self._poses[next(iter(self._poses))]
        self._poses[pose.body] = pose
        self._filled.set()

    def drop_poses(self) -> None:
        self._poses.clear()

    def acknowledge(self) -> None:
        self._unanswered = max(self._unanswered - 1, 0)
        if self._poses:
            self._filled.set()

    async def deliver(self, send: Send) -> None:
        while True:
            await self._filled.wait()
            self._filled.clear()
            while self._texts:
                text = self._texts.popleft()
                self._text_length -= len(text)
                await send({"type": "websocket.send", "text": text})
            if self._poses and self._unanswered < MAX_UNANSWERED:
                await self._send_poses(send)

    async def _send_poses(self, send: Send) -> None:
        poses, self._poses, now_s = list(self._poses.values()), {}, time.monotonic()
        if ask := now_s - self._asked_s >= ASK_EVERY_S:
            self._unanswered, self._asked_s = self._unanswered + 1, now_s
        _SENT.inc(len(poses))
        for pose in poses:
            header = POSE_HEADER.pack(_POSE, ask and pose is poses[-1], pose.body, pose.time_s)
            figure = pose.figure if self._with_figures and len(pose.figure) == _FIGURE_BYTES else b""
            await send({"type": "websocket.send", "bytes": header + pose.joints + figure})
