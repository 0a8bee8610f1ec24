"""Rig takes for tests: synthetic motion, sent as a rig would send it."""

import time
from contextlib import asynccontextmanager
from dataclasses import replace

from eightcount.demo.routine import DURATION_S, teacher_motion
from eightcount.motion.files.npz import npz_bytes
from eightcount.timing.timeline import Mark, Timeline
from eightcount_api.conversions import to_timeline
from eightcount_api.v1 import bus_pb2, progress_pb2
from eightcount_api.v1.progress_pb2_grpc import TakeServiceStub, TakeWorkServiceStub
from tests.services.stack import eventually, flushed


async def import_take(stack, cast, lesson, motion=None, *, dancer=None, days_ago=1.0, speed=1.0):
    """`motion` is in music time. The studio must be a demo one."""
    motion, start_s = motion or teacher_motion(), time.time() - days_ago * 86_400
    request = progress_pb2.ImportTakeRequest(
        dancer_id=(dancer or cast.child).member_id,
        lesson_id=lesson.lesson_id,
        timeline=to_timeline(Timeline([Mark(start_s, 0, speed)], start_s + DURATION_S / speed)),
        motion=npz_bytes(replace(motion, times_s=start_s + motion.times_s / speed)),
    )
    return await stack.stub(TakeWorkServiceStub, cast.service).ImportTake(request)


async def get_take(stack, cast, take):
    return await stack.stub(TakeServiceStub, cast.service).GetTake(progress_pb2.TakeRequest(take_id=take.take_id))


async def reviewed(stack, cast, take):
    async def review():
        found = await get_take(stack, cast, take)
        assert not found.failure
        return found if found.state == progress_pb2.TAKE_STATE_REVIEWED else None

    return await eventually(review)


@asynccontextmanager
async def obeying(rig, link):
    """The rig says yes to every command, and notes it."""
    commands = []

    async def obey(message):
        commands.append(bus_pb2.RigCommand.FromString(message.data))
        await message.respond(bus_pb2.RigReply(calibration_version=1).SerializeToString())

    async with link.listening(rig.command, obey):
        await flushed(link)
        yield commands
