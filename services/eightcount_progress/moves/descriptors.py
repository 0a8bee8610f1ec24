"""A video's descriptors stay while its dancer may be recorded and, unless it is free practice, allows training."""

from collections.abc import Iterable
from contextlib import suppress

from sqlalchemy import delete, select

from eightcount_api.errors import NotFoundError
from eightcount_progress import files, store
from eightcount_progress.studio import Studio
from eightcount_progress.tables.moves import DescribedRow
from eightcount_progress.tables.takes import TakeRow
from eightcount_service.blobs import descriptors_key
from eightcount_service.runtime import Runtime


async def note_descriptors(runtime: Runtime, take: TakeRow) -> None:
    """If the video worker has stored any."""
    try:
        await runtime.blobs.size(_key(take))
    except NotFoundError:
        return
    async with store.changing(runtime.database, take) as (session, _):
        await session.merge(DescribedRow(**store.owned_like(take)))


async def adopt_descriptors(runtime: Runtime, take: TakeRow, keys: Iterable[str]) -> list[DescribedRow]:
    """For a take that is made of a group's tracks: the longest's, if any. The rows are to be added with the take."""
    found = []
    for key in keys:
        with suppress(NotFoundError):
            found.append(await runtime.blobs.get(key))
    if not found or (take.lesson_id and not (await Studio(runtime, take.studio_id).consent(take.dancer_id)).training):
        return []
    await runtime.blobs.put(_key(take), max(found, key=len))
    return [DescribedRow(**store.owned_like(take))]


async def drop_unwanted_descriptors(runtime: Runtime, studio_id: str) -> None:
    async with runtime.database.reading() as session:
        query = select(DescribedRow.dancer_id).distinct().filter_by(studio_id=studio_id)
        dancer_ids = (await session.scalars(query)).all()
    for dancer_id in dancer_ids:
        consent = await Studio(runtime, studio_id).consent(dancer_id)
        if consent.recording and consent.training:
            continue
        unwanted = select(TakeRow).join(DescribedRow, DescribedRow.take_id == TakeRow.take_id)
        unwanted = unwanted.where(DescribedRow.dancer_id == dancer_id)
        async with runtime.database.reading() as session:
            takes = await session.scalars(unwanted.where(TakeRow.lesson_id != "") if consent.recording else unwanted)
        for take in takes.all():
            await runtime.blobs.delete(_key(take))
            async with runtime.database.locking(studio_id) as session:
                await session.execute(delete(DescribedRow).filter_by(take_id=take.take_id))


def _key(take: TakeRow) -> str:
    return descriptors_key(files.motion_key(take, files.ONLY_MOTION))
