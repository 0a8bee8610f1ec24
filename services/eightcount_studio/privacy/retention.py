"""Has every service delete what is older than its studio keeps."""

from datetime import timedelta
from pathlib import PurePosixPath

from sqlalchemy import delete, or_, select

from eightcount_api.v1.upkeep_pb2 import ExpireRequest
from eightcount_service.blobs import export_folder
from eightcount_service.identity import Caller
from eightcount_service.runtime import Runtime
from eightcount_service.tables import now
from eightcount_studio.privacy.everywhere import upkeeps
from eightcount_studio.tables.people import StudioRow
from eightcount_studio.tables.privacy import ExportRow, RetentionRow

_EVERY = timedelta(hours=1)
_CLAIM = timedelta(minutes=5)


async def sweep(runtime: Runtime) -> None:
    with_rows = select(StudioRow.studio_id).outerjoin(RetentionRow, RetentionRow.studio_id == StudioRow.studio_id)
    async with runtime.database.reading() as session:
        due = with_rows.where(or_(RetentionRow.due_at.is_(None), RetentionRow.due_at <= now()))
        studio_ids = (await session.scalars(due)).all()
    for studio_id in studio_ids:
        if studio := await _put_off(runtime, studio_id, _CLAIM, only_if_due=True):
            await expire(runtime, studio)
            await _put_off(runtime, studio_id, _EVERY)


async def expire(runtime: Runtime, studio: StudioRow) -> None:
    takes_before, videos_before = (now() - timedelta(days) for days in (studio.retention_days, studio.video_days))
    for upkeep in upkeeps(runtime, Caller.service(studio.studio_id)):
        await upkeep.Expire(ExpireRequest(takes_before=takes_before, videos_before=videos_before))
    await tidy_exports(runtime, studio.studio_id)


async def tidy_exports(runtime: Runtime, studio_id: str) -> None:
    """Those that have expired or were replaced, and what a crash left."""
    stored = {PurePosixPath(key).parent.name for key in await runtime.blobs.sizes(export_folder(studio_id, ""))}
    async with runtime.database.locking(studio_id) as session:
        expired = ExportRow.due_at.is_(None), ExportRow.expires_at < now()
        await session.execute(delete(ExportRow).filter_by(studio_id=studio_id).where(*expired))
        wanted = set(await session.scalars(select(ExportRow.attempt_id).filter_by(studio_id=studio_id)))
    for attempt_id in stored - wanted:
        await runtime.blobs.delete_folder(export_folder(studio_id, attempt_id))


async def _put_off(runtime: Runtime, studio_id: str, by: timedelta, *, only_if_due: bool = False) -> StudioRow | None:
    async with runtime.database.locking(studio_id) as session:
        studio, row = await session.get(StudioRow, studio_id), await session.get(RetentionRow, studio_id)
        if studio is None or (only_if_due and row and row.due_at > now()):
            return None
        await session.merge(RetentionRow(studio_id=studio_id, due_at=now() + by))
        return studio
