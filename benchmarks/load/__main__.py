"""Start-up, idle memory, and the delays that dancers see while many practise at once. Exits 1 if a target is missed.

The dancing is synthetic. The rigs run the edge agent's own link, spool and chunks, and share this machine's cores.
Dancers join at random during the length of one take, so in the next everyone is dancing, and gets a review.
"""

import argparse
import asyncio
import gc
import sys
import tempfile
import time
from contextlib import AsyncExitStack, ExitStack, aclosing
from pathlib import Path

import numpy as np
import uvloop

from benchmarks.load.costs import cores_until, idle_cores, listed, show_video_cost, stored_bytes
from benchmarks.load.dancers import Dancer, Floor
from benchmarks.load.figures import Verdict, show_attendance, show_delays
from benchmarks.load.memory import memory_until, show_growth
from benchmarks.load.studios import Routine, Studio
from benchmarks.load.system import System, running
from eightcount_cli.local.home import Home
from eightcount_edge.hosted.rig import ConnectedRig
from eightcount_service.blobs import Blobs
from eightcount_service.rpc import Peers
from tests.servers import PostgresServer

READY_S, IDLE_MB = 15, 1000
DANCERS_A_RIG = 3
TEMPOS_BPM = (100, 140)
# For the last whole take's start, count-in and review.
_SLACK_S = 3.0
_LEAVING_S = (1, 11)
_COLLECT_AFTER_OBJECTS = 100_000

Place = tuple[Dancer, str, str]  # with their rig and lesson


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.load", description=__doc__)
    parser.add_argument("--triton", metavar="VENV", help="score through the Triton server in this environment")
    parser.add_argument("--postgres", action="store_true", help="store in a Postgres of its own, and measure that too")
    parser.add_argument("--video", type=Path, help="afterwards, hand this in as homework and measure its cost")
    parser.add_argument("--dancers", type=int, default=50)
    parser.add_argument("--studios", type=int, default=10)
    parser.add_argument("--take-s", type=float, default=60, help="the length of a lesson")
    parser.add_argument("--minutes", type=float, default=0, help="dance for this long, and check that memory is flat")
    arguments, verdict = parser.parse_args(), Verdict()
    options = ["--triton", arguments.triton] if arguments.triton else []
    with tempfile.TemporaryDirectory() as name, ExitStack() as exits:
        with running(Path(name, "demo"), "--demo", *options) as system:
            _show_start(verdict, system, " ".join(["up --demo", *options[:1]]))
        if postgres := PostgresServer() if arguments.postgres else None:
            postgres.start()
            exits.callback(postgres.remove)
        with running(Path(name, "load"), *options, postgres=postgres) as system:
            _show_start(verdict, system, " ".join(["up", *options[:1]]))
            uvloop.run(_load(verdict, system, Path(name, "load"), arguments))
    print(f"\nMissed: {'; '.join(dict.fromkeys(verdict.missed))}." if verdict.missed else "\nEvery target is met.")
    return bool(verdict.missed)


def _show_start(verdict: Verdict, system: System, name: str) -> None:
    verdict.show(f"{name}: ready in {system.ready_s:.1f} s", f"ready in {READY_S} s", met=system.ready_s < READY_S)
    system.wait_until_idle()
    rss_mb, pss_mb = system.memory_mb("rss"), system.memory_mb("pss")
    line = f"{name}: idles in {rss_mb.total():.0f} MB of RSS, {pss_mb.total():.0f} MB of PSS"
    verdict.show(line, f"idle PSS under {IDLE_MB} MB", met=pss_mb.total() < IDLE_MB)
    print(f"  RSS: {listed(rss_mb, '.0f')}")


