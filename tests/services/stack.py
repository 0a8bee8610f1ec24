"""Services in the test's own event loop, talking over real gRPC and NATS."""

import asyncio
import inspect
import secrets
import time
from contextlib import AsyncExitStack

from eightcount_api.catalog import SERVICES
from eightcount_api.link import Credential, Link, make_seed, public_key
from eightcount_service.nats_accounts import NatsAccounts
from eightcount_service.ports import free_ports
from eightcount_service.rpc import Peers
from eightcount_service.runtime import running
from eightcount_service.settings import Settings
from tests.servers import NatsServer


class Stack:
    def __init__(self, folder, **settings):
        nats_port, http_port, *grpc_ports = free_ports(2 + len(SERVICES))
        self.ports = dict(zip(SERVICES, grpc_ports, strict=True))
        self.settings = Settings(
            secret=secrets.token_hex(32),
            folder=folder,
            nats_url=f"nats://127.0.0.1:{nats_port}",
            peers={name: f"127.0.0.1:{port}" for name, port in self.ports.items()},
            http_port=http_port,
            public_url=f"http://127.0.0.1:{http_port}",
            **settings,
        )
        self.nats = NatsServer(self.settings)
        self.runtimes = {}
        self._exits = {}
        self._links = []

    async def __aenter__(self):
        self.nats.start()
        self.peers = Peers(self.settings)
        self.link = await self.connect(NatsAccounts(self.settings).service_credential())
        return self

    async def __aexit__(self, *_):
        try:
            await asyncio.gather(*map(self.stop, list(self.runtimes)))
            await self.peers.aclose()
            for task in self._links:
                task.cancel()
            await asyncio.wait(self._links, timeout=5)
        finally:
            self.nats.kill()

    async def start(self, *names, **settings):
        """All of them, if none is named."""
        for name in names or SERVICES:
            own = self.settings.model_copy(update={"grpc_port": self.ports[name], **settings})
            self._exits[name] = AsyncExitStack()
            self.runtimes[name] = await self._exits[name].enter_async_context(running(name, own))
            await self.peers.channels[name].channel_ready()

    async def stop(self, name):
        del self.runtimes[name]
        await self._exits.pop(name).aclose()

    @property
    def blobs(self):
        return next(iter(self.runtimes.values())).blobs

    def stub(self, kind, caller, host=None):
        return self.peers.stub(kind, caller, host)

    async def connect(self, credential, url=None, **options):
        link = Link(url or self.settings.nats_url, credential, **options)
        self._links.append(asyncio.create_task(link.run()))
        await asyncio.wait_for(link.connected.wait(), 30)
        return link

    async def connect_as(self, rig):
        """With the credential that pairing gives the rig of these RigSubjects."""
        seed = make_seed()
        credential = Credential(NatsAccounts(self.settings).rig_jwt(rig, public_key(seed)), seed)
        return await self.connect(credential, inbox=rig.inbox)


async def eventually(check, within_s=60):
    """What `check` returns, awaited if need be, once that is true."""
    deadline = time.monotonic() + within_s
    while True:
        result = check()
        if result := await result if inspect.isawaitable(result) else result:
            return result
        assert time.monotonic() < deadline, f"never true: {inspect.getsource(check).strip()}"
        await asyncio.sleep(0.05)


async def flushed(link):
    """Until NATS has all that the link has sent. nats-py's first ping overtakes what is still waiting to go."""
    for _ in range(2):
        await link.client.flush()


def files_holding(folder, *needles):
    """Files and folders with one of these in their name or their bytes."""
    needles = [needle.encode() if isinstance(needle, str) else needle for needle in needles]
    contents = {path: bytes(path) + (path.read_bytes() if path.is_file() else b"") for path in folder.rglob("*")}
    return [path for path, content in contents.items() if any(needle in content for needle in needles)]
