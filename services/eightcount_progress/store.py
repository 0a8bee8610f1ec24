"""Finding a take, and the changes of state that rig takes and phone takes share."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

from prometheus_client import Counter
from sqlalchemy import ColumnElement, delete, func, select
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount.scoring.review import Criterion
from eightcount_api.catalog import fields_of
from eightcount_api.errors import NotFoundError, NotNowError
from eightcount_api.ids import new_id
from eightcount_api.subjects import Event, item_of
from eightcount_api.v1 import progress_pb2 as pb
from eightcount_api.v1.lessons_pb2 import Lesson
from eightcount_progress.files import plan_tidying
from eightcount_progress.levels import level_for
from eightcount_progress.rehearsals.departures import drop_dancers, reopen
from eightcount_progress.tables import metadata
from eightcount_progress.tables.takes import (
    ForgettingRow,
    ReviewRow,
    TakeRow,
    TidyingRow,
    TimelineRow,
)
from eightcount_service.database import Database
from eightcount_service.identity import Caller
from eightcount_service.paging import PageRequest, page
from eightcount_service.runtime import Runtime
from eightcount_service.tables import now

CRITERIA = tuple(map(str, Criterion))
MAX_OPEN_TAKES = 5
NO_SUCH_DANCER = "There is no such dancer."
NO_SUCH_TAKE = "There is no such take. It may have been deleted."
_SHOWN = [
    field.name for field in fields_of(pb.Take) if field.name not in ("overall", "scores", "review", "teacher_score")
]

FAILED = Counter("eightcount_takes_failed", "Takes that ended with no review")


class Servicer:
    def __init__(self, runtime: Runtime) -> None:
        self.runtime, self.database, self.blobs = runtime, runtime.database, runtime.blobs

    async def read(self, take_id: str, caller: Caller) -> TakeRow:
        async with self.database.reading() as session:
            return await find(session, take_id, caller)


def check_sees(caller: Caller, dancer_id: str) -> None:
    """Staff pass with any id, so a query still has to name their studio."""
    if not caller.may_see(caller.studio_id, dancer_id):
        raise NotFoundError(NO_SUCH_DANCER)


def visible_takes(caller: Caller, dancer_id: str) -> list[ColumnElement[bool]]:
    """One dancer's or, with none, those of everyone whom the caller may see."""
    of_one = TakeRow.source != pb.TAKE_SOURCE_FLOOR
    if dancer_id:
        check_sees(caller, dancer_id)
        return [TakeRow.studio_id == caller.studio_id, TakeRow.dancer_id == dancer_id, of_one]
    if caller.sees_everyone:
        return [TakeRow.studio_id == caller.studio_id, of_one]
    # Given the bare column, SQLite would read the whole studio's takes to spare itself sorting a family's.
    return [TakeRow.studio_id + "" == caller.studio_id, TakeRow.dancer_id.in_(caller.family_ids), of_one]


async def find(session: AsyncSession, take_id: str, caller: Caller) -> TakeRow:
    take = await session.get(TakeRow, take_id)
    if take is None or not caller.may_see(take.studio_id, take.dancer_id):
        raise NotFoundError(NO_SUCH_TAKE)
    return take


@asynccontextmanager
async def changing(database: Database, seen: TakeRow) -> AsyncIterator[tuple[AsyncSession, TakeRow]]:
    """A transaction, and the take as it stands in it."""
    async with database.writing(seen.studio_id, seen.dancer_id) as session:
        yield session, await find(session, seen.take_id, Caller.service(seen.studio_id))


async def page_of_takes(
    session: AsyncSession, conditions: Sequence[ColumnElement[bool]], request: PageRequest, usual_size: int
) -> tuple[Sequence[TakeRow], str]:
    query, keys = select(TakeRow).where(*conditions), (TakeRow.started_at, TakeRow.take_id)
    return await page(session, query, request, *keys, newest_first=True, usual_size=usual_size)


def new_take(studio_id: str, dancer_id: str, source: pb.TakeSource.ValueType, lesson: Lesson | None) -> TakeRow:
    take = TakeRow(take_id=new_id(), studio_id=studio_id, dancer_id=dancer_id, source=source)
    take.state, take.started_at = pb.TAKE_STATE_OPEN, now()
    if lesson:
        take.lesson_id, take.lesson_version, take.music_end_s = lesson.lesson_id, lesson.version, lesson.end_s
        take.steps_version = lesson.steps_version or None
    return take


