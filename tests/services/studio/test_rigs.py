import asyncio
from datetime import timedelta

import nkeys
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import event

from eightcount_api.errors import InvalidError, NotFoundError, NotNowError, TooOftenError
from eightcount_api.ids import new_id
from eightcount_api.link import make_seed, public_key
from eightcount_api.v1 import rigs_pb2 as pb
from eightcount_api.v1.bus_pb2 import RigCommand, RigHealth, RigReply
from eightcount_api.v1.rigs_pb2_grpc import RigServiceStub
from eightcount_service.identity import Caller
from eightcount_studio import rigs as rigs_part
from eightcount_studio.rigs import servicer
from eightcount_studio.rigs.pairing import check_public_key
from tests.services.cast import new_rig, new_studio
from tests.services.stack import eventually, files_holding, flushed


@pytest.fixture
async def cast(stack):
    await stack.start("studio")
    return await new_studio(stack)


def new_key():
    return public_key(make_seed())


async def add(stack, cast, name="Rig"):
    return await stack.stub(RigServiceStub, cast.teacher).AddRig(pb.AddRigRequest(name=name))


async def pair(stack, code, key, address=None):
    stranger = stack.stub(RigServiceStub, Caller.public(address or new_id()))
    return await stranger.PairRig(pb.PairRigRequest(code=code, public_key=key))


async def test_a_code_pairs_one_rig_however_it_is_typed_and_is_never_stored(stack, cast):
    added, key = await add(stack, cast), new_key()
    assert not added.rig.paired
    paired = await pair(stack, f" {added.code.lower().replace('-', ' ')}\n", key)
    assert (paired.studio_id, paired.rig_id) == (cast.studio_id, added.rig.rig_id)
    assert await pair(stack, added.code.replace("-", ""), key) == paired
    with pytest.raises(NotFoundError, match="wrong, used or expired"):
        await pair(stack, added.code, new_key())
    assert not files_holding(stack.settings.folder, added.code, added.code.replace("-", ""))


async def test_a_code_expires(stack, cast, monkeypatch):
    monkeypatch.setattr(servicer, "CODE_LASTS", timedelta(seconds=-1))
    with pytest.raises(NotFoundError):
        await pair(stack, (await add(stack, cast)).code, new_key())


async def test_guessing_codes_is_cut_off(stack, cast):
    code = (await add(stack, cast)).code
    for _ in range(10):
        with pytest.raises(NotFoundError):
            await pair(stack, "AAA-AAA-AAA", new_key(), "192.0.2.1")
    with pytest.raises(TooOftenError):
        await pair(stack, code, new_key(), "192.0.2.1")
    assert await pair(stack, code, new_key())


async def test_a_studio_gets_only_so_many_codes_a_day(stack, cast, monkeypatch):
    monkeypatch.setattr(servicer, "_CODES_A_DAY", 1)
    rig = pb.RigRequest(rig_id=(await add(stack, cast)).rig.rig_id)
    with pytest.raises(TooOftenError):
        await stack.stub(RigServiceStub, cast.owner).RenewPairingCode(rig)


@given(st.binary(min_size=32, max_size=32), st.integers(0, 55))
def test_only_a_whole_user_key_is_accepted(entropy, place):
    seed = make_seed(entropy)
    key = public_key(seed)
    check_public_key(key)
    mistyped = key[:place] + ("B" if key[place] == "A" else "A") + key[place + 1 :]
    account = public_key(make_seed(entropy, nkeys.PREFIX_BYTE_ACCOUNT))
    for wrong in (mistyped, account, seed, key.lower(), key[:place], f"{key}\n", "*"):
        with pytest.raises(InvalidError):
            check_public_key(wrong)


async def test_a_key_that_any_rig_has_or_had_cannot_be_paired(either_stack):
    stack = either_stack
    await stack.start("studio")
    cast, rival, key = await new_studio(stack), await new_studio(stack), new_key()
    first = await pair(stack, (await add(stack, cast)).code, key)
    code = (await add(stack, rival)).code
    with pytest.raises(InvalidError, match="in use or has been revoked"):
        await pair(stack, code, key)
    await stack.stub(RigServiceStub, cast.owner).RevokeRig(pb.RigRequest(rig_id=first.rig_id))
    with pytest.raises(InvalidError, match="in use or has been revoked"):
        await pair(stack, code, key)
    racers = await asyncio.gather(*(pair(stack, code, new_key()) for _ in range(4)), return_exceptions=True)
    assert sorted(type(each).__name__ for each in racers) == ["NotFoundError"] * 3 + ["RigCredential"]


