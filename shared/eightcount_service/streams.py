"""The two JetStream streams, and a service's outbox into one of them."""

import asyncio
from collections import Counter
from contextlib import suppress

from nats.js import errors as js_errors
from nats.js.api import DiscardPolicy, StreamConfig
from sqlalchemy import delete, select

from eightcount_api import subjects
from eightcount_api.link import Link
from eightcount_api.subjects import ANY, RigSubjects
from eightcount_service.database import Database
from eightcount_service.logs import REQUEST_ID_HEADER

EVENTS, SPOOL = "EVENTS", "SPOOL"
# Only what a consumer will delete. A rig could otherwise leave things in the spool stream for ever.
_SUBJECTS = {
    EVENTS: [subjects.event(ANY, None, ANY)],
    SPOOL: [subjects.EVERY_RIG.chunk(ANY), subjects.EVERY_RIG.walk(ANY)],
}
_EVENTS_KEPT_S = 14 * 24 * 3600
_OUTBOX_BATCH = 200
# For what another replica announced just before it died.
_OUTBOX_POLL_S = 2
# NATS's codes for a message that is already gone.
_NO_SUCH_MESSAGE = (10037, 10043)
# It has one code for every other failure to delete, a disk's too.
_ALSO_GONE = ("no message found", "stream store EOF")


def stream_of(subject: str) -> str:
    return EVENTS if subject.split(".")[2] == "event" else SPOOL


async def add_stream(link: Link, name: str, replicas: int) -> None:
    """Nothing leaves the spool stream by age or size: a rig has deleted its own copy."""
    config = StreamConfig(name, subjects=_SUBJECTS[name], num_replicas=replicas, discard=DiscardPolicy.NEW)
    config.max_age = _EVENTS_KEPT_S if name == EVENTS else 0
    with link.using_nats():
        try:
            await link.client.jetstream().stream_info(name)
        except js_errors.NotFoundError:
            try:
                await link.client.jetstream().add_stream(config)
            except js_errors.APIError:
                # When two replicas add it at once, NATS may tell one that its subjects overlap another stream's.
                await link.client.jetstream().stream_info(name)


async def wipe_message(link: Link, stream: str, sequence: int) -> None:
    """Overwrites it on NATS's disk, which an acknowledgement or a purge does not."""
    with link.using_nats():
        try:
            await link.client.jetstream().delete_msg(stream, sequence)
        except js_errors.APIError as error:
            if error.err_code not in _NO_SUCH_MESSAGE and error.description not in _ALSO_GONE:
                raise


async def wipe_subject(link: Link, subject: str) -> None:
    stream, sequence = stream_of(subject), 0
    with link.using_nats(), suppress(js_errors.NotFoundError):
        while True:
            message = await link.client.jetstream().get_msg(stream, sequence + 1, subject, next=True)
            sequence = message.seq or 0
            await wipe_message(link, stream, sequence)


async def backlogs_over(link: Link, messages: int) -> dict[RigSubjects, int]:
    """The rigs with more than this in the spool stream. NATS lists 100,000 subjects: the rest show as those drain."""
    backlogs = Counter[RigSubjects]()
    with link.using_nats(), suppress(js_errors.NotFoundError):
        jetstream = link.client.jetstream()
        if (await jetstream.stream_info(SPOOL)).state.messages > messages:
            for subject, count in ((await jetstream.stream_info(SPOOL, ">")).state.subjects or {}).items():
                backlogs[RigSubjects.of(subject)] += count
    return {rig: count for rig, count in backlogs.items() if count > messages}


async def relay_outbox(database: Database, link: Link) -> None:
    """Publishes what was announced, then waits for more. A crash in between repeats an event, and never loses one."""
    outbox = database.outbox
    database.announced.clear()
    async with database.reading() as session:
        rows = (await session.execute(select(outbox).order_by(outbox.c.made_at).limit(_OUTBOX_BATCH))).all()
    for row in rows:
        await link.store(row.subject, b"", {"Nats-Msg-Id": row.id, REQUEST_ID_HEADER: row.request_id})
    if rows:
        async with database.locking("outbox") as session:
            await session.execute(delete(outbox).where(outbox.c.id.in_([row.id for row in rows])))
    if len(rows) < _OUTBOX_BATCH:
        with suppress(TimeoutError):
            await asyncio.wait_for(database.announced.wait(), _OUTBOX_POLL_S)
