"""Telling rigs to stop and to forget, again and again until they have."""

import asyncio
import logging
from collections import defaultdict
from contextlib import suppress

from nats.aio.msg import Msg
from sqlalchemy import delete, select

from eightcount_api.errors import InvalidError, NotFoundError, NotNowError, UnavailableError
from eightcount_api.subjects import RigSubjects
from eightcount_api.v1.bus_pb2 import RigCommand, RigHealth
from eightcount_api.v1.progress_pb2 import TAKE_STATE_OPEN
from eightcount_api.validation import parse
from eightcount_progress.studio import Studio
from eightcount_progress.tables import ForgettingRow, TakeRow
from eightcount_service import streams
from eightcount_service.rigs import command_rig
from eightcount_service.runtime import Runtime

_HEALTH_REST_S = 1.0

log = logging.getLogger(__name__)


async def stop(runtime: Runtime, rig: RigSubjects, take_id: str) -> None:
    with suppress(NotNowError):
        await command_rig(runtime.link, rig, RigCommand(stop=RigCommand.Stop(take_id=take_id)))


async def forget(runtime: Runtime, rig: RigSubjects, take_id: str) -> bool:
    """Whether the rig has."""
    try:
        await command_rig(runtime.link, rig, RigCommand(forget=RigCommand.Forget(id=take_id)))
    except NotNowError:
        return False
    return True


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
    try:
        await Studio(runtime, rig.studio_id).rig(rig.rig_id)
    except NotFoundError:
        revoked = True
    else:
        revoked = False
    answering = True
    for take_id in take_ids:
        answering = revoked or (answering and await forget(runtime, rig, take_id))
        await streams.wipe_subject(runtime.link, rig.chunk(take_id))
        if answering:
            async with runtime.database.locking(rig.studio_id) as session:
                await session.execute(delete(ForgettingRow).filter_by(take_id=take_id))
    return answering


class HealthWatch:
    """Checks what each rig says it is recording. Its other reports are dropped meanwhile, and for a moment more."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._checks: dict[str, asyncio.Task[None]] = {}

    async def hear(self, message: Msg) -> None:
        if message.subject not in self._checks:
            self._checks[message.subject] = asyncio.create_task(self._check(message))

    async def close(self) -> None:
        tasks = list(self._checks.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _check(self, message: Msg) -> None:
        try:
            if take_ids := set(parse(RigHealth, message.data).recording_take_ids):
                await self._repeat_commands(RigSubjects.of(message.subject), take_ids)
        except (InvalidError, UnavailableError) as refusal:
            log.debug("Dropped a rig's health: %s", refusal)
        except Exception:
            log.exception("A rig's health could not be checked")
        await asyncio.sleep(_HEALTH_REST_S)
        del self._checks[message.subject]

    async def _repeat_commands(self, rig: RigSubjects, take_ids: set[str]) -> None:
        query = select(TakeRow.take_id, TakeRow.studio_id, TakeRow.rig_id, TakeRow.state)
        async with self._runtime.database.reading() as session:
            rows = await session.execute(query.where(TakeRow.take_id.in_(take_ids)))
        states = {row.take_id: row.state for row in rows if RigSubjects(row.studio_id, row.rig_id) == rig}
        ended = [take_id for take_id, state in states.items() if state != TAKE_STATE_OPEN]
        await asyncio.gather(
            *(stop(self._runtime, rig, take_id) for take_id in ended),
            *(forget(self._runtime, rig, take_id) for take_id in take_ids - states.keys()),
        )
