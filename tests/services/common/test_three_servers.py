"""NATS as the production values have it. `python -m drills.rolling` tries far more."""

import asyncio
import signal
from contextlib import ExitStack

from eightcount_api.errors import UnavailableError
from eightcount_api.ids import new_id
from eightcount_api.link import Credential, make_seed, public_key
from eightcount_api.subjects import RigSubjects
from eightcount_api.v1 import rigs_pb2
from eightcount_api.v1.rigs_pb2_grpc import RigServiceStub
from eightcount_service import streams
from eightcount_service.identity import Caller
from eightcount_service.ports import free_ports
from eightcount_service.runtime import patiently
from tests.servers import NatsServer
from tests.services.cast import new_studio
from tests.services.stack import Stack, eventually
from tests.services.studio.test_revocation import is_heard, is_turned_away, revoke


def three_servers(settings):
    """The first is at `nats_url`."""
    routes = [f"127.0.0.1:{port}" for port in free_ports(3)]
    urls = [settings.nats_url, *(f"nats://127.0.0.1:{port}" for port in free_ports(2))]
    return [
        NatsServer(settings.model_copy(update={"nats_url": url}), name=f"nats-{number}", cluster=route, routes=routes)
        for number, (url, route) in enumerate(zip(urls, routes, strict=True))
    ]


async def rig_at(stack, cast, servers):
    """Its subjects, and a link to each of these servers."""
    code = (await stack.stub(RigServiceStub, cast.teacher).AddRig(rigs_pb2.AddRigRequest(name="Rig"))).code
    request = rigs_pb2.PairRigRequest(code=code, public_key=public_key(seed := make_seed()))
    paired = await stack.stub(RigServiceStub, Caller.public(new_id())).PairRig(request)
    rig, credential = RigSubjects(paired.studio_id, paired.rig_id), Credential(paired.jwt, seed)
    return rig, [await stack.connect(credential, f"nats://127.0.0.1:{each.port}", inbox=rig.inbox) for each in servers]


async def is_worked_off(stack, rig, link):
    """A chunk of no take is stored in three copies, and then wiped."""

    async def spool():
        try:
            with stack.link.using_nats():
                return await stack.link.client.jetstream().stream_info(streams.SPOOL)
        except UnavailableError:
            return None

    before = await eventually(spool)
    assert before.config.num_replicas == 3
    await asyncio.wait_for(patiently(lambda: link.store(rig.chunk(new_id()), b"", {})), 60)

    async def is_wiped():
        return (now := await spool()) and now.state.last_seq > before.state.last_seq and not now.state.messages

    await eventually(is_wiped)


async def test_chunks_and_revocations_pass_through_three_servers_that_restart_and_reload(tmp_path, caplog):
    stack = Stack(tmp_path, nats_replicas=3)
    stack.nats, second, third = servers = three_servers(stack.settings)
    with ExitStack() as exits:
        async with stack:
            # One server alone can have no leader.
            await stack.start("studio", "progress")
            for server in (second, third):
                server.start()
                exits.callback(server.kill)
            cast = await new_studio(stack)
            (revoked, revoked_links), (rig, links) = [await rig_at(stack, cast, servers) for _ in range(2)]
            await is_worked_off(stack, rig, links[1])

            third.process.terminate()
            await asyncio.to_thread(third.process.wait)
            await revoke(stack, cast, revoked)
            await asyncio.gather(*map(is_turned_away, revoked_links[:2]))
            third.start()
            await asyncio.wait_for(is_turned_away(revoked_links[2]), 20)

            for server in servers:
                server.process.send_signal(signal.SIGHUP)
            await eventually(lambda: all("Reloaded server" in (each.store / "log").read_text() for each in servers))
            await asyncio.gather(*map(is_turned_away, revoked_links))
            for link in links:
                await is_heard(stack, rig, link)
                await is_worked_off(stack, rig, link)
    assert [record.message for record in caplog.records if record.levelname == "ERROR"] == []
