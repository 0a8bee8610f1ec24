"""The demo rig's synthetic dancer, who hears the music as a real one would: through pauses, loops and slow practice."""

from contextlib import suppress

import numpy as np
from cachetools import LRUCache
from nats.aio.msg import Msg

from eightcount.arrays import FloatArray
from eightcount.motion.motion import Motion
from eightcount_api import subjects
from eightcount_api.errors import NotFoundError
from eightcount_api.v1.common_pb2 import Timeline
from eightcount_api.v1.progress_pb2 import TakeRequest
from eightcount_api.v1.progress_pb2_grpc import TakeWorkServiceStub
from eightcount_edge.hosted.simulated import looped_routine

_STANDING = np.zeros((1, 3))


class ListeningDancer:
    """Its times are the shared clock's, since the demo runs on the gateway's machine."""

    def __init__(self, progress: TakeWorkServiceStub) -> None:
        self._progress = progress
        self._marks: LRUCache[str, FloatArray] = LRUCache(100)

    async def hear_timeline(self, message: Msg) -> None:
        take_id = subjects.item_of(message.subject.removesuffix(".timeline"))
        with suppress(NotFoundError):
            screen_id = (await self._progress.GetTakeWork(TakeRequest(take_id=take_id))).screen_id
            timeline = Timeline.FromString(message.data)
            marks = [(mark.clock_s, mark.music_s, mark.speed) for mark in timeline.marks]
            # A late dancer finishes the last move before going back to the start.
            ending = [(timeline.end_s + 1, 0, 0)] if timeline.HasField("end_s") else []
            self._marks[screen_id] = np.array([*_STANDING, *marks, *ending])

    def __call__(self, screen_id: str, times_s: FloatArray) -> Motion:
        marks = self._marks.get(screen_id, _STANDING)
        clock_s, music_s, speed = marks[marks[:, 0].searchsorted(times_s, "right") - 1].T
        return looped_routine(music_s + speed * (times_s - clock_s), times_s)
