"""A Service's own address. Each connection goes to the next ready pod, stays there, and is never tried twice."""

import asyncio
import itertools
from contextlib import asynccontextmanager, suppress


@asynccontextmanager
async def balancing(address, port, ready_pods):
    turns, connections = itertools.count(), set()

    async def connect(from_client, to_client):
        with suppress(OSError):
            if pods := ready_pods():
                from_pod, to_pod = await asyncio.open_connection(pods[next(turns) % len(pods)].address, port)
                await asyncio.gather(_carry(from_client, to_pod), _carry(from_pod, to_client))
        to_client.close()

    def accept(*streams):
        connections.add(task := asyncio.create_task(connect(*streams)))
        task.add_done_callback(connections.discard)

    listener = await asyncio.start_server(accept, address, port)
    try:
        yield
    finally:
        listener.close()
        for task in connections:
            task.cancel()
        await asyncio.gather(*connections, return_exceptions=True)


async def _carry(reader, writer):
    try:
        with suppress(OSError):
            while data := await reader.read(2**16):
                writer.write(data)
                await writer.drain()
    finally:
        writer.close()
