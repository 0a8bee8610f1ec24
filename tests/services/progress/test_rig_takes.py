import time
from dataclasses import replace

import numpy as np
import pytest

from eightcount.coaching.coach import review_played
from eightcount.demo.routine import count_grid, teacher_motion
from eightcount.motion.files.npz import motion_from_npz_bytes
from eightcount.scoring.take import Reference, score_take
from eightcount.timing.timeline import Mark, Timeline
from eightcount_api import subjects
from eightcount_api.conversions import timeline_of
from eightcount_api.errors import ForbiddenError, InvalidError, NotFoundError, NotNowError
from eightcount_api.ids import new_id
from eightcount_api.subjects import Event
from eightcount_api.v1 import common_pb2
from eightcount_api.v1 import progress_pb2 as pb
from eightcount_api.v1.bus_pb2 import RigHealth
from eightcount_progress.store import MAX_OPEN_TAKES
from eightcount_progress.tables.takes import ChunkRow, TakeRow
from tests.services.cast import set_consent
from tests.services.progress.scene import a_few_sweeps, chunks_of, dance, named, played
from tests.services.stack import eventually, flushed


async def test_a_take_goes_from_its_start_to_a_download_that_scores_the_same(either_scene):
    scene, timeline = either_scene, played(either_scene.lesson.end_s)
    take = await scene.start()
    assert (take.lesson_version, take.calibration_version) == (1, 7)
    assert scene.rig.commands[0].record.screen_id == scene.cast.child.sign_in_id
    motion = dance(timeline)
    *early, last = chunks_of(motion)
    await scene.rig.send(take, *early[::-1], early[0])
    assert (await scene.report(take, timeline)).state == pb.TAKE_STATE_CAPTURING
    assert scene.rig.told("stop") == [take.take_id]
    await scene.rig.send(take, last, last)

    work = await scene.reaches(take, pb.TAKE_STATE_RECORDED)
    stored = await scene.motion(work)
    np.testing.assert_allclose(stored.times_s, motion.times_s, rtol=0, atol=1e-4)
    np.testing.assert_allclose(stored.joints_m, motion.joints_m, atol=1e-6)
    await scene.consumed()
    assert (work.revision, work.take.partial, timeline_of(work.timeline)) == (1, False, timeline)
    assert [await scene.events(kind, take) for kind in (Event.TAKE_STARTED, Event.TAKE_RECORDED)] == [1, 1]
    assert await scene.count(ChunkRow) == 0

    download = await scene.takes(scene.cast.guardian).DownloadMotion(named(take))
    exported = motion_from_npz_bytes(await scene.stack.blobs.get(download.key))
    served = review_played(Reference.of(teacher_motion(), count_grid()), stored, timeline)
    assert served.overall > 9
    assert score_take(teacher_motion(), exported, grid=count_grid(), offset_s=0).scores == served.scores


async def test_a_take_that_cannot_start_leaves_nothing(scene):
    with pytest.raises(NotFoundError):
        await scene.takes().StartTake(pb.StartTakeRequest(rig_id=new_id(), lesson_id=scene.lesson.lesson_id))
    scene.rig.refusal = "Calibrate it first."
    with pytest.raises(NotNowError, match="Calibrate it first"):
        await scene.start()
    await scene.rig.switch_off()
    with pytest.raises(NotNowError, match="offline"):
        await scene.start()
    await set_consent(scene.stack, scene.cast.guardian, scene.cast.child, recording=False)
    with pytest.raises(NotNowError, match="guardian"):
        await scene.start()
    assert (await scene.count(TakeRow), await scene.events(Event.TAKE_STARTED)) == (0, 0)


async def test_a_teacher_records_with_no_lesson_and_no_music(scene):
    teacher = scene.cast.teacher
    take = await scene.takes(teacher).StartTake(pb.StartTakeRequest(rig_id=scene.rig.subjects.rig_id))
    timeline = played(ago_s=-6)
    await scene.rig.send(take, *chunks_of(dance(timeline)))
    await scene.report(take, Timeline([], timeline.end_s), teacher)
    assert (await scene.motion(await scene.reaches(take, pb.TAKE_STATE_RECORDED))).duration_s > 6
    download = await scene.takes(teacher).DownloadMotion(named(take))
    assert motion_from_npz_bytes(await scene.stack.blobs.get(download.key)).times_s[0] == 0
    assert await scene.events(Event.TAKE_STARTED) == 0


async def test_marks_are_merged_and_published_and_only_the_dancer_reports_them(scene):
    take, heard, start_s = await scene.start(), [], time.time()
    marks = [Mark(start_s, 0, 1), Mark(start_s + 2, 2, 0), Mark(start_s + 3, 0, 0.75)]

    async def hear(message):
        heard.append(timeline_of(common_pb2.Timeline.FromString(message.data)))

    async with scene.stack.link.listening(subjects.timeline(scene.cast.studio_id, take.take_id), hear):
        await flushed(scene.stack.link)
        for some in (marks[2:], marks[:1], marks[:2]):
            await scene.report(take, Timeline(some))
        await scene.start()
        await eventually(lambda: len(heard) == 4)
    assert heard[2] == Timeline(marks)
    assert heard[3].end_s is not None

    for caller, refusal in ((scene.cast.teacher, ForbiddenError), (scene.cast.classmate, NotFoundError)):
        with pytest.raises(refusal):
            await scene.report(take, Timeline(marks), caller)
    for timeline in (Timeline([Mark(12.5, 0, 1)]), Timeline(marks, start_s * 1000)):
        with pytest.raises(InvalidError, match="far from"):
            await scene.report(take, timeline)


