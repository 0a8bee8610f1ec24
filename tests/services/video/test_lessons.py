import asyncio
import threading

import numpy as np
import pytest

from eightcount.demo.routine import count_grid, teacher_motion
from eightcount.demo.tune import RATE, recorded_music
from eightcount.errors import BadInputError
from eightcount.motion.files.npz import motion_from_npz_bytes, npz_bytes
from eightcount.motion.motion import Motion
from eightcount.music.align import music_offsets
from eightcount.music.audio import Audio, read_audio, wav_bytes
from eightcount_api.errors import InvalidError, NotFoundError
from eightcount_api.v1 import lessons_pb2 as pb
from eightcount_api.v1.common_pb2 import Mark, Timeline
from eightcount_api.v1.lessons_pb2_grpc import LessonServiceStub
from eightcount_api.v1.progress_pb2 import ImportTakeRequest
from eightcount_api.v1.progress_pb2_grpc import TakeWorkServiceStub
from eightcount_api.v1.upkeep_pb2 import EraseRequest
from eightcount_api.v1.upkeep_pb2_grpc import UpkeepServiceStub
from eightcount_service import consumer
from eightcount_service.blobs import member_folder
from eightcount_service.upkeep import Upkeep
from eightcount_studio.lessons import library
from eightcount_video import lessons
from eightcount_video.preparing import prepare
from eightcount_video.sources import LessonSources
from tests.services.cast import new_studio
from tests.services.stack import eventually, files_holding
from tests.services.video.making import Draft

MOTION = ("ROUTINE.NPZ", npz_bytes(teacher_motion()))
MUSIC = ("tune.wav", wav_bytes(recorded_music(0, 12, seed=5)))


@pytest.fixture
async def cast(stack):
    await stack.start("studio", "video")
    return await new_studio(stack, demo=True)


async def material_of(stack, cast, draft):
    return await stack.stub(LessonServiceStub, cast.service).GetLessonMaterial(draft.request)


def on_the_shared_clock(motion, start_s):
    return npz_bytes(Motion(motion.times_s + start_s, motion.joints_m, motion.confidence))


async def test_a_music_file_sets_a_videos_clock(stack, cast, films):
    draft = await Draft.of(stack, cast.teacher)
    lesson = await draft.prepare(video=films / "teacher.mp4", music=MUSIC)
    assert lesson.start_s == pytest.approx(2, abs=0.01), lesson.failure
    assert lesson.counts.beats_s[lesson.counts.first_count] == pytest.approx(count_grid().time_s(1), abs=0.03)
    assert await stack.blobs.get((await material_of(stack, cast, draft)).sound_key) == MUSIC[1]
    download = await stack.stub(LessonServiceStub, cast.child).DownloadLessonMusic(draft.request)
    async with stack.blobs.local_copy(download.key) as played:
        assert music_offsets(recorded_music(0, 12), read_audio(played))[0].offset_s == pytest.approx(0, abs=0.005)

    noise = Audio(np.random.default_rng(0).uniform(-0.3, 0.3, 8 * RATE).astype(np.float32), RATE)
    lesson = await draft.prepare(video=films / "teacher.mp4", music=("other.wav", wav_bytes(noise)))
    assert lesson.failure.startswith("teacher.mp4: the music file cannot be heard in it")


async def test_slow_music_is_made_once_and_is_not_left_behind_by_an_erasure(stack, cast, monkeypatch):
    lesson = await (await Draft.of(stack, cast.teacher)).prepare(motion=MOTION, music=MUSIC)
    made, make = [], library._slowed_mp3
    monkeypatch.setattr(library, "_slowed_mp3", lambda sound, speed: made.append(speed) or make(sound, speed))

    async def ask(speed):
        request = pb.SlowMusicRequest(lesson_id=lesson.lesson_id, speed=speed)
        return await stack.stub(LessonServiceStub, cast.child).DownloadSlowMusic(request)

    download, _ = await asyncio.gather(ask(0.5), ask(0.5))
    async with stack.blobs.local_copy(download.key) as played:
        assert (read_audio(played).duration_s, made) == (pytest.approx(24, abs=0.005), [0.5])
    with pytest.raises(InvalidError, match=r"0\.5, 0\.75, 1\.25, 1\.5"):
        await ask(0.6)

    await Upkeep(stack.runtimes["studio"].database, stack.blobs).bar(cast.studio_id, cast.teacher.member_id)
    with pytest.raises(NotFoundError):
        await ask(0.75)
    assert not await stack.blobs.sizes(member_folder(cast.studio_id, cast.teacher.member_id))


async def test_a_counts_file_comes_before_the_musics_own_beat(stack, cast):
    counts = ("counts.txt", b"1.0\t1.0\t8\n1.5\t1.5\t1\n2.0\t2.0\t2\n")
    lesson = await (await Draft.of(stack, cast.teacher)).prepare(motion=MOTION, music=MUSIC, counts=counts)
    assert (lesson.counts.beats_s, lesson.counts.first_count, lesson.has_music) == ([1, 1.5, 2], 1, True)


