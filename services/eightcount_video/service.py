"""Wires the video service together."""

from eightcount_api.subjects import ANY, Event, event
from eightcount_service.consumer import Job
from eightcount_service.runtime import Runtime
from eightcount_video.desk import Desk
from eightcount_video.framing import Framings
from eightcount_video.jobs import CONSUMERS, EVENTS, Jobs
from eightcount_video.worker import Worker

_MEASURE_EVERY_S = 5


async def start(runtime: Runtime) -> None:
    queue = Jobs(runtime.database)
    desk, worker = Desk(runtime.peers, queue), Worker(runtime, queue)
    runtime.serve("FramingService", Framings(runtime))
    runtime.serve("QueueService", desk)
    for is_lesson, add in ((True, desk.add_lesson), (False, desk.add_take)):
        subject = event(ANY, EVENTS[is_lesson], ANY)
        runtime.consume(Job(CONSUMERS[is_lesson], subject, add, on_parked=worker.kinds[is_lesson].give_up))
    runtime.consume(Job("video-deleted", event(ANY, Event.TAKE_DELETED, ANY), queue.drop))
    runtime.repeat(worker.take_next, every_s=0)
    runtime.repeat(queue.measure, every_s=_MEASURE_EVERY_S)
