"""A screen in Python: REST and the live socket, as the web app uses them. It works against any running gateway.

async with Screen(url, token) as screen:
    await screen.watch(rig_id)
    take_id = (await screen.start(rig_id, lesson_id))["take_id"]
    await screen.mark(take_id, music_s=0)
    pose, score = await screen.poses.get(), await screen.scores.get()
    await screen.finish(take_id)
    review = (await screen.outcome(take_id))["review"]
"""

import asyncio
import itertools
import json
import ssl
import struct
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

import httpx
import numpy as np
from websockets.asyncio.client import connect
from websockets.exceptions import InvalidStatus, WebSocketException

from eightcount.timing.clock import RoundTrip, SharedClock

HEADER = struct.Struct("<BBxxId")
FIRST_ROUND_TRIPS, PING_EVERY_S = 30, 2.0
RETRY_S = 0.5
KEPT_POSES = 1000


class RefusedError(Exception):
    def __init__(self, status, detail):
        super().__init__(f"{status}: {detail}")
        self.status, self.detail = status, detail


@dataclass(frozen=True, slots=True)
class Pose:
    body: int
    time_s: float  # on the shared clock
    received_s: float  # on the screen's own
    data: bytes

    @property
    def joints(self):
        """(33, 4): x, y, z and confidence."""
        return np.frombuffer(self.data, "<f4").reshape(33, 4)


@cache
def _usual_tls():
    """Making one takes tens of milliseconds."""
    return ssl.create_default_context()


def rest_client(url, token="", tls=None):
    headers = {"authorization": f"Bearer {token}"} if token else {}
    return httpx.AsyncClient(base_url=url, headers=headers, verify=tls or _usual_tls(), timeout=70, trust_env=False)


def open_socket(url, token="", tls=None, *, figures=False, **options):
    """A bare connection, to await or to enter."""
    headers = {"authorization": f"Bearer {token}"} if token else {}
    tls = (tls or _usual_tls()) if url.startswith("https") else None
    options = {"additional_headers": headers, "ssl": tls, "proxy": None, "max_size": None, **options}
    return connect(f"ws{url.removeprefix('http')}/api/live{'?figures=1' if figures else ''}", **options)


