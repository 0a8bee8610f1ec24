"""A studio's usage against its plan. A full plan blocks only new seats, rigs and lessons."""

from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import func, select, update
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount_api.errors import NotNowError
from eightcount_api.ids import new_id
from eightcount_api.v1 import studios_pb2 as pb
from eightcount_api.v1.options_pb2 import Role
from eightcount_service.blobs import export_folder, studio_folder
from eightcount_service.runtime import Runtime
from eightcount_service.tables import now
from eightcount_studio.people import roster
from eightcount_studio.tables import rigs
from eightcount_studio.tables.people import MailRow, MemberRow, StudioRow

DEFAULT_PLAN = pb.Plan(seats=100, rigs=4, storage_mb=20_000)
_WARNING_PERCENT = 80
_MB = 10**6
_MEASURE_EVERY = timedelta(hours=1)
# If a replica dies while it measures, another starts after this long.
_MEASURING = timedelta(minutes=5)
_WORDS = {
    "seats": ("seats", "student", "Remove a student who has left"),
    "rigs": ("rigs", "rig", "Remove a rig"),
    "storage": ("MB of storage", "lesson", "Keep takes or videos for less long"),
}


@dataclass(frozen=True, slots=True)
class _Limit:
    name: str
    used: float
    most: int

    @property
    def near(self) -> bool:
        return self.used > 0 and 100 * self.used >= _WARNING_PERCENT * self.most

    @property
    def warning(self) -> str:
        unit, blocked, remedy = _WORDS[self.name]
        effect = "so no new {} can be added" if self.used >= self.most else "and at the limit no new {} can be added"
        used = f"The studio uses {int(self.used):,} of its plan's {self.most:,} {unit}"
        return f"{used}, {effect.format(blocked)}. {remedy}, or ask for a larger plan."


async def check_room_for_student(session: AsyncSession, studio_id: str) -> None:
    await _check_room(session, studio_id, "seats")


async def check_room_for_rig(session: AsyncSession, studio_id: str) -> None:
    """In the transaction that then adds the rig."""
    studio = await _check_room(session, studio_id, "rigs")
    # The next round of measuring counts the new rig, and warns if need be.
    studio.measure_at = now()


async def check_room_for_lesson(session: AsyncSession, studio_id: str) -> None:
    await _check_room(session, studio_id, "storage")


def plan_of(studio: StudioRow) -> pb.Plan:
    return pb.Plan(seats=studio.seats, rigs=studio.rigs, storage_mb=studio.storage_mb)


async def usage_of(session: AsyncSession, studio: StudioRow) -> pb.Usage:
    seats, paired, storage = limits = await _limits(session, studio)
    warnings = [limit.warning for limit in limits if limit.near]
    return pb.Usage(
        plan=plan_of(studio), seats=int(seats.used), rigs=int(paired.used), storage_mb=storage.used, warnings=warnings
    )


async def warn_owners(session: AsyncSession, studio_id: str) -> None:
    """After usage or the plan has changed. One mail each time a limit comes near."""
    studio = await roster.studio_of(session, studio_id)
    near = [limit for limit in await _limits(session, studio) if limit.near]
    for limit in near:
        if limit.name not in studio.warned_limits.split():
            for owner in await roster.owners_of(session, studio_id):
                mail = MailRow(mail_id=new_id(), studio_id=studio_id, member_id=owner.member_id, warning=limit.warning)
                session.add(mail)
    studio.warned_limits = " ".join(limit.name for limit in near)


async def measure_storage(runtime: Runtime) -> None:
    """Of each studio that is due, and that no other replica has taken."""
    async with runtime.database.reading() as session:
        due = list(await session.scalars(select(StudioRow.studio_id).where(StudioRow.measure_at <= now())))
    for studio_id in due:
        claim = update(StudioRow).where(StudioRow.studio_id == studio_id, StudioRow.measure_at <= now())
        async with runtime.database.locking(studio_id) as session:
            claimed = await session.scalar(claim.values(measure_at=now() + _MEASURING).returning(StudioRow.studio_id))
        if claimed:
            await _measure(runtime, studio_id)


async def _measure(runtime: Runtime, studio_id: str) -> None:
    sizes = await runtime.blobs.sizes(studio_folder(studio_id))
    stored_bytes = sum(size for key, size in sizes.items() if not key.startswith(export_folder(studio_id, "")))
    async with runtime.database.locking(studio_id) as session:
        if studio := await session.get(StudioRow, studio_id):
            studio.stored_bytes, studio.measure_at = stored_bytes, now() + _MEASURE_EVERY
            await warn_owners(session, studio_id)


async def _check_room(session: AsyncSession, studio_id: str, name: str) -> StudioRow:
    studio = await roster.studio_of(session, studio_id)
    for limit in await _limits(session, studio):
        if limit.name == name and limit.used >= limit.most:
            raise NotNowError(limit.warning)
    return studio


async def _limits(session: AsyncSession, studio: StudioRow) -> list[_Limit]:
    students = roster.present(studio.studio_id).where(MemberRow.role == Role.ROLE_STUDENT)
    seats = await session.scalar(students.with_only_columns(func.count(MemberRow.member_id)))
    in_use = rigs.RigRow.studio_id == studio.studio_id, rigs.RigRow.revoked_at.is_(None)
    paired = await session.scalar(select(func.count()).where(*in_use))
    return [
        _Limit("seats", seats or 0, studio.seats),
        _Limit("rigs", paired or 0, studio.rigs),
        _Limit("storage", studio.stored_bytes / _MB, studio.storage_mb),
    ]
