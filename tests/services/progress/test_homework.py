import pytest

from eightcount_api.errors import InvalidError, NotFoundError, NotNowError
from eightcount_api.subjects import Event
from eightcount_api.v1 import progress_pb2 as pb
from eightcount_api.v1.recording_pb2_grpc import RecordingServiceStub
from eightcount_gateway.pieces import pieces_folder
from eightcount_progress.homework import Homework
from eightcount_progress.tables.takes import TakeRow
from tests.services.cast import set_consent
from tests.services.progress.scene import named
from tests.services.stack import files_holding
from tests.vision.films import quarters, write_video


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


async def test_an_unfinished_uploads_pieces_go_at_hand_in_or_with_consent_though_the_phone_is_gone(scene):
    handed_in, left = await scene.uploaded(), await scene.uploaded()
    keys = [(await scene.work_of(take)).video_key for take in (handed_in, left)]
    for key in keys:
        await scene.stack.blobs.put(f"{pieces_folder(key)}/piece", b"part of another video")
    await scene.takes().HandIn(named(handed_in))
    homework = Homework(scene.stack.runtimes["progress"])
    await homework.check_open_homework()
    assert (await scene.blobs(handed_in), len(await scene.blobs(left))) == (keys[:1], 2)
    await set_consent(scene.stack, scene.cast.guardian, scene.cast.child, recording=False)
    await homework.check_open_homework()
    assert await scene.blobs(left) == []


async def test_a_recordings_timeline_is_checked_and_passed_on_for_scoring(scene):
    take, recordings = await scene.uploaded(), scene.stack.stub(RecordingServiceStub, scene.cast.child)

    def report(clock_s=3.0, speed=1, **end):
        return pb.TimelineReport(
            take_id=take.take_id, timeline={"marks": [{"clock_s": clock_s, "speed": speed}], **end}
        )

    for wrong in (report(), report(speed=0, end_s=9), report(1.8e9, end_s=1.8e9 + 6)):
        with pytest.raises(InvalidError):
            await recordings.HandInRecording(wrong)
    for clock_s in (3, 4):
        assert (await recordings.HandInRecording(report(clock_s, end_s=9))).state == pb.TAKE_STATE_CAPTURING
    await scene.track(take)
    assert (await scene.work_of(take)).timeline == report(end_s=9).timeline


async def test_a_kept_video_is_served_as_what_it_is(scene, tmp_path):
    await scene.keep_videos()
    take = await scene.tracked()
    key = (await scene.work_of(take)).video_key
    assert (await scene.takes().DownloadVideo(named(take))).media_type == "application/octet-stream"
    for suffix, kind in {
        "mp4": "mp4",
        "mov": "quicktime",
        "webm": "webm",
        "mkv": "x-matroska",
        "avi": "x-msvideo",
    }.items():
        codec = "libvpx" if suffix == "webm" else "libx264"
        await scene.stack.blobs.put(key, write_video(tmp_path / f"a.{suffix}", [quarters()] * 2, codec=codec))
        download = await scene.takes().DownloadVideo(named(take))
        assert (download.media_type, download.file_name.rpartition(".")[2]) == (f"video/{kind}", suffix)
