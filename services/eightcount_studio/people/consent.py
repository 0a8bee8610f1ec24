"""Whether a member may be recorded. A guardian answers for a minor, and an adult for themselves."""

from collections.abc import Sequence

from sqlalchemy import delete, select
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount_api.errors import ForbiddenError, NotNowError
from eightcount_api.v1 import members_pb2 as pb
from eightcount_service.identity import Caller
from eightcount_service.journal import Change
from eightcount_service.tables import now
from eightcount_studio.people import audit, roster
from eightcount_studio.tables.people import ConsentRow, LinkRow, MemberRow
from eightcount_studio.tables.privacy import JournalRow

_CHOICES = tuple(field.name for field in pb.Consent.DESCRIPTOR.fields)
WITHDRAWALS = {name: Change[f"NO_{name.upper()}"] for name in _CHOICES}
_WAYS = {
    pb.CONSENT_WAY_SIGNED_IN: "while signed in",
    pb.CONSENT_WAY_MAILED_LINK: "by a mailed link",
    pb.CONSENT_WAY_COPIED_LINK: "by a copied link",
}


async def described(session: AsyncSession, members: Sequence[MemberRow]) -> list[pb.Member]:
    """With their guardians, and the consent that counts now."""
    member_ids = [member.member_id for member in members]
    guardians = await roster.guardians_of(session, member_ids)
    rows = await session.scalars(select(ConsentRow).where(ConsentRow.member_id.in_(member_ids)))
    answers = {row.member_id: row for row in rows}
    return [_message(each, guardians[each.member_id], answers.get(each.member_id)) for each in members]


async def describe(session: AsyncSession, member: MemberRow) -> pb.Member:
    return (await described(session, [member]))[0]


async def answer(
    session: AsyncSession, giver: Caller, member: MemberRow, consent: pb.Consent, way: pb.ConsentWay.ValueType
) -> None:
    if member.minor and not await roster.is_guardian(session, giver.member_id, member.member_id):
        raise ForbiddenError("Only a parent or guardian can answer for a minor. Ask them to.")
    if not member.minor and giver.member_id != member.member_id:
        raise ForbiddenError("An adult answers for themselves. Ask them to.")
    choices = {name: getattr(consent, name) for name in _CHOICES}
    record = {"giver_id": giver.member_id, "way": way, "given_at": now()}
    await session.merge(ConsentRow(member_id=member.member_id, studio_id=member.studio_id, **choices, **record))
    refused = (change for name, change in WITHDRAWALS.items() if not choices[name])
    session.add_all(JournalRow.of(change, member.studio_id, member.member_id) for change in refused)
    # A request that is still lying around must not overturn this answer.
    asked = LinkRow.child_id == member.member_id, LinkRow.member_id == giver.member_id
    await session.execute(delete(LinkRow).where(*asked))
    allowed = ", ".join(name.replace("_", " ") for name in _CHOICES if choices[name]) or "nothing"
    await audit.record(session, giver, f"consented to {allowed}, {_WAYS[way]}", member.member_id)


async def admit(session: AsyncSession, member: MemberRow) -> pb.Admission:
    studio, dancer = await roster.studio_of(session, member.studio_id), await describe(session, member)
    if studio.suspended:
        raise NotNowError("Your studio is paused, so we cannot record you now. Ask your teacher.")
    if dancer.removed:
        raise NotNowError("You are not on the studio's list any more. Ask your teacher to put you back.")
    if dancer.consent.recording:
        return pb.Admission(keep_video=studio.video_days > 0 and dancer.consent.keeping_video)
    if not dancer.minor:
        raise NotNowError("You have turned recording off. Turn it on in your consent settings to be scored.")
    if dancer.HasField("consent_record"):
        raise NotNowError("Your parent or guardian has not said yes to recording you. Talk to them about it.")
    raise NotNowError("A parent or guardian has to say yes before we record you. Ask your teacher to send them a link.")


async def consenting_to_training(session: AsyncSession, studio_id: str) -> list[str]:
    """Those who have left are not trained on: they can no longer sign in to say no."""
    query = roster.present(studio_id).join(ConsentRow, ConsentRow.member_id == MemberRow.member_id)
    members = await described(session, (await session.scalars(query.where(ConsentRow.training))).all())
    return [member.member_id for member in members if member.consent.training]


def _message(member: MemberRow, guardian_ids: list[str], answered: ConsentRow | None) -> pb.Member:
    consent, record = pb.Consent(recording=not member.minor), None
    if answered and answered.giver_id in (guardian_ids if member.minor else [member.member_id]):
        consent = pb.Consent(**{name: getattr(answered, name) for name in _CHOICES})
        way = pb.ConsentWay.ValueType(answered.way)
        record = pb.ConsentRecord(giver_id=answered.giver_id, way=way, given_at=answered.given_at)
    return pb.Member(
        **{name: getattr(member, name) for name in ("member_id", "name", "role", "email", "minor")},
        guardian_ids=guardian_ids,
        consent=consent,
        consent_record=record,
        removed=bool(member.removed_at),
        joined=bool(member.joined_at),
        has_password=bool(member.password_hash),
        has_pin=bool(member.pin_hash),
    )
