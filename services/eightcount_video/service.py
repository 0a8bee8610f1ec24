"""Wires the video service together."""

from eightcount_api.subjects import ANY, Event, event
from eightcount_service.consumer import Job
from eightcount_service.runtime import Runtime
from eightcount_video.clips import Clips
from eightcount_video.desk import Desk
from eightcount_video.framing import Framings
from eightcount_video.jobs import CONSUMERS, Jobs
from eightcount_video.worker import Worker

_MEASURE_EVERY_S = 5


async def start(runtime: Runtime) -> None:
    queue = Jobs(runtime.database)
    desk, worker = Desk(runtime.peers, queue), Worker(runtime, queue)
    runtime.serve("FramingService", Framings(runtime))
    runtime.serve("ClipService", Clips(runtime))
    runtime.serve("QueueService", desk)
    for kind, add in (
        (Event.LESSON_SUBMITTED, desk.add_lesson),
        (Event.REHEARSAL_SUBMITTED, desk.add_rehearsal),
        (Event.TAKE_UPLOADED, desk.add_take),
    ):
        runtime.consume(Job(CONSUMERS[kind], event(ANY, kind, ANY), add, on_parked=worker.kinds[kind].give_up))
    runtime.consume(Job("video-deleted", event(ANY, Event.TAKE_DELETED, ANY), queue.drop))
    runtime.consume(Job("video-rehearsals-deleted", event(ANY, Event.REHEARSAL_DELETED, ANY), queue.drop))
    runtime.repeat(worker.take_next, every_s=0)
    runtime.repeat(queue.measure, every_s=_MEASURE_EVERY_S)
