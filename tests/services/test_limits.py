"""Too much, or nonsense, from a rig or over gRPC. tests/services/gateway/ has REST and the socket."""

import asyncio
import logging
import random

import grpc
import pytest

from eightcount.demo.routine import teacher_motion
from eightcount_api.catalog import GRPC_SERVICES, calls, field_rule, fields_of
from eightcount_api.errors import InvalidError
from eightcount_api.ids import new_id
from eightcount_api.subjects import MAX_RIG_MESSAGE_BYTES, RigSubjects
from eightcount_api.v1.bus_pb2 import Chunk, Notice, Pose, RigHealth, WalkPart
from eightcount_api.validation import DEFAULT_MAX_LENGTH
from eightcount_service import streams
from eightcount_service.identity import Caller
from eightcount_service.rpc import IDENTITY_HEADER
from tests.services.cast import new_lesson
from tests.services.gateway.world import COUNT_S, new_world, next_of
from tests.services.stack import eventually, flushed

FLOOD = 1000
NONSENSE = [
    b"",
    b"\xff" * 100,
    b"\x7b" * 10_000,  # groups within groups
    random.Random(0).randbytes(100_000),
    Pose(time_s=float("nan"), joints=bytes(528)).SerializeToString(),
    Pose(time_s=1e300, joints=b"\xff" * 528).SerializeToString(),
    Pose(time_s=1, joints=bytes(5)).SerializeToString(),
    Notice(text="x" * 100_000).SerializeToString(),
    RigHealth(recording_take_ids=["*", ">"], calibration_version=2**32 - 1).SerializeToString(),
    Chunk(clock_id=new_id(), times_s=bytes(7)).SerializeToString(),
    WalkPart(index=200, total=1).SerializeToString(),
]


async def waiting(stack):
    return (await stack.link.client.jetstream().stream_info(streams.SPOOL)).state.messages


async def is_empty(stack):
    return not await waiting(stack)


def errors_in(caplog):
    return [record.getMessage() for record in caplog.records if record.levelno >= logging.ERROR]


