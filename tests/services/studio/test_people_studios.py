import asyncio

import pytest

from eightcount_api.errors import ForbiddenError, InvalidError, NotFoundError, NotNowError
from eightcount_api.ids import new_id
from eightcount_api.v1.options_pb2 import Role
from eightcount_api.v1.studios_pb2 import Plan
from eightcount_service.blobs import export_folder, member_folder, studio_folder
from eightcount_studio.people.plans import measure_storage
from eightcount_studio.tables.people import StudioRow
from tests.services.cast import OPERATOR, new_studio
from tests.services.stack import eventually
from tests.services.studio.people import PASSWORD, Desk, token_in


async def test_the_operator_pages_through_studios_and_sees_no_member(either_stack):
    desk, cast = await Desk.open(either_stack)
    others = [await new_studio(either_stack) for _ in range(2)]

    accounts = await desk.every(OPERATOR, "ListStudios", "accounts")

    assert [each.studio.studio_id for each in accounts] == [each.studio_id for each in (cast, *others)]
    assert (accounts[0].usage.seats, accounts[0].studio.retention_days, accounts[0].studio.video_days) == (2, 730, 14)
    assert not any(word in str(accounts) for word in ("@", "Owner", "Child", cast.owner.member_id))
    for method in ("ListMembers", "ListAuditEntries"):
        with pytest.raises(ForbiddenError):
            await desk(OPERATOR, method)


async def test_the_operator_invites_an_owner_again_only_until_they_accept(stack):
    desk, _ = await Desk.open(stack)
    first = await desk(OPERATOR, "CreateStudio", name="Studio", owner_name="Owner", owner_email="typo@example.org")
    studio_id = first.studio.studio_id
    second = await desk(OPERATOR, "InviteOwner", studio_id=studio_id, owner_email="owner@example.org")
    assert second.invitation_url.startswith(f"{stack.settings.public_url}/#invite=")

    with pytest.raises(NotFoundError):
        await desk(None, "ChoosePassword", token=token_in(first.invitation_url), password=PASSWORD)
    await desk(None, "ChoosePassword", token=token_in(second.invitation_url), password=PASSWORD)

    signed_in = await desk(None, "SignInWithPassword", email="owner@example.org", password=PASSWORD)
    assert (signed_in.identity.role, signed_in.identity.studio_id) == (Role.ROLE_OWNER, studio_id)
    assert (await desk(OPERATOR, "GetStudioAccount", studio_id=studio_id)).owner_accepted
    with pytest.raises(ForbiddenError, match="has accepted"):
        await desk(OPERATOR, "InviteOwner", studio_id=studio_id)
    with pytest.raises(ForbiddenError):
        await desk(OPERATOR, "CreateSignInLink", member_id=first.owner_id)


async def test_the_operators_copy_of_an_invitation_dies_when_the_owner_signs_in_another_way(stack):
    desk, cast = await Desk.open(stack)
    url = (await desk(OPERATOR, "InviteOwner", studio_id=cast.studio_id)).invitation_url
    await desk.token(cast.owner)
    with pytest.raises(NotFoundError):
        await desk(None, "ChoosePassword", token=token_in(url), password=PASSWORD)


async def test_a_suspended_studio_can_sign_in_but_not_change_or_record(stack):
    desk, cast = await Desk.open(stack)
    await desk(OPERATOR, "SuspendStudio", studio_id=cast.studio_id)
    token = await desk.token(cast.owner)
    owner = await desk.holder(token)

    assert (await desk(owner, "GetMe")).identity.suspended
    with pytest.raises(ForbiddenError, match="suspended"):
        await desk.add(owner)
    with pytest.raises(NotNowError, match="paused"):
        await desk(cast.service, "AdmitDancer", member_id=cast.child.member_id)

    await desk(OPERATOR, "ResumeStudio", studio_id=cast.studio_id)
    assert (await desk.add(await desk.holder(token))).member_id


