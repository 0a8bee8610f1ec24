import asyncio

import pytest

from eightcount_api.errors import ForbiddenError, InvalidError, NotFoundError, NotNowError, NotSignedInError
from eightcount_api.v1.options_pb2 import Role
from eightcount_service.identity import Caller
from tests.services.cast import new_studio
from tests.services.studio.people import PASSWORD, Desk


async def test_each_role_sees_only_whom_it_should(either_stack):
    desk, cast = await Desk.open(either_stack)
    other = await new_studio(either_stack)
    everyone = [cast.owner, cast.teacher, cast.guardian, cast.child, cast.classmate]
    views = {cast.teacher: everyone, cast.guardian: [cast.guardian, cast.child], cast.child: [cast.child]}

    for caller, seen in views.items():
        listed = await desk.every(caller, "ListMembers", "members")
        assert [each.member_id for each in listed] == [each.member_id for each in seen]
        for hidden in {*everyone, other.child} - {*seen}:
            with pytest.raises(NotFoundError):
                await desk(caller, "GetMember", member_id=hidden.member_id)

    assert len(await desk.every(cast.owner, "ListMembers", "members", role=Role.ROLE_STUDENT)) == 2
    me = await desk(await desk.holder(await desk.token(cast.guardian)), "GetMe")
    assert (me.member.member_id, me.member.joined) == (cast.guardian.member_id, True)
    assert [each.member_id for each in me.children] == [cast.child.member_id]


async def test_an_owner_reaches_no_member_of_another_studio(stack):
    desk, cast = await Desk.open(stack)
    other = await new_studio(stack)
    methods = "ChangeMember", "SetGuardians", "RemoveMember", "RestoreMember", "InviteMember", "CreatePasswordReset"
    for method in (*methods, "ResetPin"):
        with pytest.raises(NotFoundError):
            await desk(cast.owner, method, member_id=other.child.member_id)
    with pytest.raises(NotFoundError):
        await desk.add(cast.owner, guardian_ids=[other.guardian.member_id])
    with pytest.raises(NotFoundError):
        await desk(cast.service, "CreateSignInLink", member_id=other.owner.member_id)


async def test_a_teacher_has_no_way_up(stack):
    desk, cast = await Desk.open(stack)
    me, child = cast.teacher.member_id, cast.child.member_id
    refused = [
        ("AddMember", {"name": "New", "role": Role.ROLE_OWNER}),
        ("AddMember", {"name": "New", "role": Role.ROLE_TEACHER}),
        ("AddMember", {"name": "New", "role": Role.ROLE_STUDENT, "guardian_ids": [me]}),
        ("SetGuardians", {"member_id": child, "guardian_ids": [me]}),
        ("ChangeMember", {"member_id": me, "role": Role.ROLE_OWNER}),
        ("ChangeMember", {"member_id": child, "minor": False}),
        ("ChangeMember", {"member_id": cast.classmate.member_id, "minor": True}),
        ("ChangeMember", {"member_id": cast.guardian.member_id, "role": Role.ROLE_TEACHER}),
        ("ChangeMember", {"member_id": cast.owner.member_id, "email": "mine@example.org"}),
        ("RemoveMember", {"member_id": cast.owner.member_id}),
        ("InviteMember", {"member_id": cast.owner.member_id}),
        ("CreatePasswordReset", {"member_id": cast.owner.member_id}),
        ("CreatePasswordReset", {"member_id": (await desk.add(cast.owner, Role.ROLE_TEACHER)).member_id}),
    ]
    before = await desk(cast.owner, "ListMembers")
    for method, fields in refused:
        with pytest.raises(ForbiddenError):
            await desk(cast.teacher, method, **fields)
    assert await desk(cast.owner, "ListMembers") == before


async def test_what_a_teacher_got_for_a_guardian_does_not_open_them_once_promoted(stack):
    desk, cast = await Desk.open(stack)
    guardian = await desk.get(cast.guardian)
    token = await desk.join(cast.teacher, guardian)
    reset = await desk(cast.teacher, "CreatePasswordReset", member_id=guardian.member_id)

    await desk(cast.owner, "ChangeMember", member_id=guardian.member_id, role=Role.ROLE_OWNER)

    with pytest.raises(NotSignedInError):
        await desk.holder(token)
    with pytest.raises(NotSignedInError):
        await desk(None, "SignInWithPassword", email=guardian.email, password=PASSWORD)
    with pytest.raises(NotFoundError):
        await desk(None, "ChoosePassword", token=reset.token, password=PASSWORD)


