"""Where uploads join the queue, and QueueService, which tells their place in it."""

from eightcount_api.subjects import Event
from eightcount_api.v1.lessons_pb2 import LessonRequest
from eightcount_api.v1.lessons_pb2_grpc import LessonServiceStub
from eightcount_api.v1.progress_pb2 import TAKE_STATE_CAPTURING, TAKE_STATE_FAILED, TakeRequest
from eightcount_api.v1.progress_pb2_grpc import TakeServiceStub
from eightcount_api.v1.queue_pb2 import QueuePlace
from eightcount_api.v1.rehearsals_pb2 import RehearsalRequest
from eightcount_api.v1.rehearsals_pb2_grpc import RehearsalServiceStub
from eightcount_service.consumer import Delivery
from eightcount_service.identity import Caller
from eightcount_service.rpc import Peers
from eightcount_video.jobs import Jobs


class Desk:
    def __init__(self, peers: Peers, queue: Jobs) -> None:
        self._peers, self._queue = peers, queue

    async def add_take(self, delivery: Delivery) -> None:
        take = await self._peers.stub(TakeServiceStub, delivery.caller).GetTake(TakeRequest(take_id=delivery.item_id))
        # One that failed is here because the operator has replayed its parked job.
        if take.state in (TAKE_STATE_CAPTURING, TAKE_STATE_FAILED):
            await self._queue.add(delivery, take.dancer_id, Event.TAKE_UPLOADED)

    async def add_lesson(self, delivery: Delivery) -> None:
        lessons = self._peers.stub(LessonServiceStub, delivery.caller)
        work = await lessons.GetLessonWork(LessonRequest(lesson_id=delivery.item_id))
        await self._queue.add(delivery, work.teacher_id, Event.LESSON_SUBMITTED)

    async def add_rehearsal(self, delivery: Delivery) -> None:
        """It is the studio's, and outlasts the teacher who sent it."""
        await self._queue.add(delivery, "", Event.REHEARSAL_SUBMITTED)

    async def get_take_place(self, request: TakeRequest, caller: Caller) -> QueuePlace:
        """Progress decides whether the caller may see it."""
        await self._peers.stub(TakeServiceStub, caller).GetTake(request)
        return QueuePlace(place=await self._queue.place_of(caller.studio_id, request.take_id))

    async def get_lesson_place(self, request: LessonRequest, caller: Caller) -> QueuePlace:
        await self._peers.stub(LessonServiceStub, caller).GetLesson(request)
        return QueuePlace(place=await self._queue.place_of(caller.studio_id, request.lesson_id))

    async def get_rehearsal_place(self, request: RehearsalRequest, caller: Caller) -> QueuePlace:
        await self._peers.stub(RehearsalServiceStub, caller).GetRehearsal(request)
        job = caller.studio_id, request.rehearsal_id
        return QueuePlace(place=await self._queue.place_of(*job), share=await self._queue.share_of(*job))
