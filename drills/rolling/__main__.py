"""python -m drills.rolling. It takes about four minutes, and exits with 1 if any check fails."""

import asyncio
import shutil
import signal
import sys
import tempfile
import time
from contextlib import AsyncExitStack, suppress
from pathlib import Path

import asyncpg
import uvloop

from drills.checks import Check, Inspection, inspect, show
from drills.dancers import hand_in
from drills.drill import Drill, say
from drills.rolling.cluster import Cluster, calls_answered
from drills.rolling.witnesses import Browsing, Stillness, back_off_as_the_web_app_does
from drills.site import PATIENCE_S
from eightcount_api.catalog import SERVICES
from eightcount_service.nats_accounts import NatsAccounts
from tests.deploy.node import Node
from tests.services.cast import sign_in
from tests.services.stack import eventually

# Nothing calls the gateway, and the video workers take their work from NATS.
_CALLED = ("studio", "progress", "scoring", "advice", "calibration", "triton")
# A connection lasts a minute, give or take a tenth.
_FOUND_WITHIN_S = 75
_COUNTED_S = 10
_SETTLING_S = 60


async def run(folder: Path) -> list[Check]:
    async with AsyncExitStack() as exits:
        cluster = Cluster(folder, exits)
        await cluster.start()
        say(f"{len(cluster.node.pods)} pods are ready")
        drill = await Drill.prepare(cluster, exits)
        checks = await _under_load(cluster, drill)
        say("Checking")
        await cluster.dial()
        database = await asyncpg.connect(cluster.database_url)
        exits.push_async_callback(database.close)
        link = cluster.settings.nats_link(NatsAccounts(cluster.settings).service_credential())
        exits.callback(asyncio.create_task(link.run()).cancel)
        await link.connected.wait()
        return [*await inspect(Inspection(drill, database, link), _SETTLING_S), *checks]


async def _under_load(cluster: Cluster, drill: Drill) -> list[Check]:
    stopping, browsing, stillness = asyncio.Event(), Browsing(), Stillness()
    token = (await sign_in(cluster, drill.cast.teacher)).token
    async with asyncio.TaskGroup() as tasks:
        for dancer in drill.dancers:
            tasks.create_task(dancer.practise(stopping, drill.finishing))
        await eventually(lambda: all(dancer.takes for dancer in drill.dancers), PATIENCE_S)
        witnesses = [browsing.run(drill, token), *(stillness.watch(dancer.screen) for dancer in drill.dancers)]
        witnessing = [tasks.create_task(each) for each in witnesses]
        tasks.create_task(_upload_as_a_worker_leaves(cluster.node, drill))
        rolled = await _roll(cluster.node)
        stopping.set()
        reloaded = await _reload(cluster.node)
        spread = await _spread(cluster.node)
        for task in witnessing:
            task.cancel()
    return [rolled, reloaded, stillness.check(), browsing.check(), *spread]


async def _roll(node: Node) -> Check:
    """Every workload at once, as an upgrade does. A hosted service's Postgres is not the chart's to restart."""
    say("Restarting everything")
    began_s = time.monotonic()
    rolled = await asyncio.gather(*map(node.roll, ("nats", "triton", *SERVICES)))
    statuses = {name: status for each in rolled for name, status in each.items()}
    # NATS 2.9 ends with 1 after SIGTERM.
    faults = [f"{name}: {status}" for name, status in statuses.items() if status not in (0, int("nats" in name))]
    faults += [f"{pod.name} died" for pod in node.pods if pod.process.poll() is not None]
    return Check("Each pod stopped cleanly", faults, f"{len(statuses)} in {time.monotonic() - began_s:.0f} s")


async def _reload(node: Node) -> Check:
    """What each NATS pod does to itself every hour."""
    for pod in (pods := node.behind("nats")):
        pod.main_process().send_signal(signal.SIGHUP)
    await asyncio.sleep(3)
    faults = [pod.name for pod in pods if "Reloaded server configuration" not in pod.log.read_text()]
    return Check("Each NATS server reloads its configuration", faults)


async def _upload_as_a_worker_leaves(node: Node, drill: Drill) -> None:
    workers = set(node.behind("video"))
    await eventually(lambda: workers - set(node.pods), 2 * PATIENCE_S)
    drill.homework_id = await hand_in(drill.dancers[0].screen, drill.lesson_id, drill.video)


async def _spread(node: Node) -> list[Check]:
    say("Adding a replica")
    added = await node.add("studio", 4)
    began_s = time.monotonic()
    with suppress(TimeoutError):
        async with asyncio.timeout(_FOUND_WITHIN_S):
            while not await calls_answered(added):
                await asyncio.sleep(1)
    found_s = time.monotonic() - began_s
    before = {pod: await calls_answered(pod) for part in _CALLED for pod in node.behind(part)}
    await asyncio.sleep(_COUNTED_S)
    calls = {pod: await calls_answered(pod) - count for pod, count in before.items()}
    shares = ", ".join(f"{part} {'+'.join(str(calls[pod]) for pod in node.behind(part))}" for part in _CALLED)
    return [
        Check("A replica that is added gets calls", [] if before[added] else [added.name], f"after {found_s:.0f} s"),
        Check("Every replica gets calls", [pod.name for pod, count in calls.items() if not count], shares),
    ]


def main() -> int:
    folder = Path(tempfile.mkdtemp(prefix="eightcount-rolling-"))
    say(f"Starting in {folder}, which is kept if the drill fails. All dancers are synthetic")
    back_off_as_the_web_app_does()
    if not show(uvloop.run(run(folder))):
        return 1
    shutil.rmtree(folder)
    return 0


sys.exit(main())
