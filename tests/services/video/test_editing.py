import numpy as np
import pytest
from sqlalchemy import null, update

from eightcount.demo.figure import LOOKS
from eightcount.demo.render import camera_facing_dancer, render
from eightcount.demo.routine import count_grid, routine_at, teacher_motion
from eightcount.demo.tune import RATE, recorded_music
from eightcount.film import write_film
from eightcount.motion.files.npz import motion_from_npz_bytes, npz_bytes
from eightcount.music.audio import Audio, wav_bytes
from eightcount.scoring.take import score_take
from eightcount_api.conversions import count_grid_of
from eightcount_api.errors import InvalidError, NotFoundError, NotNowError
from eightcount_api.v1 import lessons_pb2 as pb
from eightcount_api.v1.lessons_pb2_grpc import LessonServiceStub
from eightcount_service.blobs import member_folder
from eightcount_studio.tables.lessons import LessonVersionRow
from tests.services.cast import new_studio
from tests.services.stack import eventually
from tests.services.video.conftest import FILM_FPS, FILM_S
from tests.services.video.making import Draft

GRID = count_grid()
MOTION = ("routine.npz", npz_bytes(teacher_motion()))
MUSIC = ("tune.wav", wav_bytes(recorded_music(0, 20, seed=5)))
MARKINGS = pb.Markings(
    sections=[{"name": "<b>Chorus", "counts": {"first_count": 9, "last_count": 16}}],
    cues=[{"count": 2, "text": "Snap"}],
    freestyle=[{"first_count": 21, "last_count": 24}],
)


async def started(stack):
    await stack.start("studio", "video")
    cast = await new_studio(stack)
    return cast, await Draft.of(stack, cast.teacher)


async def stored(stack, cast):
    keys = await stack.blobs.sizes(member_folder(cast.studio_id, cast.teacher.member_id))
    return sorted(key.rpartition("/")[2] for key in keys)


async def motion_of(stack, draft, /, **which):
    download = await draft.calls.DownloadLessonMotion(pb.LessonRequest(lesson_id=draft.lesson_id, **which))
    return motion_from_npz_bytes(await stack.blobs.get(download.key))


def film(path, bearing_deg, start_s, dancers=((0, 0),)):
    """Synthetic. Each dancer is a look, and how far they stand to one side."""
    joints_m = routine_at(start_s + np.arange(FILM_S * FILM_FPS) / FILM_FPS).joints_m
    camera = camera_facing_dancer(bearing_deg, distance_m=3.6 if len(dancers) == 1 else 4.6)
    pictures = render(camera, [(joints_m + np.array([x_m, 0, 0]), LOOKS[look]) for look, x_m in dancers])
    write_film(path, pictures, FILM_FPS, recorded_music(start_s, FILM_S, seed=3))
    return path


async def test_a_draft_is_unseen_until_published_and_each_version_stays_as_it_was(either_stack):
    stack = either_stack
    cast, draft = await started(stack)
    student, of_draft = stack.stub(LessonServiceStub, cast.child), pb.DraftRequest(lesson_id=draft.lesson_id)
    lesson = await draft.prepare(draft=True, motion=MOTION, music=MUSIC)
    assert (lesson.state, lesson.version, lesson.has_draft) == (pb.LESSON_STATE_DRAFT, 0, True)
    marked = await draft.edit(markings=MARKINGS)
    assert (marked.markings, marked.unpublished, marked.warnings) == (MARKINGS, True, [])
    with pytest.raises(NotFoundError):
        await student.GetLesson(draft.request)
    await draft.publish(revision=marked.revision)
    assert (await draft.publish(revision=marked.revision)).version == 1
    first = await student.GetLesson(draft.request)
    assert first.markings == MARKINGS

    trimmed = await draft.edit(kept={"start_s": GRID.time_s(9), "end_s": GRID.time_s(21)})
    assert (trimmed.scored.first_count, trimmed.scored.last_count) == (1, 12)
    assert await student.GetLesson(draft.request) == first
    with pytest.raises(NotFoundError):
        await student.DownloadLessonMotion(pb.LessonRequest(lesson_id=draft.lesson_id, draft=True))
    with pytest.raises(NotNowError, match="another window"):
        await draft.publish(revision=marked.revision)
    second = await draft.publish()
    assert second.markings == pb.Markings(
        sections=[{"name": "<b>Chorus", "counts": {"first_count": 1, "last_count": 8}}]
    )
    motion = await motion_of(stack, draft)
    assert motion.times_s[[0, -1]] == pytest.approx([GRID.time_s(9), GRID.time_s(21)], abs=0.04)
    review = score_take(motion, teacher_motion(), grid=count_grid_of(second.counts), offset_s=0)
    assert [segment.counts for segment in review.segments] == [(1, 4), (5, 8), (9, 12)]
    assert await student.GetLesson(pb.LessonRequest(lesson_id=draft.lesson_id, version=1)) == first
    assert (await motion_of(stack, draft, version=1)).duration_s == teacher_motion().duration_s

    await draft.edit(kept=marked.recorded)
    third = await draft.publish()
    assert (third.version, third.markings, third.counts) == (3, MARKINGS, first.counts)
    assert (second.steps_version, third.steps_version) == (2, 1)
    kept = await stored(stack, cast)
    assert [kept.count(name) for name in ("music.mp3", "sound.wav", "motion.npz")] == [1, 1, 1]

    await draft.upload(motion=MOTION, music=MUSIC)
    await draft.submit(draft=True, without=[pb.LESSON_FILE_MUSIC])
    await draft.settled()
    assert not (await draft.calls.GetLessonDraft(of_draft)).has_music
    assert (await draft.calls.GetLessonWaveform(of_draft)).peaks
    assert await draft.calls.DiscardLessonDraft(of_draft) == third
    assert await stored(stack, cast) == kept


