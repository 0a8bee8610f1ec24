"""Finding members. Names are compared here, since SQLite and Postgres disagree on case, accents and order."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from sqlalchemy import select

from eightcount_api.errors import InvalidError
from eightcount_api.v1 import roster_pb2 as pb
from eightcount_service.identity import Caller
from eightcount_service.runtime import Runtime
from eightcount_studio.enrolment.census import Person, take_census
from eightcount_studio.enrolment.spelling import folded
from eightcount_studio.people import consent, roster
from eightcount_studio.tables.people import MemberRow

_USUAL_SIZE = 50


class Search:
    _runtime: Runtime

    async def search_roster(self, request: pb.RosterSearch, caller: Caller) -> pb.RosterPage:
        async with self._runtime.database.reading() as session:
            if request.member_id:
                await roster.visible(session, caller, request.member_id)
            people = await take_census(session, caller.studio_id)
            found = _matching(people.values(), request)
            shown, token = _page(found, people, request)
            rows = await session.scalars(select(MemberRow).where(MemberRow.member_id.in_(shown)))
            members = {each.member_id: each for each in await consent.described(session, rows.all())}
        children = defaultdict(list)
        for child in people.values():
            for guardian in child.guardians:
                children[guardian.member_id].append(child)
        counts = Counter(standing for person in people.values() for standing in person.standings)
        return pb.RosterPage(
            members=[
                pb.RosterMember(
                    member=members[each],
                    standings=people[each].standings,
                    guardians=_relatives(people[each].guardians),
                    children=_relatives(children[each]),
                )
                for each in shown
                if each in members
            ],
            next_page_token=token,
            found=len(found),
            counts=[pb.StandingCount(standing=standing, members=count) for standing, count in sorted(counts.items())],
            mails=bool(self._runtime.settings.smtp_url),
        )


def by_name(person: Person) -> tuple[str, str]:
    return folded(person.name), person.member_id


def _matching(people: Iterable[Person], request: pb.RosterSearch) -> list[Person]:
    if request.member_id:
        return [each for each in people if each.member_id == request.member_id]
    words, role, standing = folded(request.text).split(), request.role, request.standing
    return [
        each
        for each in people
        if (standing in each.standings if standing else not each.removed)
        and (not role or each.role == role)
        and all(word in folded(f"{each.name} {each.email}") for word in words)
    ]


def _page(found: list[Person], people: dict[str, Person], request: pb.RosterSearch) -> tuple[list[str], str]:
    """Its members' ids, and the next token. That is the last member's id, so that no name goes into an address."""
    keys = sorted(map(by_name, found))
    if request.page_token:
        if request.page_token not in people:
            raise InvalidError("`page_token` is not one that this list gave. Start again without it.")
        last = by_name(people[request.page_token])
        keys = [key for key in keys if key > last]
    ids = [member_id for _, member_id in keys[: request.page_size or _USUAL_SIZE]]
    return ids, ids[-1] if len(keys) > len(ids) else ""


def _relatives(people: Iterable[Person]) -> list[pb.Relative]:
    present = sorted((each for each in people if not each.removed), key=by_name)
    return [pb.Relative(member_id=each.member_id, name=each.name, email=each.email) for each in present]
