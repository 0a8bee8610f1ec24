"""What a real NATS server holds in memory for the takes whose events it still keeps."""

import asyncio
import tempfile
from pathlib import Path

import psutil

from eightcount_api.ids import new_id
from eightcount_api.link import Link
from eightcount_api.subjects import Event, event
from eightcount_service import streams
from tests.services.stack import Stack

TAKES = (0, 10_000, 100_000)
STUDIOS = 10
# NATS lets go of its write cache once a block is idle.
_SETTLE_S = 15


async def announce_takes(link: Link, takes: int) -> None:
    studio_id = new_id()
    for _ in range(takes):
        take_id = new_id()
        for kind in (Event.TAKE_STARTED, Event.TAKE_RECORDED, Event.TAKE_REVIEWED):
            await link.store(event(studio_id, kind, take_id), b"", {})


async def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        async with Stack(Path(folder)) as stack:
            await streams.add_stream(stack.link, streams.EVENTS, 1)
            server, announced = psutil.Process(stack.nats.process.pid), 0
            for takes in TAKES:
                share, announced = (takes - announced) // STUDIOS, takes
                await asyncio.gather(*(announce_takes(stack.link, share) for _ in range(STUDIOS)))
                await asyncio.sleep(_SETTLE_S)
                print(f"{takes:,} takes: {server.memory_info().rss / 1e6:.0f} MB of RSS", flush=True)


if __name__ == "__main__":
    asyncio.run(main())
