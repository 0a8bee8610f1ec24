"""Gauges that have to be looked up. Every replica reports the same shared ones, so rules take their `max`."""

import asyncio
import json
import logging
import shutil
import ssl
import time
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from functools import partial

from nats.aio.msg import Msg
from nats.js.errors import NotFoundError
from prometheus_client import Gauge

from eightcount_api.catalog import GRPC_SERVICES, SERVICES
from eightcount_api.errors import UnavailableError
from eightcount_api.link import Link
from eightcount_service.metrics import REACHABLE
from eightcount_service.nats_accounts import NatsAccounts
from eightcount_service.runtime import Runtime

_EVERY_S, _CERTIFICATES_EVERY_S = 5, 300
_ANSWERS_S, _HANDSHAKE_S = 1, 10
_GATEWAYS_CLOCKS = "gateways.clock"

SERVING = Gauge("eightcount_serving", "1 for this replica's own service while it is ready", ["part"])
DISK_USED = Gauge("eightcount_disk_used_ratio", "How full the disk is", ["disk"])
EXPIRY = Gauge("eightcount_certificate_expiry_timestamp_seconds", "When it stops being valid", ["certificate"])
PARKED = Gauge("eightcount_parked_messages", "Messages that kept failing", ["part"])
OUTBOX_AGE = Gauge("eightcount_outbox_age_seconds", "The age of the oldest event not yet in NATS", ["part"])
QUEUED = Gauge("eightcount_queued_messages", "Stored messages that are waiting or under way", ["consumer"])
MISSING = Gauge("eightcount_nats_servers_missing", "How many fewer answer than there are copies of a stream")
SKEW = Gauge("eightcount_clock_skew_seconds", "The least by which the furthest other gateway's clock differs")
log = logging.getLogger(__name__)

# Each replica names every service, so that one with no replica left sums to 0 and does not vanish.
for _name in SERVICES:
    SERVING.labels(_name)


async def watch(runtime: Runtime) -> None:
    """Until it is cancelled."""
    REACHABLE.labels("nats").set_function(runtime.link.connected.is_set)
    async with asyncio.TaskGroup() as tasks:

        def repeat(measure: Callable[[Runtime], Awaitable[None]], every_s: float = _EVERY_S) -> None:
            tasks.create_task(_keep_measuring(partial(measure, runtime), every_s))

        repeat(_readiness)
        repeat(_disks)
        if runtime.name in GRPC_SERVICES:
            repeat(_tables)
        if runtime.name == "studio":
            repeat(_queues)
            repeat(partial(_nats_servers, runtime.open_link(NatsAccounts(runtime.settings).system_credential())))
            repeat(_nats_certificate, _CERTIFICATES_EVERY_S)
        if runtime.name == "gateway":
            await runtime.exits.enter_async_context(runtime.link.listening(_GATEWAYS_CLOCKS, partial(_tell, runtime)))
            repeat(_clock_skew)
            repeat(_public_certificate, _CERTIFICATES_EVERY_S)


async def _keep_measuring(measure: Callable[[], Awaitable[None]], every_s: float) -> None:
    task = asyncio.current_task()
    # `wait_for` swallows a cancellation that comes just as its wait ends.
    while task and not task.cancelling():
        try:
            await measure()
        except UnavailableError:
            await asyncio.sleep(_EVERY_S)
            continue
        except Exception:
            log.exception("A gauge could not be measured")
        await asyncio.sleep(every_s)


async def _readiness(runtime: Runtime) -> None:
    ready = False
    try:
        for check in runtime.checks:
            await check()
        ready = True
    finally:
        SERVING.labels(runtime.name).set(ready)


async def _disks(runtime: Runtime) -> None:
    folder = runtime.settings.folder
    for disk in ("scratch",) if runtime.settings.blob_url else ("scratch", "blobs"):
        usage = await asyncio.to_thread(shutil.disk_usage, folder / disk)
        # As `df` has it: the blocks that are kept for root are of no use to us.
        DISK_USED.labels(disk).set(usage.used / (usage.used + usage.free))


