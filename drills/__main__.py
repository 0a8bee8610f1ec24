"""python -m drills. It takes about five minutes, and exits with 1 if any check fails."""

import argparse
import asyncio
import shutil
import sys
import tempfile
from contextlib import AsyncExitStack
from pathlib import Path

import asyncpg

import drills
from drills.alerts import check_alerts, prometheus_for
from drills.checks import Check, Inspection, inspect, show
from drills.drill import Drill, Outage, say
from drills.site import PATIENCE_S, running_site
from eightcount_api.catalog import SERVICES
from eightcount_service.nats_accounts import NatsAccounts
from tests.services.stack import eventually


async def run(folder: Path, cut_s: float) -> tuple[list[Outage], list[Check]]:
    async with running_site(folder) as site, AsyncExitStack() as exits:
        drill = await Drill.prepare(site, exits)
        prometheus = await exits.enter_async_context(prometheus_for(site))
        await eventually(lambda: prometheus.query(f"sum(eightcount_serving) == {len(SERVICES)}"))
        await drill.run(cut_s)
        say("Checking")
        database = await asyncpg.connect(site.database_url)
        exits.push_async_callback(database.close)
        link = site.settings.nats_link(NatsAccounts(site.settings).service_credential())
        exits.callback(asyncio.create_task(link.run()).cancel)
        await link.connected.wait()
        inspection = Inspection(drill, database, link)
        checks = [*await inspect(inspection, PATIENCE_S), inspection.restarts()]
        return drill.outages, [*checks, *await check_alerts(prometheus, drill.outages)]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m drills", description=drills.__doc__)
    parser.add_argument("--cut-s", type=float, default=180, help="how long the link is cut. Default: %(default)s")
    cut_s = parser.parse_args().cut_s
    folder = Path(tempfile.mkdtemp(prefix="eightcount-drill-"))
    say(f"Starting in {folder}, which is kept if the drill fails. All dancers are synthetic")
    outages, checks = asyncio.run(run(folder, cut_s))
    print(f"\n{'Killed or cut':<14}{'Takes under way':>16}{'Back after':>12}")
    for outage in outages:
        print(f"{outage.name:<14}{outage.takes_under_way:>16}{outage.end_s - outage.start_s:>10.1f} s")
    print()
    if not show(checks):
        return 1
    shutil.rmtree(folder)
    return 0


sys.exit(main())