class Screen:
    """Entering it waits for the clock. It reconnects until it is left, and a socket request waits out any outage.

    `poses` holds the newest thousand, unless `on_pose` takes them. `scores`, `takes` and `news` (rig, notice, ended and
    errors that answer no request) hold the gateway's messages, each with `received_s` on `local_clock`.
    """

    def __init__(self, url, token, *, local_clock=time.monotonic, on_pose=None, tls=None):
        self.http = rest_client(url, token, tls)
        self.clock, self.local_clock = SharedClock(), local_clock
        self.poses, self.scores, self.takes, self.news = (asyncio.Queue() for _ in range(4))
        self.connections = 0
        self._open = lambda: open_socket(url, token, tls)
        self._on_pose = on_pose or self._keep_pose
        self._socket = None
        self._ids, self._answers = itertools.count(), {}
        self._synced, self._pong, self._take_came = asyncio.Event(), asyncio.Event(), asyncio.Event()
        self._watching, self._following, self._marks, self._latest = None, set(), defaultdict(list), {}

    async def __aenter__(self):
        self._running = asyncio.create_task(self._stay_connected())
        try:
            await self._wait_for(self._synced.wait())
        except BaseException:
            await self.__aexit__()
            raise
        return self

    async def __aexit__(self, *_):
        self._running.cancel()
        await asyncio.gather(self._running, return_exceptions=True)
        await self.http.aclose()

    async def call(self, method, path, **options):
        """A REST reply's JSON, or its bytes. It needs no socket. `options` are httpx's: json, params, content."""
        reply = await self.http.request(method, path, **options)
        if reply.is_error:
            raise RefusedError(reply.status_code, reply.json()["detail"])
        return reply.json() if reply.headers.get("content-type") == "application/json" else reply.content

    def now_s(self):
        """On the shared clock."""
        return self.clock.to_shared(self.local_clock())

    async def watch(self, rig_id, *, everyone=False):
        await self.ask("watch", rig_id=rig_id, everyone=everyone)
        self._watching = {"rig_id": rig_id, "everyone": everyone}

    async def unwatch(self):
        self._watching = None
        await self.ask("unwatch")

    async def head(self, samples):
        """Dicts of time_s, x_m, y_m and z_m."""
        await self._send(type="head", samples=samples)

    async def start(self, rig_id, lesson_id=None):
        return self._followed(await self.ask("start", rig_id=rig_id, lesson_id=lesson_id))

    async def mark(self, take_id, music_s, speed=1.0, *, clock_s=None):
        """The music plays from here, now or at `clock_s` on the shared clock. Speed 0 is a pause."""
        mark = {"clock_s": self.now_s() if clock_s is None else clock_s, "music_s": music_s, "speed": speed}
        self._marks[take_id].append(mark)
        return await self.ask("marks", take_id=take_id, marks=[mark])

    async def finish(self, take_id, end_s=None):
        end_s = self.now_s() if end_s is None else end_s
        return self._followed(await self.ask("finish", take_id=take_id, marks=self._marks[take_id], end_s=end_s))

    async def follow(self, take_id):
        return self._followed(await self.ask("follow", take_id=take_id))

    async def outcome(self, take_id):
        """The followed take, once it is reviewed or has failed."""
        while self._latest[take_id]["state"] not in ("reviewed", "failed"):
            self._take_came.clear()
            await self._wait_for(self._take_came.wait())
        return self._latest[take_id]

    async def ask(self, kind, **fields):
        """The `take` of the gateway's `done`. Sent again after a drop or a 503."""
        while True:
            number = next(self._ids)
            answer = self._answers[number] = asyncio.get_running_loop().create_future()
            try:
                sent = await self._send(type=kind, id=number, **fields)
                reply = await self._wait_for(answer) if sent else None
            finally:
                del self._answers[number]
            if reply and reply["type"] == "done":
                return reply["take"]
            if reply and reply["status"] != 503:
                raise RefusedError(reply["status"], reply["detail"])
            await self._wait_for(asyncio.sleep(RETRY_S))

    def drop(self):
        """As a lost network would."""
        self._socket.transport.abort()

    async def _wait_for(self, awaitable):
        """Raises what has ended the connection for good, if that comes first."""
        waiting = asyncio.ensure_future(awaitable)
        try:
            done, _ = await asyncio.wait((waiting, self._running), return_when=asyncio.FIRST_COMPLETED)
            return (waiting if waiting in done else self._running).result()
        finally:
            waiting.cancel()

    async def _send(self, **message):
        with suppress(WebSocketException):
            if self._socket:
                await self._socket.send(json.dumps(message))
                return True
        return False

    async def _stay_connected(self):
        while True:
            try:
                async with self._open() as self._socket:
                    self.connections += 1
                    await self._listen()
            except InvalidStatus as refusal:
                if refusal.response.status_code in (401, 403):
                    raise RefusedError(refusal.response.status_code, refusal.response.body.decode()) from None
            except (OSError, WebSocketException):
                pass
            self._socket = None
            for answer in self._answers.values():
                if not answer.done():
                    answer.set_result(None)
            await asyncio.sleep(RETRY_S)

    async def _listen(self):
        tasks = [asyncio.create_task(job) for job in (self._keep_time(), self._resume())]
        try:
            async for data in self._socket:
                received_s = self.local_clock()
                if isinstance(data, str):
                    self._hear({**json.loads(data), "received_s": received_s})
                    continue
                _, wants_ack, body, time_s = HEADER.unpack_from(data)
                self._on_pose(Pose(body, time_s, received_s, data[HEADER.size :]))
                if wants_ack:
                    await self._send(type="ack")
        finally:
            for task in tasks:
                task.cancel()

    async def _keep_time(self):
        for trips in itertools.count(1):
            self._pong.clear()
            await self._send(type="ping", sent_s=self.local_clock())
            await self._pong.wait()
            if trips >= FIRST_ROUND_TRIPS and self.clock.ready:
                self._synced.set()
                await asyncio.sleep(PING_EVERY_S)

    async def _resume(self):
        """A new socket knows nothing of the last."""
        again = [self.follow(take_id) for take_id in self._following]
        again += [self.ask("watch", **self._watching)] if self._watching else []
        for result in await asyncio.gather(*again, return_exceptions=True):
            if isinstance(result, RefusedError):
                self.news.put_nowait({"type": "error", "status": result.status, "detail": result.detail})

    def _hear(self, message):
        if message["type"] == "pong":
            self.clock.add(RoundTrip(message["sent_s"], message["shared_s"], message["received_s"]))
            self._pong.set()
            return
        if take := message.get("take"):
            self._latest[take["take_id"]] = take
            self._take_came.set()
        if message["type"] == "take" and take["state"] == "reviewed" and not take["partial"]:
            self._following.discard(take["take_id"])
        if message.get("id") is None:
            {"score": self.scores, "take": self.takes}.get(message["type"], self.news).put_nowait(message)
        elif (answer := self._answers.get(message["id"])) and not answer.done():
            answer.set_result(message)

    def _followed(self, take):
        self._following.add(take["take_id"])
        return take

    def _keep_pose(self, pose):
        if self.poses.qsize() >= KEPT_POSES:
            self.poses.get_nowait()
        self.poses.put_nowait(pose)
