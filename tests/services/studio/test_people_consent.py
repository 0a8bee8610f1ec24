import asyncio

import pytest

from eightcount_api.errors import ForbiddenError, InvalidError, NotFoundError, NotNowError
from eightcount_api.v1 import members_pb2 as pb
from eightcount_api.v1.options_pb2 import Role
from eightcount_api.v1.upkeep_pb2 import EraseRequest
from eightcount_api.v1.upkeep_pb2_grpc import UpkeepServiceStub
from eightcount_studio.tables.people import LinkRow
from tests.services.cast import set_consent
from tests.services.stack import files_holding
from tests.services.studio.people import PASSWORD, Desk


async def admit(desk, cast, dancer):
    return await desk(cast.service, "AdmitDancer", member_id=dancer.member_id)


async def test_only_a_guardian_answers_for_a_minor_and_only_an_adult_for_themselves(stack):
    desk, cast = await Desk.open(stack)
    newcomer = await desk.add(cast.teacher)
    assert (newcomer.minor, newcomer.consent) == (True, pb.Consent())
    assert (await desk.get(cast.classmate)).consent == pb.Consent(recording=True)
    with pytest.raises(NotNowError, match="Ask your teacher to send them a link"):
        await admit(desk, cast, newcomer)

    for giver, dancer in ((cast.owner, newcomer), (cast.child, cast.child), (cast.teacher, cast.classmate)):
        with pytest.raises(ForbiddenError):
            await set_consent(stack, giver, dancer, recording=True, training=True)
    with pytest.raises(NotFoundError):
        await set_consent(stack, cast.guardian, newcomer, recording=True)

    await set_consent(stack, cast.guardian, cast.child, recording=False)
    await set_consent(stack, cast.classmate, cast.classmate, recording=False)
    with pytest.raises(NotNowError, match="Talk to them"):
        await admit(desk, cast, cast.child)
    with pytest.raises(NotNowError, match="Turn it on"):
        await admit(desk, cast, cast.classmate)


async def test_training_and_keeping_video_are_separate_choices(either_stack):
    desk, cast = await Desk.open(either_stack)
    assert not (await desk(cast.service, "ListTrainingConsents")).member_ids
    await set_consent(either_stack, cast.guardian, cast.child, recording=True, keeping_video=True)
    await set_consent(either_stack, cast.classmate, cast.classmate, recording=True, training=True)

    await desk(cast.owner, "ChangeStudio", video_days=0)
    assert not (await admit(desk, cast, cast.child)).keep_video
    await desk(cast.owner, "ChangeStudio", video_days=14)
    assert (await admit(desk, cast, cast.child)).keep_video
    assert not (await admit(desk, cast, cast.classmate)).keep_video
    assert (await desk(cast.service, "ListTrainingConsents")).member_ids == [cast.classmate.member_id]
    await desk(cast.owner, "RemoveMember", member_id=cast.classmate.member_id)
    assert not (await desk(cast.service, "ListTrainingConsents")).member_ids


@pytest.mark.parametrize("how", ["unlinked", "removed", "erased"])
async def test_consent_ends_with_the_guardian_who_gave_it(stack, how):
    desk, cast = await Desk.open(stack)
    await set_consent(stack, cast.guardian, cast.child, recording=True, training=True)
    if how == "unlinked":
        await desk(cast.teacher, "SetGuardians", member_id=cast.child.member_id)
    elif how == "removed":
        await desk(cast.teacher, "RemoveMember", member_id=cast.guardian.member_id)
    else:
        await stack.stub(UpkeepServiceStub, cast.service, "studio").Erase(
            EraseRequest(member_id=cast.guardian.member_id)
        )

    with pytest.raises(NotNowError):
        await admit(desk, cast, cast.child)
    assert not (await desk(cast.service, "ListTrainingConsents")).member_ids


async def test_coming_of_age_ends_the_guardians_say_and_sight(stack):
    desk, cast = await Desk.open(stack)
    await set_consent(stack, cast.guardian, cast.child, recording=True, training=True)
    token = await desk.token(cast.guardian)

    adult = await desk(cast.owner, "ChangeMember", member_id=cast.child.member_id, minor=False)

    assert (adult.consent, adult.guardian_ids) == (pb.Consent(recording=True), [])
    assert (await desk.holder(token)).child_ids == ()
    await set_consent(stack, cast.child, cast.child, recording=True)
    assert not (await desk(cast.owner, "ChangeMember", member_id=cast.child.member_id, minor=True)).consent.recording


async def test_a_guardian_with_no_account_answers_once_by_a_link(either_stack):
    desk, cast = await Desk.open(either_stack)
    guardian = await desk.add(cast.teacher, Role.ROLE_GUARDIAN, name="Guardian")
    child = await desk.add(cast.teacher, name="Child", guardian_ids=[guardian.member_id])
    link = await desk(cast.teacher, "RequestConsent", member_id=child.member_id, guardian_id=guardian.member_id)

    asked = await desk(None, "DescribeLink", token=link.token)
    assert link.url.endswith(f"/#consent={link.token}")
    assert (asked.kind, asked.member_name, asked.child_name, asked.retention_days) == (
        "consent",
        "Guardian",
        "Child",
        730,
    )
    for method, fields in (("ChoosePassword", {"password": PASSWORD}), ("SignInWithLink", {})):
        with pytest.raises(NotFoundError):
            await desk(None, method, token=link.token, **fields)

    answers = [desk(None, "AnswerConsent", token=link.token, consent=pb.Consent(recording=True)) for _ in range(3)]
    assert sum(isinstance(each, NotFoundError) for each in await asyncio.gather(*answers, return_exceptions=True)) == 2
    await admit(desk, cast, child)
    record = (await desk(cast.owner, "GetMember", member_id=child.member_id)).consent_record
    assert (record.giver_id, record.way) == (guardian.member_id, pb.CONSENT_WAY_COPIED_LINK)


async def test_a_consent_link_expires_and_cannot_overturn_a_later_answer(stack):
    desk, cast = await Desk.open(stack)
    whose = {"member_id": cast.child.member_id, "guardian_id": cast.guardian.member_id}
    for end in (lambda: desk.age(LinkRow.expires_at, days=14), lambda: set_consent(stack, cast.guardian, cast.child)):
        link = await desk(cast.teacher, "RequestConsent", **whose)
        await end()
        with pytest.raises(NotFoundError, match="Ask for a new one"):
            await desk(None, "AnswerConsent", token=link.token, consent=pb.Consent(recording=True))
    with pytest.raises(InvalidError, match="not this child's guardian"):
        await desk(cast.teacher, "RequestConsent", **whose | {"guardian_id": cast.classmate.member_id})


async def test_no_secret_is_stored_and_erasure_leaves_nothing_of_a_family(stack):
    desk, cast = await Desk.open(stack)
    guardian, child = await desk.get(cast.guardian), await desk.get(cast.child)
    token = await desk.join(cast.teacher, guardian)
    link = await desk(cast.teacher, "RequestConsent", member_id=child.member_id, guardian_id=guardian.member_id)
    headset = await desk.device(await desk.holder(token), child_id=child.member_id)
    await desk(None, "SignInWithPassword", email=guardian.email, password=PASSWORD)
    assert not files_holding(stack.settings.folder, token, link.token, headset, PASSWORD)
    assert files_holding(stack.settings.folder, child.name)

    for member in (child, guardian):
        await stack.stub(UpkeepServiceStub, cast.service, "studio").Erase(EraseRequest(member_id=member.member_id))
        assert not files_holding(stack.settings.folder, member.member_id, member.name)
    assert not files_holding(stack.settings.folder, guardian.email)
