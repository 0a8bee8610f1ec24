import asyncio
from contextlib import AsyncExitStack
from datetime import timedelta

import pytest
from google.protobuf.empty_pb2 import Empty
from prometheus_client import REGISTRY
from sqlalchemy import func, select

from eightcount.demo.routine import teacher_motion
from eightcount.motion.files.npz import npz_bytes
from eightcount_api.errors import NotFoundError
from eightcount_api.ids import new_id
from eightcount_api.subjects import Event, event
from eightcount_api.v1 import progress_pb2 as pb
from eightcount_api.v1.progress_pb2_grpc import TakeServiceStub
from eightcount_api.v1.queue_pb2_grpc import QueueServiceStub
from eightcount_api.v1.upkeep_pb2 import EraseRequest
from eightcount_api.v1.upkeep_pb2_grpc import UpkeepServiceStub
from eightcount_service import consumer
from eightcount_service.consumer import Delivery
from eightcount_service.ports import free_ports
from eightcount_service.runtime import running
from eightcount_service.tables import now
from eightcount_video import homework, jobs, lessons
from eightcount_video.tables import JobRow
from tests.services.cast import OPERATOR, new_lesson, new_studio
from tests.services.stack import eventually
from tests.services.video.making import Draft, captured, hand_in

WORKERS = 2


def hold_jobs(monkeypatch):
    """Each job is noted as a worker starts it, and goes on only with a ticket."""
    started, tickets = [], asyncio.Semaphore(0)

    def held(handle):
        async def wait_then_handle(self, delivery):
            started.append(delivery.item_id)
            await tickets.acquire()
            await handle(self, delivery)

        return wait_then_handle

    for kind in (homework.HomeworkJob, lessons.LessonJob):
        monkeypatch.setattr(kind, "handle", held(kind.handle))
    return started, tickets


async def test_a_backlog_holds_up_no_other_studio_and_places_are_true(either_stack, films, monkeypatch):
    stack, video = either_stack, (films / "empty room.mp4").read_bytes()
    uploads = 150 if stack.settings.database_url else 15
    await stack.start("studio", "progress", "video")
    busy, quiet = await new_studio(stack), await new_studio(stack)
    busy_id, quiet_id = [(await new_lesson(stack, cast)).lesson_id for cast in (busy, quiet)]
    queue, (started, tickets) = jobs.Jobs(stack.runtimes["video"].database), hold_jobs(monkeypatch)

    async def depth_is(depth):
        await queue.measure()
        return REGISTRY.get_sample_value("eightcount_video_queue_depth") == depth

    async def place(caller, take):
        return (await stack.stub(QueueServiceStub, caller).GetTakePlace(take)).place

    async with AsyncExitStack() as exits:
        [port] = free_ports(1)
        await exits.enter_async_context(running("video", stack.settings.model_copy(update={"grpc_port": port})))
        exits.callback(lambda: [tickets.release() for _ in range(2 * WORKERS)])
        backlog = [await hand_in(stack, busy.child, busy_id, video) for _ in range(uploads)]
        await eventually(lambda: depth_is(uploads - WORKERS))
        others = [await hand_in(stack, quiet.child, quiet_id, video) for _ in range(2)]
        draft = await Draft.of(stack, busy.teacher)
        await draft.upload(motion=("a.npz", npz_bytes(teacher_motion())))
        await draft.submit(bpm=120)
        await eventually(lambda: depth_is(uploads - WORKERS + 3))
        assert REGISTRY.get_sample_value("eightcount_video_queue_age_seconds") > 0
        assert sorted(started) == sorted(take.take_id for take in backlog[:WORKERS])

        places = {take.take_id: await place(quiet.guardian, take) for take in others}
        places |= {take.take_id: await place(busy.child, take) for take in backlog[2:4]}
        places[draft.lesson_id] = (await stack.stub(QueueServiceStub, busy.teacher).GetLessonPlace(draft.request)).place
        assert list(places.values()) == [1, 3, 4, 5, 2]
        assert [await place(busy.child, take) for take in (backlog[0], backlog[-1])] == [0, uploads - WORKERS + 3]
        for stranger in (busy.classmate, quiet.teacher):
            with pytest.raises(NotFoundError):
                await place(stranger, backlog[-1])

        for count in range(1, len(places) + 1):
            tickets.release()
            await eventually(lambda count=count: len(started) == WORKERS + count)
        assert started[WORKERS:] == sorted(places, key=places.get)
        assert (await captured(stack, quiet, others[0])).take.state == pb.TAKE_STATE_RECORDED

        await stack.stub(TakeServiceStub, busy.child).DeleteTake(backlog[10])
        await eventually(lambda: depth_is(uploads - 5))
        await stack.stub(UpkeepServiceStub, busy.service, "video").Erase(EraseRequest(member_id=busy.child.member_id))
        assert await depth_is(0)
        assert REGISTRY.get_sample_value("eightcount_video_queue_age_seconds") == 0


async def test_a_dead_workers_job_goes_to_another_and_an_event_during_the_work_is_not_lost(stack, monkeypatch):
    async def idle(self):
        await asyncio.Event().wait()

    monkeypatch.setattr("eightcount_video.worker.Worker.take_next", idle)
    await stack.start("video")
    queue = jobs.Jobs(stack.runtimes["video"].database)
    submitted, teacher_id = Delivery(event(new_id(), Event.LESSON_SUBMITTED, new_id()), b""), new_id()
    await queue.add(submitted, teacher_id, Event.LESSON_SUBMITTED)
    dead = await queue.claim()
    assert await queue.claim() is None

    monkeypatch.setattr(jobs, "now", lambda: now() + timedelta(seconds=jobs.CLAIM_S))
    assert await queue.place_of(submitted.studio_id, submitted.item_id) == 1
    second = await queue.claim()
    assert (second.item_id, second.attempts) == (dead.item_id, 2)
    await queue.finish(dead)
    await queue.add(submitted, teacher_id, Event.LESSON_SUBMITTED)
    assert await queue.claim() is None
    await queue.finish(second)
    third = await queue.claim()
    assert third.attempts == 1
    await queue.finish(third)
    async with stack.runtimes["video"].database.reading() as session:
        assert not await session.scalar(select(func.count(JobRow.item_id)))


async def test_a_job_that_keeps_failing_is_parked_and_can_be_published_again(stack, monkeypatch):
    await stack.start("studio", "progress", "video")
    cast, tries = await new_studio(stack), []
    lesson = await new_lesson(stack, cast)

    async def leave_the_take_as_it_is(self, delivery):
        tries.append("gave up")

    monkeypatch.setattr(consumer, "RETRY_S", 0)
    with monkeypatch.context() as broken:
        broken.setattr(homework, "_tracked", lambda *_: tries.append("tried") or 1 / 0)
        broken.setattr(homework.HomeworkJob, "give_up", leave_the_take_as_it_is)
        take = await hand_in(stack, cast.child, lesson.lesson_id, b"my essay")

        async def parked():
            return (await stack.stub(UpkeepServiceStub, OPERATOR, "video").ListParked(Empty())).messages

        [message] = await eventually(parked)
    assert tries == ["tried"] * 5 + ["gave up"]
    assert (message.consumer, message.error) == ("video-homework", "ZeroDivisionError")

    await stack.link.store(message.subject, b"", {})
    found = (await captured(stack, cast, take)).take
    assert (found.state, found.failure[:29]) == (pb.TAKE_STATE_FAILED, "Your video: it is not a video")
