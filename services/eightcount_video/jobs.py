"""The queue that all workers share. Studios take turns. Within one, what a teacher waits for comes first."""

import asyncio
from datetime import datetime, timedelta

from prometheus_client import Gauge
from sqlalchemy import ColumnElement, and_, delete, func, insert, or_, select, update

from eightcount_api import subjects
from eightcount_api.ids import new_id
from eightcount_api.subjects import Event
from eightcount_service.consumer import Delivery
from eightcount_service.database import Database
from eightcount_service.logs import request_id
from eightcount_service.tables import now
from eightcount_video.tables import JobRow, TurnRow

# A dead worker's job goes to another after this long.
CLAIM_S = 8.0
CONSUMERS = {
    Event.LESSON_SUBMITTED: "video-lessons",
    Event.REHEARSAL_SUBMITTED: "video-rehearsals",
    Event.TAKE_UPLOADED: "video-homework",
}

_STUDIOS_ORDER = TurnRow.turn, TurnRow.studio_id
_OWN_ORDER = JobRow.is_lesson.desc(), JobRow.is_rehearsal.desc(), JobRow.queued_at, JobRow.item_id
_OF_STUDIO = TurnRow.studio_id == JobRow.studio_id

AGE = Gauge("eightcount_video_queue_age_seconds", "The age of the oldest upload that waits for a worker")
DEPTH = Gauge("eightcount_video_queue_depth", "Uploads that wait for a worker")


class Jobs:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.added = asyncio.Event()

    async def add(self, delivery: Delivery, member_id: str, event: Event) -> None:
        """One that is there already keeps its place."""
        studio_id, key = delivery.studio_id, {"studio_id": delivery.studio_id, "item_id": delivery.item_id}
        async with self._database.writing(studio_id, member_id) as session:
            if not await session.get(TurnRow, studio_id):
                session.add(TurnRow(studio_id=studio_id))
            again = update(JobRow).filter_by(**key).values(events=JobRow.events + 1, member_id=member_id)
            if not await session.scalar(again.returning(JobRow.item_id)):
                times = {"queued_at": now(), "free_at": now()}
                kind = {
                    "is_lesson": event == Event.LESSON_SUBMITTED,
                    "is_rehearsal": event == Event.REHEARSAL_SUBMITTED,
                }
                session.add(JobRow(**key, **times, **kind, member_id=member_id, request_id=request_id.get()))
        self.added.set()

    async def drop(self, delivery: Delivery) -> None:
        async with self._database.locking(delivery.studio_id) as session:
            await session.execute(delete(JobRow).filter_by(studio_id=delivery.studio_id, item_id=delivery.item_id))

    async def claim(self) -> JobRow | None:
        """The attempt is counted beforehand, since a job may kill the process."""
        async with self._database.locking("queue") as session:
            free = select(JobRow.item_id).join(TurnRow, _OF_STUDIO).where(JobRow.free_at <= now())
            if not (item_id := await session.scalar(free.order_by(*_STUDIOS_ORDER, *_OWN_ORDER).limit(1))):
                return None
            claimed = {"claim_id": new_id(), "free_at": _after(CLAIM_S), "attempts": JobRow.attempts + 1}
            job = await session.scalar(update(JobRow).filter_by(item_id=item_id).values(claimed).returning(JobRow))
            if job:
                last = await session.scalar(select(func.max(TurnRow.turn))) or 0
                await session.execute(update(TurnRow).filter_by(studio_id=job.studio_id).values(turn=last + 1))
            return job

    async def keep(self, job: JobRow, share: float) -> None:
        await self._change(job, free_at=_after(CLAIM_S), share=share)

    async def give_back(self, job: JobRow, wait_s: float, **notes: object) -> None:
        await self._change(job, claim_id=None, free_at=_after(wait_s), **notes)

    async def finish(self, job: JobRow, *, parked: bool = False) -> None:
        """If its event has come again meanwhile, it starts afresh."""
        async with self._database.locking(job.studio_id) as session:
            afresh = (
                update(JobRow).where(_claimed(job)).values(claim_id=None, attempts=0, queued_at=now(), free_at=now())
            )
            events = await session.scalar(afresh.returning(JobRow.events))
            if events == job.events:
                await session.execute(delete(JobRow).filter_by(item_id=job.item_id))
            if parked and events:
                failures = self._database.failures
                key = {"consumer": CONSUMERS[job.event], "subject": subject_of(job), "sequence": 0}
                notes = {"studio_id": job.studio_id, "attempts": job.attempts - 1, "error": job.error}
                await session.execute(delete(failures).filter_by(**key))
                await session.execute(insert(failures).values(**key, **notes, parked_at=now()))

    async def place_of(self, studio_id: str, item_id: str) -> int:
        """From 1, in the order in which `claim` will give them out. 0 if it is not waiting."""
        own = select(JobRow.item_id).where(JobRow.studio_id == studio_id, _waiting()).order_by(*_OWN_ORDER)
        studios = select(TurnRow.studio_id, func.count()).join(JobRow, _OF_STUDIO).where(_waiting())
        async with self._database.reading() as session:
            item_ids = list(await session.scalars(own))
            if item_id not in item_ids:
                return 0
            counts = (await session.execute(studios.group_by(*_STUDIOS_ORDER).order_by(*_STUDIOS_ORDER))).all()
        place = turns = item_ids.index(item_id) + 1
        for other_id, count in counts:
            if other_id == studio_id:
                turns -= 1  # those that follow it have had one turn fewer by then
            else:
                place += min(count, turns)
        return place

    async def share_of(self, studio_id: str, item_id: str) -> float:
        async with self._database.reading() as session:
            return await session.scalar(select(JobRow.share).filter_by(studio_id=studio_id, item_id=item_id)) or 0

    async def measure(self) -> None:
        async with self._database.reading() as session:
            query = select(func.count(), func.min(JobRow.queued_at)).where(_waiting())
            depth, oldest = (await session.execute(query)).one()
        DEPTH.set(depth)
        AGE.set((now() - oldest).total_seconds() if oldest else 0)

    async def _change(self, job: JobRow, **values: object) -> None:
        async with self._database.locking(job.studio_id) as session:
            await session.execute(update(JobRow).where(_claimed(job)).values(values))


def subject_of(job: JobRow) -> str:
    return subjects.event(job.studio_id, job.event, job.item_id)


def _claimed(job: JobRow) -> ColumnElement[bool]:
    return and_(JobRow.item_id == job.item_id, JobRow.claim_id == job.claim_id)


def _waiting() -> ColumnElement[bool]:
    return or_(JobRow.claim_id.is_(None), JobRow.free_at <= now())


def _after(wait_s: float) -> datetime:
    return now() + timedelta(seconds=wait_s)