async def _load(verdict: Verdict, system: System, folder: Path, arguments: argparse.Namespace) -> None:
    random, idle = np.random.default_rng(0), await idle_cores(system)
    async with AsyncExitStack() as exits:
        places = await _set_up(exits, system, folder, arguments, random)
        dancers = [dancer for dancer, _, _ in places]
        stored = await stored_bytes(folder, system.database_url)
        # Or the generator's own collections would be among the delays.
        gc.collect()
        gc.freeze()
        gc.set_threshold(_COLLECT_AFTER_OBJECTS)
        began_s = time.time()
        full_s = began_s + arguments.take_s
        end_s = full_s + max(arguments.take_s + _SLACK_S, 60 * arguments.minutes)
        async with asyncio.TaskGroup() as tasks:
            for dancer, rig_id, lesson_id in places:
                start_s, stop_s = random.uniform(began_s, full_s - 1), end_s + random.uniform(*_LEAVING_S)
                tasks.create_task(dancer.dance(rig_id, lesson_id, start_s, stop_s))
            await asyncio.sleep(full_s - time.time())
            cores, memory = await asyncio.gather(cores_until(system, end_s), memory_until(system, end_s))
        stored = await stored_bytes(folder, system.database_url) - stored
        if arguments.video:
            await show_video_cost(system, dancers[0].screen, places[0][2], arguments.video)
    print(f"\nWhile {len(dancers)} dancers join {arguments.studios} studios ({full_s - began_s:.0f} s)")
    show_delays(verdict, dancers, began_s, full_s)
    print(f"\nWhile all dance {arguments.take_s:.0f} s takes ({end_s - full_s:.0f} s)")
    show_delays(verdict, dancers, full_s, end_s)
    print(f"Cores in use: {cores.total():.2f} ({listed(cores, '.3f')})")
    show_attendance(verdict, dancers, full_s, end_s)
    if arguments.minutes:
        show_growth(verdict, memory)
    danced_s = sum(take.end_s - take.music_zero_s for dancer in dancers for take in dancer.takes)
    print(f"\nMillicores with nobody there: {listed(idle, '.1f', 1000)}")
    print(f"More for each dancer: {listed(cores - idle, '.2f', 1000 / len(dancers))}")
    print(f"Peak RSS in MB: {listed(system.peak_memory_mb(), '.0f')}")
    print(
        f"kB stored for a take of {arguments.take_s:.0f} s: {listed(stored, '.1f', arguments.take_s / danced_s / 1000)}"
    )


async def _set_up(
    exits: AsyncExitStack, system: System, folder: Path, arguments: argparse.Namespace, random: np.random.Generator
) -> list[Place]:
    settings, places, rigs = Home(folder).settings(), [], []
    # Real rigs have disks of their own, so their spools stay off the server's.
    disks = exits.enter_context(tempfile.TemporaryDirectory(dir="/dev/shm"))
    async with aclosing(Peers(settings)) as peers:
        for number, bpm in enumerate(np.linspace(*TEMPOS_BPM, arguments.studios)):
            studio, routine = await Studio.create(peers, number), Routine.of(arguments.take_s, bpm, 4 * number)
            lesson_id = await studio.add_lesson(Blobs(settings, folder), routine)
            for seat in range(len(range(number, arguments.dancers, arguments.studios))):
                if seat % DANCERS_A_RIG == 0:
                    # Each rig has a clock of its own, and so a moment of its own within the frame.
                    pairing, floor = await studio.add_rig(settings.nats_url), Floor(time.time() - random.uniform(0, 99))
                    rigs.append(ConnectedRig(pairing, Path(disks, pairing.rig_id), floor))
                signed_in = await studio.add_dancer()
                dancer = Dancer(system.url, signed_in.token, floor, routine, routine.student_m(random))
                floor.dancers[signed_in.identity.sign_in_id] = dancer
                places.append((dancer, pairing.rig_id, lesson_id))
    tasks = await exits.enter_async_context(asyncio.TaskGroup())
    for rig in rigs:
        exits.callback(rig.stop)
        tasks.create_task(rig.run())
        await asyncio.sleep(random.uniform(0, 0.2))
    for dancer, _, _ in places:
        await exits.enter_async_context(dancer.screen)
    async with asyncio.timeout(30):
        while not all(rig.clock.shared.ready for rig in rigs):
            await asyncio.sleep(0.1)
    return places


if __name__ == "__main__":
    sys.exit(main())
