"""SignInService."""

from datetime import timedelta

from google.protobuf.empty_pb2 import Empty
from sqlalchemy import ColumnElement, and_, delete, or_, select, update

from eightcount_api.errors import ForbiddenError, NotFoundError, NotSignedInError
from eightcount_api.v1 import sign_ins_pb2 as pb
from eightcount_service.identity import Caller
from eightcount_service.paging import page
from eightcount_service.runtime import Runtime
from eightcount_service.tables import now
from eightcount_studio.people import access, audit, consent, links, passwords, roster
from eightcount_studio.people.attempts import guessing, network_of
from eightcount_studio.people.tokens import token_hash
from eightcount_studio.tables.people import MemberRow, SignInRow

_NOTE_USE_EVERY = timedelta(hours=1)
_WRONG = "That address and password do not match. Check them, or reset your password."


class SignIns:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime, self._database = runtime, runtime.database

    async def authenticate(self, request: pb.AuthenticateRequest, caller: Caller) -> pb.Identity:
        async with self._database.reading() as session:
            row, identity = await access.identify(session, token_hash(request.token))
        if now() - row.used_at > _NOTE_USE_EVERY:
            async with self._database.locking(row.studio_id) as session:
                await session.execute(
                    update(SignInRow).where(SignInRow.sign_in_id == row.sign_in_id).values(used_at=now())
                )
        return identity

    async def sign_in_with_password(self, request: pb.PasswordSignIn, caller: Caller) -> pb.SignedIn:
        members = await self._opened(roster.folded_email(request.email), request.password, network_of(caller.address))
        chosen = next((each for each in members if request.studio_id in ("", each.studio_id)), None)
        if not chosen:
            raise NotSignedInError(_WRONG)
        async with self._database.writing(chosen.studio_id, chosen.member_id) as session:
            member = await roster.member_of(session, chosen.member_id)
            # It may have been changed while it was being checked.
            if member.password_hash != chosen.password_hash:
                raise NotSignedInError(_WRONG)
            signed_in = await access.sign_in(session, member)
            for other in members:
                if other is not chosen:
                    name = (await roster.studio_of(session, other.studio_id)).name
                    signed_in.other_studios.add(studio_id=other.studio_id, name=name)
            return signed_in

    async def sign_in_with_link(self, request: pb.LinkSignIn, caller: Caller) -> pb.SignedIn:
        link = await links.find(self._runtime, caller, request.token, links.Kind.SIGN_IN)
        async with links.spending(self._runtime, link) as session:
            member = await roster.member_of(session, link.member_id) if link.studio_id else None
            return await access.sign_in(session, member)

    async def create_sign_in_link(self, request: pb.SignInLinkRequest, caller: Caller) -> pb.Link:
        async with self._database.writing(caller.studio_id, request.member_id) as session:
            member = None
            if caller.studio_id or request.member_id:
                member = await roster.visible(session, caller, request.member_id)
                roster.check_present(member)
                await audit.record(session, caller, "made a sign-in link", member.member_id)
            return links.issue(session, self._runtime.settings, links.Kind.SIGN_IN, member)

    async def sign_out(self, request: Empty, caller: Caller) -> Empty:
        async with self._database.locking(caller.studio_id) as session:
            await session.execute(delete(SignInRow).where(SignInRow.sign_in_id == caller.sign_in_id))
        return Empty()

    async def get_me(self, request: Empty, caller: Caller) -> pb.Me:
        known = ("sign_in_id", "studio_id", "role", "member_id", "child_ids", "suspended")
        async with self._database.reading() as session:
            kind = await access.kind_of(session, caller)
            me = pb.Me(identity=pb.Identity(kind=kind, **{name: getattr(caller, name) for name in known}))
            if caller.studio_id:
                studio = await roster.studio_of(session, caller.studio_id)
                me.studio_name, me.demo = studio.name, studio.demo
            family = [await roster.visible(session, caller, member_id) for member_id in caller.family_ids]
            if family:
                member, *children = await consent.described(session, family)
                me.member.CopyFrom(member)
                me.children.extend(children)
            return me

    async def list_sign_ins(self, request: pb.ListSignInsRequest, caller: Caller) -> pb.SignIns:
        query = select(SignInRow).where(_overseen_by(caller), SignInRow.expires_at > now())
        async with self._database.reading() as session:
            await access.check_own_sign_in(session, caller)
            keys = SignInRow.created_at, SignInRow.sign_in_id
            rows, token = await page(session, query, request, *keys, newest_first=True)
        names = ("sign_in_id", "kind", "device_name", "created_at", "used_at", "expires_at")
        shown = [
            pb.SignIn(current=row.sign_in_id == caller.sign_in_id, **{name: getattr(row, name) for name in names})
            for row in rows
        ]
        return pb.SignIns(sign_ins=shown, next_page_token=token)

    async def revoke_sign_in(self, request: pb.SignInLookup, caller: Caller) -> Empty:
        ending = delete(SignInRow).where(_overseen_by(caller), SignInRow.sign_in_id == request.sign_in_id)
        async with self._database.writing(caller.studio_id, caller.member_id) as session:
            await access.check_own_sign_in(session, caller)
            if not (kind := await session.scalar(ending.returning(SignInRow.kind))):
                raise NotFoundError("There is no such sign-in.")
            if kind == pb.SIGN_IN_KIND_SCREEN:
                await audit.record(session, caller, "signed a shared screen out")
        return Empty()

    async def change_password(self, request: pb.ChangePasswordRequest, caller: Caller) -> Empty:
        async with self._database.reading() as session:
            await access.check_own_sign_in(session, caller)
            before = await roster.visible(session, caller, caller.member_id)
        if before.password_hash:
            await passwords.confirm(self._runtime, before, request.current_password)
        password_hash = await passwords.hash_password(self._runtime, request.password, before.email)
        async with self._database.writing(caller.studio_id, caller.member_id) as session:
            member = await roster.visible(session, caller, caller.member_id)
            if (member.password_hash, member.role, member.removed_at) != (before.password_hash, before.role, None):
                raise ForbiddenError("Your account has just been changed. Sign in again.")
            member.password_hash = password_hash
            await access.end_sign_ins(session, member.member_id, but=caller.sign_in_id)
            await audit.record(session, caller, "changed their password", member.member_id)
        return Empty()

    async def _opened(self, email: str, password: str, network: str) -> list[MemberRow]:
        # What one limit refuses never reaches the next, so one client cannot use up an address's tries.
        async with (
            guessing(self._runtime, "password from a network", f"{network} {email}"),
            guessing(self._runtime, "passwords from a network", network, most=100),
            guessing(self._runtime, "password", email, most=100, minutes=60),
        ):
            async with self._database.reading() as session:
                candidates = (await session.scalars(roster.with_address(email))).all()
            if not (members := await passwords.opened_by(password, candidates)):
                raise NotSignedInError(_WRONG)
        return members


def _overseen_by(caller: Caller) -> ColumnElement[bool]:
    own = SignInRow.member_id == caller.member_id
    screens = SignInRow.kind == pb.SIGN_IN_KIND_SCREEN
    return and_(SignInRow.studio_id == caller.studio_id, or_(own, screens) if caller.teaches else own)
