"""Where NATS's own behaviour would fill a disk, or leave something on it."""

import json
import shutil
from types import SimpleNamespace

import pytest
from nats.js.errors import APIError
from nats.js.manager import JetStreamManager

from eightcount_api.errors import UnavailableError
from eightcount_api.ids import new_id
from eightcount_api.subjects import ANY, RigSubjects
from eightcount_service import streams
from eightcount_service.nats_accounts import NatsAccounts
from eightcount_studio.rigs import revocations
from tests.services.cast import new_rig, new_studio
from tests.services.stack import eventually
from tests.services.studio.test_revocation import is_heard, is_turned_away, revoke


async def test_a_rig_that_fills_the_spool_is_kept_off_until_it_has_drained(stack, monkeypatch):
    monkeypatch.setattr(revocations, "MAX_BACKLOG", 10)
    monkeypatch.setattr(revocations, "_CHECK_EVERY_S", 0.1)
    monkeypatch.setattr(revocations, "_SETTLE_S", 0.2)
    await stack.start("studio")
    await streams.add_stream(stack.link, streams.SPOOL, 1)
    cast = await new_studio(stack)
    (busy, busy_link), (other, other_link), (gone, gone_link) = [await new_rig(stack, cast) for _ in range(3)]
    others_connection = other_link.client
    await revoke(stack, cast, gone)
    for rig, link, count in ((other, other_link, 10), (busy, busy_link, 11)):
        for _ in range(count):
            await link.store(rig.chunk(new_id()), b"a chunk", {})
    await is_turned_away(busy_link)
    assert (await streams.backlogs_over(stack.link, 0)) == {other: 10, busy: 11}

    await streams.wipe_subject(stack.link, busy.chunk(ANY))
    await is_heard(stack, busy, busy_link)
    await is_turned_away(gone_link)
    assert other_link.client is others_connection


async def test_only_a_message_that_is_gone_counts_as_wiped(stack, monkeypatch):
    await streams.add_stream(stack.link, streams.SPOOL, 1)
    for _ in range(3):
        await stack.link.store(RigSubjects(new_id(), new_id()).chunk(new_id()), b"a chunk", {})
    for sequence in (2, 2, 1, 1, 3, 3, 99):
        await streams.wipe_message(stack.link, streams.SPOOL, sequence)

    async def fail(*_):
        raise APIError(code=500, err_code=10057, description="snapshot in progress")

    monkeypatch.setattr(JetStreamManager, "delete_msg", fail)
    with pytest.raises(UnavailableError):
        await streams.wipe_message(stack.link, streams.SPOOL, 1)


async def test_what_a_store_holds_does_not_shrink_its_limit_at_the_next_start(stack, monkeypatch):
    await streams.add_stream(stack.link, streams.SPOOL, 1)
    subject, size = RigSubjects(new_id(), new_id()).chunk(new_id()), 10**6
    await stack.link.store(subject, bytes(3 * size), {})
    stack.nats.kill()
    await eventually(lambda: not stack.link.connected.is_set())
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=2 * size))
    config = NatsAccounts(stack.settings).server_config(stack.nats.store, f"127.0.0.1:{stack.nats.port}")
    assert json.loads(config)["jetstream"]["max_file_store"] == pytest.approx(3.75 * size, rel=0.01)
    stack.nats.config.write_text(config)
    stack.nats.start()
    await stack.link.connected.wait()
    await stack.link.store(subject, bytes(size), {})
    with pytest.raises(UnavailableError):
        await stack.link.store(subject, bytes(size), {})