async def test_a_new_take_ends_its_screens_last_and_a_dancer_has_only_so_many_open(scene):
    first = await scene.start()
    await scene.report(first, replace(played(), end_s=None))
    await scene.start()
    assert (await scene.work_of(first)).take.state == pb.TAKE_STATE_CAPTURING
    assert [command.WhichOneof("command") for command in scene.rig.commands] == ["record", "stop", "record"]
    for _ in range(MAX_OPEN_TAKES - 1):
        await scene.start(replace(scene.cast.child, sign_in_id=new_id()))
    with pytest.raises(NotNowError, match="unfinished"):
        await scene.start(replace(scene.cast.child, sign_in_id=new_id()))


async def test_a_vanished_screens_take_ends_with_its_music_and_a_late_timeline_corrects_it(scene):
    take, music_s, start_s = await scene.start(), scene.lesson.end_s, time.time() - 400
    await scene.backdate(take, 400)
    looped = Timeline([Mark(start_s, 0, 1), Mark(start_s + music_s, 0, 1)], start_s + music_s + 8)
    await scene.report(take, Timeline(looped.marks[:1]))
    await scene.bring_deadline(take)
    await eventually(lambda: scene.rig.told("stop"))
    await scene.rig.send(take, *chunks_of(dance(looped)))
    guessed = await scene.reaches(take, pb.TAKE_STATE_RECORDED)
    assert guessed.timeline.end_s == start_s + music_s
    assert (await scene.motion(guessed)).times_s[-1] < start_s + music_s + 1.01

    for _ in range(2):
        await scene.report(take, looped)
    corrected = await scene.work_of(take)
    assert (corrected.revision, timeline_of(corrected.timeline)) == (2, looped)
    assert (await scene.motion(corrected)).times_s[-1] > looped.end_s
    await scene.holds_only(take, corrected.motion_key)
    await scene.bring_deadline(take)
    await scene.emptied(ChunkRow)


async def test_a_short_pause_leaves_a_take_open_and_a_long_one_ends_it(scene):
    take, now_s = await scene.start(), time.time()
    await scene.backdate(take, 400)
    await scene.report(take, Timeline([Mark(now_s - 400, 0, 1), Mark(now_s - 200, 5, 0)]))
    await scene.bring_deadline(take)
    await a_few_sweeps()
    assert (await scene.work_of(take)).take.state == pb.TAKE_STATE_OPEN

    take = await scene.start()
    await scene.backdate(take, 400)
    await scene.report(take, Timeline([Mark(now_s - 400, 0, 1), Mark(now_s - 395, 5, 0)]))
    await scene.bring_deadline(take)
    assert (await scene.reaches(take, pb.TAKE_STATE_CAPTURING)).timeline.end_s == now_s - 395


async def test_a_take_whose_music_never_played_fails_and_keeps_no_chunk(scene):
    take = await scene.start()
    first, *rest = chunks_of(dance(played()))
    await scene.rig.send(take, first)
    await scene.consumed()
    await scene.report(take, Timeline([], time.time()))
    assert "music never played" in (await scene.reaches(take, pb.TAKE_STATE_FAILED)).take.failure
    await scene.rig.send(take, *rest)
    await scene.consumed()
    assert (await scene.count(ChunkRow), await scene.events(Event.TAKE_FAILED)) == (0, 1)


@pytest.mark.parametrize("ends", [True, False])
async def test_nothing_is_kept_of_a_take_during_which_consent_is_withdrawn(scene, ends):
    take, timeline = await scene.start(), played()
    await scene.rig.send(take, *chunks_of(dance(timeline), last=ends))
    await scene.consumed()
    await set_consent(scene.stack, scene.cast.guardian, scene.cast.child, recording=False)
    await (scene.report(take, timeline) if ends else scene.bring_deadline(take))
    assert "Consent" in (await scene.reaches(take, pb.TAKE_STATE_FAILED)).take.failure
    assert (await scene.count(ChunkRow), await scene.blobs(take)) == (0, [])
    await eventually(lambda: ends or scene.rig.told("forget"))


async def test_health_repeats_lost_commands_and_a_flood_is_checked_once(scene):
    ended, unknown_id = await scene.start(), new_id()
    await scene.rig.switch_off()
    await scene.report(ended, played())
    await scene.rig.switch_on()
    running = await scene.start()
    health = RigHealth(recording_take_ids=[ended.take_id, running.take_id, unknown_id]).SerializeToString()
    for _ in range(200):
        await scene.rig.link.tell(scene.rig.subjects.health, health)
    await eventually(lambda: scene.rig.told("stop") and scene.rig.told("forget"))
    await a_few_sweeps()
    assert (set(scene.rig.told("stop")), set(scene.rig.told("forget"))) == ({ended.take_id}, {unknown_id})
    assert len(scene.rig.commands) < 20
