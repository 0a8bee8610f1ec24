"""Works through the queue, one job at a time. A job waits, is tried again and is parked as a stored message is."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import dataclass

from eightcount_api.errors import UnavailableError
from eightcount_api.subjects import Event
from eightcount_service import consumer
from eightcount_service.consumer import Delivery, Job
from eightcount_service.logs import request_id
from eightcount_service.runtime import Runtime
from eightcount_video import jobs
from eightcount_video.homework import HomeworkJob
from eightcount_video.lessons import LessonJob
from eightcount_video.rehearsals import RehearsalJob
from eightcount_video.tables import JobRow
from eightcount_video.workshop import Workshop

_NAME = "video-jobs"
# For what another replica has queued or given back.
_LOOK_EVERY_S = 1.0

log = logging.getLogger(__name__)


class Worker:
    def __init__(self, runtime: Runtime, queue: jobs.Jobs) -> None:
        self._runtime, self._queue, self._workshop = runtime, queue, Workshop(runtime)
        self.kinds: dict[Event, LessonJob | RehearsalJob | HomeworkJob] = {
            Event.LESSON_SUBMITTED: LessonJob(runtime, self._workshop),
            Event.REHEARSAL_SUBMITTED: RehearsalJob(runtime, self._workshop),
            Event.TAKE_UPLOADED: HomeworkJob(runtime, self._workshop),
        }

    async def take_next(self) -> None:
        self._queue.added.clear()
        if job := await self._queue.claim():
            # As an errand, it is given time to end well when the service stops.
            ended = asyncio.Event()
            self._runtime.meanwhile(self._work_on(job, ended))
            await ended.wait()
        else:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._queue.added.wait(), _LOOK_EVERY_S)

    async def _work_on(self, job: JobRow, ended: asyncio.Event) -> None:
        request_id.set(job.request_id)
        keeping, outcome = asyncio.create_task(self._keep(job)), "waiting"
        try:
            kind, subject = self.kinds[job.event], jobs.subject_of(job)
            work = Job(_NAME, subject, kind.handle, on_parked=kind.give_up)
            outcome = await consumer.attempt(work, Delivery(subject, b""), _Tally(self._queue, job))
        except UnavailableError as outage:
            log.debug("A video job is waiting: %s", outage)
        except Exception:
            log.exception("A video job's outcome could not be stored")
        finally:
            keeping.cancel()
            consumer.MESSAGES.labels(_NAME, outcome).inc()
            # In an outage, the next job would fare no better.
            asyncio.get_running_loop().call_later(consumer.RETRY_S if outcome == "waiting" else 0, ended.set)

    async def _keep(self, job: JobRow) -> None:
        while True:
            await asyncio.sleep(jobs.CLAIM_S / 4)
            with suppress(UnavailableError):
                await self._queue.keep(job, self._workshop.share)


@dataclass(frozen=True, slots=True)
class _Tally:
    """Its claim has counted the attempt already."""

    queue: jobs.Jobs
    job: JobRow

    async def count(self) -> int:
        return self.job.attempts - 1

    async def uncount(self) -> None:
        await self.queue.give_back(self.job, consumer.RETRY_S, attempts=self.job.attempts - 1)

    async def fail(self, error: str) -> None:
        await self.queue.give_back(self.job, consumer.RETRY_S, error=error)

    async def park(self) -> None:
        await self.queue.finish(self.job, parked=True)

    async def clear(self) -> None:
        await self.queue.finish(self.job)
