"""MemberService. Nothing here gives a caller more than their role already has."""

from collections.abc import Iterable

from google.protobuf.empty_pb2 import Empty
from sqlalchemy import delete, or_, select
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount_api.errors import ForbiddenError, InvalidError, NotNowError
from eightcount_api.ids import new_id
from eightcount_api.v1 import members_pb2 as pb
from eightcount_api.v1.options_pb2 import Role
from eightcount_service.database import Database
from eightcount_service.identity import Caller
from eightcount_service.journal import Change
from eightcount_service.paging import page
from eightcount_service.tables import now
from eightcount_studio.people import access, audit, consent, plans, roster
from eightcount_studio.tables.people import ConsentRow, GuardianshipRow, LinkRow, MemberRow, SignInRow
from eightcount_studio.tables.privacy import JournalRow

_ROLES: dict[int, str] = {
    Role.ROLE_OWNER: "an owner",
    Role.ROLE_TEACHER: "a teacher",
    Role.ROLE_STUDENT: "a student",
    Role.ROLE_GUARDIAN: "a guardian",
}


class Members:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def add_member(self, request: pb.AddMemberRequest, caller: Caller) -> pb.Member:
        minor = request.minor if request.HasField("minor") else request.role == Role.ROLE_STUDENT
        _check_standing(request.role, minor)
        roster.check_manages(caller, request.role)
        member = MemberRow(member_id=new_id(), studio_id=caller.studio_id, role=request.role, minor=minor)
        member.name, member.email = roster.clean_name(request.name), roster.clean_email(request.email)
        member.created_at = now()
        async with self._database.writing(caller.studio_id, caller.member_id, *request.guardian_ids) as session:
            await _check_room(session, member)
            await enrol(session, caller, member)
            await _link_guardians(session, caller, member, request.guardian_ids)
            return await _changed(session, member)

    async def get_member(self, request: pb.MemberRequest, caller: Caller) -> pb.Member:
        async with self._database.reading() as session:
            return await consent.describe(session, await roster.visible(session, caller, request.member_id))

    async def list_members(self, request: pb.ListMembersRequest, caller: Caller) -> pb.Members:
        query = select(MemberRow).where(MemberRow.studio_id == caller.studio_id)
        if not caller.sees_everyone:
            query = query.where(MemberRow.member_id.in_(caller.family_ids))
        if not request.with_removed:
            query = query.where(MemberRow.removed_at.is_(None))
        if request.role:
            query = query.where(MemberRow.role == request.role)
        async with self._database.reading() as session:
            rows, token = await page(session, query, request, MemberRow.created_at, MemberRow.member_id)
            return pb.Members(members=await consent.described(session, rows), next_page_token=token)

    async def change_member(self, request: pb.ChangeMemberRequest, caller: Caller) -> pb.Member:
        async with self._database.writing(caller.studio_id, caller.member_id, request.member_id) as session:
            member = await roster.managed(session, caller, request.member_id)
            if request.HasField("name") and (name := roster.clean_name(request.name)) != member.name:
                member.name = name
                await audit.record(session, caller, "changed a member's name", member.member_id)
            if request.HasField("email") and (email := roster.clean_email(request.email)) != member.email:
                await _change_email(session, caller, member, email)
            role, minor = request.role or member.role, request.minor if request.HasField("minor") else member.minor
            if (role, minor) != (member.role, member.minor):
                await _change_standing(session, caller, member, role, minor)
            return await _changed(session, member)

    async def set_guardians(self, request: pb.SetGuardiansRequest, caller: Caller) -> pb.Member:
        named = caller.member_id, request.member_id, *request.guardian_ids
        async with self._database.writing(caller.studio_id, *named) as session:
            child = await roster.managed(session, caller, request.member_id)
            await _link_guardians(session, caller, child, request.guardian_ids)
            return await consent.describe(session, child)

    async def remove_member(self, request: pb.MemberRequest, caller: Caller) -> pb.Member:
        async with self._database.writing(caller.studio_id, caller.member_id, request.member_id) as session:
            member = await roster.visible(session, caller, request.member_id)
            roster.check_manages(caller, member.role)
            if not member.removed_at:
                await roster.check_keeps_an_owner(session, member)
                await access.end_access(session, member)
                member.removed_at = now()
                session.add(JournalRow.of(Change.MEMBER_REMOVED, member.studio_id, member.member_id))
                await audit.record(session, caller, "removed a member", member.member_id)
            return await _changed(session, member)

    async def restore_member(self, request: pb.MemberRequest, caller: Caller) -> pb.Member:
        async with self._database.writing(caller.studio_id, caller.member_id, request.member_id) as session:
            member = await roster.visible(session, caller, request.member_id)
            roster.check_manages(caller, member.role)
            if member.removed_at:
                await _check_room(session, member)
                member.removed_at = None
                await audit.record(session, caller, "restored a member", member.member_id)
            return await _changed(session, member)

    async def set_consent(self, request: pb.SetConsentRequest, caller: Caller) -> pb.Member:
        async with self._database.writing(caller.studio_id, caller.member_id, request.member_id) as session:
            member = await roster.visible(session, caller, request.member_id)
            await access.check_own_sign_in(session, caller)
            await consent.answer(session, caller, member, request.consent, pb.CONSENT_WAY_SIGNED_IN)
            return await consent.describe(session, member)

    async def admit_dancer(self, request: pb.MemberRequest, caller: Caller) -> pb.Admission:
        async with self._database.reading() as session:
            return await consent.admit(session, await roster.visible(session, caller, request.member_id))

    async def list_training_consents(self, request: Empty, caller: Caller) -> pb.TrainingConsents:
        async with self._database.reading() as session:
            return pb.TrainingConsents(member_ids=await consent.consenting_to_training(session, caller.studio_id))


