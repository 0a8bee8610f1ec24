"""Single-use links that expire."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta
from enum import StrEnum

from sqlalchemy import delete, or_, select
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount_api.errors import NotFoundError
from eightcount_api.ids import new_id
from eightcount_api.v1.sign_ins_pb2 import Link
from eightcount_service.identity import Caller
from eightcount_service.runtime import Runtime
from eightcount_service.settings import Settings
from eightcount_service.tables import now
from eightcount_studio.people.attempts import guessing, network_of
from eightcount_studio.people.tokens import keyed_hash, new_token, token_hash
from eightcount_studio.tables.people import LinkRow, MailRow, MemberRow


class Kind(StrEnum):
    INVITE = "invite"
    RESET = "reset"
    CONSENT = "consent"
    SIGN_IN = "sign-in"


_LIFETIMES = {
    Kind.INVITE: timedelta(days=14),
    Kind.RESET: timedelta(hours=24),
    Kind.CONSENT: timedelta(days=14),
    Kind.SIGN_IN: timedelta(hours=24),
}
_WRONG_LINKS = 50
_SPENT = "This link has been used, or has expired. Ask for a new one."


def issue(session: AsyncSession, settings: Settings, kind: Kind, member: MemberRow | None, child_id: str = "") -> Link:
    """With no member, for the operator. All but a sign-in link are also mailed."""
    token, link_id, expires_at = new_token(), new_id(), now() + _LIFETIMES[kind]
    whose = {"studio_id": member.studio_id if member else "", "member_id": member.member_id if member else ""}
    hashes = {"copied_hash": token_hash(token), "mailed_hash": token_hash(mailed_token(settings, link_id))}
    session.add(LinkRow(link_id=link_id, kind=kind, child_id=child_id, expires_at=expires_at, **whose, **hashes))
    if kind != Kind.SIGN_IN and settings.smtp_url:
        session.add(MailRow(mail_id=new_id(), link_id=link_id, **whose))
    return Link(url=url_of(settings, kind, token), token=token, expires_at=expires_at)


async def reissue(session: AsyncSession, settings: Settings, kind: Kind, member: MemberRow, child_id: str = "") -> Link:
    """The earlier links of this kind stop working, in case one went astray."""
    earlier = LinkRow.member_id == member.member_id, LinkRow.kind == kind, LinkRow.child_id == child_id
    await session.execute(delete(LinkRow).where(*earlier))
    return issue(session, settings, kind, member, child_id)


def mailed_token(settings: Settings, link_id: str) -> str:
    """Derived, so that a mail can wait and be retried with no token stored."""
    return keyed_hash(settings, "mailed link", link_id)


def url_of(settings: Settings, kind: str, token: str) -> str:
    return f"{settings.public_url.rstrip('/')}/#{kind}={token}"


async def find(runtime: Runtime, caller: Caller, token: str, *kinds: Kind) -> LinkRow:
    hashed = token_hash(token)
    held = or_(LinkRow.copied_hash == hashed, LinkRow.mailed_hash == hashed)
    query = select(LinkRow).where(held, LinkRow.kind.in_(kinds), LinkRow.expires_at > now())
    async with (
        guessing(runtime, "link", network_of(caller.address), most=_WRONG_LINKS),
        runtime.database.reading() as session,
    ):
        if not (link := await session.scalar(query)):
            raise NotFoundError(_SPENT)
    return link


@asynccontextmanager
async def spending(runtime: Runtime, link: LinkRow) -> AsyncIterator[AsyncSession]:
    """A transaction that only one holder of the link gets."""
    async with runtime.database.writing(link.studio_id, link.member_id, link.child_id) as session:
        if not await session.scalar(delete(LinkRow).where(LinkRow.link_id == link.link_id).returning(LinkRow.link_id)):
            raise NotFoundError(_SPENT)
        yield session
