import asyncio

import pytest

from eightcount_api.errors import NotFoundError, UnavailableError
from eightcount_api.subjects import Event
from eightcount_api.v1 import progress_pb2 as pb
from eightcount_api.v1.bus_pb2 import Chunk, RoundTrip
from eightcount_api.v1.members_pb2 import MemberRequest
from eightcount_api.v1.members_pb2_grpc import MemberServiceStub
from eightcount_api.v1.studios_pb2 import StudioLookup
from eightcount_api.v1.studios_pb2_grpc import StudioServiceStub
from eightcount_progress import chunks
from eightcount_progress.tables.takes import ChunkRow, TakeRow
from tests.services.cast import OPERATOR, new_rig, new_studio
from tests.services.progress.scene import CLOCK_ID, PlayedRig, a_few_sweeps, chunks_of, dance, named, played


async def ended_without_its_last_chunk(scene):
    """The take, and that chunk."""
    take, timeline = await scene.start(), played()
    *early, last = chunks_of(dance(timeline))
    await scene.report(take, timeline)
    await scene.rig.send(take, *early)
    await scene.consumed()
    return take, last


async def row_of(scene, take):
    async with scene.database.reading() as session:
        return await session.get(TakeRow, take.take_id)


async def test_a_partial_take_is_reopened_once_by_a_backlog_of_late_chunks(either_scene):
    scene, timeline = either_scene, played(12)
    take, sent = await scene.start(), chunks_of(dance(timeline))
    await scene.report(take, timeline)
    await scene.bring_deadline(take)
    assert "has not arrived" in (await scene.reaches(take, pb.TAKE_STATE_FAILED)).take.failure

    await scene.rig.send(take, *sent[:2])
    await scene.consumed()
    await scene.bring_deadline(take)
    partial = await scene.reaches(take, pb.TAKE_STATE_RECORDED)
    assert (partial.take.partial, partial.take.failure, partial.revision) == (True, "", 1)
    await scene.review(take)
    assert not (await scene.work_of(take)).take.whole

    for chunk in sent[2:]:
        await scene.rig.send(take, chunk)
        await a_few_sweeps()
    whole = await scene.reaches(take, pb.TAKE_STATE_RECORDED, revision=2)
    assert (whole.take.partial, whole.revision, await scene.events(Event.TAKE_RECORDED)) == (False, 2, 2)
    assert (await scene.motion(whole)).duration_s > 12
    await scene.holds_only(take, whole.motion_key)
    await scene.review(take, 3, revision=1, scorer="slow")
    assert (await scene.work_of(take)).take.state == pb.TAKE_STATE_RECORDED


async def test_only_sound_chunks_from_the_takes_own_rig_are_stored(scene, monkeypatch):
    take, sent = await scene.start(), chunks_of(dance(played()))
    foreign = PlayedRig(*await new_rig(scene.stack, await new_studio(scene.stack)))
    for rig in (foreign, await scene.another_rig()):
        await rig.send(take, sent[0])
    for trip in (RoundTrip(sent_s=2, shared_s=1, received_s=1), RoundTrip(shared_s=1e300)):
        await scene.rig.send(take, Chunk(clock_id=CLOCK_ID, round_trips=[trip]))
    await scene.rig.link.store(scene.rig.subjects.chunk(take.take_id), b"\xff\xff", {})
    await scene.rig.send(take, Chunk(), Chunk(clock_id=CLOCK_ID, times_s=bytes(8)))
    await scene.consumed()
    assert await scene.count(ChunkRow) == 0

    monkeypatch.setattr(chunks, "MAX_TAKE_BYTES", 2.5 * sent[0].ByteSize())
    await scene.rig.send(take, *sent[:3])
    await scene.consumed()
    assert (await scene.count(ChunkRow), await scene.count(scene.database.failures)) == (2, 0)


