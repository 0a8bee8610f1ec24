"""The service's end of one rig's subjects, on real NATS and JetStream, with a clock of its own."""

import asyncio
import random
import time
from collections import defaultdict
from contextlib import AsyncExitStack, suppress

import numpy as np
from nats.js.errors import NotFoundError

from eightcount.timing.clock import to_shared_times
from eightcount_api.conversions import motion_of, round_trips_of
from eightcount_api.errors import UnavailableError
from eightcount_api.ids import new_id
from eightcount_api.link import make_seed, public_key
from eightcount_api.subjects import ANY, RigSubjects, item_of
from eightcount_api.v1.bus_pb2 import Chunk, ClockReading, Notice, Pose, RigCommand, RigHealth, RigReply, Walk, WalkPart
from eightcount_api.validation import parse
from eightcount_edge.hosted.pairing import Pairing
from eightcount_edge.hosted.rig import ConnectedRig
from eightcount_service import streams
from eightcount_service.nats_accounts import NatsAccounts
from tests.services.stack import eventually

SHARED_AHEAD_S = 1.8e9


def shared_now_s():
    return time.monotonic() + SHARED_AHEAD_S


class Desk:
    def __init__(self, stack, folder):
        self.stack, self.folder, self.rig = stack, folder, RigSubjects(new_id(), new_id())
        seed = make_seed()
        self.pairing = Pairing(
            studio_id=self.rig.studio_id,
            studio_name="Test studio",
            rig_id=self.rig.rig_id,
            nats_url=stack.settings.nats_url,
            jwt=NatsAccounts(stack.settings).rig_jwt(self.rig, public_key(seed)),
            seed=seed,
        )
        self.poses, self.notices, self.healths = defaultdict(list), defaultdict(list), []
        self.delay_s, self.tells_time = lambda: 0, True
        self._exits, self._tasks, self._running = AsyncExitStack(), set(), None

    async def __aenter__(self):
        await self.add_stream()
        for subject, listener in {
            self.rig.clock: self._hear_clock,
            self.rig.health: _noting(RigHealth, lambda _: self.healths),
            self.rig.pose(ANY): _noting(Pose, self.poses.__getitem__),
            self.rig.notice(ANY): _noting(Notice, self.notices.__getitem__),
        }.items():
            await self._exits.enter_async_context(self.stack.link.listening(subject, listener))
        return self

    async def __aexit__(self, *_):
        await self.crash()
        await self._exits.aclose()

    async def add_stream(self):
        await streams.add_stream(self.stack.link, streams.SPOOL, 1)

    async def remove_stream(self):
        """Nothing is acknowledged from now on."""
        await self.stack.link.client.jetstream().delete_stream(streams.SPOOL)

    def launch(self, floor):
        self.agent = ConnectedRig(self.pairing, self.folder, floor)
        self._running = asyncio.create_task(self.agent.run())

    async def start(self, floor):
        self.launch(floor)
        await eventually(lambda: self.agent.clock.shared.ready)

    async def stop(self):
        self.agent.stop()
        await self._running

    async def crash(self):
        if self._running:
            self._running.cancel()
            with suppress(asyncio.CancelledError):
                await self._running

    async def command(self, **command):
        """Repeated until it is answered, as services do."""

        async def answered():
            with suppress(UnavailableError):
                data = RigCommand(**command).SerializeToString()
                return [parse(RigReply, await self.stack.link.ask(self.rig.command, data, timeout_s=5))]

        return (await eventually(answered))[0]

    async def record(self, screen_id=None):
        take_id = new_id()
        assert not (await self.command(record={"take_id": take_id, "screen_id": screen_id or new_id()})).refusal
        return take_id

    def keep_watching(self, screen_id, **options):
        async def watch():
            while True:
                await self.command(watch={"screen_id": screen_id, **options})
                await asyncio.sleep(0.5)

        task = asyncio.create_task(watch())
        self._exits.callback(task.cancel)
        return task

    async def health(self):
        count = len(self.healths)
        await eventually(lambda: len(self.healths) > count + 1)
        return self.healths[-1]

    async def chunks(self, take_id, least=1):
        async def enough():
            chunks = await self.stored(Chunk, self.rig.chunk(take_id))
            return chunks if len(chunks) >= least else None

        return await eventually(enough)

    async def finish(self, take_id):
        """Stops the take, and returns all its chunks."""
        await self.command(stop={"take_id": take_id})
        return await self.whole(take_id)

    async def whole(self, take_id):
        async def ended():
            chunks = await self.chunks(take_id)
            return chunks if chunks[-1].last else None

        chunks = await eventually(ended)
        assert [(each.index, each.last) for each in chunks] == [(n, n == len(chunks) - 1) for n in range(len(chunks))]
        return chunks

    async def walk(self, calibration_id):
        async def whole():
            parts = await self.stored(WalkPart, self.rig.walk(calibration_id))
            return parts if parts and len(parts) == parts[0].total else None

        return parse(Walk, b"".join(part.data for part in await eventually(whole, 120)))

    async def stored(self, kind, subject):
        await self.stack.link.connected.wait()
        found, sequence = [], 0
        with suppress(NotFoundError):
            while True:
                jetstream = self.stack.link.client.jetstream()
                message = await jetstream.get_msg(streams.SPOOL, sequence + 1, subject, next=True)
                found.append(parse(kind, message.data))
                sequence = message.seq
        return found

    def jitter(self):
        """80 ms each way, give or take 20."""
        draws = random.Random(0)
        self.delay_s = lambda: max(draws.gauss(0.08, 0.02), 0)

    async def _hear_clock(self, message):
        async def answer(there_s, back_s, heard_s):
            await asyncio.sleep(there_s + back_s)
            # A busy machine oversleeps, which is no part of the delay being tried.
            late_s = shared_now_s() - heard_s - there_s - back_s
            reading = ClockReading(shared_s=heard_s + there_s + late_s / 2)
            await self.stack.link.tell(message.reply, reading.SerializeToString())

        if self.tells_time:
            self._tasks.add(task := asyncio.create_task(answer(self.delay_s(), self.delay_s(), shared_now_s())))
            task.add_done_callback(self._tasks.discard)


def _noting(kind, place):
    async def hear(message):
        place(item_of(message.subject)).append(parse(kind, message.data))

    return hear


def joined(chunks):
    """Times on the shared clock, and joints."""
    motions = [(chunk.clock_id, motion_of(chunk)) for chunk in chunks if chunk.times_s]
    trips = defaultdict(list)
    for chunk in chunks:
        trips[chunk.clock_id] += round_trips_of(chunk.round_trips)
    times_s = [to_shared_times(motion.times_s, trips[clock_id]) for clock_id, motion in motions]
    return np.concatenate(times_s), np.concatenate([motion.joints_m for _, motion in motions])
