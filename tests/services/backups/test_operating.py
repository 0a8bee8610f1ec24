"""Rotating keys, replaying parked messages, and finishing an older release's erasures."""

import asyncio
import json

from google.protobuf.empty_pb2 import Empty
from pydantic import SecretStr
from sqlalchemy import func, select

from eightcount_api.v1 import progress_pb2 as pb
from eightcount_api.v1.privacy_pb2_grpc import PrivacyServiceStub
from eightcount_cli.main import main
from eightcount_cli.rotation import next_step
from eightcount_progress import chunks
from eightcount_scoring import reviews
from eightcount_service import consumer
from eightcount_service.leftovers import remove_leftovers
from eightcount_service.settings import Settings
from eightcount_service.upkeep import Upkeep
from eightcount_studio.tables.people import AuditRow, MemberRow, StudioRow
from tests.services.cast import OPERATOR, new_studio
from tests.services.progress.scene import Scene, chunks_of, dance, played
from tests.services.stack import eventually
from tests.services.takes import get_take


async def test_each_step_of_a_rotation_works_beside_the_last_and_keeps_the_keys_of_rigs_and_pins(stack):
    steps = [stack.settings]
    for _ in range(3):
        changes, _ = next_step(steps[-1], None)
        steps.append(Settings(**steps[-1].model_dump() | changes))
        assert steps[-1].key("identity") in steps[-2].identity_keys()
        assert steps[-2].key("identity") in steps[-1].identity_keys()
        assert all(steps[-1].key(purpose) == steps[0].key(purpose) for purpose in ("PIN", "nats rigs"))
    assert steps[0].key("identity") not in steps[-1].identity_keys()
    replaced = steps[-1].model_copy(update={"nats_secret": SecretStr(next_step(steps[-1], "nats")[0]["nats_secret"])})
    assert replaced.key("nats rigs") != steps[0].key("nats rigs")
    assert replaced.key("PIN") == steps[0].key("PIN")
    # The test's own calls and NATS still have the first secret.
    stack.settings = steps[2]
    await stack.start("studio")
    await new_studio(stack)


async def test_a_replayed_chunk_is_used_and_a_replayed_take_gets_its_review(stack, monkeypatch, capsys):
    monkeypatch.setattr(consumer, "RETRY_S", 0.02)
    monkeypatch.setenv("EIGHTCOUNT_SECRET", stack.settings.secret.get_secret_value())
    monkeypatch.setenv("EIGHTCOUNT_FOLDER", str(stack.settings.folder))
    monkeypatch.setenv("EIGHTCOUNT_PEERS", json.dumps(stack.settings.peers))
    scene = await Scene.made(stack)
    await stack.start("scoring", "advice", "calibration", "video")
    take, timeline = await scene.start(), played()
    await scene.report(take, timeline)
    first, *rest = chunks_of(dance(timeline))

    async def operator(*arguments):
        return await asyncio.to_thread(main, ["operator", *arguments]), capsys.readouterr().out

    async def parked():
        return (await stack.stub(PrivacyServiceStub, OPERATOR).ListAllParked(Empty())).messages

    with monkeypatch.context() as broken:
        broken.setattr(chunks, "read_chunk", None)
        await scene.rig.send(take, first)
        [chunk] = await eventually(parked)
    assert chunk.subject in (await operator("parked"))[1]
    with monkeypatch.context() as broken:
        broken.setattr(reviews, "_reviewed", None)
        await scene.rig.send(take, *rest)
        assert await operator("replay", chunk.subject) == (0, "Messages replayed: 1.\n")
        await eventually(parked)
    assert (await get_take(stack, scene.cast, take)).state == pb.TAKE_STATE_FAILED
    assert (await operator("replay", chunk.subject))[0] == 2
    assert await operator("replay", "--all") == (0, "Messages replayed: 1.\n")
    assert not (await scene.reaches(take, pb.TAKE_STATE_REVIEWED)).take.partial
    await scene.consumed()
    assert not await parked()


async def test_rows_that_an_older_releases_erasure_missed_are_removed(either_stack):
    await either_stack.start("studio")
    kept, gone = await new_studio(either_stack), await new_studio(either_stack)
    database = either_stack.runtimes["studio"].database
    await Upkeep(database, either_stack.blobs).bar(kept.studio_id, kept.child.member_id)
    await Upkeep(database, either_stack.blobs).bar(gone.studio_id, "")
    await remove_leftovers(database)
    async with database.reading() as session:
        assert list(await session.scalars(select(StudioRow.studio_id))) == [kept.studio_id]
        others = {each.member_id for each in (kept.owner, kept.teacher, kept.guardian, kept.classmate)}
        assert set(await session.scalars(select(MemberRow.member_id))) == others
        assert not await session.scalar(select(func.count()).where(AuditRow.member_id == kept.child.member_id))
