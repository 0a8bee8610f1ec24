"""A sign-in's life: starting it, who it acts as, and ending it."""

from datetime import timedelta

from sqlalchemy import bindparam, delete, select, update
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount_api.errors import ForbiddenError, NotSignedInError
from eightcount_api.ids import new_id
from eightcount_api.v1 import sign_ins_pb2 as pb
from eightcount_api.v1.options_pb2 import Role
from eightcount_service.identity import Caller
from eightcount_service.tables import now
from eightcount_studio.people import roster
from eightcount_studio.people.tokens import new_token, token_hash
from eightcount_studio.tables.people import GuardianshipRow, LinkRow, MemberRow, SignInRow, StudioRow

LIFETIME = timedelta(days=30)
_OPERATORS_LIFETIME = timedelta(hours=12)
# A dancer who walks away from a shared screen does not stay on it for the next class.
_TURN_ON_A_SCREEN = timedelta(hours=2)
ENDED = "This sign-in has ended. Sign in again."
# A row for each child. Built once, since every request runs it.
_HOLDER = (
    select(SignInRow, MemberRow.role, StudioRow.suspended, GuardianshipRow.child_id)
    .outerjoin(MemberRow, MemberRow.member_id == SignInRow.member_id)
    .outerjoin(StudioRow, StudioRow.studio_id == SignInRow.studio_id)
    .outerjoin(GuardianshipRow, GuardianshipRow.guardian_id == SignInRow.member_id)
    .where(SignInRow.token_hash == bindparam("hashed_token"), SignInRow.expires_at > bindparam("now"))
)


def new_sign_in(studio_id: str, member_id: str, hashed_token: str) -> SignInRow:
    row = SignInRow(sign_in_id=new_id(), studio_id=studio_id, member_id=member_id, token_hash=hashed_token)
    row.kind, row.created_at, row.used_at = pb.SIGN_IN_KIND_OWN, now(), now()
    row.expires_at = now() + (LIFETIME if member_id else _OPERATORS_LIFETIME)
    return row


async def sign_in(session: AsyncSession, member: MemberRow | None) -> pb.SignedIn:
    """With no member, as the operator."""
    token = new_token()
    studio_id, member_id = (member.studio_id, member.member_id) if member else ("", "")
    session.add(new_sign_in(studio_id, member_id, token_hash(token)))
    if member:
        member.joined_at = member.joined_at or now()
        # The operator has seen an owner's invitation, so it must not outlast the owner's arrival by any door.
        await session.execute(delete(LinkRow).where(LinkRow.member_id == member_id, LinkRow.kind == "invite"))
        if member.role == Role.ROLE_OWNER:
            (await roster.studio_of(session, studio_id)).owner_accepted = True
    return await signed_in(session, token)


async def signed_in(session: AsyncSession, token: str) -> pb.SignedIn:
    row, identity = await identify(session, token_hash(token))
    return pb.SignedIn(token=token, expires_at=row.expires_at, identity=identity)


async def identify(session: AsyncSession, hashed_token: str) -> tuple[SignInRow, pb.Identity]:
    if not (found := (await session.execute(_HOLDER, {"hashed_token": hashed_token, "now": now()})).all()):
        raise NotSignedInError(ENDED)
    row, role, suspended, _ = found[0]
    child_ids = sorted(each.child_id for each in found if each.child_id)
    kind = pb.SignInKind.ValueType(row.kind)
    identity = pb.Identity(sign_in_id=row.sign_in_id, studio_id=row.studio_id, suspended=suspended, kind=kind)
    if row.kind == pb.SIGN_IN_KIND_OWN:
        identity.role = Role.ValueType(role) if row.studio_id else Role.ROLE_OPERATOR
        identity.member_id = row.member_id
        identity.child_ids.extend(child_ids)
    elif row.kind == pb.SIGN_IN_KIND_LENT and row.dancer_id not in child_ids:
        raise NotSignedInError(ENDED)
    elif row.dancer_id and (row.kind == pb.SIGN_IN_KIND_LENT or _in_turn(row)):
        identity.role, identity.member_id = Role.ROLE_STUDENT, row.dancer_id
    else:
        identity.role = Role.ROLE_SCREEN
    return row, identity


def _in_turn(screen: SignInRow) -> bool:
    return screen.switched_at is not None and now() < screen.switched_at + _TURN_ON_A_SCREEN


async def kind_of(session: AsyncSession, caller: Caller) -> pb.SignInKind.ValueType:
    kind = await session.scalar(select(SignInRow.kind).where(SignInRow.sign_in_id == caller.sign_in_id))
    return pb.SignInKind.ValueType(kind or pb.SIGN_IN_KIND_UNSPECIFIED)


async def check_own_sign_in(session: AsyncSession, caller: Caller) -> None:
    """A PIN or a guardian's device lets a dancer practise. It does not let them act for good in anyone's name."""
    if await kind_of(session, caller) in (pb.SIGN_IN_KIND_LENT, pb.SIGN_IN_KIND_SCREEN):
        raise ForbiddenError("This cannot be done on a shared sign-in. Use your own, or ask your parent or guardian.")


async def end_sign_ins(session: AsyncSession, member_id: str, *, but: str = "") -> None:
    """Also the links that would start another."""
    await session.execute(delete(SignInRow).where(SignInRow.member_id == member_id, SignInRow.sign_in_id != but))
    await session.execute(delete(LinkRow).where(LinkRow.member_id == member_id, LinkRow.kind != "consent"))


async def end_access(session: AsyncSession, member: MemberRow) -> None:
    """Nothing that was given out for this member works any more."""
    member.password_hash, member.pin_hash, member.joined_at = "", "", None
    await end_sign_ins(session, member.member_id)
    await session.execute(delete(LinkRow).where(LinkRow.member_id == member.member_id))
    dancing = SignInRow.studio_id == member.studio_id, SignInRow.dancer_id == member.member_id
    await session.execute(update(SignInRow).where(*dancing).values(dancer_id=None))
