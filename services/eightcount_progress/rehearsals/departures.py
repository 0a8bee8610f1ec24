"""What goes with a rehearsal, or with one of its dancers."""

from collections.abc import Collection

from sqlalchemy import delete, select, update
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount_api.subjects import Event
from eightcount_api.v1 import rehearsals_pb2 as pb
from eightcount_progress.rehearsals.files import plan_tidying
from eightcount_progress.tables import metadata
from eightcount_progress.tables.rehearsals import DancerRow, RehearsalRatingRow, RehearsalRow, RehearsalTidyingRow
from eightcount_progress.tables.takes import TakeRow
from eightcount_service.database import Database


async def drop_rehearsal(database: Database, session: AsyncSession, row: RehearsalRow) -> None:
    """All but its takes."""
    await plan_tidying(session, row)
    await session.flush()
    for table in set(metadata.sorted_tables) - {RehearsalTidyingRow.__table__, TakeRow.__table__}:
        if "rehearsal_id" in table.c:
            await session.execute(delete(table).where(table.c.rehearsal_id == row.rehearsal_id))
    await database.announce(session, row.studio_id, Event.REHEARSAL_DELETED, row.rehearsal_id)


async def drop_dancers(database: Database, session: AsyncSession, take_ids: Collection[str]) -> None:
    """Those of these takes, which are being deleted."""
    theirs = DancerRow.take_id.in_(take_ids)
    query = select(RehearsalRow).where(RehearsalRow.rehearsal_id.in_(select(DancerRow.rehearsal_id).where(theirs)))
    if rows := (await session.scalars(query)).all():
        await session.execute(delete(DancerRow).where(theirs))
    for row in rows:
        await notice_departures(database, session, row)


async def notice_departures(database: Database, session: AsyncSession, row: RehearsalRow) -> None:
    """The video shows whoever has gone, and the ratings were of a group with them in it."""
    dancer_ids = (await session.scalars(select(DancerRow.dancer_id).filter_by(rehearsal_id=row.rehearsal_id))).all()
    if len(dancer_ids) == row.dancer_count:
        return
    if not dancer_ids:
        await drop_rehearsal(database, session, row)
        return
    row.dancer_count, row.video = len(dancer_ids), None
    if row.leader_id not in dancer_ids:
        row.leader_id = None
    await drop_ratings(session, row)
    await plan_tidying(session, row)
    await database.announce(session, row.studio_id, Event.REHEARSAL_DELETED, row.rehearsal_id)


async def reopen(session: AsyncSession, rehearsal_ids: Collection[str]) -> None:
    """Their rigs' recordings have been given up, so they may be recorded again."""
    if rehearsal_ids:
        recording = RehearsalRow.rehearsal_id.in_(rehearsal_ids), RehearsalRow.state == pb.REHEARSAL_STATE_TRACKING
        await session.execute(update(RehearsalRow).where(*recording).values(state=pb.REHEARSAL_STATE_OPEN))


async def drop_ratings(session: AsyncSession, row: RehearsalRow) -> None:
    await session.execute(delete(RehearsalRatingRow).filter_by(rehearsal_id=row.rehearsal_id))