async def test_a_take_with_every_chunk_and_no_frame_fails_with_the_reason(scene):
    take = await scene.start()
    await scene.report(take, played())
    await scene.rig.send(take, Chunk(clock_id=CLOCK_ID, last=True))
    assert "recorded nobody" in (await scene.reaches(take, pb.TAKE_STATE_FAILED)).take.failure


async def test_assemblies_at_once_make_one_revision(scene):
    take, _ = await ended_without_its_last_chunk(scene)
    seen = await row_of(scene, take)
    await asyncio.gather(*(chunks.finish(scene.stack.runtimes["progress"], seen) for _ in range(4)))
    work = await scene.work_of(take)
    assert (work.revision, await scene.events(Event.TAKE_RECORDED)) == (1, 1)
    await a_few_sweeps()
    assert await scene.blobs(take) == [work.motion_key]


@pytest.mark.parametrize("meanwhile", ["completed", "deleted"])
async def test_an_assembly_that_is_overtaken_leaves_no_blob(scene, monkeypatch, meanwhile):
    take, last = await ended_without_its_last_chunk(scene)
    runtime, waiting, overtaken = scene.stack.runtimes["progress"], asyncio.Event(), asyncio.Event()
    put = runtime.blobs.put

    async def put_slowly_once(key, content):
        if not waiting.is_set():
            waiting.set()
            await overtaken.wait()
        await put(key, content)

    monkeypatch.setattr(runtime.blobs, "put", put_slowly_once)
    slow = asyncio.create_task(chunks.finish(runtime, await row_of(scene, take)))
    await waiting.wait()
    if meanwhile == "deleted":
        await scene.takes().DeleteTake(named(take))
        overtaken.set()
        with pytest.raises(NotFoundError):
            await slow
        assert await scene.blobs(take) == []
    else:
        await scene.rig.send(take, last)
        work = await scene.reaches(take, pb.TAKE_STATE_RECORDED)
        await a_few_sweeps()
        overtaken.set()
        await slow
        assert (await scene.work_of(take), work.take.partial) == (work, False)
        await scene.holds_only(take, work.motion_key)


async def test_an_assembly_cut_off_after_its_blob_is_finished_by_another_replica(scene, monkeypatch):
    take, timeline = await scene.start(), played()
    await scene.rig.send(take, *chunks_of(dance(timeline)))
    await scene.consumed()
    blobs = scene.stack.runtimes["progress"].blobs
    put = blobs.put

    async def put_and_die(key, content):
        await put(key, content)
        raise UnavailableError

    monkeypatch.setattr(blobs, "put", put_and_die)
    await scene.report(take, timeline)
    await scene.stack.stop("progress")
    await scene.stack.start("progress")
    await scene.bring_deadline(take)
    work = await scene.reaches(take, pb.TAKE_STATE_RECORDED)
    assert (work.revision, work.take.partial, await scene.blobs(take)) == (1, False, [work.motion_key])


async def test_a_suspension_loses_no_take_and_a_removed_member_keeps_none(scene):
    studios, studio = scene.stack.stub(StudioServiceStub, OPERATOR), StudioLookup(studio_id=scene.cast.studio_id)
    take, last = await ended_without_its_last_chunk(scene)
    homework = await scene.uploaded()
    await studios.SuspendStudio(studio)
    await scene.rig.send(take, last)
    await scene.track(await scene.takes().HandIn(named(homework)))
    for each in (take, homework):
        await scene.reaches(each, pb.TAKE_STATE_RECORDED)

    await studios.ResumeStudio(studio)
    take, last = await ended_without_its_last_chunk(scene)
    members = scene.stack.stub(MemberServiceStub, scene.cast.owner)
    await members.RemoveMember(MemberRequest(member_id=scene.cast.child.member_id))
    await scene.rig.send(take, last)
    await scene.reaches(take, pb.TAKE_STATE_FAILED)
    assert (await scene.count(ChunkRow), await scene.blobs(take)) == (0, [])
