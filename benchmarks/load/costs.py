"""What a dancer and a video cost, which benchmarks.capacity multiplies up."""

import asyncio
import time
from collections import Counter
from pathlib import Path

import asyncpg
import av

from benchmarks.load.system import System
from drills.dancers import hand_in
from tests.services.screen import Screen

_IDLE_S = 15


async def cores_until(system: System, end_s: float) -> Counter[str]:
    def used_s() -> Counter[str]:
        return system.cpu_s() + Counter(generator=time.process_time())

    began_s, before_s = time.time(), await asyncio.to_thread(used_s)
    await asyncio.sleep(end_s - time.time())
    spent_s = await asyncio.to_thread(used_s) - before_s
    return Counter({name: each_s / (end_s - began_s) for name, each_s in spent_s.items()})


async def idle_cores(system: System) -> Counter[str]:
    await asyncio.to_thread(system.wait_until_quiet)
    return await cores_until(system, time.time() + _IDLE_S)


async def stored_bytes(folder: Path, database_url: str | None) -> Counter[str]:
    """Postgres's rows without their indexes, since a short run fills too few pages to count those."""
    stored = Counter(blobs=sum(path.stat().st_size for path in (folder / "blobs").rglob("*") if path.is_file()))
    if database_url:
        database = await asyncpg.connect(database_url)
        for (table,) in await database.fetch("SELECT tablename FROM pg_tables WHERE schemaname = 'public'"):
            stored["rows"] += await database.fetchval(f"SELECT sum(pg_column_size(t.*)) FROM {table} t") or 0
        await database.close()
    return stored


async def show_video_cost(system: System, screen: Screen, lesson_id: str, video: Path) -> None:
    """A worker's first job, so with its imports."""
    with av.open(video) as container:
        length_s, stream = container.duration / av.time_base, container.streams.video[0]
        name = f"{length_s:.0f} s of {stream.width}x{stream.height}, {video.stat().st_size / 1e6:.1f} MB"
    before_s = system.cpu_s()
    await screen.follow(take_id := await hand_in(screen, lesson_id, video.read_bytes()))
    state = (await screen.outcome(take_id))["state"]
    print(f"A video of {name}, {state}, in CPU seconds: {listed(system.cpu_s() - before_s, '.1f')}")


def listed(amounts: Counter[str], style: str, scale: float = 1) -> str:
    return ", ".join(f"{name} {amount * scale:{style}}" for name, amount in amounts.most_common())
