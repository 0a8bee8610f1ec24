import pytest

from eightcount_api.errors import ForbiddenError, NotFoundError, NotNowError, NotSignedInError, TooOftenError
from eightcount_api.v1.members_pb2 import Consent
from eightcount_api.v1.options_pb2 import Role
from eightcount_api.v1.upkeep_pb2 import EraseRequest
from eightcount_api.v1.upkeep_pb2_grpc import UpkeepServiceStub
from eightcount_studio.tables.people import DeviceCodeRow, SignInRow
from tests.services.cast import new_studio
from tests.services.studio.people import PASSWORD, Desk


async def pin_for(desk, giver, dancer):
    return (await desk(giver, "ResetPin", member_id=dancer.member_id)).pin


async def switch(desk, token, dancer, pin=""):
    await desk(await desk.holder(token), "SwitchToDancer", member_id=dancer.member_id, pin=pin)
    return await desk.holder(token)


async def test_a_headset_signs_in_once_a_member_approves_its_code(either_stack):
    desk, cast = await Desk.open(either_stack)
    code = await desk(None, "CreateDeviceCode")
    with pytest.raises(NotNowError):
        await desk(None, "SignInWithDeviceCode", secret=code.secret)

    await desk(cast.classmate, "ApproveDeviceCode", code=code.code.lower().replace("-", " "), device_name="Headset")

    with pytest.raises(NotFoundError):
        await desk(cast.teacher, "ApproveDeviceCode", code=code.code)
    with pytest.raises(NotFoundError):
        await desk(None, "SignInWithDeviceCode", secret=code.code)
    headset = await desk.holder((await desk(None, "SignInWithDeviceCode", secret=code.secret)).token)
    assert (headset.role, headset.member_id) == (Role.ROLE_STUDENT, cast.classmate.member_id)
    assert [each.device_name for each in (await desk(headset, "ListSignIns")).sign_ins] == ["Headset"]

    late = await desk(None, "CreateDeviceCode")
    await desk.age(DeviceCodeRow.expires_at, minutes=10)
    with pytest.raises(NotFoundError):
        await desk(cast.classmate, "ApproveDeviceCode", code=late.code)
    with pytest.raises(NotFoundError):
        await desk(None, "SignInWithDeviceCode", secret=code.secret)


async def test_a_code_is_approved_only_for_whom_one_may_and_cannot_be_guessed(stack):
    desk, cast = await Desk.open(stack)
    code = (await desk(None, "CreateDeviceCode")).code
    with pytest.raises(ForbiddenError):
        await desk(cast.guardian, "ApproveDeviceCode", code=code, shared=True)
    for approver, dancer in ((cast.teacher, cast.child), (cast.guardian, cast.classmate)):
        with pytest.raises(NotFoundError):
            await desk(approver, "ApproveDeviceCode", code=code, child_id=dancer.member_id)
    for _ in range(10):
        with pytest.raises(NotFoundError):
            await desk(cast.classmate, "ApproveDeviceCode", code="AAAA-AAAA")
    with pytest.raises(TooOftenError):
        await desk(cast.classmate, "ApproveDeviceCode", code=code)
    await desk(cast.guardian, "ApproveDeviceCode", code=code, child_id=cast.child.member_id)


async def test_a_shared_screen_sees_names_and_switches_by_pin(either_stack):
    desk, cast = await Desk.open(either_stack)
    other = await new_studio(either_stack)
    token = await desk.device(cast.teacher, shared=True)
    screen = await desk.holder(token)
    assert (screen.role, screen.member_id) == (Role.ROLE_SCREEN, "")
    dancers = await desk.every(screen, "ListDancers", "dancers")
    assert [each.member_id for each in dancers] == [cast.child.member_id, cast.classmate.member_id]
    with pytest.raises(ForbiddenError):
        await desk(screen, "ListMembers")
    with pytest.raises(NotNowError, match="no PIN yet"):
        await switch(desk, token, cast.child)
    for outsider, pin in ((cast.teacher, ""), (other.child, await pin_for(desk, other.teacher, other.child))):
        with pytest.raises(NotFoundError):
            await switch(desk, token, outsider, pin)

    pin = await pin_for(desk, cast.teacher, cast.child)
    child = await switch(desk, token, cast.child, pin)
    assert (child.role, child.member_id) == (Role.ROLE_STUDENT, cast.child.member_id)
    await desk(child, "SwitchBack")
    assert await desk.holder(token) == screen

    await switch(desk, token, cast.child, pin)
    await desk.age(SignInRow.switched_at, hours=2)
    assert await desk.holder(token) == screen
    await switch(desk, token, cast.child, pin)
    await desk(cast.teacher, "RemoveMember", member_id=cast.child.member_id)
    assert await desk.holder(token) == screen
    await desk(cast.owner, "RevokeSignIn", sign_in_id=screen.sign_in_id)
    with pytest.raises(NotSignedInError):
        await desk.holder(token)


