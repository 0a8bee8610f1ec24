"""Postgres, `eightcount up` and the rigs as real processes, each under a supervisor as it would be under systemd."""

import asyncio
import os
import pwd
import shutil
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, aclosing, asynccontextmanager, suppress
from pathlib import Path

import httpx
import psutil

from eightcount_api.v1.rigs_pb2 import AddRigRequest
from eightcount_api.v1.rigs_pb2_grpc import RigServiceStub
from eightcount_cli.local.home import Home
from eightcount_cli.local.supervisor import Program, Supervisor
from eightcount_edge.hosted.pairing import pair
from eightcount_edge.hosted.state import PAIRING_FILE
from eightcount_service.blobs import Blobs
from eightcount_service.identity import Caller
from eightcount_service.ports import free_ports
from eightcount_service.rpc import Peers
from tests.servers import PostgresServer
from tests.services.proxy import Proxy
from tests.services.screen import rest_client
from tests.services.stack import eventually

PATIENCE_S = 180


class Site:
    """It has as much of a test's Stack as tests.services.cast needs."""

    def __init__(self, folder: Path, exits: AsyncExitStack) -> None:
        self.folder, self.home, self.log = folder, Home(folder / "up"), folder / "supervised.log"
        self.links: dict[str, Proxy] = {}
        self._exits, self._supervisor = exits, Supervisor(self.log)

    async def start(self) -> None:
        postgres, [port] = PostgresServer(), free_ports(1)
        self._exits.callback(shutil.rmtree, postgres.folder)
        options = ["-D", postgres.folder / "data", "-p", str(postgres.port), "-h", "127.0.0.1", "-k", ""]
        self._keep((_AsPostgres if postgres.user else Program)("postgres", [postgres.programs / "postgres", *options]))
        self.database_url, self.url = f"postgresql://postgres@127.0.0.1:{postgres.port}", f"http://127.0.0.1:{port}"
        up = [sys.executable, "-m", "eightcount_cli", "up", "--data", self.home.folder, "--port", str(port)]
        self._keep(Program("up", up, {"EIGHTCOUNT_DATABASE_URL": self.database_url}))
        self._http = await self._exits.enter_async_context(rest_client(self.url))
        await eventually(self.is_ready, PATIENCE_S)
        self.settings = self.home.settings()
        self.stub = (await self._exits.enter_async_context(aclosing(Peers(self.settings)))).stub
        self.blobs = Blobs(self.settings, self.folder)

    async def is_ready(self) -> bool:
        await asyncio.sleep(0.25)
        with suppress(httpx.TransportError):
            return bool((await self._http.get("/readyz")).is_success)
        return False

    async def add_rig(self, name: str, teacher: Caller, screen_ids: Sequence[str]) -> str:
        """Its id. It reaches NATS through `links[name]`."""
        folder = self.folder / name
        folder.mkdir()
        code = (await self.stub(RigServiceStub, teacher).AddRig(AddRigRequest(name=name))).code
        pairing = await asyncio.to_thread(pair, folder, self.url, code)
        self.links[name] = await self._exits.enter_async_context(Proxy(pairing.nats_url))
        pairing.model_copy(update={"nats_url": self.links[name].url}).write(folder / PAIRING_FILE)
        self._keep(Program(name, [sys.executable, "-m", "drills.rig", folder, *screen_ids]))
        return pairing.rig_id

    def logs(self) -> list[Path]:
        return [self.log, *self.home.folder.glob(f"{self.home.log.name}*")]

    def process(self, name: str) -> psutil.Process | None:
        """Of those that this site started: nats, postgres, a service or a rig."""
        endings = (f"/{name}-server", f"/bin/{name}", f"/{self.folder.name}/{name}")
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                words = process.cmdline()
                if words[-2:] == ["serve", name] or any(word.endswith(endings) for word in words):
                    return process
        return None

    def _keep(self, program: Program) -> None:
        self._supervisor.start(program)
        self._exits.push_async_callback(self._supervisor.stop, program.name)


@asynccontextmanager
async def running_site(folder: Path) -> AsyncIterator[Site]:
    async with AsyncExitStack() as exits:
        site = Site(folder, exits)
        await site.start()
        yield site


class _AsPostgres(Program):
    """Postgres refuses to run as root."""

    def prepare(self) -> None:
        os.chdir("/")
        os.setuid(pwd.getpwnam("postgres").pw_uid)
        super().prepare()
