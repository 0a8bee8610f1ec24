"""A studio behind a gateway, and a stand-in for its rig."""

import asyncio
import json
import time
from contextlib import AsyncExitStack, asynccontextmanager
from types import SimpleNamespace

import numpy as np

from eightcount.demo.routine import count_grid, teacher_motion
from eightcount.motion.motion import Motion
from eightcount.timing.clock import RoundTrip
from eightcount_api.conversions import to_chunk, to_round_trips
from eightcount_api.ids import new_id
from eightcount_api.v1.bus_pb2 import Pose, RigCommand, RigReply
from tests.services.cast import new_rig, new_studio, sign_in
from tests.services.screen import Screen, open_socket, rest_client
from tests.services.stack import flushed

JOINTS = np.arange(33 * 4, dtype="<f4").tobytes()
COUNT_S = 60 / count_grid().bpm


class World:
    """Whatever it opens is closed with it. Name a member as in Cast, or pass a token."""

    def __init__(self, stack, cast, exits):
        self.stack, self.cast, self.url, self._exits = stack, cast, stack.settings.public_url, exits

    async def token(self, who):
        return (await sign_in(self.stack, getattr(self.cast, who))).token if hasattr(self.cast, who) else who

    async def client(self, who=""):
        return await self._exits.enter_async_context(rest_client(self.url, await self.token(who)))

    async def screen(self, who, **options):
        return await self._exits.enter_async_context(Screen(self.url, await self.token(who), **options))

    async def socket(self, who, **options):
        return await self._exits.enter_async_context(open_socket(self.url, await self.token(who), **options))

    async def rig(self):
        rig = Rig(*await new_rig(self.stack, self.cast))
        await self._exits.enter_async_context(rig.link.listening(rig.subjects.command, rig.obey))
        await flushed(rig.link)
        return rig


@asynccontextmanager
async def new_world(stack, **studio):
    async with AsyncExitStack() as exits:
        yield World(stack, await new_studio(stack, **studio), exits)


class Rig:
    def __init__(self, subjects, link):
        self.subjects, self.link, self.id = subjects, link, subjects.rig_id
        self.watches, self.refusal = [], ""

    @property
    def screen_id(self):
        return self.watches[-1].screen_id

    async def obey(self, message):
        command = RigCommand.FromString(message.data)
        if command.HasField("watch"):
            self.watches.append(command.watch)
        await message.respond(RigReply(refusal=self.refusal).SerializeToString())

    async def show(self, screen_id, time_s, body=0):
        pose = Pose(time_s=time_s, body=body, joints=JOINTS)
        await self.link.tell(self.subjects.pose(screen_id), pose.SerializeToString())

    async def hand_over(self, take_id, start_s, duration_s):
        """The demo's synthetic routine, danced perfectly from `start_s`, as one chunk."""
        routine = teacher_motion()
        kept = np.flatnonzero(routine.times_s <= duration_s + 0.5)[:: round(routine.fps / 30)]
        motion = Motion(routine.times_s[kept] + start_s, routine.joints_m[kept], routine.confidence[kept])
        chunk, now_s = to_chunk(motion, index=0, last=True, clock_id=new_id()), time.time()
        chunk.round_trips.extend(to_round_trips(RoundTrip(at_s, at_s, at_s) for at_s in np.linspace(start_s, now_s, 9)))
        await self.link.ask(self.subjects.chunk(take_id), chunk.SerializeToString(), timeout_s=20)


async def next_of(queue, kind=None):
    """Passes over messages of other types."""
    async with asyncio.timeout(60):
        while True:
            item = await queue.get()
            if kind is None or item["type"] == kind:
                return item


async def exchange(socket, message):
    """Sends a dict as JSON, or text or bytes as they are, and gives the next message."""
    await socket.send(json.dumps(message) if isinstance(message, dict) else message)
    return SimpleNamespace(**json.loads(await socket.recv()))
