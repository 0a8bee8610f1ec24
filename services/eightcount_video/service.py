"""Wires the video service together."""

from eightcount_api.subjects import ANY, Event, event
from eightcount_service.consumer import Job
from eightcount_service.runtime import Runtime
from eightcount_video.framing import Framings
from eightcount_video.homework import HomeworkJob
from eightcount_video.lessons import LessonJob
from eightcount_video.workshop import Workshop


async def start(runtime: Runtime) -> None:
    runtime.serve("FramingService", Framings(runtime))
    workshop = Workshop(runtime)
    for name, kind, job in (
        ("video-lessons", Event.LESSON_SUBMITTED, LessonJob(runtime, workshop)),
        ("video-homework", Event.TAKE_UPLOADED, HomeworkJob(runtime, workshop)),
    ):
        runtime.consume(Job(name, event(ANY, kind, ANY), job.handle, on_parked=job.give_up))
