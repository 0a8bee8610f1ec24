"""Drives each erasure until every service and rig has confirmed it."""

import asyncio
from datetime import timedelta

from prometheus_client import Gauge
from sqlalchemy import func, select, update

from eightcount_api import subjects
from eightcount_api.ids import new_id
from eightcount_api.subjects import ANY, RigSubjects
from eightcount_api.v1.upkeep_pb2 import EraseRequest
from eightcount_service import streams
from eightcount_service.blobs import export_folder, member_folder, studio_folder
from eightcount_service.identity import Caller
from eightcount_service.runtime import Runtime
from eightcount_service.tables import now
from eightcount_service.upkeep import Upkeep
from eightcount_studio.privacy.everywhere import upkeeps
from eightcount_studio.rigs import revoke_all
from eightcount_studio.tables.privacy import ErasureRow, ExportRow
from eightcount_studio.tables.rigs import RigRow

_AGAIN_AFTER = timedelta(seconds=10)
_LONGEST_REST = timedelta(minutes=5)
# An erased studio has nobody left to remove a rig that stays switched off.
_RIGS_GIVEN_UP_AFTER = timedelta(days=30)
_AT_ONCE = 10

OLDEST_SECONDS = Gauge("eightcount_oldest_erasure_seconds", "The age of the oldest erasure that is not complete")


def new_erasure(studio_id: str, member_id: str) -> ErasureRow:
    return ErasureRow(erasure_id=new_id(), studio_id=studio_id, member_id=member_id, asked_at=now(), due_at=now())


async def carry_on(runtime: Runtime) -> None:
    """Every step can be repeated, so two replicas may do no worse than the same work twice."""
    async with runtime.database.reading() as session:
        oldest = await session.scalar(select(func.min(ErasureRow.asked_at)).where(ErasureRow.due_at.is_not(None)))
        due = select(ErasureRow).where(ErasureRow.due_at <= now()).order_by(ErasureRow.due_at).limit(_AT_ONCE)
        erasures = (await session.scalars(due)).all() if oldest else ()
    OLDEST_SECONDS.set((now() - oldest).total_seconds() if oldest else 0)
    for erasure in erasures:
        rest = min(max((now() - erasure.asked_at) / 10, _AGAIN_AFTER), _LONGEST_REST)
        await _note(runtime, erasure, due_at=now() + rest)
        if waiting_rigs := await _erase(runtime, erasure):
            await _note(runtime, erasure, waiting_rigs=waiting_rigs)
        else:
            await _note(runtime, erasure, waiting_rigs=0, due_at=None, studio_id="", member_id="")
            await runtime.database.wipe_log()


async def erase_own_rows(runtime: Runtime, erasure: ErasureRow) -> None:
    """First, so that nobody can sign in or be recorded. Rigs stay until they have emptied their spools."""
    upkeep = Upkeep(runtime.database, runtime.blobs)
    await upkeep.erase_rows(erasure.studio_id, erasure.member_id, spare=[RigRow.__tablename__])


async def _erase(runtime: Runtime, erasure: ErasureRow) -> int:
    """How many rigs have yet to confirm."""
    studio_id, member_id = erasure.studio_id, erasure.member_id
    await erase_own_rows(runtime, erasure)
    if not member_id and now() - erasure.asked_at > _RIGS_GIVEN_UP_AFTER:
        await revoke_all(runtime, studio_id)
    others = upkeeps(runtime, Caller.service(studio_id), but=runtime.name)
    replies = await asyncio.gather(*(each.Erase(EraseRequest(member_id=member_id)) for each in others))
    await runtime.blobs.delete_folder(member_folder(studio_id, member_id) if member_id else studio_folder(studio_id))
    if member_id and not erasure.waiting_rigs:
        await _make_exports_anew(runtime, studio_id)
    waiting_rig_ids = {rig_id for reply in replies for rig_id in reply.waiting_rig_ids}
    if not member_id and not waiting_rig_ids:
        await revoke_all(runtime, studio_id)
        await Upkeep(runtime.database, runtime.blobs).erase_rows(studio_id, "")
        for subject in (subjects.event(studio_id, None, ANY), RigSubjects(studio_id, ANY).spooled):
            await streams.wipe_subject(runtime.link, subject)
    return len(waiting_rig_ids)


async def _make_exports_anew(runtime: Runtime, studio_id: str) -> None:
    """Others' exports may hold the member's data, or mention them."""
    async with runtime.database.locking(studio_id) as session:
        exports = (await session.scalars(select(ExportRow).filter_by(studio_id=studio_id))).all()
        for export in exports:
            export.attempt_id, export.due_at = new_id(), now() + _AGAIN_AFTER
    await runtime.blobs.delete_folder(export_folder(studio_id, ""))


async def _note(runtime: Runtime, erasure: ErasureRow, **values: object) -> None:
    unfinished = ErasureRow.erasure_id == erasure.erasure_id, ErasureRow.due_at.is_not(None)
    async with runtime.database.locking(erasure.studio_id) as session:
        await session.execute(update(ErasureRow).where(*unfinished).values(values))