async def _tables(runtime: Runtime) -> None:
    # The gateway is spared this import.
    from sqlalchemy import func, select

    database = runtime.database
    async with database.reading() as session:
        parked = await session.scalar(select(func.count(database.failures.c.parked_at)))
        oldest = await session.scalar(select(func.min(database.outbox.c.made_at)))
    PARKED.labels(runtime.name).set(parked or 0)
    OUTBOX_AGE.labels(runtime.name).set(time.time() - oldest.timestamp() if oldest else 0)


async def _queues(runtime: Runtime) -> None:
    """Not by each consumer's own service, whose queue matters most while it is down."""
    from eightcount_service.streams import EVENTS, SPOOL

    for stream in (EVENTS, SPOOL):
        with runtime.link.using_nats(), suppress(NotFoundError):
            for consumer in await runtime.link.client.jetstream().consumers_info(stream):
                QUEUED.labels(consumer.name).set((consumer.num_pending or 0) + (consumer.num_ack_pending or 0))


async def _nats_servers(system: Link, runtime: Runtime) -> None:
    servers = [json.loads(data)["data"] for _, data in await _ask_all(system, "$SYS.REQ.SERVER.PING.JSZ")]
    MISSING.set(max(runtime.settings.nats_replicas - len(servers), 0))
    if ratios := [each["storage"] / room for each in servers if (room := each["config"].get("max_storage"))]:
        DISK_USED.labels("nats").set(max(ratios))


async def _tell(runtime: Runtime, message: Msg) -> None:
    await runtime.link.tell(message.reply, repr(time.time()).encode())


async def _clock_skew(runtime: Runtime) -> None:
    """A true clock is read between the question and its answer, so a slow network never looks like skew."""
    sent_s = time.time()
    readings = [(received_s, float(data)) for received_s, data in await _ask_all(runtime.link, _GATEWAYS_CLOCKS)]
    SKEW.set(max([0, *(max(sent_s - read_s, read_s - received_s) for received_s, read_s in readings)]))


async def _ask_all(link: Link, subject: str) -> list[tuple[float, bytes]]:
    """Every answer, with when it came."""
    answers, inbox = [], link.client.new_inbox()

    async def hear(message: Msg) -> None:
        # NATS itself sends an empty one when nobody listens.
        if message.data:
            answers.append((time.time(), message.data))

    async with link.listening(inbox, hear):
        with link.using_nats():
            await link.client.publish(subject, reply=inbox)
        await asyncio.sleep(_ANSWERS_S)
    return answers


async def _nats_certificate(runtime: Runtime) -> None:
    """By a new handshake: an open connection still has the certificate from before a renewal."""
    url = runtime.link.client.connected_url
    assert url
    # Nothing is sent, and an expired certificate has to be read too.
    unchecked = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    unchecked.check_hostname, unchecked.verify_mode = False, ssl.CERT_NONE
    with runtime.link.using_nats():
        async with asyncio.timeout(_HANDSHAKE_S):
            reader, writer = await asyncio.open_connection(url.hostname, url.port)
            with closing(writer):
                if b'"tls_required":true' not in await reader.readline():
                    return
                await writer.start_tls(unchecked, server_hostname=runtime.settings.nats_tls_name or url.hostname)
                certificate = writer.get_extra_info("ssl_object").getpeercert(binary_form=True)
    _note_expiry("nats", ssl.DER_cert_to_PEM_cert(certificate).encode())


async def _public_certificate(runtime: Runtime) -> None:
    if path := runtime.settings.tls_certificate or runtime.settings.public_certificate:
        # It may not have been issued yet.
        with suppress(FileNotFoundError):
            _note_expiry("public", path.read_bytes())


def _note_expiry(name: str, pem: bytes) -> None:
    from cryptography.x509 import load_pem_x509_certificate

    EXPIRY.labels(name).set(load_pem_x509_certificate(pem).not_valid_after_utc.timestamp())
