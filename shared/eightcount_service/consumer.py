"""Works through a subject's stored messages, each at least once, shared among a service's replicas."""

import asyncio
import collections
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol

from nats.aio.msg import Msg
from nats.js.api import ConsumerConfig
from prometheus_client import Counter
from sqlalchemy import delete, insert, select, update

from eightcount_api import subjects
from eightcount_api.errors import InvalidError, NotFoundError, UnavailableError
from eightcount_api.ids import is_id, new_id
from eightcount_api.link import Link
from eightcount_service import metrics, streams
from eightcount_service.database import Database
from eightcount_service.identity import Caller
from eightcount_service.logs import REQUEST_ID_HEADER, request_id
from eightcount_service.tables import now
from eightcount_service.traces import announcer_of, traced

MAX_RETRIES = 4
RETRY_S = 2.0
# A dead replica's messages go to another after this long. A live one says that it is still working.
_SILENCE_S = 8
_FETCH_S = 5
_MAX_UNFINISHED = 20_000
# The pace at which a rig's backlog comes round again. The fullest rig makes about 20 chunks a second.
_BACKLOG_PER_S = 100

MESSAGES = Counter("eightcount_messages", "Stored messages handled", ["consumer", "outcome"])
log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Delivery:
    subject: str
    data: bytes

    @property
    def studio_id(self) -> str:
        return subjects.studio_of(self.subject)

    @property
    def item_id(self) -> str:
        return subjects.item_of(self.subject)

    @property
    def caller(self) -> Caller:
        return Caller.service(self.studio_id)


Handler = Callable[[Delivery], Awaitable[None]]


@dataclass(frozen=True, slots=True)
class Job:
    """`handle` must be idempotent. What it raises decides what happens to the message.

    UnavailableError: it waits, for as long as the outage lasts. NotFoundError, or InvalidError for a rig's message: it
    is dropped. Anything else, or a crash: it is tried a few times more, then parked, and `on_parked` is told.
    """

    name: str
    subject: str
    handle: Handler
    at_once: int = 1
    on_parked: Handler | None = None
    while_set: asyncio.Event | None = None  # messages are left to other replicas while it is clear


class Tally(Protocol):
    """Where the attempts at one delivery are counted."""

    async def count(self) -> int:
        """Beforehand, since it may kill the process. Returns how many retries there have been, with this one."""

    async def uncount(self) -> None: ...

    async def fail(self, error: str) -> None: ...

    async def park(self) -> None: ...

    async def clear(self) -> None: ...


async def attempt(job: Job, delivery: Delivery, tally: Tally, announcer: str = "") -> str:
    """One try, by the rules of `Job`, for a stream's message or a queue's row. Returns its outcome."""
    with traced(job.name, "CONSUMER", announcer) as step:
        # A rig may end its subject with any text.
        if is_id(delivery.item_id):
            step.attributes["eightcount.item_id"] = delivery.item_id
        step.attributes["eightcount.outcome"] = "waiting"
        step.attributes["eightcount.outcome"] = outcome = await _attempt(job, delivery, tally)
        step.failed = outcome in ("failed", "parked")
    return outcome


async def _attempt(job: Job, delivery: Delivery, tally: Tally) -> str:
    parks = await tally.count() > MAX_RETRIES
    try:
        outcome = await _handle(job.on_parked if parks else job.handle, job.name, delivery)
    except (UnavailableError, asyncio.CancelledError):
        await tally.uncount()
        raise
    except Exception as error:
        log.exception("%s failed", job.name)
        if not parks:
            await tally.fail(type(error).__name__)
            return "failed"
    if parks:
        log.error("%s parked a message", job.name)
        await tally.park()
        return "parked"
    await tally.clear()
    return outcome


async def _handle(handle: Handler | None, name: str, delivery: Delivery) -> str:
    try:
        if not is_id(delivery.item_id):
            raise InvalidError("Its subject does not end in an id.")
        if handle:
            await handle(delivery)
    except NotFoundError:
        return "gone"
    except InvalidError as refusal:
        if streams.stream_of(delivery.subject) != streams.SPOOL:
            raise
        log.warning("%s refused a rig's message: %s", name, refusal)
        return "refused"
    return "done"