async def test_seats_warn_from_80_percent_and_the_last_goes_to_one_of_several_at_once(either_stack):
    desk, cast = await Desk.open(either_stack)
    await desk(OPERATOR, "SetPlan", studio_id=cast.studio_id, plan=Plan(seats=5, storage_mb=10))
    await desk.add(cast.owner)
    assert not (await desk(cast.owner, "GetUsage")).warnings
    await desk.add(cast.owner)
    [warning] = (await desk(cast.owner, "GetUsage")).warnings
    assert "4 of its plan's 5 seats" in warning

    results = await asyncio.gather(*(desk.add(cast.owner) for _ in range(4)), return_exceptions=True)

    assert sum(isinstance(each, NotNowError) for each in results) == 3
    await desk.add(cast.owner, Role.ROLE_GUARDIAN)
    await desk(cast.service, "AdmitDancer", member_id=cast.child.member_id)
    with pytest.raises(NotNowError, match="5 seats"):
        await desk(cast.owner, "ChangeMember", member_id=cast.teacher.member_id, role=Role.ROLE_STUDENT)
    await desk(cast.owner, "RemoveMember", member_id=cast.child.member_id)
    await desk.add(cast.owner)
    with pytest.raises(NotNowError, match="5 seats"):
        await desk(cast.owner, "RestoreMember", member_id=cast.child.member_id)


async def test_a_revoked_rig_frees_its_place(stack):
    desk, cast = await Desk.open(stack)
    await desk(OPERATOR, "SetPlan", studio_id=cast.studio_id, plan=Plan(seats=9, rigs=1, storage_mb=10))
    rig = (await desk(cast.teacher, "AddRig", name="Rig")).rig
    with pytest.raises(NotNowError, match="no new rig"):
        await desk(cast.teacher, "AddRig", name="Rig")
    await desk(cast.teacher, "RevokeRig", rig_id=rig.rig_id)
    assert (await desk(cast.owner, "GetUsage")).rigs == 0


async def test_storage_is_measured_hourly_without_exports_and_blocks_only_lessons(either_stack):
    desk, cast = await Desk.open(either_stack)
    await desk(OPERATOR, "SetPlan", studio_id=cast.studio_id, plan=Plan(seats=9, storage_mb=1))

    async def measured():
        await measure_storage(desk.runtime)
        return (await desk(cast.owner, "GetUsage")).storage_mb

    await measured()
    for folder in (member_folder(cast.studio_id, cast.child.member_id), studio_folder(cast.studio_id)):
        await either_stack.blobs.put(f"{folder}/file", bytes(600_000))
    for folder in (export_folder(cast.studio_id, new_id()), studio_folder(new_id())):
        await either_stack.blobs.put(f"{folder}/file", bytes(100_000))
    assert await measured() == 0

    await desk.age(StudioRow.measure_at, hours=1)
    assert await eventually(measured) == 1.2
    with pytest.raises(NotNowError, match="no new lesson"):
        await desk(cast.teacher, "CreateLesson", title="Routine")
    await desk.add(cast.owner)
    await desk(cast.service, "AdmitDancer", member_id=cast.child.member_id)


async def test_the_audit_log_tells_the_owner_who_changed_what_and_names_nobody(either_stack):
    desk, cast = await Desk.open(either_stack)
    await new_studio(either_stack)
    studio = await desk(cast.owner, "ChangeStudio", name=" New  name ", video_days=7)
    await desk(cast.teacher, "ChangeMember", member_id=cast.child.member_id, name="Renamed")

    entries = await desk.every(cast.owner, "ListAuditEntries", "entries")

    assert (studio.name, studio.retention_days, studio.video_days) == ("New name", 730, 7)
    newest, oldest = entries[0], entries[-1]
    assert (newest.actor_id, newest.member_id) == (cast.teacher.member_id, cast.child.member_id)
    assert (newest.action, oldest.actor_role) == ("changed a member's name", Role.ROLE_OPERATOR)
    assert [each.action for each in entries].count("created the studio") == 1
    assert not any(word in str(entries) for word in ("Renamed", "Child", "@"))
    own = await desk.every(cast.owner, "ListAuditEntries", "entries", member_id=cast.teacher.member_id)
    assert [each.action for each in own] == ["changed a member's name", "added an adult as a teacher"]


async def test_bad_settings_and_page_tokens_are_refused(stack):
    desk, cast = await Desk.open(stack)
    for fields in ({"retention_days": 0}, {"video_days": 9999}, {"name": " "}):
        with pytest.raises(InvalidError):
            await desk(cast.owner, "ChangeStudio", **fields)
    for token in ("x", f"{'9' * 18}-{new_id()}"):
        with pytest.raises(InvalidError, match="page_token"):
            await desk(cast.owner, "ListMembers", page_token=token)
    assert not (await desk(cast.owner, "ListMembers", page_token=f"{'9' * 17}-{new_id()}")).members
    with pytest.raises(NotFoundError):
        await desk(OPERATOR, "SuspendStudio", studio_id=new_id())