async def add_open_take(database: Database, take: TakeRow) -> None:
    async with database.writing(take.studio_id, take.dancer_id) as session:
        alike = (
            getattr(TakeRow, name) == getattr(take, name) for name in ("studio_id", "state", "dancer_id", "source")
        )
        if (await session.scalar(select(func.count()).where(*alike)) or 0) >= MAX_OPEN_TAKES:
            raise NotNowError(f"{MAX_OPEN_TAKES} takes are still unfinished. Finish or delete one first.")
        take.level = await level_for(session, take)
        session.add(take)


def owned_like(take: TakeRow) -> dict[str, str]:
    """The columns that tie another table's row to this take."""
    return {"take_id": take.take_id, "studio_id": take.studio_id, "dancer_id": take.dancer_id}


def scores_of(take: Any) -> dict[str, float]:
    """By criterion: the teacher's, or else the model's."""
    models = {name: score for name in CRITERIA if (score := getattr(take, name)) is not None}
    return models | (take.teacher_scores or {})


def to_take(take: TakeRow) -> pb.Take:
    shown = {name: getattr(take, name) for name in _SHOWN}
    if take.teacher_overall:
        teachers = {"teacher_id": take.scored_by_id, "overall": take.teacher_overall, "scores": take.teacher_scores}
        shown["teacher_score"] = teachers
    return pb.Take(**shown, overall=take.teacher_overall or take.overall, scores=scores_of(take))


async def with_review(session: AsyncSession, take: TakeRow) -> pb.Take:
    message = to_take(take)
    if take.reviewed_revision is not None:
        message.review = await session.scalar(select(ReviewRow.review).where(ReviewRow.take_id == take.take_id)) or ""
    return message


async def record(database: Database, session: AsyncSession, take: TakeRow, motion_number: int) -> None:
    """A new revision. An earlier one's review is shown until it is replaced, and meanwhile feeds no trend."""
    take.motion_number, take.revision = motion_number, (take.revision or 0) + 1
    take.state, take.failure, take.whole = pb.TAKE_STATE_RECORDED, "", False
    await database.announce(session, take.studio_id, Event.TAKE_RECORDED, take.take_id)


async def fail(database: Database, session: AsyncSession, take: TakeRow, failure: str) -> None:
    """A take that has a review keeps it."""
    if take.reviewed_revision is not None:
        take.state = pb.TAKE_STATE_REVIEWED
    elif take.failure != failure:
        take.state, take.failure = pb.TAKE_STATE_FAILED, failure
        FAILED.inc()
        await database.announce(session, take.studio_id, Event.TAKE_FAILED, take.take_id)


async def settle(session: AsyncSession, take: TakeRow) -> TidyingRow:
    """Nothing more is accepted for it, and what was only needed to make its motion goes."""
    take.settled, take.due_at = True, None
    await session.execute(delete(take.chunk_table).filter_by(take_id=take.take_id))
    if _rig_may_hold(take):
        await _plan_forgetting(session, take)
    return await plan_tidying(session, take)


async def give_up(database: Database, session: AsyncSession, take: TakeRow, failure: str) -> TidyingRow:
    """It keeps the motion that it has, if any, and gets no other."""
    if take.motion_number is None:
        await session.execute(delete(TimelineRow).where(TimelineRow.take_id == take.take_id))
        await fail(database, session, take, failure)
    return await settle(session, take)


async def remove(database: Database, session: AsyncSession, takes: Sequence[TakeRow]) -> None:
    """Every row of these takes, which are one studio's. Their blobs are the caller's to delete."""
    ids, failures = {take.take_id for take in takes}, database.failures
    failed = await session.scalars(select(failures.c.subject).where(failures.c.studio_id == takes[0].studio_id))
    subjects = [subject for subject in failed if item_of(subject) in ids]
    await session.execute(delete(failures).where(failures.c.subject.in_(subjects)))
    parked_ids = set(map(item_of, subjects))
    for take in takes:
        if (_rig_may_hold(take) and not take.settled) or (take.rig_id and take.take_id in parked_ids):
            await _plan_forgetting(session, take)
    await drop_dancers(database, session, ids)
    await reopen(session, [take.rehearsal_id for take in takes if take.rehearsal_id and not take.settled])
    # Tidyings and forgettings are what clears up after a take.
    for table in set(metadata.sorted_tables) - {TidyingRow.__table__, ForgettingRow.__table__}:
        if "take_id" in table.c:
            await session.execute(delete(table).where(table.c.take_id.in_(ids)))


def _rig_may_hold(take: TakeRow) -> bool:
    return bool(take.rig_id) and not take.has_every_chunk


async def _plan_forgetting(session: AsyncSession, take: TakeRow) -> None:
    await session.merge(ForgettingRow(take_id=take.take_id, studio_id=take.studio_id, rig_id=take.rig_id))