async def test_a_lesson_of_the_released_version_can_be_edited_and_a_bad_edit_changes_nothing(stack):
    cast, draft = await started(stack)
    await draft.prepare(motion=MOTION, music=MUSIC)
    async with stack.runtimes["studio"].database.locking(cast.studio_id) as session:
        await session.execute(update(LessonVersionRow).values(draft=null(), videos=null(), markings=null()))
    two = [{"name": name, "counts": {"first_count": 1, "last_count": 8}} for name in "AB"]
    for fields, cause in (
        ({"kept": {"start_s": 9, "end_s": 3}}, "too little"),
        ({"one_s": 500}, "within the recording"),
        ({"tempo_factor": 3}, "0.5 or 2"),
        ({"counts": {"beats_s": [2, 1]}}, "in order"),
        ({"counts": {"beats_s": [1, 1.001]}}, "bpm"),
        ({"counts": {"beats_s": [100, 101]}}, "no count"),
        ({"markings": {"cues": [{"count": 999, "text": "x"}]}}, "Choose counts from 1 to"),
        ({"markings": {"sections": two}}, "would share count 1"),
    ):
        with pytest.raises(InvalidError, match=cause):
            await draft.edit(**fields)
    assert not (await draft.edit()).unpublished
    assert (await draft.edit(tempo_factor=0.5)).bpm == pytest.approx(GRID.bpm / 2, rel=0.02)
    assert (await draft.edit(bpm=GRID.bpm * 0.96, tapped=True)).bpm == pytest.approx(GRID.bpm, rel=0.01)
    await draft.edit(one_s=GRID.time_s(3.2))
    lesson = await draft.publish()
    assert (lesson.version, count_grid_of(lesson.counts).time_s(1)) == (2, pytest.approx(GRID.time_s(3), abs=0.03))


async def test_a_video_from_behind_gives_the_same_dance_and_lines_up_with_one_from_the_front(stack, films, tmp_path):
    cast, draft = await started(stack)
    back = film(tmp_path / "back.mp4", 180, 3)
    lesson = await draft.prepare(back_video=back, music=MUSIC)
    assert [(video.viewpoint, round(video.start_s, 2)) for video in lesson.videos] == [(pb.VIEWPOINT_BACK, 3)]
    from_behind, grid = await motion_of(stack, draft), count_grid_of(lesson.counts)

    lesson = await draft.prepare(video=films / "teacher.mp4", back_video=back)
    assert [video.start_s for video in lesson.videos] == pytest.approx([0, 1], abs=0.01)
    request = pb.LessonVideoRequest(lesson_id=draft.lesson_id, viewpoint=pb.VIEWPOINT_BACK)
    assert await stack.blobs.size((await stack.stub(LessonServiceStub, cast.child).DownloadLessonVideo(request)).key)
    review = score_take(from_behind, await motion_of(stack, draft), grid=grid, offset_s=-2)
    assert (review.mirrored, review.overall > 7.5, abs(review.turn_deg) < 20) == (False, True, True), review

    noise = Audio(np.random.default_rng(0).uniform(-0.3, 0.3, FILM_S * RATE).astype(np.float32), RATE)
    write_film(tmp_path / "other.mp4", np.zeros((30, 64, 64, 3), np.uint8), 5, noise)
    lesson = await draft.prepare(video=films / "teacher.mp4", back_video=tmp_path / "other.mp4")
    assert lesson.failure.startswith("other.mp4: it does not share its music with teacher.mp4.")
    lesson = await draft.prepare(video=films / "teacher.mp4", back_video=films / "empty room.mp4")
    assert lesson.failure.startswith("empty room.mp4: it has no sound")


async def test_the_teacher_is_chosen_from_pictures_and_a_video_of_others_is_not_shown_unasked(stack, tmp_path):
    cast, draft = await started(stack)
    lesson = await draft.prepare(draft=True, video=film(tmp_path / "two.mp4", 0, 2, [(0, -0.9), (1, 0.9)]))
    assert (lesson.needs_person, [jpeg[:2] for jpeg in lesson.people]) == (True, [b"\xff\xd8"] * 2), lesson.failure
    with pytest.raises(InvalidError):
        await draft.calls.ChoosePerson(pb.ChoosePersonRequest(lesson_id=draft.lesson_id, person=2))
    await draft.calls.ChoosePerson(pb.ChoosePersonRequest(lesson_id=draft.lesson_id, person=1))

    async def is_tracking():
        return (await draft.calls.GetLesson(draft.request)).preparation.step == pb.PREPARATION_STEP_TRACKING

    await eventually(is_tracking)
    assert not (await draft.settled()).people
    motion = await motion_of(stack, draft, draft=True)
    assert motion.seen[:, 23].mean() > 0.9
    assert np.nanmin(motion.joints_m[:, 23, 0]) > 0.2
    assert not (await draft.publish()).videos
    with pytest.raises(NotFoundError):
        await stack.stub(LessonServiceStub, cast.child).DownloadLessonVideo(
            pb.LessonVideoRequest(lesson_id=draft.lesson_id, viewpoint=pb.VIEWPOINT_FRONT)
        )
    await draft.edit(shows_video=True)
    assert (await draft.publish()).videos
    assert "upload" not in await stored(stack, cast)
