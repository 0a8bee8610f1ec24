"""One running service: what it is given, what it starts, and how it stops."""

import asyncio
import importlib
import logging
import shutil
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import grpc
from grpc_health.v1 import health, health_pb2_grpc
from grpc_health.v1.health_pb2 import HealthCheckResponse

from eightcount_api.catalog import GRPC_SERVICES
from eightcount_api.errors import UnavailableError
from eightcount_api.link import Credential, Link, Listener
from eightcount_service import rpc
from eightcount_service.blobs import Blobs
from eightcount_service.nats_accounts import NatsAccounts
from eightcount_service.settings import Settings
from eightcount_service.turns import Turns

if TYPE_CHECKING:
    from eightcount_service.consumer import Job
    from eightcount_service.database import Database

# The name under which gRPC health says that the process is alive. The empty name says that it is ready.
LIVENESS = "liveness"
GRACE_S = 20
_MAX_CALLS_AT_ONCE = 1000
# A caller looks for new replicas only when a connection ends. Calls that are under way on it may finish.
_CONNECTION_AGE_MS = 60_000
_RETRY_S = 1.0
_CHECK_EVERY_S = 2.0

log = logging.getLogger(__name__)

Work = Callable[[], Awaitable[object]]


class Runtime:
    """A service's package has `service.start(runtime)`, which calls `serve`, `consume`, `listen` and `repeat`."""

    database: "Database"  # the gateway has none

    def __init__(self, name: str, settings: Settings, exits: AsyncExitStack) -> None:
        self.name, self.settings = name, settings
        self.exits = exits  # unwound after calls and messages have finished
        self.stopping = asyncio.Event()  # work that has no end of its own should return now
        self.checks: list[Work] = []  # the service is ready while none of these raises
        self.turns = Turns()
        self.peers = rpc.Peers(settings)
        exits.push_async_callback(self.peers.aclose)
        self.blobs = Blobs(settings, self._empty_scratch())
        self.link = self.open_link(NatsAccounts(settings).service_credential())
        self._servicers: dict[str, object] = {}
        self._loops: list[tuple[Work, float]] = []
        self._errands: set[asyncio.Task[None]] = set()
        self._working = [self._errands]

    def serve(self, service: str, servicer: object) -> None:
        self._servicers[service] = servicer

    def consume(self, job: "Job") -> None:
        from eightcount_service.consumer import Consumer

        consumer = Consumer(job, self.link, self.database, self.settings.nats_replicas)
        self._working.append(consumer.working)
        self.repeat(consumer.fetch, every_s=0)

    async def listen(self, subject: str, listener: Listener) -> None:
        """To the live path. One replica gets each message."""
        await self.exits.enter_async_context(self.link.listening(subject, listener, queue=self.name))

    def repeat(self, work: Work, *, every_s: float) -> None:
        """On every replica, from the start. After a failure, it is tried again shortly."""
        self._loops.append((work, every_s))

    def meanwhile(self, errand: Coroutine[None, None, None]) -> None:
        """For a short wait, such as for a rig's answer, that must not hold up a listener."""
        task = asyncio.create_task(errand)
        self._errands.add(task)
        task.add_done_callback(self._errands.discard)

    def open_link(self, credential: Credential, *, rest_s: float = 0) -> Link:
        link = self.settings.nats_link(credential, rest_s=rest_s)
        self.exits.push_async_callback(_cancel, [asyncio.create_task(link.run())])
        return link

    async def open_database(self) -> None:
        # The gateway is spared these imports, which cost it 30 MB.
        from eightcount_service import leftovers, migrations, parked, streams
        from eightcount_service.database import Database
        from eightcount_service.upkeep import Upkeep

        metadata = importlib.import_module(f"eightcount_{self.name}.tables").metadata
        self.database = database = Database(self.name, metadata, self.settings)
        self.exits.push_async_callback(database.engine.dispose)
        await patiently(lambda: migrations.migrate(database))
        self.serve("UpkeepService", Upkeep(database, self.blobs))
        self.serve("ParkedService", parked.Parked(database, self.link))
        self.repeat(leftovers.Leftovers(database).sweep, every_s=leftovers.EVERY_S)
        self.repeat(lambda: streams.relay_outbox(database, self.link), every_s=0)

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[None]:
        status = health.aio.HealthServicer()
        handlers = [rpc.handlers(service, servicer, self.settings) for service, servicer in self._servicers.items()]
        # With port sharing on, a second copy would silently take half of the calls.
        options = [("grpc.so_reuseport", 0), ("grpc.max_connection_age_ms", _CONNECTION_AGE_MS), *rpc.SERVER_OPTIONS]
        server = grpc.aio.server(handlers=handlers, options=options, maximum_concurrent_rpcs=_MAX_CALLS_AT_ONCE)
        health_pb2_grpc.add_HealthServicer_to_server(status, server)
        server.add_insecure_port(f"{self.settings.host}:{self.settings.grpc_port}")
        await status.set(LIVENESS, HealthCheckResponse.SERVING)
        await self._report_health(status)
        self.repeat(lambda: self._report_health(status), every_s=_CHECK_EVERY_S)
        await server.start()
        loops = [asyncio.create_task(_forever(work, every_s)) for work, every_s in self._loops]
        try:
            yield
        finally:
            self.stopping.set()
            await _cancel(loops)
            await status.set("", HealthCheckResponse.NOT_SERVING)
            await asyncio.gather(server.stop(GRACE_S), self._finish_messages())

    async def _report_health(self, status: health.aio.HealthServicer) -> None:
        try:
            for check in self.checks:
                await check()
        except UnavailableError:
            await status.set("", HealthCheckResponse.NOT_SERVING)
        else:
            await status.set("", HealthCheckResponse.SERVING)

    async def _finish_messages(self) -> None:
        if tasks := [task for working in self._working for task in working]:
            await asyncio.wait(tasks, timeout=GRACE_S)
            await _cancel(tasks)

    def _empty_scratch(self) -> Path:
        # Only one process can have the port, so nobody else is using this folder.
        scratch = self.settings.folder / "scratch" / f"{self.name}-{self.settings.grpc_port}"
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir(parents=True)
        return scratch


@asynccontextmanager
async def running(name: str, settings: Settings) -> AsyncIterator[Runtime]:
    """Waits for the database and NATS, however long they take, then serves until the block ends."""
    async with AsyncExitStack() as exits:
        runtime = Runtime(name, settings, exits)
        if name in GRPC_SERVICES:
            await runtime.open_database()
        await runtime.link.connected.wait()
        await importlib.import_module(f"eightcount_{name}.service").start(runtime)
        async with runtime.serving():
            log.info("Serving")
            yield runtime


async def patiently(work: Work) -> None:
    """Does it once, waiting out any outage."""
    told = False
    while True:
        try:
            await work()
            return
        except UnavailableError as outage:
            if not told:
                log.warning("Waiting: %s", outage)
            told = True
            await asyncio.sleep(_RETRY_S)


async def _forever(work: Work, every_s: float) -> None:
    while True:
        try:
            await patiently(work)
        except Exception:
            log.exception("Background work failed")
            await asyncio.sleep(5 * _RETRY_S)
        await asyncio.sleep(every_s)


async def _cancel(tasks: list[asyncio.Task[None]]) -> None:
    # `wait_for` swallows a cancellation that comes just as its wait ends.
    while running_still := [task for task in tasks if not task.done()]:
        for task in running_still:
            task.cancel()
        await asyncio.wait(running_still, timeout=2 * _RETRY_S)
