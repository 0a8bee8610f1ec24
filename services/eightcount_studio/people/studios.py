"""StudioService: the operator's calls, and the owner's."""

from dataclasses import replace

from google.protobuf.empty_pb2 import Empty
from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount_api.errors import ForbiddenError
from eightcount_api.ids import new_id
from eightcount_api.v1 import studios_pb2 as pb
from eightcount_api.v1.options_pb2 import Role
from eightcount_service.identity import Caller
from eightcount_service.paging import page
from eightcount_service.runtime import Runtime
from eightcount_service.tables import now
from eightcount_studio.people import access, audit, links, plans, roster
from eightcount_studio.tables.people import MemberRow, StudioRow

_DEFAULTS = {"retention_days": 730, "video_days": 14}


class Studios:
    def __init__(self, runtime: Runtime) -> None:
        self._database, self._settings = runtime.database, runtime.settings

    async def create_studio(self, request: pb.CreateStudioRequest, caller: Caller) -> pb.NewStudio:
        common = {"studio_id": new_id(), "created_at": now()}
        studio = StudioRow(name=roster.clean_name(request.name), demo=request.demo, **_DEFAULTS, **common)
        _set_plan(studio, request.plan if request.HasField("plan") else plans.DEFAULT_PLAN)
        owner = MemberRow(member_id=new_id(), role=Role.ROLE_OWNER, minor=False, **common)
        owner.name, owner.email = roster.clean_name(request.owner_name), roster.clean_email(request.owner_email)
        async with self._database.writing(studio.studio_id) as session:
            session.add_all([studio, owner])
            await _record(session, caller, studio, "created the studio")
            return await self._invite(session, studio, owner)

    async def invite_owner(self, request: pb.InviteOwnerRequest, caller: Caller) -> pb.NewStudio:
        async with self._database.writing(request.studio_id) as session:
            studio = await roster.studio_of(session, request.studio_id)
            if studio.owner_accepted:
                raise ForbiddenError("The owner has accepted. They can reset their own password from the sign-in page.")
            owner, *_ = await roster.owners_of(session, studio.studio_id)
            owner.email = roster.clean_email(request.owner_email) or owner.email
            await access.end_access(session, owner)
            await _record(session, caller, studio, "invited the owner again")
            return await self._invite(session, studio, owner)

    async def list_studios(self, request: pb.ListStudiosRequest, caller: Caller) -> pb.StudioAccounts:
        async with self._database.reading() as session:
            rows, token = await page(session, select(StudioRow), request, StudioRow.created_at, StudioRow.studio_id)
            return pb.StudioAccounts(accounts=[await _account(session, row) for row in rows], next_page_token=token)

    async def get_studio_account(self, request: pb.StudioLookup, caller: Caller) -> pb.StudioAccount:
        async with self._database.reading() as session:
            return await _account(session, await roster.studio_of(session, request.studio_id))

    async def suspend_studio(self, request: pb.StudioLookup, caller: Caller) -> pb.StudioAccount:
        return await self._set_suspended(request.studio_id, caller, suspended=True)

    async def resume_studio(self, request: pb.StudioLookup, caller: Caller) -> pb.StudioAccount:
        return await self._set_suspended(request.studio_id, caller, suspended=False)

    async def set_plan(self, request: pb.SetPlanRequest, caller: Caller) -> pb.StudioAccount:
        plan = request.plan
        async with self._database.writing(request.studio_id) as session:
            studio = await roster.studio_of(session, request.studio_id)
            _set_plan(studio, plan)
            action = f"set the plan to {plan.seats} seats, {plan.rigs} rigs and {plan.storage_mb} MB"
            await _record(session, caller, studio, action)
            await plans.warn_owners(session, studio.studio_id)
            return await _account(session, studio)

    async def get_studio(self, request: Empty, caller: Caller) -> pb.Studio:
        async with self._database.reading() as session:
            return _message(await roster.studio_of(session, caller.studio_id))

    async def change_studio(self, request: pb.ChangeStudioRequest, caller: Caller) -> pb.Studio:
        async with self._database.writing(caller.studio_id, caller.member_id) as session:
            studio = await roster.studio_of(session, caller.studio_id)
            if request.HasField("name") and (name := roster.clean_name(request.name)) != studio.name:
                studio.name = name
                await audit.record(session, caller, "renamed the studio")
            if request.HasField("retention_days") and request.retention_days != studio.retention_days:
                studio.retention_days = request.retention_days
                await audit.record(session, caller, f"set takes to be kept for {studio.retention_days} days")
            if request.HasField("video_days") and request.video_days != studio.video_days:
                studio.video_days = request.video_days
                await audit.record(session, caller, f"set videos to be kept for {studio.video_days} days")
            return _message(studio)

    async def get_usage(self, request: Empty, caller: Caller) -> pb.Usage:
        async with self._database.reading() as session:
            return await plans.usage_of(session, await roster.studio_of(session, caller.studio_id))

    async def list_audit_entries(self, request: pb.ListAuditEntriesRequest, caller: Caller) -> pb.AuditEntries:
        async with self._database.reading() as session:
            return await audit.entries(session, caller.studio_id, request)

    async def record_audit_entry(self, request: pb.AuditReport, caller: Caller) -> Empty:
        async with self._database.writing(caller.studio_id) as session:
            actor = await roster.visible(session, caller, request.actor_id)
            if request.member_id:
                await roster.visible(session, caller, request.member_id)
            await audit.fold(session, roster.as_caller(actor), request.kind, request.action, request.member_id)
        return Empty()

    async def _invite(self, session: AsyncSession, studio: StudioRow, owner: MemberRow) -> pb.NewStudio:
        link = links.issue(session, self._settings, links.Kind.INVITE, owner)
        return pb.NewStudio(studio=_message(studio), owner_id=owner.member_id, invitation_url=link.url)

    async def _set_suspended(self, studio_id: str, caller: Caller, *, suspended: bool) -> pb.StudioAccount:
        async with self._database.writing(studio_id) as session:
            studio = await roster.studio_of(session, studio_id)
            if studio.suspended != suspended:
                studio.suspended = suspended
                await _record(session, caller, studio, "suspended the studio" if suspended else "resumed the studio")
            return await _account(session, studio)


async def _record(session: AsyncSession, operator: Caller, studio: StudioRow, action: str) -> None:
    await audit.record(session, replace(operator, studio_id=studio.studio_id), action)


def _set_plan(studio: StudioRow, plan: pb.Plan) -> None:
    studio.seats, studio.rigs, studio.storage_mb = plan.seats, plan.rigs, plan.storage_mb


async def _account(session: AsyncSession, studio: StudioRow) -> pb.StudioAccount:
    usage = await plans.usage_of(session, studio)
    return pb.StudioAccount(studio=_message(studio), usage=usage, owner_accepted=studio.owner_accepted)


def _message(studio: StudioRow) -> pb.Studio:
    names = ("studio_id", "name", "suspended", "demo", "retention_days", "video_days", "created_at")
    return pb.Studio(plan=plans.plan_of(studio), **{name: getattr(studio, name) for name in names})
