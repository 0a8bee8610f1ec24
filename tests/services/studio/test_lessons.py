from datetime import timedelta

import pytest

from eightcount.demo.routine import teacher_motion
from eightcount.motion.files.npz import npz_bytes
from eightcount_api.errors import InvalidError, NotFoundError, NotNowError
from eightcount_api.v1 import lessons_pb2 as pb
from eightcount_api.v1.lessons_pb2_grpc import LessonServiceStub
from eightcount_service import streams
from eightcount_service.blobs import member_folder, studio_folder
from eightcount_studio.lessons import sweeping
from tests.services.cast import new_lesson, new_studio
from tests.services.stack import eventually
from tests.services.video.making import Draft

MOTION = ("routine.npz", npz_bytes(teacher_motion()))


async def started(stack, *services):
    await stack.start("studio", *services)
    return await new_studio(stack)


async def listed(stack, caller, **fields):
    page = await stack.stub(LessonServiceStub, caller).ListLessons(pb.ListLessonsRequest(**fields))
    rest = fields | {"page_token": page.next_page_token}
    return [lesson.title for lesson in page.lessons] + (
        await listed(stack, caller, **rest) if rest["page_token"] else []
    )


async def test_versions_stay_and_the_lesson_is_usable_while_the_next_is_prepared_or_fails(either_stack):
    stack = either_stack
    cast = await started(stack, "video")
    draft = await Draft.of(stack, cast.teacher)
    first = await draft.prepare(bpm=120, motion=MOTION)
    assert (first.version, first.state, first.counts.beats_s[1]) == (1, pb.LESSON_STATE_READY, 0.5)

    await stack.stop("video")
    await draft.upload(motion=("notes.npz", b"not an archive"))
    waiting = await draft.submit(bpm=100)
    assert (waiting.version, waiting.state, waiting.preparing) == (1, pb.LESSON_STATE_READY, True)
    assert await draft.submit(bpm=100) == waiting
    with pytest.raises(NotNowError, match="still being prepared"):
        await draft.submit(bpm=90)
    with pytest.raises(NotNowError, match="still being prepared"):
        await draft.upload(motion=MOTION)
    await stack.start("video")
    failed = await draft.settled()
    assert (failed.version, failed.state) == (1, pb.LESSON_STATE_READY)
    assert failed.failure.startswith("notes.npz: it is damaged")
    assert await stack.stub(LessonServiceStub, cast.child).GetLesson(draft.request) == first

    second = await draft.prepare(bpm=60, motion=MOTION)
    assert (second.version, second.failure, second.counts.beats_s[1]) == (2, "", 1)
    worker = stack.stub(LessonServiceStub, cast.service)
    await worker.FinishLesson(pb.FinishLessonRequest(lesson_id=draft.lesson_id, submission=3, prepared={}))
    assert (await draft.settled()) == second
    old = pb.LessonRequest(lesson_id=draft.lesson_id, version=1)
    assert await worker.GetLesson(old) == first
    assert (await worker.GetLessonMaterial(old)).lesson.counts == first.counts
    counts = await stack.blobs.get((await draft.calls.DownloadLessonCounts(old)).key)
    assert counts.splitlines()[1] == b"0.500000\t0.500000\t2"
    assert await stack.blobs.get((await draft.calls.DownloadLessonMotion(old)).key) == MOTION[1]
    with pytest.raises(NotFoundError, match="no music"):
        await draft.calls.DownloadLessonMusic(old)
    assert await listed(stack, cast.child) == ["Routine"]

    async def only_versions_are_kept():
        keys = await stack.blobs.sizes(member_folder(cast.studio_id, cast.teacher.member_id))
        return sorted(key.rpartition("/")[2] for key in keys) == ["counts.txt"] * 2 + ["motion.npz"] * 2

    await eventually(only_versions_are_kept)


