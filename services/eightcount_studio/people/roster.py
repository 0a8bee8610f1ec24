"""Finding studios and members, and who may manage whom."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from sqlalchemy import Select, select
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount_api.errors import ForbiddenError, InvalidError, NotFoundError, NotNowError
from eightcount_api.v1.options_pb2 import Role
from eightcount_service.identity import Caller
from eightcount_studio.tables.people import GuardianshipRow, MemberRow, StudioRow

# One plain address, with nothing that a mail header would read as a second one, a comment or an encoded word.
_ADDRESS = re.compile(r"(?!.*=\?)[\w!#$%&'*+/=?^`{|}~-]+(\.[\w!#$%&'*+/=?^`{|}~-]+)*@[\w-]+(\.[\w-]+)*")
_NO_SUCH_MEMBER = "There is no such member."


def clean_name(name: str) -> str:
    if not (name := " ".join(name.split())):
        raise InvalidError("A name cannot be blank.")
    return name


def folded_email(email: str) -> str:
    return unicodedata.normalize("NFC", email.strip().lower())


def clean_email(email: str) -> str:
    if (email := folded_email(email)) and not _ADDRESS.fullmatch(email):
        raise InvalidError("That is not an email address. Write one address, such as name@example.org.")
    return email


async def studio_of(session: AsyncSession, studio_id: str) -> StudioRow:
    if not (studio := await session.get(StudioRow, studio_id)):
        raise NotFoundError("There is no such studio.")
    return studio


async def member_of(session: AsyncSession, member_id: str) -> MemberRow:
    """For an id from one of our own rows. One from a request goes through `visible`."""
    if not (member := await session.get(MemberRow, member_id)):
        raise NotFoundError(_NO_SUCH_MEMBER)
    return member


def as_caller(member: MemberRow) -> Caller:
    return Caller(Role.ValueType(member.role), member.studio_id, member.member_id)


def present(studio_id: str) -> Select[MemberRow]:
    return select(MemberRow).where(MemberRow.studio_id == studio_id, MemberRow.removed_at.is_(None))


def with_address(email: str) -> Select[MemberRow]:
    """In every studio, oldest first."""
    found = MemberRow.email == email, MemberRow.email != "", MemberRow.removed_at.is_(None)
    return select(MemberRow).where(*found).order_by(MemberRow.created_at)


async def owners_of(session: AsyncSession, studio_id: str) -> list[MemberRow]:
    query = present(studio_id).where(MemberRow.role == Role.ROLE_OWNER).order_by(MemberRow.created_at)
    return list(await session.scalars(query))


async def visible(session: AsyncSession, caller: Caller, member_id: str) -> MemberRow:
    member = await member_of(session, member_id)
    if not caller.may_see(member.studio_id, member_id):
        raise NotFoundError(_NO_SUCH_MEMBER)
    return member


async def managed(session: AsyncSession, caller: Caller, member_id: str) -> MemberRow:
    """One who has not been removed, and whom these staff may change."""
    member = await visible(session, caller, member_id)
    check_manages(caller, member.role)
    check_present(member)
    return member


def manages(caller: Caller, role: int) -> bool:
    return caller.role == Role.ROLE_OWNER or role in (Role.ROLE_STUDENT, Role.ROLE_GUARDIAN)


def check_manages(caller: Caller, role: int) -> None:
    if not manages(caller, role):
        raise ForbiddenError("A teacher manages only students and guardians. Ask the studio's owner.")


def check_present(member: MemberRow) -> None:
    if member.removed_at:
        raise NotNowError("That member has been removed. Restore them first.")


async def check_keeps_an_owner(session: AsyncSession, leaving: MemberRow) -> None:
    """Before this member is removed, erased or given another role."""
    if leaving.role == Role.ROLE_OWNER and not leaving.removed_at:
        others = [owner for owner in await owners_of(session, leaving.studio_id) if owner is not leaving]
        if not any(owner.joined_at or not leaving.joined_at for owner in others):
            raise NotNowError("A studio needs an owner. Add another, and wait until they have signed in.")


async def guardians_of(session: AsyncSession, child_ids: Iterable[str]) -> defaultdict[str, list[str]]:
    """By child, leaving out those who have been removed."""
    query = (
        select(GuardianshipRow.child_id, GuardianshipRow.guardian_id)
        .join(MemberRow, MemberRow.member_id == GuardianshipRow.guardian_id)
        .where(GuardianshipRow.child_id.in_(child_ids), MemberRow.removed_at.is_(None))
        .order_by(MemberRow.created_at)
    )
    guardians = defaultdict(list)
    for child_id, guardian_id in await session.execute(query):
        guardians[child_id].append(guardian_id)
    return guardians


async def is_guardian(session: AsyncSession, guardian_id: str, child_id: str) -> bool:
    return guardian_id in (await guardians_of(session, [child_id]))[child_id]
