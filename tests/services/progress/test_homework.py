import pytest

from eightcount_api.errors import NotFoundError, NotNowError
from eightcount_api.subjects import Event
from eightcount_api.v1 import progress_pb2 as pb
from eightcount_progress.tables.takes import TakeRow
from tests.services.cast import set_consent
from tests.services.progress.scene import named
from tests.services.stack import files_holding


async def test_a_video_goes_once_its_motion_is_stored_unless_it_may_be_kept(either_scene):
    scene, guardian = either_scene, either_scene.takes(either_scene.cast.guardian)
    request = pb.StartHomeworkRequest(lesson_id=scene.lesson.lesson_id, dancer_id=scene.cast.child.member_id)
    with pytest.raises(NotFoundError):
        await scene.takes(scene.cast.classmate).StartHomework(request)
    take = await guardian.StartHomework(request)
    with pytest.raises(NotNowError, match="has not arrived"):
        await guardian.HandIn(named(take))
    slot = await guardian.UploadVideo(named(take))
    await scene.stack.blobs.put(slot.key, b"video")
    for _ in range(2):
        assert (await guardian.HandIn(named(take))).state == pb.TAKE_STATE_CAPTURING
    with pytest.raises(NotNowError, match="handed in"):
        await guardian.UploadVideo(named(take))
    for _ in range(2):
        await scene.track(take)
    work = await scene.work_of(take)
    assert (work.video_key, work.revision, work.music_offsets_s) == (slot.key, 1, [1.5])
    assert [await scene.events(kind) for kind in (Event.TAKE_UPLOADED, Event.TAKE_RECORDED)] == [1, 1]
    assert await scene.blobs(take) == [work.motion_key] == [(await guardian.DownloadMotion(named(take))).key]
    with pytest.raises(NotFoundError, match="No video"):
        await guardian.DownloadVideo(named(take))

    await scene.keep_videos()
    kept = await scene.tracked()
    assert await scene.stack.blobs.get((await guardian.DownloadVideo(named(kept))).key) == b"a child's video"
    with pytest.raises(NotFoundError):
        await scene.takes(scene.cast.classmate).DeleteTake(named(kept))
    await guardian.DeleteTake(named(kept))
    assert (await scene.blobs(kept), await scene.count(TakeRow)) == ([], 1)


async def test_an_abandoned_or_failed_upload_is_deleted(scene):
    abandoned, failed = await scene.uploaded(), await scene.takes().HandIn(named(await scene.uploaded()))
    await scene.work.FailTake(pb.FailTakeRequest(take_id=failed.take_id, failure="Nobody is in view."))
    assert await scene.blobs(failed) == []
    await scene.track(failed)
    assert ((await scene.work_of(failed)).take.failure, await scene.blobs(failed)) == ("Nobody is in view.", [])
    await scene.bring_deadline(abandoned)
    await scene.holds_only(abandoned)
    assert await scene.count(TakeRow) == 1


async def test_withdrawn_consent_deletes_a_video_at_whichever_step_comes_next(scene):
    unsent, handed_in = await scene.uploaded(), await scene.takes().HandIn(named(await scene.uploaded()))
    await set_consent(scene.stack, scene.cast.guardian, scene.cast.child, recording=False)
    with pytest.raises(NotNowError, match="withdrawn"):
        await scene.takes().HandIn(named(unsent))
    await scene.track(handed_in)
    for take in (unsent, handed_in):
        assert ((await scene.work_of(take)).take.state, await scene.blobs(take)) == (pb.TAKE_STATE_FAILED, [])
    assert not files_holding(scene.stack.settings.folder, b"a child's video")
    with pytest.raises(NotNowError):
        await scene.uploaded()