async def test_guessing_a_pin_locks_one_dancer_on_one_screen_until_a_teacher_resets_it(stack):
    desk, cast = await Desk.open(stack)
    screen, second = [await desk.device(cast.teacher, shared=True) for _ in range(2)]
    pin = await pin_for(desk, cast.teacher, cast.child)
    for _ in range(5):
        with pytest.raises(ForbiddenError):
            await switch(desk, screen, cast.child, "wrong")
    with pytest.raises(TooOftenError):
        await switch(desk, screen, cast.child, pin)

    await switch(desk, second, cast.child, pin)
    await switch(desk, screen, cast.classmate, await pin_for(desk, cast.teacher, cast.classmate))
    child = await switch(desk, screen, cast.child, await pin_for(desk, cast.teacher, cast.child))
    assert child.member_id == cast.child.member_id


async def test_a_pin_gives_no_lasting_hold_on_an_adults_account(stack):
    desk, cast = await Desk.open(stack)
    await desk.add(cast.teacher, guardian_ids=[cast.classmate.member_id])
    token = await desk.device(cast.teacher, shared=True)
    adult = await switch(desk, token, cast.classmate, await pin_for(desk, cast.teacher, cast.classmate))

    assert adult.child_ids == ()
    for method, fields in (
        ("SetConsent", {"member_id": adult.member_id, "consent": Consent(recording=True, training=True)}),
        ("ApproveDeviceCode", {"code": (await desk(None, "CreateDeviceCode")).code}),
        ("ChangePassword", {"password": PASSWORD}),
        ("ResetPin", {"member_id": adult.member_id}),
        ("ListSignIns", {}),
    ):
        with pytest.raises(ForbiddenError, match="shared sign-in"):
            await desk(adult, method, **fields)


async def test_a_child_on_a_guardians_device_cannot_consent_or_go_back_without_the_password(either_stack):
    desk, cast = await Desk.open(either_stack)
    sibling = await desk.add(cast.teacher, guardian_ids=[cast.guardian.member_id])
    token = await desk.join(cast.teacher, cast.guardian)
    guardian = await desk.holder(token)
    pin = await pin_for(desk, guardian, sibling)
    with pytest.raises(NotFoundError):
        await switch(desk, token, cast.classmate)

    child = await switch(desk, token, cast.child)

    assert (child.role, child.family_ids) == (Role.ROLE_STUDENT, (cast.child.member_id,))
    for method, fields in (
        ("SetConsent", {"member_id": child.member_id, "consent": Consent(training=True)}),
        ("SwitchBack", {}),
        ("SwitchToDancer", {"member_id": sibling.member_id}),
    ):
        with pytest.raises(ForbiddenError):
            await desk(child, method, **fields)
    await desk(await switch(desk, token, sibling, pin), "SwitchBack", password=PASSWORD)
    assert await desk.holder(token) == guardian


@pytest.mark.parametrize("how", ["unlinked", "removed", "erased"])
async def test_a_childs_device_never_falls_back_to_the_guardian(stack, how):
    desk, cast = await Desk.open(stack)
    token = await desk.device(cast.guardian, child_id=cast.child.member_id)
    with pytest.raises(NotNowError, match="they have none"):
        await desk(await desk.holder(token), "SwitchBack")

    if how == "erased":
        await stack.stub(UpkeepServiceStub, cast.service, "studio").Erase(EraseRequest(member_id=cast.child.member_id))
    else:
        await desk(cast.owner, "SetGuardians" if how == "unlinked" else "RemoveMember", member_id=cast.child.member_id)

    with pytest.raises(NotSignedInError):
        await desk.holder(token)
