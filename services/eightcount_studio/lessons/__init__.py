"""Lessons: their uploads, their versions, and what the video worker is told."""

from eightcount_service.runtime import Runtime
from eightcount_studio.lessons.servicer import Lessons
from eightcount_studio.lessons.sweeping import sweep

_SWEEP_EVERY_S = 600


async def start(runtime: Runtime) -> None:
    runtime.serve("LessonService", Lessons(runtime))
    runtime.repeat(lambda: sweep(runtime), every_s=_SWEEP_EVERY_S)