async def test_each_role_sees_only_its_own_studios_lessons_and_students_only_ready_ones(stack):
    cast = await started(stack, "video")
    ready = pb.LessonRequest(lesson_id=(await new_lesson(stack, cast)).lesson_id)
    draft = await Draft.of(stack, cast.teacher, "Draft")
    assert sorted(await listed(stack, cast.owner, page_size=1)) == ["Draft", "Routine"]
    assert await listed(stack, cast.guardian) == ["Routine"]
    with pytest.raises(NotFoundError):
        await stack.stub(LessonServiceStub, cast.child).GetLesson(draft.request)

    rival = await new_studio(stack)
    assert await listed(stack, rival.owner) == []
    theirs, one = stack.stub(LessonServiceStub, rival.owner), {"lesson_id": ready.lesson_id}
    for call, request in (
        (theirs.GetLesson, ready),
        (theirs.DownloadLessonMotion, ready),
        (theirs.UpdateLesson, pb.UpdateLessonRequest(archived=True, **one)),
        (theirs.UploadLessonFile, pb.LessonUpload(kind=pb.LESSON_FILE_MUSIC, **one)),
        (theirs.SubmitLesson, pb.SubmitLessonRequest(**one)),
        (stack.stub(LessonServiceStub, rival.service).GetLessonMaterial, ready),
    ):
        with pytest.raises(NotFoundError):
            await call(request)

    await draft.calls.UpdateLesson(pb.UpdateLessonRequest(archived=True, **one))
    await draft.calls.UpdateLesson(pb.UpdateLessonRequest(title="Last term", **one))
    with pytest.raises(InvalidError):
        await draft.calls.UpdateLesson(pb.UpdateLessonRequest(title=" ", **one))
    assert await listed(stack, cast.child, archived=True) == []
    assert await listed(stack, cast.teacher, archived=True) == ["Last term"]
    assert await stack.stub(LessonServiceStub, cast.child).DownloadLessonMotion(ready)


async def test_a_file_that_never_came_does_not_count_and_the_later_of_two_dances_does(stack):
    cast = await started(stack, "video")
    draft = await Draft.of(stack, cast.teacher)
    await draft.calls.UploadLessonFile(pb.LessonUpload(lesson_id=draft.lesson_id, kind=pb.LESSON_FILE_MUSIC))
    await draft.calls.UploadLessonFile(pb.LessonUpload(lesson_id=draft.lesson_id, kind=pb.LESSON_FILE_VIDEO))
    with pytest.raises(NotNowError, match="no dance"):
        await draft.submit()
    lesson = await draft.prepare(video=("mistake.mp4", b"?"), motion=MOTION)
    assert (lesson.state, lesson.has_music, lesson.HasField("counts")) == (pb.LESSON_STATE_READY, False, False)


async def test_abandoned_uploads_go_after_a_day_and_a_lost_event_is_sent_again(either_stack, monkeypatch):
    stack = either_stack
    cast = await started(stack)
    studio = stack.runtimes["studio"]
    abandoned = await (await Draft.of(stack, cast.teacher)).upload(video=("a.mp4", b"video"))
    draft = await Draft.of(stack, cast.teacher)
    waiting = await draft.upload(motion=MOTION)
    await streams.add_stream(stack.link, streams.EVENTS, 1)
    await draft.submit()
    await sweeping.sweep(studio)
    assert set(await stack.blobs.sizes(studio_folder(cast.studio_id))) == {*abandoned, *waiting}

    async def has_the_event():
        return (await stack.link.client.jetstream().stream_info(streams.EVENTS)).state.messages

    await eventually(has_the_event)
    await stack.link.client.jetstream().purge_stream(streams.EVENTS)
    tomorrow = sweeping.now() + timedelta(hours=25)
    monkeypatch.setattr(sweeping, "now", lambda: tomorrow)
    await sweeping.sweep(studio)
    assert list(await stack.blobs.sizes(studio_folder(cast.studio_id))) == waiting
    await stack.start("video")
    assert (await draft.settled()).version == 1
