"""A take of the whole floor ends by giving its rehearsal a track for each person. It keeps nothing of them."""

import asyncio
from contextlib import suppress

from sqlalchemy import select

from eightcount.motion.motion import Motion
from eightcount.timing.timeline import Timeline
from eightcount_api.conversions import to_timeline
from eightcount_api.errors import NotFoundError
from eightcount_api.v1.progress_pb2 import TAKE_STATE_RECORDED
from eightcount_api.v1.rehearsals_pb2 import RehearsalTracks
from eightcount_progress import deadlines, store
from eightcount_progress.assembly import assemble_floor
from eightcount_progress.rehearsals.waiting import finish_tracking, offer_tracks
from eightcount_progress.tables.takes import FloorChunkRow, TakeRow
from eightcount_progress.timelines import NO_MUSIC, danced_s, lacks_music, load_timeline
from eightcount_service.runtime import Runtime
from eightcount_service.tables import now

NOT_ARRIVED = "The rig's recording never arrived. Check that the rig is on and connected, and record again."


async def hand_over(runtime: Runtime, seen: TakeRow, rehearsal_id: str) -> None:
    """The rehearsal is told first, so whatever repeats this after a crash has only to settle the take."""
    async with store.changing(runtime.database, seen) as (session, take):
        if take.settled or take.changes != seen.changes or not take.ended_at:
            return
        timeline = await load_timeline(session, take)
        silent, latest = lacks_music(take, timeline), take.ended_at + deadlines.FLOOR_CHUNKS
        if take.last_index is None and not silent and now() < latest:
            take.due_at = latest
            return
    people = [] if silent else await _people(runtime, take, timeline)
    failure = NO_MUSIC if silent else "" if people or take.has_every_chunk else NOT_ARRIVED
    with suppress(NotFoundError):
        if failure:
            await finish_tracking(runtime, take.studio_id, rehearsal_id, failure)
        else:
            about = RehearsalTracks(timeline=to_timeline(timeline), rig_id=take.rig_id)
            about.calibration_version = take.calibration_version
            await offer_tracks(runtime, take.studio_id, rehearsal_id, people, about)
    await _settle(runtime, take, failure)


async def _people(runtime: Runtime, take: TakeRow, timeline: Timeline) -> list[Motion]:
    query = select(FloorChunkRow.message).filter_by(take_id=take.take_id).order_by(FloorChunkRow.index)
    async with runtime.database.reading() as session:
        messages = list(await session.scalars(query))
    # Each is freed as it is parsed.
    draining = (messages.pop(0) for _ in range(len(messages)))
    return await asyncio.to_thread(assemble_floor, draining, *danced_s(take, timeline))


async def _settle(runtime: Runtime, seen: TakeRow, failure: str) -> None:
    async with store.changing(runtime.database, seen) as (session, take):
        if take.settled:
            return
        if failure:
            await store.fail(runtime.database, session, take, failure)
        else:
            take.state = TAKE_STATE_RECORDED
        await store.settle(session, take)
    await runtime.database.wipe_log()
