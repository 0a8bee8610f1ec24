"""Brings a restored studio up to what its members have asked for since the backup."""

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount_api.subjects import Event
from eightcount_api.v1.options_pb2 import Role
from eightcount_service.database import Database
from eightcount_service.journal import Change, Later
from eightcount_service.tables import now
from eightcount_studio.people import access, consent, members
from eightcount_studio.privacy.erasures import new_erasure
from eightcount_studio.rigs.revocations import revoke
from eightcount_studio.tables import people, privacy
from eightcount_studio.tables.lessons import LessonRow
from eightcount_studio.tables.people import ConsentRow, GuardianshipRow, MemberRow
from eightcount_studio.tables.rigs import RevokedKeyRow, RigRow

# Any of these may have been ended or spent since. With no retention row, a studio's expired data goes at once.
NOT_BACKED_UP = {
    row.__tablename__
    for row in (
        *(people.SignInRow, people.LinkRow, people.MailRow, people.DeviceCodeRow, people.AttemptRow),
        *(privacy.ExportRow, privacy.RetentionRow),
    )
}


async def retire_keys(session: AsyncSession, later: Later) -> None:
    """Also those of rigs that the backup never knew."""
    for key in later.items[Change.KEY_RETIRED]:
        await session.merge(RevokedKeyRow(public_key=key))
        if rig := await session.scalar(select(RigRow).filter_by(public_key=key)):
            rig.public_key = None


async def catch_up(session: AsyncSession, studio_id: str, later: Later) -> set[str]:
    """Returns who is to be erased, with an empty id for the whole studio."""
    everyone = (await session.scalars(select(MemberRow).filter_by(studio_id=studio_id))).all()
    for member in everyone:
        await _restrict(session, member, later)
    for tie in (await session.scalars(select(GuardianshipRow).filter_by(studio_id=studio_id))).all():
        if later.has(Change.GUARDIAN_UNLINKED, studio_id, tie.child_id, tie.guardian_id):
            await members.unlink(session, studio_id, tie.child_id, tie.guardian_id)
    under_way = set(await session.scalars(select(privacy.ErasureRow.member_id).filter_by(studio_id=studio_id)))
    erased = {each for each in ("", *(it.member_id for it in everyone)) if later.has(Change.ERASED, studio_id, each)}
    for rig in (await session.scalars(select(RigRow).filter_by(studio_id=studio_id, revoked_at=None))).all():
        if later.has(Change.RIG_REMOVED, studio_id, rig.rig_id) or "" in erased | under_way:
            revoke(session, rig)
    # The running services then see to the rigs, NATS and SQLite's log.
    session.add_all(new_erasure(studio_id, member_id) for member_id in erased - under_way)
    await session.flush()
    return erased | under_way


async def keeping_video(session: AsyncSession, studio_id: str) -> dict[str, bool]:
    """For every member, whether their videos may be kept."""
    everyone = (await session.scalars(select(MemberRow).filter_by(studio_id=studio_id))).all()
    described = await consent.described(session, everyone)
    return {each.member_id: each.consent.recording and each.consent.keeping_video for each in described}


async def resume_lessons(database: Database, session: AsyncSession, studio_id: str) -> set[str]:
    """Returns the ids of all the studio's lessons."""
    query = select(LessonRow.lesson_id, LessonRow.queued_at).filter_by(studio_id=studio_id)
    lessons = (await session.execute(query)).all()
    for lesson_id, queued_at in lessons:
        if queued_at:
            await database.announce(session, studio_id, Event.LESSON_SUBMITTED, lesson_id)
    return {lesson_id for lesson_id, _ in lessons}


async def _restrict(session: AsyncSession, member: MemberRow, later: Later) -> None:
    whose = member.studio_id, member.member_id
    if later.has(Change.MEMBER_REMOVED, *whose):
        await access.end_access(session, member)
        member.removed_at = member.removed_at or now()
    if later.has(Change.MADE_MINOR, *whose):
        member.role, member.minor = Role.ROLE_STUDENT, True
    if not (withdrawn := [name for name, change in consent.WITHDRAWALS.items() if later.has(change, *whose)]):
        return
    answer = await session.get(ConsentRow, member.member_id)
    if not member.minor and (answer is None or answer.giver_id != member.member_id):
        # An adult is recorded until they say no, so their no needs an answer to stand in.
        usual = {"recording": True, "training": False, "keeping_video": False, "way": 0, "given_at": now()}
        answer = ConsentRow(member_id=member.member_id, studio_id=member.studio_id, giver_id=member.member_id, **usual)
        answer = await session.merge(answer)
    for name in withdrawn if answer else ():
        setattr(answer, name, False)
