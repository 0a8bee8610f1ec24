from datetime import timedelta

from sqlalchemy import insert, select

from eightcount_api import subjects
from eightcount_api.v1 import progress_pb2 as pb
from eightcount_api.v1.rigs_pb2 import RigRequest
from eightcount_api.v1.rigs_pb2_grpc import RigServiceStub
from eightcount_api.v1.upkeep_pb2 import EraseRequest, ExpireRequest
from eightcount_api.v1.upkeep_pb2_grpc import UpkeepServiceStub
from eightcount_progress.tables.takes import ChunkRow, ForgettingRow, RatingRow, ReviewRow, TimelineRow, metadata
from eightcount_service.tables import now
from tests.services.cast import set_consent
from tests.services.progress.scene import chunks_of, dance, named, played
from tests.services.stack import files_holding


def upkeep(scene):
    return scene.stack.stub(UpkeepServiceStub, scene.cast.service, "progress")


async def tables_holding(scene, text):
    async with scene.database.reading() as session:
        rows = {name: (await session.execute(select(table))).all() for name, table in metadata.tables.items()}
    return [name for name in rows if any(text in map(str, row) or text in str(row) for row in rows[name])]


async def rated(scene, take):
    await scene.review(take)
    await scene.takes(scene.cast.teacher).RateTake(pb.Rating(take_id=take.take_id, scores={"timing": 5}))
    return take


async def unfinished(scene):
    take, sent = await scene.start(), chunks_of(dance(played()))
    await scene.rig.send(take, sent[0])
    await scene.consumed()
    return take, sent[1]


async def park(scene, take, chunk):
    """As the consumer leaves a chunk that kept failing."""
    jetstream, subject = scene.stack.link.client.jetstream(), scene.rig.subjects.chunk(take.take_id)
    await scene.stack.stop("progress")
    await scene.rig.send(take, chunk)
    [message] = await (await jetstream.pull_subscribe_bind("progress-chunks", "SPOOL")).fetch(1, 20)
    await message.ack_sync()
    await scene.stack.start("progress")
    row = {"consumer": "progress-chunks", "subject": subject, "sequence": 2, "attempts": 5, "error": "Crash"}
    async with scene.database.locking(scene.cast.studio_id) as session:
        await session.execute(insert(scene.database.failures).values(studio_id=scene.cast.studio_id, **row))
    assert await scene.stored(subject) == 1


async def test_a_members_erasure_waits_for_the_rig_that_may_hold_their_take(either_scene):
    scene, request = either_scene, EraseRequest(member_id=either_scene.cast.child.member_id)
    await rated(scene, await scene.recorded())
    others = await rated(scene, await scene.recorded(scene.cast.classmate))
    take, chunk = await unfinished(scene)
    await park(scene, take, chunk)
    await scene.rig.switch_off()
    for _ in range(2):
        assert (await upkeep(scene).Erase(request)).waiting_rig_ids == [scene.rig.subjects.rig_id]
    assert await scene.stored(subjects.EVERY_RIG.spooled) == 0
    assert await tables_holding(scene, request.member_id) == []
    assert await tables_holding(scene, take.take_id) == [ForgettingRow.__tablename__]

    await scene.rig.switch_on()
    await scene.rig.send(take, chunk)
    assert not (await upkeep(scene).Erase(request)).waiting_rig_ids
    await scene.consumed()
    assert (set(scene.rig.told("forget")), await tables_holding(scene, take.take_id)) == ({take.take_id}, [])
    assert (await scene.work_of(others)).take.review
    assert await scene.count(RatingRow) == 1


async def test_nothing_with_an_erased_studios_id_stays_once_its_rig_is_revoked(scene):
    await rated(scene, await scene.recorded())
    await unfinished(scene)
    await scene.rig.switch_off()
    assert (await upkeep(scene).Erase(EraseRequest())).waiting_rig_ids == [scene.rig.subjects.rig_id]
    await scene.stack.stub(RigServiceStub, scene.cast.owner).RevokeRig(RigRequest(rig_id=scene.rig.subjects.rig_id))
    assert not (await upkeep(scene).Erase(EraseRequest())).waiting_rig_ids
    holding = files_holding(scene.stack.settings.folder / "databases", scene.cast.studio_id)
    assert not [path for path in holding if path.name.startswith("progress")]


async def test_retention_takes_old_takes_and_videos_and_those_no_longer_allowed(either_scene):
    scene, long_ago = either_scene, now() - timedelta(days=100)
    await scene.keep_videos()
    old = [await rated(scene, await scene.recorded()), await scene.tracked(), (await unfinished(scene))[0]]
    takes_before, stale_video = now(), await scene.tracked()
    videos_before, fresh_video = now(), await scene.tracked()
    await upkeep(scene).Expire(ExpireRequest(takes_before=takes_before, videos_before=videos_before))
    assert [len(await scene.blobs(take)) for take in (*old, stale_video, fresh_video)] == [0, 0, 0, 1, 2]
    assert [await scene.count(table) for table in (ChunkRow, RatingRow, ReviewRow, TimelineRow)] == [0, 0, 0, 0]
    assert len((await scene.progress().ListTakes(pb.ListTakesRequest())).takes) == 2

    await set_consent(scene.stack, scene.cast.guardian, scene.cast.child, recording=True)
    await upkeep(scene).Expire(ExpireRequest(takes_before=long_ago, videos_before=long_ago))
    assert (len(await scene.blobs(fresh_video)), (await scene.takes().GetTake(named(fresh_video))).video_kept) == (
        1,
        False,
    )
