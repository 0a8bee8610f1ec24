"""Who saw or changed what, for the owner to read."""

from datetime import UTC, timedelta

from sqlalchemy import or_, select
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount_api.ids import new_id
from eightcount_api.v1 import studios_pb2 as pb
from eightcount_service.identity import Caller
from eightcount_service.paging import page
from eightcount_service.tables import now
from eightcount_studio.tables.people import AuditRow, MemberRow

_FOLDED_WITHIN = timedelta(minutes=15)


async def record(session: AsyncSession, caller: Caller, action: str, member_id: str | None = None) -> None:
    """`action` is a few words, such as "removed a member". It outlives an erasure, so it must name nobody."""
    _add(session, _entry(caller, pb.AUDIT_KIND_CHANGE, action, member_id))


async def fold(session: AsyncSession, caller: Caller, kind: int, action: str, member_id: str) -> None:
    """As `record`, but a repeat joins the entry that it repeats."""
    entry = _entry(caller, kind, action, member_id)
    earlier = await session.scalar(select(AuditRow).filter_by(**entry).where(AuditRow.made_at > now() - _FOLDED_WITHIN))
    if earlier is None:
        _add(session, entry)
    elif kind == pb.AUDIT_KIND_CHANGE:
        earlier.times += 1


async def entries(session: AsyncSession, studio_id: str, request: pb.ListAuditEntriesRequest) -> pb.AuditEntries:
    query = select(AuditRow).where(AuditRow.studio_id == studio_id)
    if request.member_id:
        query = query.where(or_(AuditRow.actor_id == request.member_id, AuditRow.member_id == request.member_id))
    if request.kind:
        query = query.where(AuditRow.kind == request.kind)
    if request.HasField("before"):
        query = query.where(AuditRow.made_at < request.before.ToDatetime(UTC))
    rows, token = await page(session, query, request, AuditRow.made_at, AuditRow.entry_id, newest_first=True)
    fields = [field.name for field in pb.AuditEntry.DESCRIPTOR.fields]
    shown = [pb.AuditEntry(**{name: getattr(row, name) for name in fields}) for row in rows]
    named = MemberRow.member_id.in_({each for row in rows for each in (row.actor_id, row.member_id) if each})
    names = await session.execute(select(MemberRow.member_id, MemberRow.name).where(named))
    return pb.AuditEntries(entries=shown, next_page_token=token, names={row.member_id: row.name for row in names})


def _entry(caller: Caller, kind: int, action: str, member_id: str | None) -> dict[str, object]:
    actor = {"studio_id": caller.studio_id, "actor_id": caller.member_id or None, "actor_role": caller.role}
    return {**actor, "kind": kind, "action": action, "member_id": member_id or None}


def _add(session: AsyncSession, entry: dict[str, object]) -> None:
    session.add(AuditRow(entry_id=new_id(), made_at=now(), times=1, **entry))
