"""Invitations, consent requests and sign-in cards for everyone who lacks one."""

import asyncio
from collections.abc import Callable, Iterable

from sqlalchemy import delete, select

from eightcount_api.errors import NotFoundError
from eightcount_api.v1 import roster_pb2 as pb
from eightcount_api.v1.options_pb2 import Role
from eightcount_service.identity import Caller
from eightcount_service.runtime import Runtime
from eightcount_studio.enrolment.census import Person, take_census
from eightcount_studio.enrolment.search import by_name
from eightcount_studio.enrolment.spelling import folded
from eightcount_studio.people import audit, links, roster
from eightcount_studio.people.attempts import limit_guessing
from eightcount_studio.people.devices import renew_pin
from eightcount_studio.people.links import Kind
from eightcount_studio.tables.people import LinkRow, MemberRow

_ROUNDS_AN_HOUR = 10
# Who gets a link, and on a consent request for which child.
_Addressee = tuple[Person, Person | None]


class Handouts:
    _runtime: Runtime

    async def invite_everyone(self, request: pb.LinksRequest, caller: Caller) -> pb.Slips:
        wanted = {pb.STANDING_NOT_INVITED, *([pb.STANDING_INVITED] if request.again else [])}
        return await self._send(caller, Kind.INVITE, "invited a member", wanted, lambda adult: [(adult, None)])

    async def request_every_consent(self, request: pb.LinksRequest, caller: Caller) -> pb.Slips:
        def guardians(child: Person) -> list[_Addressee]:
            return [(guardian, child) for guardian in child.guardians if not guardian.removed]

        wanted = {pb.STANDING_NOT_ASKED, *([pb.STANDING_ASKED] if request.again else [])}
        return await self._send(caller, Kind.CONSENT, "asked a guardian for consent", wanted, guardians)

    async def make_sign_in_cards(self, request: pb.CardsRequest, caller: Caller) -> pb.Cards:
        settings, chosen = self._runtime.settings, set(request.member_ids)
        async with self._runtime.database.writing(caller.studio_id, caller.member_id) as session:
            members = (await session.scalars(select(MemberRow).filter_by(studio_id=caller.studio_id))).all()
            if chosen - {each.member_id for each in members}:
                raise NotFoundError("There is no such member.")
            cards = [
                pb.Card(name=each.name, pin=await renew_pin(session, settings, caller, each))
                for each in sorted(members, key=lambda each: folded(each.name))
                if each.role == Role.ROLE_STUDENT and not each.removed_at
                if (not chosen or each.member_id in chosen) and (request.renew or not each.pin_hash)
            ]
        qr_code = await asyncio.to_thread(_qr_code, settings.public_url)
        return pb.Cards(cards=cards, url=settings.public_url, qr_code=qr_code)

    async def _send(
        self,
        caller: Caller,
        kind: Kind,
        action: str,
        wanted: set[pb.Standing.ValueType],
        addressees_of: Callable[[Person], list[_Addressee]],
    ) -> pb.Slips:
        settings, slips = self._runtime.settings, pb.Slips()
        await limit_guessing(self._runtime, f"{kind} for all", caller.studio_id, most=_ROUNDS_AN_HOUR, minutes=60)
        async with self._runtime.database.writing(caller.studio_id, caller.member_id) as session:
            people = (await take_census(session, caller.studio_id)).values()
            lacking = sorted((each for each in people if not wanted.isdisjoint(each.standings)), key=by_name)
            addressees = [to for each in lacking for to in addressees_of(each) if roster.manages(caller, to[0].role)]
            renewed = {(adult.member_id, child.member_id if child else "") for adult, child in addressees}
            earlier = await session.scalars(select(LinkRow).filter_by(studio_id=caller.studio_id, kind=kind))
            ended = [link.link_id for link in earlier if (link.member_id, link.child_id) in renewed]
            await session.execute(delete(LinkRow).where(LinkRow.link_id.in_(ended)))
            for adult, child in addressees:
                member = MemberRow(member_id=adult.member_id, studio_id=caller.studio_id)
                link = links.issue(session, settings, kind, member, child.member_id if child else "")
                await audit.record(session, caller, action, (child or adult).member_id)
                slip = pb.Slip(name=adult.name, email=adult.email, url=link.url, expires_at=link.expires_at)
                slip.child_name, slip.mailed = child.name if child else "", bool(settings.smtp_url and adult.email)
                slips.slips.append(slip)
        await asyncio.to_thread(_add_qr_codes, slips.slips)
        return slips


def _add_qr_codes(slips: Iterable[pb.Slip]) -> None:
    for slip in slips:
        if not slip.mailed:
            slip.qr_code = _qr_code(slip.url)


def _qr_code(url: str) -> str:
    import segno

    # Any mask can be read, and most of the time would go on choosing the best of eight.
    return segno.make_qr(url, error="m", mask=2).png_data_uri(scale=4)