async def enrol(session: AsyncSession, caller: Caller, member: MemberRow) -> None:
    session.add(member)
    added = "a minor" if member.minor else f"an adult as {_ROLES[member.role]}"
    await audit.record(session, caller, f"added {added}", member.member_id)


async def _changed(session: AsyncSession, member: MemberRow) -> pb.Member:
    await plans.warn_owners(session, member.studio_id)
    return await consent.describe(session, member)


def _check_standing(role: int, minor: bool) -> None:
    if role not in _ROLES:
        raise InvalidError("`role` must be owner, teacher, student or guardian.")
    if minor and role != Role.ROLE_STUDENT:
        raise InvalidError("Only a student can be a minor.")


async def _check_room(session: AsyncSession, member: MemberRow) -> None:
    await _check_address_is_free(session, member.studio_id, member.email)
    if member.role == Role.ROLE_STUDENT:
        await plans.check_room_for_student(session, member.studio_id)


async def _check_address_is_free(session: AsyncSession, studio_id: str, email: str) -> None:
    if await session.scalar(roster.with_address(email).where(MemberRow.studio_id == studio_id)):
        raise NotNowError("Another member of this studio has that address. Use a different one; a child needs none.")


async def _change_email(session: AsyncSession, caller: Caller, member: MemberRow, email: str) -> None:
    await _check_address_is_free(session, member.studio_id, email)
    if member.member_id == caller.member_id:
        if not email:
            raise InvalidError("You sign in with your address, so it cannot be blank.")
        await session.execute(delete(LinkRow).where(LinkRow.member_id == member.member_id))
    elif member.email:
        # The old address may have been a stranger's, who accepted the invitation.
        await access.end_access(session, member)
    member.email = email
    await audit.record(session, caller, "changed a member's address", member.member_id)


async def _change_standing(session: AsyncSession, caller: Caller, member: MemberRow, role: int, minor: bool) -> None:
    if caller.role != Role.ROLE_OWNER:
        raise ForbiddenError("Only an owner changes a role, or whether someone is a minor. Ask the studio's owner.")
    _check_standing(role, minor)
    if role != member.role:
        await roster.check_keeps_an_owner(session, member)
        if role == Role.ROLE_STUDENT:
            await plans.check_room_for_student(session, member.studio_id)
        # A teacher may have held this member's links, which must not now open a higher role.
        if member.member_id != caller.member_id:
            await access.end_access(session, member)
        else:
            await access.end_sign_ins(session, member.member_id, but=caller.sign_in_id)
        member.role = role
        await audit.record(session, caller, f"made a member {_ROLES[role]}", member.member_id)
    if minor != member.minor:
        # An adult has no guardian, and a minor is nobody's.
        ties = or_(GuardianshipRow.child_id == member.member_id, GuardianshipRow.guardian_id == member.member_id)
        for tie in list(await session.scalars(select(GuardianshipRow).where(ties))):
            await unlink(session, tie.studio_id, tie.child_id, tie.guardian_id)
        member.minor = minor
        if minor:
            session.add(JournalRow.of(Change.MADE_MINOR, member.studio_id, member.member_id))
        await audit.record(
            session, caller, f"marked a member as {'a minor' if minor else 'an adult'}", member.member_id
        )


async def _link_guardians(session: AsyncSession, caller: Caller, child: MemberRow, wanted: Iterable[str]) -> None:
    before = set((await roster.guardians_of(session, [child.member_id]))[child.member_id])
    for guardian_id in before.symmetric_difference(wanted):
        # A teacher does not manage teachers, and so cannot name themselves.
        guardian = await roster.managed(session, caller, guardian_id)
        if guardian_id in before:
            await unlink(session, child.studio_id, child.member_id, guardian_id)
        elif guardian.minor or not child.minor:
            raise InvalidError("Only a minor has guardians, and each must be an adult.")
        else:
            session.add(GuardianshipRow(child_id=child.member_id, guardian_id=guardian_id, studio_id=child.studio_id))
        action = "unlinked a guardian" if guardian_id in before else "linked a guardian"
        await audit.record(session, caller, action, child.member_id)


async def unlink(session: AsyncSession, studio_id: str, child_id: str, guardian_id: str) -> None:
    session.add(JournalRow.of(Change.GUARDIAN_UNLINKED, studio_id, child_id, guardian_id))
    for table, child, guardian in (
        (GuardianshipRow, GuardianshipRow.child_id, GuardianshipRow.guardian_id),
        (LinkRow, LinkRow.child_id, LinkRow.member_id),
        (SignInRow, SignInRow.dancer_id, SignInRow.member_id),
        (ConsentRow, ConsentRow.member_id, ConsentRow.giver_id),
    ):
        await session.execute(delete(table).where(child == child_id, guardian == guardian_id))
