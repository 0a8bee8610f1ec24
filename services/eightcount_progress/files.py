"""A take's blobs. A motion's name starts with a number that stands for its content, so no writer spoils another's."""

from datetime import datetime
from pathlib import PurePosixPath

from sqlalchemy import delete, update
from sqlalchemy.ext.asyncio import AsyncSession
from sqlalchemy.orm import object_mapper

from eightcount_progress import deadlines
from eightcount_progress.tables.rehearsals import RehearsalTidyingRow
from eightcount_progress.tables.takes import TakeRow, TidyingRow
from eightcount_service.blobs import Blobs, member_folder
from eightcount_service.database import Database
from eightcount_service.orphans import delete_if_erased
from eightcount_service.runtime import Runtime
from eightcount_service.tables import now

# The motion of a phone's take, or of an imported one, is written once.
ONLY_MOTION = 0
_HEAD_BYTES = 64
# The first sign that is found holds.
_VIDEO_TYPES = {
    b"ftypqt": ("video/quicktime", "mov"),
    b"ftyp": ("video/mp4", "mp4"),
    b"webm": ("video/webm", "webm"),
    b"matroska": ("video/x-matroska", "mkv"),
    b"AVI LIST": ("video/x-msvideo", "avi"),
}


def folder_of(take: TakeRow | TidyingRow) -> str:
    return f"{member_folder(take.studio_id, take.dancer_id)}/takes/{take.take_id}"


def motion_key(take: TakeRow, number: int, name: str = "motion") -> str:
    return f"{folder_of(take)}/{number}.{name}.npz"


def video_key(take: TakeRow) -> str:
    return f"{_video_folder(take)}/upload"


async def video_type(blobs: Blobs, take: TakeRow) -> tuple[str, str]:
    """Its media type and suffix, by its first bytes."""
    key = video_key(take)
    head = b"".join([piece async for piece in blobs.pieces(key, (0, min(_HEAD_BYTES, await blobs.size(key))))])
    return next((found for sign, found in _VIDEO_TYPES.items() if sign in head), ("application/octet-stream", "video"))


async def delete_pieces(blobs: Blobs, take: TakeRow) -> None:
    """What an upload that was never finished has left beside the video."""
    await blobs.delete(*(await blobs.sizes(_video_folder(take))).keys() - {video_key(take)})


async def plan_tidying(session: AsyncSession, take: TakeRow) -> TidyingRow:
    """The sweep does it, unless `tidy` gets there first."""
    row = TidyingRow(take_id=take.take_id, studio_id=take.studio_id, dancer_id=take.dancer_id)
    row.due_at, row.last_at = now(), now() + deadlines.LAST_WRITE
    return await session.merge(row)


async def tidy(runtime: Runtime, tidying: TidyingRow) -> None:
    began_at = now()
    async with runtime.database.reading() as session:
        take = await session.get(TakeRow, tidying.take_id)
    if take is None or (take.settled and take.motion_number is None):
        await runtime.blobs.delete_folder(folder_of(tidying))
    elif take.motion_number is not None:
        if not take.video_kept:
            await runtime.blobs.delete_folder(_video_folder(take))
        else:
            await delete_pieces(runtime.blobs, take)
        keys = await runtime.blobs.sizes(folder_of(take))
        await runtime.blobs.delete(*(key for key in keys if _is_stale(key, take.motion_number, take.settled)))
    await note_tidied(runtime.database, tidying, began_at)


async def note_tidied(database: Database, tidying: TidyingRow | RehearsalTidyingRow, began_at: datetime) -> None:
    """Unless it has been planned anew meanwhile."""
    table, [key] = type(tidying), object_mapper(tidying).primary_key
    same = key == getattr(tidying, key.name), table.last_at == tidying.last_at
    async with database.locking(tidying.studio_id) as session:
        again = update(table).values(due_at=tidying.last_at)
        await session.execute((again if began_at < tidying.last_at else delete(table)).where(*same))


async def delete_orphan(runtime: Runtime, take: TakeRow) -> None:
    """After writing a blob for a take that is gone."""
    await runtime.blobs.delete_folder(folder_of(take))
    await delete_if_erased(runtime, take.studio_id, take.dancer_id)


def _video_folder(take: TakeRow) -> str:
    # Deleting a folder also deletes what a broken upload left half written.
    return f"{folder_of(take)}/video"


def _is_stale(key: str, current: int, settled: bool) -> bool:
    """Until a take is settled, a higher number may be a revision that another replica is about to commit."""
    number = PurePosixPath(key).name.partition(".")[0]
    return number.isdigit() and (int(number) != current if settled else int(number) < current)
