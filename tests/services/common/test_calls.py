"""gRPC's own limits and failures, as the services see them."""

import asyncio
import os
import subprocess
import sys
from contextlib import AsyncExitStack, aclosing, suppress
from pathlib import Path

import grpc
import pytest

from eightcount_api.errors import InvalidError, NotNowError, UnavailableError
from eightcount_api.ids import new_id
from eightcount_api.v1 import progress_pb2 as pb
from eightcount_api.v1.progress_pb2_grpc import TakeServiceStub, TakeWorkServiceStub
from eightcount_service import rpc
from eightcount_service.identity import Caller
from eightcount_service.settings import Settings
from tests.services.proxy import Proxy

TAKE, CALLER = pb.TakeRequest(take_id=new_id()), Caller.service(new_id())


class Line:
    """A server of TakeService alone, whose GetTake does what `answer` does, behind a network that can be cut."""

    async def get_take(self, request, caller):
        return await self.answer()

    async def answer(self):
        return pb.Take()

    async def ask(self):
        return await self.peers.stub(TakeServiceStub, CALLER).GetTake(TAKE)


@pytest.fixture
async def line(tmp_path, monkeypatch):
    hurried = [(name, 200 if "keepalive_time_" in name else value) for name, value in rpc.CHANNEL_OPTIONS]
    monkeypatch.setattr(rpc, "CHANNEL_OPTIONS", [(name, 2000 if "timeout" in name else it) for name, it in hurried])
    line, settings = Line(), Settings(secret="s" * 32, folder=tmp_path)
    server = grpc.aio.server(handlers=[rpc.handlers("TakeService", line, settings)], options=rpc.SERVER_OPTIONS)
    port = server.add_insecure_port("127.0.0.1:0")
    await server.start()
    async with AsyncExitStack() as exits:
        exits.push_async_callback(server.stop, 0)
        line.network = await exits.enter_async_context(Proxy(f"http://127.0.0.1:{port}"))
        settings = settings.model_copy(update={"peers": {"progress": line.network.url.removeprefix("http://")}})
        line.peers = await exits.enter_async_context(aclosing(rpc.Peers(settings)))
        yield line


async def test_a_slow_call_keeps_its_connection_and_a_dead_machine_loses_it(line):
    line.answer = lambda: asyncio.sleep(1.5, pb.Take(failure="slow"))
    assert (await line.ask()).failure == "slow"
    line.network.passing.clear()
    with pytest.raises(UnavailableError):
        await line.ask()
    channel = line.peers.channels["progress"]
    with suppress(TimeoutError):
        await asyncio.wait_for(channel.wait_for_state_change(grpc.ChannelConnectivity.READY), 2)
    assert channel.get_state() != grpc.ChannelConnectivity.READY


async def test_a_call_that_an_older_replica_lacks_is_an_outage(line):
    with pytest.raises(UnavailableError):
        await line.peers.stub(TakeWorkServiceStub, CALLER).GetTakeWork(TAKE)


async def test_what_is_too_large_is_refused_and_is_no_outage(line, monkeypatch):
    with pytest.raises(InvalidError, match="4 MiB"):
        await line.peers.stub(TakeWorkServiceStub, CALLER).SaveReview(pb.SaveReviewRequest(review="舞" * 1_500_000))
    monkeypatch.setattr(rpc, "_MAX_REPLY_BYTES", 2**20)
    line.answer = lambda: asyncio.sleep(0, pb.Take(review="x" * 2**20))
    with pytest.raises(NotNowError, match="1 MiB"):
        await line.ask()


async def test_a_long_refusal_keeps_its_cause_and_its_remedy(line):
    async def refuse():
        raise NotNowError(f"No consent: {'舞' * 6000}. Ask their guardians.")

    line.answer = refuse
    with pytest.raises(NotNowError, match=r"^No consent: 舞+ … 舞+\. Ask their guardians\.$"):
        await line.ask()


@pytest.mark.skipif(sys.platform != "linux", reason="it counts threads in /proc")
async def test_a_forked_process_does_not_start_grpc_again_before_it_runs_its_program(line):
    def say_threads():
        os.write(1, b"%d" % len(list(Path("/proc/self/task").iterdir())))

    await line.ask()
    child = await asyncio.to_thread(subprocess.run, ["true"], preexec_fn=say_threads, capture_output=True)
    assert (child.returncode, child.stdout, child.stderr) == (0, b"1", b"")
