"""Takes each piece to the spool, and from there to JetStream."""

import asyncio
import hashlib
import logging
from collections import deque
from collections.abc import Callable
from concurrent.futures import Executor
from typing import TypeVar, TypeVarTuple

from eightcount.formats import NewerFormatError
from eightcount_api.errors import InvalidError, UnavailableError
from eightcount_api.link import Link
from eightcount_api.subjects import RigSubjects
from eightcount_api.v1.bus_pb2 import Chunk, Walk, WalkPart
from eightcount_api.validation import parse
from eightcount_edge.hosted.clock import RigClock
from eightcount_edge.hosted.spool import Opened, Piece, Spool
from eightcount_edge.hosted.tasks import Tasks

_RETRY_S, _READ_AGAIN_S = 0.5, 10.0
_WALK_PART_BYTES = 200_000
_UPGRADE = "The spool holds a take that a newer Eightcount wrote. Upgrade the rig."
_DAMAGED_WALK = Walk(refusal="The walk was damaged on the rig's disk. Walk again.").SerializeToString()

log = logging.getLogger(__name__)

T = TypeVar("T")
Ts = TypeVarTuple("Ts")


class Courier:
    """Each take's pieces go in order, and no take waits for another.

    `disk` has one thread, so a removal comes after any write that was begun before it.
    """

    def __init__(self, spool: Spool, disk: Executor, link: Link, subjects: RigSubjects, clock: RigClock) -> None:
        self._spool, self._disk, self._link, self._subjects, self._clock = spool, disk, link, subjects, clock
        self._queues: dict[str, deque[Piece]] = {}
        self._alerts: dict[str, str] = {}
        self._unreadable: set[str] = set()
        self.senders = Tasks()

    @property
    def unsent(self) -> int:
        return sum(map(len, self._queues.values()))

    @property
    def alerts(self) -> list[str]:
        return sorted({*self._alerts.values(), *([_UPGRADE] if self._unreadable else [])})

    async def open(self, item_id: str, opened: Opened) -> None:
        await self._on_disk(self._spool.open, item_id, opened)

    async def post(self, piece: Piece, message: bytes) -> None:
        """Returns once it is on the disk, however long that is full."""
        while True:
            try:
                await self._on_disk(self._spool.write, piece, message)
                break
            except OSError as error:
                self._alerts[piece.item_id] = f"The rig cannot write to its disk ({error.strerror}). Free some space."
                await asyncio.sleep(_RETRY_S)
        self._alerts.pop(piece.item_id, None)
        self.send(piece)

    async def keep_likeness(self, take_id: str, likeness: str) -> None:
        await self._on_disk(self._spool.write_likeness, take_id, likeness)

    def send(self, piece: Piece) -> None:
        if piece.item_id not in self._queues:
            self._queues[piece.item_id] = deque()
            self.senders.start(piece.item_id, self._send_all(piece.item_id))
        self._queues[piece.item_id].append(piece)

    def hold_back(self, item_id: str) -> None:
        """For a newer release to send."""
        self._unreadable.add(item_id)

    async def forget(self, item_id: str) -> None:
        await self.senders.cancel(item_id)
        self._queues.pop(item_id, None)
        self._alerts.pop(item_id, None)
        self._unreadable.discard(item_id)
        await self._on_disk(self._spool.remove, item_id)

    async def _send_all(self, item_id: str) -> None:
        queue = self._queues[item_id]
        while queue:
            await self._link.connected.wait()
            try:
                await self._deliver(queue[0])
            except UnavailableError:
                await asyncio.sleep(_RETRY_S)
                continue
            except OSError as error:
                log.warning("The spool cannot be read: %s", error.strerror)
                await asyncio.sleep(_READ_AGAIN_S)
                continue
            except NewerFormatError:
                self.hold_back(item_id)
                return
            try:
                await self._on_disk(self._spool.sent, queue[0])
            except OSError as error:
                log.warning("A piece that was sent cannot be deleted: %s", error.strerror)
            queue.popleft()
        del self._queues[item_id]

    async def _deliver(self, piece: Piece) -> None:
        data = await self._on_disk(self._spool.read, piece)
        if piece.kind == "walk":
            await self._deliver_walk(piece.item_id, _DAMAGED_WALK if data is None else data)
            return
        try:
            chunk = parse(Chunk, data or b"")
        except InvalidError:
            # An empty one takes its place, so that the take has a gap but is still complete.
            log.warning("A chunk was damaged on the disk, and its frames are lost.")
            chunk = Chunk(index=piece.index, last=piece.ends, clock_id=self._clock.id)
        await self._clock.complete(chunk)
        await self._store(self._subjects.chunk(piece.item_id), piece.index, chunk)

    async def _deliver_walk(self, calibration_id: str, data: bytes) -> None:
        starts = range(0, len(data), _WALK_PART_BYTES)
        for index, start in enumerate(starts):
            part = WalkPart(index=index, total=len(starts), data=data[start : start + _WALK_PART_BYTES])
            await self._store(self._subjects.walk(calibration_id), index, part)

    async def _store(self, subject: str, index: int, message: Chunk | WalkPart) -> None:
        # All rigs share the stream's ids. Any of them could claim one that it guessed, or be told the latest.
        message_id = hashlib.sha256(f"{self._clock.id} {subject} {index}".encode()).hexdigest()
        await self._link.store(subject, message.SerializeToString(), {"Nats-Msg-Id": message_id})

    async def _on_disk(self, work: Callable[[*Ts], T], *arguments: *Ts) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._disk, work, *arguments)
