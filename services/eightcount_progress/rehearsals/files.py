"""Deletes the blobs that a rehearsal no longer wants."""

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount_api.v1 import rehearsals_pb2 as pb
from eightcount_progress import deadlines
from eightcount_progress.files import note_tidied
from eightcount_progress.tables.rehearsals import RehearsalRow, RehearsalTidyingRow
from eightcount_service.rehearsal_files import RehearsalFiles, kept_folder, waiting_folder
from eightcount_service.runtime import Runtime
from eightcount_service.tables import now


def files_of(row: RehearsalRow | RehearsalTidyingRow) -> RehearsalFiles:
    return RehearsalFiles(row.studio_id, row.rehearsal_id)


async def plan_tidying(session: AsyncSession, row: RehearsalRow) -> RehearsalTidyingRow:
    """The sweep does it, unless `tidy` gets there first."""
    times = {"due_at": now(), "last_at": now() + deadlines.LAST_WRITE}
    return await session.merge(RehearsalTidyingRow(rehearsal_id=row.rehearsal_id, studio_id=row.studio_id, **times))


async def tidy(runtime: Runtime, tidying: RehearsalTidyingRow) -> None:
    began_at = now()
    await _delete_unwanted(runtime, files_of(tidying))
    await note_tidied(runtime.database, tidying, began_at)


async def tidy_studio(runtime: Runtime, studio_id: str) -> None:
    """For a deletion that is not done until the videos are gone, whoever else has begun on them."""
    async with runtime.database.reading() as session:
        tidyings = (await session.scalars(select(RehearsalTidyingRow).filter_by(studio_id=studio_id))).all()
    for tidying in tidyings:
        await tidy(runtime, tidying)


async def tidy_folders(runtime: Runtime, studio_id: str) -> None:
    """Whatever lies there, so that not even a worker that died while writing leaves anyone's track for long."""
    for folder in (waiting_folder(studio_id), kept_folder(studio_id)):
        for rehearsal_id in await runtime.blobs.folders(folder):
            await _delete_unwanted(runtime, RehearsalFiles(studio_id, rehearsal_id))


async def _delete_unwanted(runtime: Runtime, files: RehearsalFiles) -> None:
    async with runtime.database.reading() as session:
        row = await session.get(RehearsalRow, files.rehearsal_id)
    if row is None or row.state in (pb.REHEARSAL_STATE_READY, pb.REHEARSAL_STATE_FAILED):
        await runtime.blobs.delete_folder(files.waiting)
        if row is None or not row.video:
            await runtime.blobs.delete_folder(files.kept_film.folder)
    elif row.state == pb.REHEARSAL_STATE_MATCHING:
        await runtime.blobs.delete_folder(files.uploads)
