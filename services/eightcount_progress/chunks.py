"""Storing a rig's chunks, and making a take's motion from them.

Every chunk and every change of timeline raises the take's `changes`. An assembly is of one such number, and is
committed only if the take still stands at it and nobody else has committed it.
"""

import asyncio
from datetime import datetime

from sqlalchemy import func, select
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount.timing.timeline import Timeline
from eightcount_api.errors import InvalidError, NotFoundError
from eightcount_api.subjects import RigSubjects
from eightcount_api.v1.bus_pb2 import Chunk
from eightcount_progress import deadlines, files, floor_tracks, store
from eightcount_progress.assembly import Assembly, assemble, read_chunk
from eightcount_progress.studio import NO_CONSENT, Studio
from eightcount_progress.tables.takes import ChunkRow, TakeRow
from eightcount_progress.timelines import NO_MUSIC, danced_s, lacks_music, load_timeline
from eightcount_service.consumer import Delivery
from eightcount_service.runtime import Runtime
from eightcount_service.tables import now

# Twice what 15 minutes at 60 frames a second need.
MAX_TAKE_BYTES = 60 * 10**6
# What 15 minutes of ten people need. A rig follows eight at once.
MAX_FLOOR_TAKE_BYTES = 150 * 10**6
NOT_ARRIVED = "The rig's recording has not arrived. Check that the rig is on: the take is reviewed as soon as it does."
NO_FRAMES = "The rig recorded nobody while the music played. Stand where the cameras see you, and start another take."


async def receive_chunk(runtime: Runtime, delivery: Delivery) -> None:
    chunk = read_chunk(delivery.data)
    async with runtime.database.writing(delivery.studio_id) as session:
        take = await store.find(session, delivery.item_id, delivery.caller)
        if take.rig_id != RigSubjects.of(delivery.subject).rig_id:
            raise NotFoundError(store.NO_SUCH_TAKE)
        if not take.settled and await _add(session, take, chunk, delivery.data):
            note_change(take, ready=take.has_every_chunk)
    if take.ended_at and take.has_every_chunk:
        await finish(runtime, take)


def note_change(take: TakeRow, *, ready: bool) -> None:
    """Each chunk of an unfinished take puts its deadline off, so a backlog leads to one review."""
    take.changes += 1
    if take.ended_at:
        take.due_at = now() + (deadlines.TAKEOVER if ready else deadlines.PATIENCE)


async def finish(runtime: Runtime, seen: TakeRow) -> None:
    """Makes a revision from the chunks that are in, or fails the take. Does nothing if it has changed since `seen`."""
    if not _awaits(seen, seen.changes) or not await still_consents(runtime, seen):
        return
    if seen.rehearsal_id:
        await floor_tracks.hand_over(runtime, seen, seen.rehearsal_id)
        return
    async with store.changing(runtime.database, seen) as (session, take):
        if not _awaits(take, seen.changes):
            return
        timeline = await load_timeline(session, take)
        query = select(ChunkRow.message).where(ChunkRow.take_id == take.take_id).order_by(ChunkRow.index)
        messages = [] if lacks_music(take, timeline) else (await session.scalars(query)).all()
    assembly = await asyncio.to_thread(assemble, messages, *danced_s(take, timeline))
    if assembly.npz:
        await runtime.blobs.put(files.motion_key(take, seen.changes), assembly.npz)
    try:
        await _commit(runtime, seen, timeline, assembly)
    except NotFoundError:
        await files.delete_orphan(runtime, seen)
        raise


async def still_consents(runtime: Runtime, seen: TakeRow) -> bool:
    """If not, the take is given up. Those on a whole floor are asked for when they are matched."""
    if seen.rehearsal_id or (await Studio(runtime, seen.studio_id).consent(seen.dancer_id)).recording:
        return True
    async with store.changing(runtime.database, seen) as (session, take):
        tidying = await store.give_up(runtime.database, session, take, NO_CONSENT)
    await files.tidy(runtime, tidying)
    return False


async def _commit(runtime: Runtime, seen: TakeRow, timeline: Timeline, assembly: Assembly) -> None:
    async with store.changing(runtime.database, seen) as (session, take):
        if not _awaits(take, seen.changes):
            await files.plan_tidying(session, take)
            return
        take.assembled_changes, silent = take.changes, lacks_music(take, timeline)
        if assembly.npz:
            take.partial = assembly.lost_frames or not take.has_every_chunk
            await store.record(runtime.database, session, take, take.changes)
        else:
            failure = NO_MUSIC if silent else NO_FRAMES if take.has_every_chunk else NOT_ARRIVED
            await store.fail(runtime.database, session, take, failure)
        if not take.end_guessed and (silent or take.has_every_chunk):
            await store.settle(session, take)
        else:
            take.due_at = _correctable_until(take)
            await files.plan_tidying(session, take)


def _correctable_until(take: TakeRow) -> datetime | None:
    return take.ended_at + deadlines.CORRECTION if take.ended_at and take.end_guessed else None


def _awaits(take: TakeRow, changes: int) -> bool:
    return not take.settled and take.assembled_changes < changes == take.changes


async def _add(session: AsyncSession, take: TakeRow, chunk: Chunk, data: bytes) -> bool:
    """Whether it is new."""
    table, most_bytes = take.chunk_table, MAX_FLOOR_TAKE_BYTES if take.rehearsal_id else MAX_TAKE_BYTES
    of_take = table.take_id == take.take_id
    if await session.scalar(select(func.count()).where(of_take, table.index == chunk.index)):
        return False
    if take.last_index is not None and chunk.index > take.last_index:
        raise InvalidError("A chunk came after the take's last.")
    if take.chunk_bytes + len(data) > most_bytes:
        raise InvalidError(f"A take's chunks are over the limit of {most_bytes // 10**6} MB.")
    if chunk.last:
        if await session.scalar(select(func.count()).where(of_take, table.index > chunk.index)):
            raise InvalidError("A take's last chunk came before others.")
        take.last_index = chunk.index
    session.add(table(**store.owned_like(take), index=chunk.index, message=data))
    take.chunk_count += 1
    take.chunk_bytes += len(data)
    return True
