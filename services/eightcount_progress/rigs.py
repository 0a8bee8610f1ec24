"""Telling rigs to stop and to forget, again and again until they have."""

import asyncio
from collections import defaultdict
from contextlib import suppress

from sqlalchemy import delete, select

from eightcount_api.errors import NotNowError
from eightcount_api.subjects import RigSubjects
from eightcount_api.v1.bus_pb2 import RigCommand, RigHealth
from eightcount_api.v1.progress_pb2 import TAKE_STATE_OPEN
from eightcount_progress.tables.takes import ForgettingRow, TakeRow
from eightcount_service import streams
from eightcount_service.rigs import command_rig, is_rid_of
from eightcount_service.runtime import Runtime


async def stop(runtime: Runtime, rig: RigSubjects, take_id: str) -> None:
    with suppress(NotNowError):
        await command_rig(runtime.link, rig, RigCommand(stop=RigCommand.Stop(take_id=take_id)))


async def chase_rigs(runtime: Runtime, studio_id: str | None = None) -> list[str]:
    """Has the rigs of one studio, or of all, forget the takes that are gone. Gives those that have not yet."""
    query = select(ForgettingRow).filter_by(studio_id=studio_id) if studio_id else select(ForgettingRow)
    take_ids: dict[RigSubjects, list[str]] = defaultdict(list)
    async with runtime.database.reading() as session:
        for row in await session.scalars(query):
            take_ids[RigSubjects(row.studio_id, row.rig_id)].append(row.take_id)
    done = await asyncio.gather(*(_chase(runtime, rig, ids) for rig, ids in take_ids.items()))
    if any(done):
        await runtime.database.wipe_log()
    return [rig.rig_id for rig, has_forgotten in zip(take_ids, done, strict=True) if not has_forgotten]


async def _chase(runtime: Runtime, rig: RigSubjects, take_ids: list[str]) -> bool:
    rid = True
    for take_id in take_ids:
        rid = rid and await is_rid_of(runtime, rig, take_id)
        await streams.wipe_subject(runtime.link, rig.chunk(take_id))
        if rid:
            async with runtime.database.locking(rig.studio_id) as session:
                await session.execute(delete(ForgettingRow).filter_by(take_id=take_id))
    return rid


async def repeat_commands(runtime: Runtime, rig: RigSubjects, health: RigHealth) -> None:
    """For the takes that a rig says it is recording, and that have ended or are gone."""
    if not (take_ids := set(health.recording_take_ids)):
        return
    own = select(TakeRow.take_id, TakeRow.state).filter_by(studio_id=rig.studio_id, rig_id=rig.rig_id)
    async with runtime.database.reading() as session:
        states = {row.take_id: row.state for row in await session.execute(own.where(TakeRow.take_id.in_(take_ids)))}
    await asyncio.gather(
        *(stop(runtime, rig, take_id) for take_id, state in states.items() if state != TAKE_STATE_OPEN),
        *(is_rid_of(runtime, rig, take_id) for take_id in take_ids - states.keys()),
    )