async def test_rigs_are_listed_renamed_and_removed_by_their_own_studio_only(stack, cast):
    rigs = stack.stub(RigServiceStub, cast.teacher)
    old, new = await add(stack, cast, "Old"), await add(stack, cast, "New")
    one = pb.RigRequest(rig_id=old.rig.rig_id)
    renaming = pb.RenameRigRequest(rig_id=one.rig_id, name="Hall")

    rival = stack.stub(RigServiceStub, (await new_studio(stack)).owner)
    assert not (await rival.ListRigs(pb.ListRigsRequest())).rigs
    preview = pb.PreviewRequest(rig_id=one.rig_id, camera="left")
    calls = (rival.GetRig, rival.RevokeRig, rival.RenewPairingCode, rival.RenameRig, rival.PreviewCamera)
    for call, request in zip(calls, (one, one, one, renaming, preview), strict=True):
        with pytest.raises(NotFoundError):
            await call(request)

    await rigs.RenameRig(renaming)
    first = await rigs.ListRigs(pb.ListRigsRequest(page_size=1))
    second = await rigs.ListRigs(pb.ListRigsRequest(page_size=1, page_token=first.next_page_token))
    assert {rig.name for rig in (*first.rigs, *second.rigs)} == {"New", "Hall"}
    assert not second.next_page_token
    await rigs.RevokeRig(one)
    assert list((await rigs.ListRigs(pb.ListRigsRequest())).rigs) == [new.rig]
    with pytest.raises(NotFoundError):
        await rigs.GetRig(one)
    with pytest.raises(NotFoundError):
        await pair(stack, old.code, new_key())


async def test_a_teacher_sees_a_camera_and_its_picture_is_not_kept(stack, cast):
    rig, link = await new_rig(stack, cast)
    jpeg = b"\xff\xd8 the left camera"

    async def answer(message):
        is_left = RigCommand.FromString(message.data).preview.camera == "left"
        reply = RigReply(jpeg=jpeg) if is_left else RigReply(refusal="No such camera.")
        await link.tell(message.reply, reply.SerializeToString())

    def preview(camera):
        request = pb.PreviewRequest(rig_id=rig.rig_id, camera=camera)
        return stack.stub(RigServiceStub, cast.teacher).PreviewCamera(request)

    with pytest.raises(NotNowError, match="offline"):
        await preview("left")
    async with link.listening(rig.command, answer):
        await flushed(link)
        assert (await preview("left")).jpeg == jpeg
        with pytest.raises(NotNowError, match="No such camera"):
            await preview("right")
    assert not files_holding(stack.settings.folder, jpeg)


async def test_the_latest_health_is_shown_and_a_flood_of_it_is_not_written(stack, monkeypatch):
    monkeypatch.setattr(rigs_part, "SAVE_EVERY_S", 0.5)
    await stack.start("studio")
    cast = await new_studio(stack)
    rig, link = await new_rig(stack, cast)
    writes = []

    @event.listens_for(stack.runtimes["studio"].database.engine.sync_engine, "before_cursor_execute")
    def note(connection, cursor, statement, parameters, *_):
        if statement.startswith("UPDATE studio_rigs"):
            writes.append(str([bytes(each) for each in parameters if isinstance(each, bytes | memoryview)]))

    def shown():
        return stack.stub(RigServiceStub, cast.child).GetRig(pb.RigRequest(rig_id=rig.rig_id))

    assert not (await shown()).online
    for number in range(500):
        await link.tell(rig.health, RigHealth(agent_version=f"version {number}").SerializeToString())
    await eventually(lambda: any("version 499" in each for each in writes))
    assert (await shown()).online
    assert len(writes) < 20

    await stack.stop("studio")
    await stack.start("studio")
    assert (await shown()).health.agent_version == "version 499"
    await link.tell(rig.health, b"\xff not a health message")

    async def shows_no_health():
        return not (await shown()).HasField("health")

    await eventually(shows_no_health)
    monkeypatch.setattr(servicer, "OFFLINE_AFTER", timedelta(0))
    assert not (await shown()).online
