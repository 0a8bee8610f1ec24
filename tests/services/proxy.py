"""A network between a client and a server on loopback, which can be slow or cut."""

import asyncio
import random
from contextlib import suppress
from urllib.parse import urlsplit

_DELAY_S, _JITTER_S = 0.08, 0.02


def jittery(seed):
    """About 80 ms, drawn afresh for each packet in each direction."""
    draws = random.Random(seed)
    return lambda: max(draws.gauss(_DELAY_S, _JITTER_S), 0)


class Proxy:
    """Clients connect to `url`. While `passing` is clear, no byte gets through, and neither end is told."""

    def __init__(self, server_url, delay_s=lambda: 0):
        self._server, self._delay_s = urlsplit(server_url), delay_s
        self._connections = set()
        self.passing = asyncio.Event()
        self.passing.set()

    async def __aenter__(self):
        self._listener = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        self.url = f"{self._server.scheme}://127.0.0.1:{self._listener.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_):
        self._listener.close()
        for task in self._connections:
            task.cancel()
        await asyncio.gather(*self._connections, return_exceptions=True)

    def _accept(self, reader, writer):
        self._connections.add(task := asyncio.create_task(self._connect(reader, writer)))
        task.add_done_callback(self._connections.discard)

    async def _connect(self, from_client, to_client):
        try:
            await self.passing.wait()
            with suppress(OSError):
                from_server, to_server = await asyncio.open_connection(self._server.hostname, self._server.port)
                await asyncio.gather(self._carry(from_client, to_server), self._carry(from_server, to_client))
        finally:
            to_client.close()

    async def _carry(self, reader, writer):
        """In order, as TCP does: a slow packet holds up those behind it."""
        packets, clock = asyncio.Queue(), asyncio.get_running_loop().time

        async def receive():
            with suppress(OSError):
                while data := await reader.read(2**16):
                    packets.put_nowait((clock() + self._delay_s(), data))
            packets.put_nowait((0, b""))

        receiving = asyncio.create_task(receive())
        try:
            while True:
                due_s, data = await packets.get()
                await asyncio.sleep(due_s - clock())
                await self.passing.wait()
                if not data or writer.is_closing():
                    return
                writer.write(data)
        finally:
            receiving.cancel()
            writer.close()
