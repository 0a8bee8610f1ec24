"""Retention and restoring. A rehearsal itself lasts as long as any of its takes."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount_api.errors import NotFoundError
from eightcount_api.v1 import rehearsals_pb2 as pb
from eightcount_progress.rehearsals import store
from eightcount_progress.rehearsals.departures import drop_rehearsal, notice_departures
from eightcount_progress.rehearsals.files import files_of, tidy_folders
from eightcount_progress.tables.rehearsals import RehearsalRow
from eightcount_service.database import Database
from eightcount_service.journal import Change, Later
from eightcount_service.runtime import Runtime

_NOT_RESTORED = "The service was restored from a backup, which holds no unmatched recording. Start it again."


async def expire_videos(runtime: Runtime, studio_id: str, before: datetime) -> None:
    """Also those for which consent has been withdrawn."""
    async with runtime.database.reading() as session:
        query = select(RehearsalRow).filter_by(studio_id=studio_id).where(RehearsalRow.video.is_not(None))
        rows = (await session.scalars(query)).all()
    for row in rows:
        with suppress(NotFoundError):
            await (store.drop_video if row.danced_at < before else store.shown)(runtime, row)
    await tidy_folders(runtime, studio_id)


async def resume_rehearsals(
    database: Database,
    session: AsyncSession,
    studio_id: str,
    later: Later,
    keys: Collection[str],
    keeping_video: Mapping[str, bool],
) -> set[str]:
    """After the takes have been resumed. Returns the ids of the rehearsals whose videos may come back."""
    own = select(RehearsalRow).filter_by(studio_id=studio_id)
    for row in (await session.scalars(own)).all():
        if later.has(Change.REHEARSAL_DELETED, studio_id, row.rehearsal_id):
            await drop_rehearsal(database, session, row)
        elif row.state == pb.REHEARSAL_STATE_READY:
            await notice_departures(database, session, row)
        elif row.state != pb.REHEARSAL_STATE_FAILED:
            row.state, row.failure = pb.REHEARSAL_STATE_FAILED, _NOT_RESTORED
    filmed = (await session.scalars(own.where(RehearsalRow.video.is_not(None)))).all()
    dancers = await store.dancers_of(session, filmed)
    for row in filmed:
        film, allowed = files_of(row).kept_film, (keeping_video.get(it.dancer_id) for it in dancers[row.rehearsal_id])
        row.has_sound = film.sound in keys
        if film.video not in keys or not all(allowed):
            row.video = None
    return {row.rehearsal_id for row in filmed if row.video}