async def test_a_bad_file_fails_the_lesson_by_its_own_name_and_is_deleted(stack, cast, films):
    playlist = f"ffconcat version 1.0\nfile '{films / 'teacher.mp4'}'\n".encode()
    many = "".join(f"{number / 5}\t{number / 5}\t\n" for number in range(4100)).encode()
    draft = await Draft.of(stack, cast.teacher)
    for files, failure in (
        ({"video": films / "empty room.mp4"}, "empty room.mp4: nobody is in view."),
        ({"video": ("../list.ffconcat", playlist)}, "../list.ffconcat: it is not a video or sound file"),
        ({"video": ("a.npz", MOTION[1])}, "a.npz: it is not a video or sound file"),
        ({"video": ("", b"")}, "The video file: the file is empty."),
        ({"motion": ("a.fbx", b"?")}, "a.fbx: it is not a motion file. Use one of .npz"),
        ({"motion": ("a.npzé/.x", b"?")}, "a.npzé/.x: it is not a motion file."),
        ({"motion": ("a.npz", npz_bytes(teacher_motion().between(3, 3.1)))}, "a.npz: it shows too little dancing"),
        ({"motion": MOTION, "music": films / "empty room.mp4"}, "empty room.mp4: it has no sound."),
        ({"motion": MOTION, "counts": ("c.txt", b"1:\x07\t0.000")}, "c.txt: line 1 starts with"),
        ({"motion": MOTION, "counts": ("c.txt", many)}, "c.txt: it has over 4,000 counts."),
    ):
        lesson = await draft.prepare(**files)
        assert lesson.state == pb.LESSON_STATE_FAILED
        assert lesson.failure.startswith(failure)
        assert "scratch" not in lesson.failure

    async def nothing_is_kept():
        return not await stack.blobs.sizes(member_folder(cast.studio_id, cast.teacher.member_id))

    await eventually(nothing_is_kept)


async def test_a_teachers_take_becomes_their_lesson_in_music_time_with_the_music_it_was_danced_to(stack, cast):
    await stack.start("progress")
    played = await Draft.of(stack, cast.teacher)
    original = await played.prepare(motion=MOTION, music=MUSIC)

    async def take_of(dancer):
        request = ImportTakeRequest(
            dancer_id=dancer.member_id,
            lesson_id=played.lesson_id,
            timeline=Timeline(marks=[Mark(clock_s=1.7e9, music_s=0, speed=1)], end_s=1.7e9 + 20),
            motion=on_the_shared_clock(teacher_motion(), 1.7e9),
        )
        return (await stack.stub(TakeWorkServiceStub, cast.service).ImportTake(request)).take_id

    draft, owners_take = await Draft.of(stack, cast.teacher), await take_of(cast.owner)
    with pytest.raises(InvalidError, match="Only an owner's or a teacher's take"):
        await draft.submit(take_id=await take_of(cast.classmate))
    with pytest.raises(InvalidError, match="another teacher's"):
        await played.submit(take_id=owners_take)
    with pytest.raises(NotFoundError):
        await (await Draft.of(stack, (await new_studio(stack)).teacher)).submit(take_id=owners_take)

    lesson = await draft.prepare(take_id=owners_take)
    assert (lesson.teacher_id, lesson.counts, lesson.has_music) == (cast.owner.member_id, original.counts, True)
    key = (await material_of(stack, cast, draft)).motion_key
    assert key.startswith(member_folder(cast.studio_id, cast.owner.member_id))
    stored, danced = (
        each.between(4.99, 6.01) for each in (motion_from_npz_bytes(await stack.blobs.get(key)), teacher_motion())
    )
    np.testing.assert_allclose(stored.joints_m, danced.joints_m, atol=1e-5)


def test_a_take_during_which_nothing_played_starts_at_zero_and_can_have_no_music(tmp_path):
    (tmp_path / "take.npz").write_bytes(on_the_shared_clock(teacher_motion(), 1.7e9))
    facts = prepare(LessonSources(120, {"take": tmp_path / "take.npz"}), None).facts
    assert (facts.start_s, facts.counts.beats_s[:2]) == (0, [0, 0.5])
    (tmp_path / "music").write_bytes(MUSIC[1])
    with pytest.raises(BadInputError, match="no music was played"):
        prepare(LessonSources(120, {"take": tmp_path / "take.npz", "music": tmp_path / "music"}), None)


async def test_a_stop_interrupts_tracking_and_the_lesson_is_prepared_after_the_restart(stack, cast, monkeypatch):
    tracking = threading.Event()

    def track_for_ever(_, progress):
        tracking.set()
        while not threading.Event().wait(0.02):
            progress(0, None)

    draft = await Draft.of(stack, cast.teacher)
    with monkeypatch.context() as patch:
        patch.setattr(lessons, "_prepare", track_for_ever)
        await draft.upload(motion=MOTION)
        await draft.submit()
        await eventually(tracking.is_set)
        await stack.stop("video")
    await stack.start("video")
    assert (await draft.settled()).state == pb.LESSON_STATE_READY


async def test_a_lesson_that_keeps_breaking_the_worker_fails_in_plain_words(stack, cast, monkeypatch):
    monkeypatch.setattr(consumer, "RETRY_S", 0.01)
    monkeypatch.setattr(lessons, "_prepare", lambda *_: 1 / 0)
    lesson = await (await Draft.of(stack, cast.teacher)).prepare(motion=MOTION)
    assert lesson.failure.startswith("The lesson could not be prepared.")


async def test_nothing_is_left_of_a_teacher_who_is_erased_during_tracking(stack, cast, monkeypatch):
    tracking, erased, real = threading.Event(), threading.Event(), lessons._prepare

    def track_until_erased(*arguments):
        tracking.set()
        erased.wait(60)
        return real(*arguments)

    monkeypatch.setattr(lessons, "_prepare", track_until_erased)
    draft = await Draft.of(stack, cast.teacher)
    await draft.upload(motion=MOTION)
    await draft.submit(bpm=120)
    await eventually(tracking.is_set)
    for service in ("studio", "video"):
        await stack.stub(UpkeepServiceStub, cast.service, service).Erase(EraseRequest(member_id=cast.teacher.member_id))
    await stack.blobs.delete_folder(member_folder(cast.studio_id, cast.teacher.member_id))
    erased.set()
    await asyncio.wait_for(stack.stop("video"), 60)
    assert not files_holding(stack.settings.folder, cast.teacher.member_id)
