import asyncio
import gc
import weakref
from contextlib import AsyncExitStack, suppress

import pytest
from google.protobuf.empty_pb2 import Empty

from eightcount_api import subjects
from eightcount_api.errors import InvalidError, UnavailableError
from eightcount_api.ids import new_id
from eightcount_api.link import Link
from eightcount_api.subjects import ANY, EVERY_RIG, Event, RigSubjects
from eightcount_api.v1.upkeep_pb2_grpc import UpkeepServiceStub
from eightcount_service import consumer, streams
from eightcount_service.consumer import Job
from eightcount_service.runtime import Runtime
from tests.services.cast import OPERATOR
from tests.services.stack import eventually, files_holding, flushed

STUDIO, TAKE = new_id(), new_id()
RIG = RigSubjects(STUDIO, new_id())
RECORDED = subjects.event(ANY, Event.TAKE_RECORDED, ANY)


@pytest.fixture
async def working_on(stack, monkeypatch):
    """Starts a bare service with one job."""
    monkeypatch.setattr(consumer, "RETRY_S", 0.05)
    async with AsyncExitStack() as exits:

        async def start(job):
            runtime = Runtime("video", stack.settings.model_copy(update={"grpc_port": stack.ports["video"]}), exits)
            await runtime.open_database()
            await runtime.link.connected.wait()
            runtime.consume(job)
            await exits.enter_async_context(runtime.serving())
            await streams.add_stream(stack.link, streams.stream_of(job.subject), 1)
            return runtime.database

        yield start


async def announce(database):
    async with database.writing(STUDIO) as session:
        await database.announce(session, STUDIO, Event.TAKE_RECORDED, TAKE)


async def parked(stack):
    return (await stack.stub(UpkeepServiceStub, OPERATOR, "video").ListParked(Empty())).messages


def noting(seen, *failures):
    failures = list(failures)

    async def handle(delivery):
        seen.append(delivery)
        if failures:
            raise failures.pop(0)

    return handle


async def test_an_event_is_published_only_if_its_transaction_commits(working_on):
    seen = []
    database = await working_on(Job("test", RECORDED, noting(seen)))
    with suppress(ZeroDivisionError):
        async with database.writing(STUDIO) as session:
            await database.announce(session, STUDIO, Event.TAKE_RECORDED, new_id())
            raise ZeroDivisionError
    await announce(database)
    await eventually(lambda: seen)
    assert [(each.studio_id, each.item_id) for each in seen] == [(STUDIO, TAKE)]


async def test_what_is_announced_while_nats_is_down_arrives_once_it_is_back(stack, working_on):
    seen = []
    database = await working_on(Job("test", RECORDED, noting(seen)))
    stack.nats.kill()
    await announce(database)
    stack.nats.start()
    await eventually(lambda: seen)


async def test_a_message_that_keeps_failing_is_parked_and_shown(stack, working_on):
    seen, told = [], []
    await announce(await working_on(Job("test", RECORDED, noting(seen, *[KeyError("x")] * 99), on_parked=noting(told))))
    [message] = await eventually(lambda: parked(stack))
    assert (message.error, message.studio_id) == ("KeyError", STUDIO)
    assert (len(seen), len(told)) == (consumer.MAX_RETRIES + 1, 1)


async def test_an_outage_parks_nothing(stack, working_on):
    seen = []
    await announce(await working_on(Job("test", RECORDED, noting(seen, *[UnavailableError()] * 10))))
    await eventually(lambda: len(seen) == 11)
    assert not await parked(stack)


@pytest.mark.parametrize("failures", [(), (InvalidError("malformed"),)])
async def test_a_chunk_leaves_natss_disk_once_handled_or_refused(stack, working_on, failures):
    seen, secret, go_on = [], new_id().encode() * 100, asyncio.Event()
    note = noting(seen, *failures)

    async def handle(delivery):
        await go_on.wait()
        await note(delivery)

    await working_on(Job("test", EVERY_RIG.chunk(ANY), handle))
    await (await stack.connect_as(RIG)).store(RIG.chunk(TAKE), secret, {})
    await eventually(lambda: files_holding(stack.nats.store, secret))
    go_on.set()
    await eventually(lambda: not files_holding(stack.nats.store, secret[:64]))
    assert [each.data for each in seen] == [secret]


async def test_wiping_a_subject_leaves_the_others(stack):
    await streams.add_stream(stack.link, streams.SPOOL, 1)
    wiped, kept = new_id(), new_id()
    for take_id in (wiped, kept, wiped):
        await stack.link.store(RIG.chunk(take_id), take_id.encode(), {})
    await streams.wipe_subject(stack.link, RigSubjects(STUDIO, ANY).chunk(wiped))
    assert not files_holding(stack.nats.store, wiped)
    assert files_holding(stack.nats.store, kept)


async def test_a_rig_and_a_service_reach_each_other(stack):
    rig, heard = await stack.connect_as(RIG), []

    async def hear(message):
        heard.append(message.subject)

    async def echo(message):
        await message.respond(message.data)

    async with (
        rig.listening(RIG.command, echo),
        rig.listening(RIG.head, hear),
        stack.link.listening(EVERY_RIG.clock, echo),
        stack.link.listening(EVERY_RIG.health, hear),
    ):
        await asyncio.gather(flushed(rig), flushed(stack.link))
        assert (await stack.link.ask(RIG.command, b"1"), await rig.ask(RIG.clock, b"2")) == (b"1", b"2")
        await stack.link.tell(RIG.head, b"")
        await rig.tell(RIG.health, b"")
        await eventually(lambda: set(heard) == {RIG.head, RIG.health})


async def test_a_rig_cannot_have_an_acknowledgement_sent_to_jetstreams_api(stack):
    await streams.add_stream(stack.link, streams.SPOOL, 1)
    rig = await stack.connect_as(RIG)
    await rig.store(RIG.chunk(TAKE), b"1", {})
    await rig.client.publish(RIG.chunk(TAKE), b"2", reply=f"$JS.API.STREAM.PURGE.{streams.SPOOL}")
    await rig.store(RIG.chunk(TAKE), b"3", {})
    assert (await stack.link.client.jetstream().stream_info(streams.SPOOL)).state.messages == 3


async def test_a_link_keeps_its_subscriptions_through_a_restart(stack):
    heard = []

    async def hear(message):
        heard.append(message.data)

    async def told():
        await stack.link.tell(RIG.health, b"back")
        return heard

    async with stack.link.listening(RIG.health, hear):
        stack.nats.kill()
        with pytest.raises(UnavailableError):
            await stack.link.ask(RIG.command)
        stack.nats.start()
        await eventually(told)


async def test_a_cancellation_that_nats_swallows_still_ends_the_task():
    async def swallowing():
        with Link.using_nats(), suppress(asyncio.CancelledError):
            await asyncio.Event().wait()

    task = asyncio.create_task(swallowing())
    await asyncio.sleep(0)
    task.cancel()
    await asyncio.wait([task])
    assert task.cancelled()


async def test_a_listener_is_freed_as_soon_as_it_stops_listening(stack):
    heard = asyncio.Queue()
    held = weakref.ref(heard)
    gc.disable()
    try:
        async with stack.link.listening(RIG.health, heard.put):
            await stack.link.tell(RIG.health, b"well")
            assert (await heard.get()).data == b"well"
        del heard
        assert held() is None
    finally:
        gc.enable()