class Consumer:
    def __init__(self, job: Job, link: Link, database: Database, replicas: int) -> None:
        self.working: set[asyncio.Task[None]] = set()
        self._job, self._link, self._database, self._replicas = job, link, database, replicas
        self._stream = streams.stream_of(job.subject)
        self._under_way: collections.Counter[subjects.RigSubjects] = collections.Counter()
        self._backlog_ends_s: dict[subjects.RigSubjects, float] = {}
        # From 0, or Prometheus would miss each outcome's first message.
        for outcome in ("done", "gone", "refused", "waiting", "failed", "parked"):
            MESSAGES.labels(job.name, outcome)

    async def fetch(self) -> None:
        """Until the link fails."""
        await streams.add_stream(self._link, self._stream, self._replicas)
        config = ConsumerConfig(
            durable_name=self._job.name,
            filter_subject=self._job.subject,
            ack_wait=_SILENCE_S,
            max_ack_pending=_MAX_UNFINISHED,
        )
        with self._link.using_nats():
            jetstream = self._link.client.jetstream()
            await jetstream.add_consumer(self._stream, config)
            subscription = await jetstream.pull_subscribe_bind(self._job.name, self._stream)
            try:
                while True:
                    while len(self.working) >= self._job.at_once:
                        await asyncio.wait(self.working, return_when=asyncio.FIRST_COMPLETED)
                    if self._job.while_set:
                        await self._job.while_set.wait()
                    with suppress(TimeoutError):
                        [message] = await subscription.fetch(1, _FETCH_S)
                        if self._stream == streams.SPOOL:
                            await self._begin_in_turn(message, subjects.RigSubjects.of(message.subject))
                        else:
                            self._begin(message)
            finally:
                await subscription.unsubscribe()

    async def _begin_in_turn(self, message: Msg, rig: subjects.RigSubjects) -> None:
        """One rig gets half the places. The rest of its backlog or flood comes back later, so that others pass it."""
        if self._under_way[rig] < self._job.at_once / 2:
            self._under_way[rig] += 1
            self._begin(message).add_done_callback(lambda _: self._under_way.subtract([rig]))
            return
        now_s = time.monotonic()
        due_s = self._backlog_ends_s[rig] = max(self._backlog_ends_s.get(rig, 0), now_s) + 1 / _BACKLOG_PER_S
        MESSAGES.labels(self._job.name, "put off").inc()
        await self._link.tell(message.reply, _again_after(due_s - now_s))

    def _begin(self, message: Msg) -> asyncio.Task[None]:
        task = asyncio.create_task(self._work_on(message))
        self.working.add(task)
        task.add_done_callback(self.working.discard)
        return task

    async def _work_on(self, message: Msg) -> None:
        given = (message.headers or {}).get(REQUEST_ID_HEADER, "")
        request_id.set(given if is_id(given) else new_id())
        keeping = asyncio.create_task(self._keep(message))
        outcome, answer = "waiting", _again_after(RETRY_S)
        try:
            outcome = await self._attempt(message)
            if outcome != "failed":
                answer = b"+ACK"
        except UnavailableError as outage:
            log.debug("%s is waiting: %s", self._job.name, outage)
        except Exception:
            log.exception("%s could not keep count of its failures", self._job.name)
        finally:
            keeping.cancel()
            MESSAGES.labels(self._job.name, outcome).inc()
            await self._link.tell(message.reply, answer)

    async def _attempt(self, message: Msg) -> str:
        announcer = announcer_of((message.headers or {}).get("Nats-Msg-Id", ""))
        tally = _MessageTally(self._job.name, message, self._database)
        outcome = await attempt(self._job, Delivery(message.subject, message.data), tally, announcer)
        if self._stream == streams.SPOOL and outcome not in ("failed", "parked"):
            await streams.wipe_message(self._link, self._stream, message.metadata.sequence.stream)
        if self._job.name == metrics.REVIEWS_CONSUMER and outcome in ("done", "parked"):
            taken_s = (now() - message.metadata.timestamp).total_seconds()
            metrics.REVIEWS.count(good=outcome == "done" and taken_s <= metrics.QUICK_REVIEW_S)
        return outcome

    async def _keep(self, message: Msg) -> None:
        while True:
            await asyncio.sleep(_SILENCE_S / 4)
            await self._link.tell(message.reply, b"+WPI")


class _MessageTally:
    """A first delivery that goes well costs no row. A parked message stays in its stream."""

    def __init__(self, consumer: str, message: Msg, database: Database) -> None:
        self._database, self._studio_id = database, subjects.studio_of(message.subject)
        self._key = {"consumer": consumer, "subject": message.subject, "sequence": message.metadata.sequence.stream}
        self._is_retry = message.metadata.num_delivered > 1

    async def count(self) -> int:
        return await self._add(1) if self._is_retry else 0

    async def uncount(self) -> None:
        if self._is_retry:
            await self._add(-1)

    async def fail(self, error: str) -> None:
        await self._add(0, error=error)

    async def park(self) -> None:
        await self._add(0, parked_at=now())

    async def clear(self) -> None:
        if self._is_retry:
            async with self._database.locking(self._studio_id) as session:
                await session.execute(delete(self._database.failures).filter_by(**self._key))

    async def _add(self, more: int, **notes: object) -> int:
        failures = self._database.failures
        async with self._database.locking(self._studio_id) as session:
            attempts = await session.scalar(select(failures.c.attempts).filter_by(**self._key))
            if attempts is None:
                row = {"studio_id": self._studio_id, "attempts": 0, "error": "Crash", **self._key}
                await session.execute(insert(failures).values(row))
            attempts = (attempts or 0) + more
            await session.execute(update(failures).filter_by(**self._key).values(attempts=attempts, **notes))
        return int(attempts)


def _again_after(delay_s: float) -> bytes:
    return b'-NAK {"delay": %d}' % (delay_s * 10**9)
