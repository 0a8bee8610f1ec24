"""How soon each page's data arrives through REST, in a synthetic studio of 500 dancers and 50,000 takes.

Exits 1 if any page's median is over 300 ms. Set EIGHTCOUNT_DATABASE_URL to an empty database to measure Postgres.
"""

import argparse
import asyncio
import math
import sys
import tempfile
import time
from contextlib import aclosing
from datetime import timedelta
from pathlib import Path
from statistics import median

import httpx

from benchmarks.load.system import System, running
from benchmarks.pages_studio import LargeStudio
from eightcount_cli.local.home import Home
from eightcount_service.rpc import Peers
from eightcount_service.tables import now

TARGET_MS, ROUNDS = 300, 7

# A page's chains run at once, and a chain's requests in turn, as the app makes them. A * reads every page.
PAGES = {
    "dancer": {
        "Sign-in": ["me"],
        "Lessons": ["lessons*", "members/{dancer}/agenda", "members/{dancer}/bests", "lesson-thumbnails*"],
        "Lesson": [
            "lessons/{lesson} members/{dancer}/trends?lesson_id={lesson}",
            "members/{dancer} members/{dancer}/bests?lesson_id={lesson}",
            "takes?dancer_id={dancer}&lesson_id={lesson}&page_size=6",
            "lessons/{lesson}/key-poses",
            "lessons/{lesson}/moves",
            "members/{dancer}/move-trends?lesson_id={lesson}",
        ],
        "Moves": ["moves members/{dancer}/move-trends"],
        "Step by step": ["lessons/{lesson}", "lessons/{lesson}/key-poses", "lessons/{lesson}/moves"],
        "Dance floor": ["lessons/{lesson} lessons/{lesson}/stage", "rigs*"],
        "Review": ["takes/{take} takes/{take}/replay takes/{take}/notes"],
    },
    "guardian": {
        "Family": ["me", "members/{dancer}/agenda"],
        "Term report": ["members/{dancer}/report?from_day={term_start}&to_day={today}"],
    },
    "owner": {
        "Lessons, for staff": ["lessons*", "studio/usage", "members/{owner}/agenda", "members/{owner}/bests"],
        "Lesson editor": ["lessons/{lesson} lessons/{lesson}/draft lessons/{lesson}/stage?draft=true"],
        "Classes": ["classes*"],
        "Class": ["classes/{class} lessons*"],
        "Class's dancers": ["classes/{class} roster?role=student&page_size=50"],
        "Members": ["roster", "members?page_size=2", "studio/usage"],
        "Member": [
            "roster?member_id={dancer} takes?dancer_id={dancer}&page_size=6",
            "lessons*",
            "members/{dancer}/agenda",
            "members/{dancer}/move-trends",
        ],
        "Rating queue": ["rating/scheme rating/queue takes/{take}/blind-replay", "lessons*"],
        "Agreement": ["rating/agreement", "rating/readiness", "scorer"],
        "Tips": ["tips"],
        "Rigs": ["rigs*", "studio/usage"],
        "Studio": ["studio", "studio/usage"],
        "Account": ["me", "sign-ins*"],
        "Audit log": ["studio/audit", "studio/audit?member_id={dancer}"],
    },
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.pages", description=__doc__)
    parser.add_argument("--dancers", type=int, default=500)
    parser.add_argument("--takes", type=int, default=50_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, running(Path(name)) as system:
        return asyncio.run(_run(system, Path(name), arguments.dancers, arguments.takes))


async def _run(system: System, folder: Path, dancers: int, takes: int) -> bool:
    settings = Home(folder).settings()
    async with aclosing(Peers(settings)) as peers:
        await (studio := LargeStudio(settings, peers)).fill(dancers, takes)
        members = {"dancer": studio.dancer_ids[0], "guardian": studio.guardian_ids[0], "owner": studio.owner.member_id}
        tokens = {role: await studio.token(member_id) for role, member_id in members.items()}
    ids = members | {"lesson": studio.lesson_id, "take": studio.take_id, "class": studio.class_ids[0]}
    ids |= {"today": str(now().date()), "term_start": str(now().date() - timedelta(days=91))}
    print(f"{dancers:,} dancers and {takes:,} synthetic takes, on {'Postgres' if settings.database_url else 'SQLite'}")
    print(f"{'ms':20}{'first':>7}{'median':>8}{'best':>7}{'our CPU':>9}  slowest request")
    medians_ms = {}
    for role, pages in PAGES.items():
        headers = {"authorization": f"Bearer {tokens[role]}"}
        async with httpx.AsyncClient(
            base_url=f"{system.url}/api/", headers=headers, trust_env=False, timeout=60
        ) as client:
            for name, chains in pages.items():
                try:
                    medians_ms[name] = await _show(system, client, name, [chain.split() for chain in chains], ids)
                except httpx.HTTPStatusError as error:
                    medians_ms[name] = math.inf
                    print(f"{name:20}{error.request.url.path} gave {error.response.status_code}")
    missed = [name for name, median_ms in medians_ms.items() if median_ms > TARGET_MS]
    print(f"\nOver {TARGET_MS} ms: {', '.join(missed)}." if missed else f"\nEvery page is within {TARGET_MS} ms.")
    return bool(missed)


async def _show(
    system: System, client: httpx.AsyncClient, name: str, chains: list[list[str]], ids: dict[str, str]
) -> float:
    spent_ms: dict[str, list[float]] = {path: [] for chain in chains for path in chain}

    async def follow(chain: list[str]) -> None:
        for path in chain:
            began_s = time.perf_counter()
            await _fetch(client, path.format_map(ids))
            spent_ms[path].append(1000 * (time.perf_counter() - began_s))

    rounds_ms, cpu_before_s = [], system.cpu_s().total()
    for _ in range(ROUNDS):
        began_s = time.perf_counter()
        await asyncio.gather(*map(follow, chains))
        rounds_ms.append(1000 * (time.perf_counter() - began_s))
    cpu_ms = 1000 * (system.cpu_s().total() - cpu_before_s) / ROUNDS
    slowest = max(spent_ms, key=lambda path: median(spent_ms[path]))
    figures = f"{rounds_ms[0]:7.0f}{median(rounds_ms):8.0f}{min(rounds_ms):7.0f}{cpu_ms:9.0f}"
    print(f"{name:20}{figures}  {slowest.partition('?')[0]} {median(spent_ms[slowest]):.0f}", flush=True)
    return median(rounds_ms)


async def _fetch(client: httpx.AsyncClient, path: str) -> None:
    if not path.endswith("*"):
        (await client.get(path)).raise_for_status()
        return
    url, page = httpx.URL(path.removesuffix("*")), {"page_size": "200"}
    while token := (await client.get(url.copy_merge_params(page))).raise_for_status().json()["next_page_token"]:
        page["page_token"] = token


if __name__ == "__main__":
    sys.exit(main())
