"""A whole studio's members, with how each stands. It reads plain columns, since ORM rows are slow by the thousand."""

from collections import defaultdict
from dataclasses import dataclass, field

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount_api.v1 import roster_pb2 as pb
from eightcount_api.v1.options_pb2 import Role
from eightcount_service.tables import now
from eightcount_studio.people.links import Kind
from eightcount_studio.tables.people import ConsentRow, GuardianshipRow, LinkRow, MemberRow


@dataclass(eq=False, slots=True)
class Person:
    member_id: str
    name: str
    email: str
    role: int
    minor: bool
    removed: bool = False
    joined: bool = False
    has_pin: bool = False
    guardians: list["Person"] = field(default_factory=list)  # removed ones too
    standings: list[pb.Standing.ValueType] = field(default_factory=list)


async def people_of(session: AsyncSession, studio_id: str) -> dict[str, Person]:
    """By id, without standings."""
    columns = MemberRow.member_id, MemberRow.name, MemberRow.email, MemberRow.role, MemberRow.minor
    flags = MemberRow.removed_at.is_not(None), MemberRow.joined_at.is_not(None), MemberRow.pin_hash != ""
    rows = await session.execute(select(*columns, *flags).where(MemberRow.studio_id == studio_id))
    people = {row[0]: Person(*row) for row in rows}
    ties = select(GuardianshipRow.child_id, GuardianshipRow.guardian_id).filter_by(studio_id=studio_id)
    for child_id, guardian_id in await session.execute(ties):
        if child_id in people and guardian_id in people:
            people[child_id].guardians.append(people[guardian_id])
    return people


async def take_census(session: AsyncSession, studio_id: str) -> dict[str, Person]:
    people = await people_of(session, studio_id)
    given = select(ConsentRow.member_id, ConsentRow.giver_id, ConsentRow.recording).filter_by(studio_id=studio_id)
    answers = {(child_id, giver_id): agreed for child_id, giver_id, agreed in await session.execute(given)}
    out = select(LinkRow.kind, LinkRow.member_id, LinkRow.child_id).filter_by(studio_id=studio_id)
    links = defaultdict(set)
    for kind, member_id, child_id in await session.execute(out.where(LinkRow.expires_at > now())):
        links[kind].add((child_id, member_id))
    for person in people.values():
        if person.removed:
            person.standings.append(pb.STANDING_REMOVED)
            continue
        if person.minor:
            person.standings += pb.STANDING_MINOR, _consent_standing(person, answers, links[Kind.CONSENT])
        elif person.email and not person.joined:
            is_invited = ("", person.member_id) in links[Kind.INVITE]
            person.standings.append(pb.STANDING_INVITED if is_invited else pb.STANDING_NOT_INVITED)
        if person.role == Role.ROLE_STUDENT and not person.has_pin:
            person.standings.append(pb.STANDING_NO_PIN)
    return people


def _consent_standing(
    child: Person, answers: dict[tuple[str, str | None], bool], asked: set[tuple[str, str]]
) -> pb.Standing.ValueType:
    ties = [(child.member_id, guardian.member_id) for guardian in child.guardians if not guardian.removed]
    for tie in ties:
        if tie in answers:
            return pb.STANDING_AGREED if answers[tie] else pb.STANDING_REFUSED
    if not ties:
        return pb.STANDING_NO_GUARDIAN
    return pb.STANDING_NOT_ASKED if asked.isdisjoint(ties) else pb.STANDING_ASKED
