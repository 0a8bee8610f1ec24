import shutil

import pytest

from eightcount_api.link import Credential, make_seed, public_key
from eightcount_api.v1 import rigs_pb2 as pb
from eightcount_api.v1.rigs_pb2_grpc import RigServiceStub
from eightcount_api.v1.upkeep_pb2 import EraseRequest
from eightcount_api.v1.upkeep_pb2_grpc import UpkeepServiceStub
from eightcount_service.identity import Caller
from eightcount_service.nats_accounts import UPDATE_CLAIMS, NatsAccounts
from eightcount_studio.rigs import revocations, revoke_all
from tests.servers import NatsServer
from tests.services.cast import new_rig, new_studio
from tests.services.stack import eventually, files_holding, flushed


@pytest.fixture
async def cast(stack):
    await stack.start("studio")
    return await new_studio(stack)


async def revoke(stack, cast, rig):
    await stack.stub(RigServiceStub, cast.teacher).RevokeRig(pb.RigRequest(rig_id=rig.rig_id))


async def is_turned_away(link):
    """By the server, when it dials again."""
    link.last_error = ""
    await eventually(lambda: not link.connected.is_set() and "authorization violation" in link.last_error.lower())


async def is_heard(stack, rig, link):
    heard = []

    async def hear(message):
        heard.append(message)

    async def speak():
        await link.tell(rig.health, b"")
        return heard

    async with stack.link.listening(rig.health, hear):
        await eventually(speak)


async def test_a_revoked_rig_is_dropped_and_stays_out_while_others_stay(stack, cast):
    (rig, link), (other, other_link) = await new_rig(stack, cast), await new_rig(stack, cast)
    others_connection = other_link.client
    await revoke(stack, cast, rig)
    await is_turned_away(link)
    await is_heard(stack, other, other_link)
    assert other_link.client is others_connection
    for asker, answerer, subject in ((other_link, stack.link, other.clock), (stack.link, other_link, other.command)):
        async with answerer.listening(subject, lambda message: message.respond(b"here")):
            await flushed(answerer)
            assert await asker.ask(subject) == b"here"

    await stack.stop("studio")
    stack.nats.kill()
    stack.nats.start()
    await is_turned_away(link)
    await is_heard(stack, other, other_link)


async def test_a_revocation_outlasts_an_outage_of_both_nats_and_the_service(stack, cast):
    rig, link = await new_rig(stack, cast)
    stack.nats.kill()
    await revoke(stack, cast, rig)
    await stack.stop("studio")
    stack.nats.start()
    await is_heard(stack, rig, link)
    await stack.start("studio")
    await is_turned_away(link)


async def test_an_erased_studios_rigs_stay_out_even_if_nats_loses_its_store(stack, cast, monkeypatch):
    _, link = await new_rig(stack, cast)
    other, other_link = await new_rig(stack, await new_studio(stack))
    await revoke_all(stack.runtimes["studio"], cast.studio_id)
    await stack.stub(UpkeepServiceStub, cast.service, "studio").Erase(EraseRequest())
    assert not files_holding(stack.settings.folder / "databases", cast.studio_id)
    await is_turned_away(link)

    monkeypatch.setattr(revocations, "_CHECK_EVERY_S", 3600)
    stack.nats.kill()
    shutil.rmtree(stack.nats.store)
    stack.nats = NatsServer(stack.settings)
    stack.nats.start()
    await is_turned_away(link)
    await is_heard(stack, other, other_link)


async def test_a_slower_replicas_stale_claims_are_mended(stack, cast):
    rig, link = await new_rig(stack, cast)
    await revoke(stack, cast, rig)
    await is_turned_away(link)
    accounts = NatsAccounts(stack.settings)
    replica = await stack.connect(accounts.system_credential())
    assert b'"code":200' in (await replica.ask(UPDATE_CLAIMS, accounts.rigs_claims([]).encode())).replace(b" ", b"")
    await is_turned_away(link)


async def test_pairing_a_rig_again_revokes_its_old_key(stack, cast):
    rig, old_link = await new_rig(stack, cast)
    renewed = await stack.stub(RigServiceStub, cast.teacher).RenewPairingCode(pb.RigRequest(rig_id=rig.rig_id))
    seed = make_seed()
    request = pb.PairRigRequest(code=renewed.code, public_key=public_key(seed))
    paired = await stack.stub(RigServiceStub, Caller.public()).PairRig(request)
    assert paired.rig_id == rig.rig_id
    await is_turned_away(old_link)
    await is_heard(stack, rig, await stack.connect(Credential(paired.jwt, seed), inbox=rig.inbox))