async def test_nats_drops_a_rig_that_sends_too_large_a_message_and_lets_it_back(stack):
    rig = RigSubjects(new_id(), new_id())
    await streams.add_stream(stack.link, streams.SPOOL, 1)
    link = await stack.connect_as(rig)
    client = link.client
    # The client would refuse it first.
    client._max_payload = 2 * MAX_RIG_MESSAGE_BYTES
    await link.tell(rig.chunk(new_id()), bytes(MAX_RIG_MESSAGE_BYTES + 1))
    await eventually(lambda: not client.is_connected)
    await eventually(lambda: link.connected.is_set() and link.client is not client)
    await link.store(rig.chunk(new_id()), bytes(MAX_RIG_MESSAGE_BYTES // 2), {})
    assert await waiting(stack) == 1


async def test_no_bytes_in_a_subject_or_a_header_stop_a_service_from_reading(stack, caplog):
    await stack.start("progress")
    rig = RigSubjects(new_id(), new_id())
    link, jetstream = await stack.connect_as(rig), stack.link.client.jetstream()
    await streams.add_stream(stack.link, streams.SPOOL, 1)
    connection = stack.runtimes["progress"].link.client

    async def send(subject, reply=b"", header=b"NATS/1.0\r\n\r\n"):
        await link.client._send_command(
            b"HPUB %s %s %d %d\r\n%s\r\n" % (subject, reply, len(header), len(header), header)
        )

    async def answer_oddly(message):
        await send(message.reply.encode(), header=message.data)

    stem, endings = rig.chunk(new_id()).encode(), (b"\xff", b"\0", b"\fa\fb", b"\ra", b"\va", b"x" * 3000)
    headers = (b"NATS/1.0", b"NATS/1.0 \xff\r\n\r\n", b"NATS/1.0 404\r\n\r\n", b"NATS/1.0\r\nStatus: 500\r\n\r\n")
    for ending in endings:
        await send(stem + ending)
        await send(rig.health.encode(), reply=b"reply" + ending)
    for header in headers:
        await send(stem, header=header)
    await link.store(rig.chunk(new_id()), b"", {})
    assert (await jetstream.stream_info(streams.SPOOL)).state.last_seq == len(endings) + len(headers) + 1
    await eventually(lambda: is_empty(stack))
    async with link.listening(rig.command, answer_oddly):
        await flushed(link)
        assert [await stack.link.ask(rig.command, header, timeout_s=30) for header in headers[:2]] == [b"", b""]
    assert connection.is_connected
    assert not errors_in(caplog)


async def test_a_flood_of_nonsense_from_one_rig_is_dropped_and_another_studios_take_goes_on(stack, caplog):
    await stack.start()
    async with new_world(stack) as world, new_world(stack) as other:
        lesson, others_lesson = [
            await new_lesson(stack, it.cast, teacher_motion().between(0, 7)) for it in (world, other)
        ]
        rig, screen = await world.rig(), await world.screen("child")
        flooder, flooded = await other.rig(), await other.screen("child")
        await flooded.watch(flooder.id)
        await screen.watch(rig.id)
        await eventually(lambda: flooder.watches and rig.watches)
        flooded_id = (await flooded.start(flooder.id, others_lesson.lesson_id))["take_id"]
        await flooded.mark(flooded_id, 0)
        take_id, start_s = (await screen.start(rig.id, lesson.lesson_id))["take_id"], screen.now_s()
        await screen.mark(take_id, 0, clock_s=start_s)
        await asyncio.sleep(3 * COUNT_S)

        own, screen_id = flooder.subjects, flooder.screen_id
        live = [own.health, own.clock, own.pose(screen_id), own.notice(screen_id), own.told.replace(">", "unheard.of")]
        stored = [
            own.chunk(flooded_id),
            own.chunk(new_id()),
            own.walk(new_id()),
            own.spooled.replace(">", "chunk.no-id"),
        ]
        unheard_of = [own.spooled.replace(">", ending) for ending in ("chunk", "other.kind", f"chunk.{new_id()}.more")]
        for subject in (*live, *stored, *unheard_of):
            for data in NONSENSE:
                await flooder.link.tell(subject, data)
        for _ in range(FLOOD):
            for subject in (*live, own.chunk(new_id())):
                await flooder.link.tell(subject, Chunk(clock_id=new_id()).SerializeToString())
        await flooder.link.client.flush(60)

        await rig.show(rig.screen_id, start_s)
        assert (await next_of(screen.poses)).time_s == start_s
        await rig.hand_over(take_id, start_s, 3 * COUNT_S)
        await screen.finish(take_id, start_s + 3 * COUNT_S)
        assert (await screen.outcome(take_id))["state"] == "reviewed"
        assert await waiting(stack) > FLOOD / 10, "the take had to wait for the flood to be cleared"
        await eventually(lambda: is_empty(stack), 200)
    assert not errors_in(caplog)


async def test_every_call_refuses_text_over_its_limit_and_no_request_over_4_mib_is_read(stack, caplog):
    await stack.start(*GRPC_SERVICES)
    for call in calls().values():
        caller, host = Caller(call.rule.roles[0], new_id(), new_id(), new_id()), call.host or "progress"
        for field in (each for each in fields_of(call.request) if each.type == each.TYPE_STRING):
            text = "x" * ((field_rule(field).max_length or DEFAULT_MAX_LENGTH) + 1)
            request = call.request(**{field.name: [text] if field.is_repeated else text})
            with pytest.raises(InvalidError, match=f"`{field.name}` is longer|is missing"):
                await stack.peers.call(call, request, caller, host)

    call = next(call for call in calls().values() if call.name == "SaveReview")
    identity = [(IDENTITY_HEADER, Caller.service(new_id()).signed(stack.settings.key("identity"), call.path))]
    for data, metadata, code in (
        *((data, identity, grpc.StatusCode.INVALID_ARGUMENT) for data in NONSENSE),
        (bytes(4 * 2**20 + 1), identity, grpc.StatusCode.RESOURCE_EXHAUSTED),
        (b"", [*identity, ("padding", "x" * 100_000)], grpc.StatusCode.RESOURCE_EXHAUSTED),
        (b"", [(IDENTITY_HEADER, "." * 5000)], grpc.StatusCode.UNAUTHENTICATED),
    ):
        with pytest.raises(grpc.aio.AioRpcError) as refusal:
            await stack.peers.channels["progress"].unary_unary(call.path)(data, metadata=metadata)
        assert refusal.value.code() == code
    assert not errors_in(caplog)
