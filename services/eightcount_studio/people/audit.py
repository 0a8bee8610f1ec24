"""Who changed what, for the owner to read."""

from sqlalchemy import or_, select
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount_api.ids import new_id
from eightcount_api.v1 import studios_pb2 as pb
from eightcount_service.identity import Caller
from eightcount_service.paging import page
from eightcount_service.tables import now
from eightcount_studio.tables.people import AuditRow


async def record(session: AsyncSession, caller: Caller, action: str, member_id: str | None = None) -> None:
    """`action` is a few words, such as "removed a member". It outlives an erasure, so it must name nobody."""
    row = AuditRow(entry_id=new_id(), studio_id=caller.studio_id, action=action, made_at=now())
    row.actor_id, row.actor_role, row.member_id = caller.member_id or None, caller.role, member_id or None
    session.add(row)


async def entries(session: AsyncSession, studio_id: str, request: pb.ListAuditEntriesRequest) -> pb.AuditEntries:
    query = select(AuditRow).where(AuditRow.studio_id == studio_id)
    if request.member_id:
        query = query.where(or_(AuditRow.actor_id == request.member_id, AuditRow.member_id == request.member_id))
    rows, token = await page(session, query, request, AuditRow.made_at, AuditRow.entry_id, newest_first=True)
    names = [field.name for field in pb.AuditEntry.DESCRIPTOR.fields]
    shown = [pb.AuditEntry(**{name: getattr(row, name) for name in names}) for row in rows]
    return pb.AuditEntries(entries=shown, next_page_token=token)