async def test_a_studio_keeps_an_owner_who_can_sign_in(either_stack):
    desk, cast = await Desk.open(either_stack)
    await desk.token(cast.owner)
    added = await desk.add(cast.owner, Role.ROLE_OWNER, email="second@example.org")
    with pytest.raises(NotNowError, match="needs an owner"):
        await desk(cast.owner, "RemoveMember", member_id=cast.owner.member_id)
    with pytest.raises(NotNowError, match="needs an owner"):
        await desk(cast.owner, "ChangeMember", member_id=cast.owner.member_id, role=Role.ROLE_TEACHER)
    second = await desk.holder(await desk.join(cast.owner, added))

    pairs = (cast.owner, second), (second, cast.owner)
    await asyncio.gather(*(desk(a, "RemoveMember", member_id=b.member_id) for a, b in pairs), return_exceptions=True)

    assert len((await desk(cast.teacher, "ListMembers", role=Role.ROLE_OWNER)).members) == 1


async def test_removing_ends_sign_ins_and_recording_and_keeps_the_member(stack):
    desk, cast = await Desk.open(stack)
    token, member_id = await desk.token(cast.classmate), cast.classmate.member_id

    await desk(cast.teacher, "RemoveMember", member_id=member_id)

    with pytest.raises(NotSignedInError):
        await desk.holder(token)
    for method in ("AdmitDancer", "CreateSignInLink"):
        with pytest.raises(NotNowError):
            await desk(cast.service, method, member_id=member_id)
    assert len((await desk(cast.owner, "ListMembers")).members) == 4
    assert (await desk(cast.owner, "ListMembers", with_removed=True)).members[-1].removed
    await desk(cast.teacher, "RestoreMember", member_id=member_id)
    await desk(cast.service, "AdmitDancer", member_id=member_id)


async def test_correcting_an_address_shuts_out_whoever_had_the_wrong_one(stack):
    desk, cast = await Desk.open(stack)
    stranger = await desk.join(cast.teacher, cast.guardian)
    request = await desk(
        cast.teacher, "RequestConsent", member_id=cast.child.member_id, guardian_id=cast.guardian.member_id
    )

    changed = await desk(cast.teacher, "ChangeMember", member_id=cast.guardian.member_id, email=" Right@Example.org")

    assert (changed.email, changed.has_password) == ("right@example.org", False)
    with pytest.raises(NotSignedInError):
        await desk.holder(stranger)
    with pytest.raises(NotFoundError):
        await desk(None, "DescribeLink", token=request.token)


async def test_an_owner_who_changes_their_own_address_stays_signed_in(stack):
    desk, cast = await Desk.open(stack)
    token = await desk.join(cast.owner, cast.owner)
    await desk(await desk.holder(token), "ChangeMember", member_id=cast.owner.member_id, email="new@example.org")
    await desk.holder(token)
    assert (await desk(None, "SignInWithPassword", email="new@example.org", password=PASSWORD)).token


async def test_an_owner_may_make_a_teacher_the_guardian_of_their_own_child(stack):
    desk, cast = await Desk.open(stack)
    child = await desk.add(cast.owner, guardian_ids=[cast.teacher.member_id] * 2)
    assert (await desk.holder(await desk.token(cast.teacher))).child_ids == (child.member_id,)
    assert await desk.holder(await desk.token(Caller(Role.ROLE_STUDENT, cast.studio_id, child.member_id)))


async def test_members_that_make_no_sense_are_refused(stack):
    desk, cast = await Desk.open(stack)
    addresses = "nobody", "a@example.org, b@example.org", "a@example.org\nBcc: b@example.org", "A <a@example.org>"
    for fields in (
        *({"email": address} for address in addresses),
        {"role": Role.ROLE_OPERATOR},
        {"role": Role.ROLE_GUARDIAN, "minor": True},
        {"guardian_ids": [cast.child.member_id]},
        {"minor": False, "guardian_ids": [cast.guardian.member_id]},
    ):
        with pytest.raises(InvalidError):
            await desk.add(cast.owner, **fields)
    with pytest.raises(NotNowError, match="has that address"):
        await desk.add(cast.teacher, Role.ROLE_GUARDIAN, email=(await desk.get(cast.teacher)).email.upper())
    assert (await desk.add(cast.owner, email="o'neil+dance@école.example")).email == "o'neil+dance@école.example"
