"""Finding a rehearsal, showing it, and deleting it."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount_api.errors import NotFoundError
from eightcount_api.subjects import Event
from eightcount_api.v1 import rehearsals_pb2 as pb
from eightcount_api.v1.names_pb2 import Names
from eightcount_progress import files, store
from eightcount_progress.rehearsals.departures import drop_rehearsal
from eightcount_progress.rehearsals.files import files_of, plan_tidying, tidy
from eightcount_progress.studio import Studio
from eightcount_progress.tables.rehearsals import DancerRow, RehearsalRow
from eightcount_progress.tables.takes import JournalRow, TakeRow, TidyingRow
from eightcount_service.database import Database
from eightcount_service.identity import Caller
from eightcount_service.journal import Change
from eightcount_service.runtime import Runtime

_AS_STORED = (
    *("rehearsal_id", "title", "source", "state", "failure", "danced_at", "teacher_id", "lesson_id", "lesson_version"),
    *("bpm", "one_s", "leader_id", "differing", "sensitivity"),
)


async def find(session: AsyncSession, rehearsal_id: str, caller: Caller) -> RehearsalRow:
    row = await session.get(RehearsalRow, rehearsal_id)
    if row is None or row.studio_id != caller.studio_id:
        raise NotFoundError("There is no such rehearsal. It may have been deleted.")
    return row


async def read(database: Database, rehearsal_id: str, caller: Caller) -> RehearsalRow:
    async with database.reading() as session:
        return await find(session, rehearsal_id, caller)


async def dancers_of(session: AsyncSession, rows: Sequence[RehearsalRow]) -> dict[str, list[DancerRow]]:
    """By rehearsal, in order."""
    query = select(DancerRow).where(DancerRow.rehearsal_id.in_(row.rehearsal_id for row in rows))
    found = defaultdict(list)
    for dancer in await session.scalars(query.order_by(DancerRow.place)):
        found[dancer.rehearsal_id].append(dancer)
    return found


def add_dancers(session: AsyncSession, row: RehearsalRow, takes: Sequence[TakeRow]) -> None:
    """The rehearsal is then ready."""
    row.state, row.due_at, row.dancer_count = pb.REHEARSAL_STATE_READY, None, len(takes)
    for place, take in enumerate(takes):
        session.add(DancerRow(**store.owned_like(take), rehearsal_id=row.rehearsal_id, place=place))


async def listed(runtime: Runtime, studio_id: str, rows: Sequence[RehearsalRow]) -> tuple[list[pb.Rehearsal], Names]:
    async with runtime.database.reading() as session:
        dancers = await dancers_of(session, rows)
    dancer_ids = (dancer.dancer_id for some in dancers.values() for dancer in some)
    lesson_ids, any_video = (row.lesson_id for row in rows), any(row.video for row in rows)
    names = await Studio(runtime, studio_id).names(dancer_ids, lesson_ids, with_consent=any_video)
    return [_message(row, dancers[row.rehearsal_id], names) for row in rows], names


async def shown(runtime: Runtime, row: RehearsalRow) -> pb.Rehearsal:
    """A video that may no longer be kept is deleted here, so withdrawn consent counts at once."""
    [rehearsal], names = await listed(runtime, row.studio_id, [row])
    if row.state == pb.REHEARSAL_STATE_MATCHING:
        # They may have been matched this very moment.
        with suppress(NotFoundError):
            found = pb.RehearsalTracks.FromString(await runtime.blobs.get(files_of(row).tracks))
            rehearsal.MergeFrom(pb.Rehearsal(tracks=found.tracks, bystanders=found.bystanders, rig_id=found.rig_id))
    elif row.video:
        if sum(names.members[each.dancer_id].may_keep_video for each in rehearsal.dancers) == row.dancer_count:
            rehearsal.video.CopyFrom(pb.RehearsalVideo(**row.video))
        else:
            await drop_video(runtime, row)
    return rehearsal


async def drop_video(runtime: Runtime, seen: RehearsalRow) -> None:
    async with runtime.database.writing(seen.studio_id) as session:
        row = await find(session, seen.rehearsal_id, Caller.service(seen.studio_id))
        row.video = None
        tidying = await plan_tidying(session, row)
    await tidy(runtime, tidying)


async def remove(database: Database, session: AsyncSession, row: RehearsalRow, *, with_takes: bool) -> list[TidyingRow]:
    """A rig's recording that is under way for it always goes too."""
    doomed = TakeRow.rehearsal_id == row.rehearsal_id
    if with_takes and row.source != pb.REHEARSAL_SOURCE_TAKES:
        doomed |= TakeRow.take_id.in_(select(DancerRow.take_id).filter_by(rehearsal_id=row.rehearsal_id))
    takes = (await session.scalars(select(TakeRow).where(TakeRow.studio_id == row.studio_id, doomed))).all()
    await drop_rehearsal(database, session, row)
    session.add(JournalRow.of(Change.REHEARSAL_DELETED, row.studio_id, row.rehearsal_id))
    tidyings = [await files.plan_tidying(session, take) for take in takes]
    for take in takes:
        session.add(JournalRow.of(Change.TAKE_DELETED, take.studio_id, take.take_id))
        await database.announce(session, take.studio_id, Event.TAKE_DELETED, take.take_id)
    if takes:
        await store.remove(database, session, takes)
    return tidyings


def _message(row: RehearsalRow, dancers: Sequence[DancerRow], names: Names) -> pb.Rehearsal:
    rehearsal = pb.Rehearsal(**{name: getattr(row, name) for name in _AS_STORED}, expires_at=row.due_at)
    rehearsal.teacher_leads = row.source == pb.REHEARSAL_SOURCE_TAKES and not row.leader_id
    rehearsal.lesson_title = names.lessons[row.lesson_id].title
    for dancer in dancers:
        name = names.members[dancer.dancer_id].name
        rehearsal.dancers.add(dancer_id=dancer.dancer_id, name=name, take_id=dancer.take_id)
    return rehearsal
