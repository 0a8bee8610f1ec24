"""Which alerts each outage trips, in a real Prometheus.

The outages last seconds, so the chart's rules run without their waits (`for`). Their conditions are unchanged.
"""

import time
from contextlib import AbstractAsyncContextManager

import yaml

from drills.checks import Check
from drills.drill import ALONE_S, KILLED_RIG, Outage
from drills.site import Site
from eightcount_api.catalog import SERVICES
from tests.deploy.helm import CHART
from tests.prometheus import Prometheus, scraping

_EXPECTED = {name: f"EightcountServiceDown {name}" for name in SERVICES} | {
    "nats": "EightcountDependencyDown nats",
    "postgres": "EightcountDependencyDown database",
}
# Requests and takes that meet a dead service do spend the budget.
_CONSEQUENCE = "EightcountBudgetBurningFast"
# Without its wait, a queue is stuck while its first message is under way. And a busy process may miss a scrape's half
# second, whereas a dead one refuses at once.
_PAGES = """ALERTS{severity="page", alertname!="EightcountQueueStuck"} unless on (part) (
    max_over_time(eightcount_serving[10m]) == 1 and on (instance) max_over_time(scrape_duration_seconds[2s]) > 0.45
)"""
# A service says that it is ready again at its next measurement.
_LAG_S = 8


def prometheus_for(site: Site) -> AbstractAsyncContextManager[Prometheus]:
    rules = yaml.safe_load((CHART / "files/rules.yaml").read_text())
    for group in rules["groups"]:
        for rule in group["rules"]:
            rule.pop("for", None)
    ports = [process.environ()["EIGHTCOUNT_METRICS_PORT"] for process in map(site.process, SERVICES) if process]
    return scraping(site.folder / "prometheus", [f"127.0.0.1:{port}" for port in ports], rules)


async def check_alerts(prometheus: Prometheus, outages: list[Outage]) -> list[Check]:
    [cut] = [outage for outage in outages if outage.name == "link"]
    pages = await _times_of(prometheus, _PAGES, cut.start_s)
    offline_s = (await _times_of(prometheus, 'eightcount_rigs{state="offline"} > 0', cut.start_s)).values()
    killed = {_EXPECTED[outage.name]: outage for outage in outages if outage.name not in ("link", KILLED_RIG)}
    missed = [page for page, outage in killed.items() if not any(_is_in(outage, at_s) for at_s in pages.get(page, ()))]
    stray = [
        page
        for page, times_s in pages.items()
        if not page.startswith(_CONSEQUENCE) and not all(page in killed and _is_in(killed[page], it) for it in times_s)
    ]
    alone = [page for page, times_s in pages.items() if min(times_s) < cut.start_s + ALONE_S]
    noticed = any(min(times_s) < cut.start_s + ALONE_S for times_s in offline_s)
    return [
        Check("Each death tripped its own page", missed, f"{len(killed) - len(missed)} of {len(killed)}"),
        Check("No page came without its cause", stray, ", ".join(pages.keys() - killed.keys())),
        Check("The cut-off rig shows as offline, and paged nobody", alone if noticed else ["It never showed"]),
    ]


def _is_in(outage: Outage, time_s: float) -> bool:
    return outage.start_s <= time_s <= outage.end_s + _LAG_S


async def _times_of(prometheus: Prometheus, expression: str, since_s: float) -> dict[str, list[float]]:
    """When it held, by alert and what that is about."""
    found = await prometheus.ask("query_range", query=expression, start=since_s, end=time.time(), step=0.25)
    labels = ("alertname", "part", "dependency", "slo", "disk")
    return {
        " ".join(filter(None, map(each["metric"].get, labels))): [time_s for time_s, _ in each["values"]]
        for each in found["result"]
    }
