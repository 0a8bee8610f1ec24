"""LinkService: invitations, password resets and consent requests.

A password belongs to one member of one studio, never to an address. So a link opens that member's account and no other.
"""

import asyncio

from google.protobuf.empty_pb2 import Empty

from eightcount_api.errors import InvalidError, NotNowError
from eightcount_api.v1 import members_pb2
from eightcount_api.v1 import sign_ins_pb2 as pb
from eightcount_service.identity import Caller
from eightcount_service.runtime import Runtime
from eightcount_studio.people import access, audit, consent, links, passwords, roster
from eightcount_studio.people.attempts import limit_guessing, network_of
from eightcount_studio.people.links import Kind
from eightcount_studio.people.tokens import token_hash
from eightcount_studio.tables.people import MemberRow

# Longer than making the links takes, so that the answer's timing does not tell whether there were any.
_FORGOTTEN_S = 0.3


class Invitations:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime, self._database, self._settings = runtime, runtime.database, runtime.settings

    async def invite_member(self, request: members_pb2.MemberRequest, caller: Caller) -> pb.Link:
        return await self._password_link(Kind.INVITE, request.member_id, caller, "invited a member")

    async def create_password_reset(self, request: members_pb2.MemberRequest, caller: Caller) -> pb.Link:
        return await self._password_link(Kind.RESET, request.member_id, caller, "made a link to reset a password")

    async def request_consent(self, request: pb.ConsentRequest, caller: Caller) -> pb.Link:
        await self._limit_links(caller, request.guardian_id)
        named = caller.member_id, request.member_id, request.guardian_id
        async with self._database.writing(caller.studio_id, *named) as session:
            child = await roster.managed(session, caller, request.member_id)
            guardian = await roster.managed(session, caller, request.guardian_id)
            if not await roster.is_guardian(session, guardian.member_id, child.member_id):
                raise InvalidError("That member is not this child's guardian. Link them first.")
            await audit.record(session, caller, "asked a guardian for consent", child.member_id)
            return await links.reissue(session, self._settings, Kind.CONSENT, guardian, child.member_id)

    async def forgot_password(self, request: pb.ForgotPasswordRequest, caller: Caller) -> Empty:
        if not self._settings.smtp_url:
            raise NotNowError("This service sends no mail. Ask your studio for a link to reset your password.")
        email, network = roster.clean_email(request.email), network_of(caller.address)
        await limit_guessing(self._runtime, "reset from a network", f"{network} {email}", most=3, minutes=60)
        await limit_guessing(self._runtime, "resets from a network", network, most=30, minutes=60)
        await limit_guessing(self._runtime, "reset", email, most=10, minutes=60)
        await asyncio.gather(self._mail_resets(email), asyncio.sleep(_FORGOTTEN_S))
        return Empty()

    async def describe_link(self, request: pb.LinkLookup, caller: Caller) -> pb.LinkDescription:
        link = await links.find(self._runtime, caller, request.token, Kind.INVITE, Kind.RESET, Kind.CONSENT)
        async with self._database.reading() as session:
            studio = await roster.studio_of(session, link.studio_id)
            member = await roster.member_of(session, link.member_id)
            description = pb.LinkDescription(kind=link.kind, studio_name=studio.name, member_name=member.name)
            if link.kind == Kind.CONSENT:
                child = await consent.describe(session, await roster.member_of(session, link.child_id))
                description.child_name = child.name
                description.consent.CopyFrom(child.consent)
                description.retention_days, description.video_days = studio.retention_days, studio.video_days
            else:
                description.email = member.email
            return description

    async def choose_password(self, request: pb.ChoosePasswordRequest, caller: Caller) -> pb.SignedIn:
        link = await links.find(self._runtime, caller, request.token, Kind.INVITE, Kind.RESET)
        async with self._database.reading() as session:
            email = (await roster.member_of(session, link.member_id)).email
        password_hash = await passwords.hash_password(self._runtime, request.password, email)
        way = "mailed" if link.mailed_hash == token_hash(request.token) else "copied"
        async with links.spending(self._runtime, link) as session:
            member = await roster.member_of(session, link.member_id)
            member.password_hash = password_hash
            await access.end_sign_ins(session, member.member_id)
            await audit.record(
                session, roster.as_caller(member), f"chose a password, by a {way} link", member.member_id
            )
            return await access.sign_in(session, member)

    async def answer_consent(self, request: pb.ConsentAnswer, caller: Caller) -> members_pb2.Consent:
        link = await links.find(self._runtime, caller, request.token, Kind.CONSENT)
        mailed = link.mailed_hash == token_hash(request.token)
        way = members_pb2.CONSENT_WAY_MAILED_LINK if mailed else members_pb2.CONSENT_WAY_COPIED_LINK
        async with links.spending(self._runtime, link) as session:
            guardian = await roster.member_of(session, link.member_id)
            child = await roster.member_of(session, link.child_id)
            await consent.answer(session, roster.as_caller(guardian), child, request.consent, way)
        return request.consent

    async def _password_link(self, kind: Kind, member_id: str, caller: Caller, action: str) -> pb.Link:
        await self._limit_links(caller, member_id)
        async with self._database.writing(caller.studio_id, caller.member_id, member_id) as session:
            member = await roster.managed(session, caller, member_id)
            if not member.email:
                raise NotNowError("That member has no email address to sign in with. Add one, or give them a PIN.")
            if kind == Kind.INVITE and member.password_hash:
                raise NotNowError("That member already has a password. If it is lost, make a link to reset it.")
            await audit.record(session, caller, action, member_id)
            return await links.reissue(session, self._settings, kind, member)

    async def _limit_links(self, caller: Caller, member_id: str) -> None:
        """Each one is a mail in somebody's inbox."""
        await limit_guessing(self._runtime, "links", f"{caller.member_id} {member_id}", most=20, minutes=60)

    async def _mail_resets(self, email: str) -> None:
        async with self._database.reading() as session:
            members = (await session.scalars(roster.with_address(email))).all()
        for found in members:
            async with self._database.locking(found.studio_id) as session:
                still = roster.with_address(email).where(MemberRow.member_id == found.member_id)
                # Earlier links stay good: a stranger must not be able to cancel the one that is being used.
                if member := await session.scalar(still):
                    links.issue(session, self._settings, Kind.RESET, member)
