"""A rig's take of the whole floor, from a teacher's start to the tracks that wait to be matched."""

import asyncio
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest

from eightcount.demo.faults import placed
from eightcount.motion.files.npz import motion_from_npz_bytes
from eightcount.motion.motion import Motion
from eightcount.timing.timeline import Timeline
from eightcount_api.conversions import motion_of, pack_joints
from eightcount_api.errors import NotNowError
from eightcount_api.subjects import Event
from eightcount_api.v1 import progress_pb2 as pb
from eightcount_api.v1 import rehearsals_pb2
from eightcount_api.v1.floor_pb2 import StartFloorTakeRequest
from eightcount_api.v1.floor_pb2_grpc import FloorServiceStub
from eightcount_api.v1.rehearsals_pb2_grpc import RehearsalServiceStub
from eightcount_progress import deadlines
from eightcount_progress.assembly import MAX_TRACKS, assemble_floor
from eightcount_progress.tables.takes import FloorChunkRow, ForgettingRow, TakeRow
from tests.services.progress.scene import a_few_sweeps, chunks_of, dance, named, played
from tests.services.stack import eventually, files_holding, flushed


def floor_chunks(people):
    """As a rig sends them: each cut's in turn, and none of anyone who is out of view."""
    chunks = []
    for track, motion in people.items():
        for chunk in chunks_of(motion, last=False):
            chunk.track = track
            chunks += [chunk] if motion_of(chunk).seen.any() else []
    chunks.sort(key=lambda chunk: motion_of(chunk).times_s[0])
    for index, chunk in enumerate(chunks):
        chunk.index, chunk.last = index, index == len(chunks) - 1
    return chunks


def hidden(motion, start_s, end_s):
    since_s = motion.times_s - motion.times_s[0]
    unseen = ((since_s >= start_s) & (since_s < end_s))[:, None, None]
    return Motion.from_joints(motion.times_s, np.where(unseen, np.nan, motion.joints_m))


def trio(timeline):
    return {track: placed(dance(timeline), at_m=(x_m, 0)) for track, x_m in ((70, 2), (9, -2), (400, 0))}


class Rehearsing:
    def __init__(self, scene):
        self.scene, self.teacher = scene, scene.cast.teacher
        self.calls = scene.stack.stub(RehearsalServiceStub, self.teacher)

    async def create(self):
        request = {"source": rehearsals_pb2.REHEARSAL_SOURCE_RIG, "lesson_id": self.scene.lesson.lesson_id}
        self.id = (await self.calls.CreateRehearsal(rehearsals_pb2.CreateRehearsalRequest(**request))).rehearsal_id
        self.named = rehearsals_pb2.RehearsalRequest(rehearsal_id=self.id)
        return self

    async def start(self):
        request = StartFloorTakeRequest(rehearsal_id=self.id, rig_id=self.scene.rig.subjects.rig_id)
        return await self.scene.stack.stub(FloorServiceStub, self.teacher).StartFloorTake(request)

    async def reaches(self, state):
        async def reached():
            rehearsal = await self.calls.GetRehearsal(self.named)
            return rehearsal if rehearsal.state == getattr(rehearsals_pb2, f"REHEARSAL_STATE_{state}") else None

        return await eventually(reached, 20)


def test_people_are_unseen_where_they_were_hidden_and_a_passer_by_is_left_out():
    timeline = played(12)
    people = trio(timeline)
    people[9], people[5] = hidden(people[9], 3, 8), hidden(placed(dance(timeline), at_m=(4, 0)), 1, 99)
    messages = [chunk.SerializeToString() for chunk in floor_chunks(people)]
    motions = assemble_floor(messages, timeline.marks[0].clock_s - 9, timeline.end_s + 9)
    for motion, track in zip(motions, (9, 400, 70), strict=True):
        np.testing.assert_allclose(motion.times_s, people[track].times_s, atol=1e-4, rtol=0)
        np.testing.assert_allclose(motion.joints_m, people[track].joints_m, atol=1e-5)


def test_of_too_many_tracks_those_seen_longest_stay():
    timeline = played(6)
    people = {x_m: hidden(placed(dance(timeline), at_m=(x_m, 0)), 1, 1 + x_m / 10) for x_m in range(MAX_TRACKS + 3)}
    messages = [chunk.SerializeToString() for chunk in floor_chunks(people)]
    motions = assemble_floor(messages, timeline.marks[0].clock_s, timeline.end_s)
    assert [round(motion.joints_m[0, 23:25, 0].mean()) for motion in motions] == list(range(MAX_TRACKS))


async def test_matching_gives_dancers_their_takes_and_leaves_nothing_of_anyone_else(scene):
    rehearsing, cast, timeline = await Rehearsing(scene).create(), scene.cast, played()
    take, people = await rehearsing.start(), trio(timeline)
    assert (scene.rig.told("record_floor"), scene.rig.told("record")) == ([take.take_id], [])
    *most, last = floor_chunks(people)
    await scene.report(take, timeline, cast.teacher)
    await scene.rig.send(take, *most)
    await scene.consumed()
    stranger = pack_joints(people[400].joints_m[30], people[400].confidence[30])[16:48]
    assert files_holding(scene.stack.settings.folder, stranger)
    assert not (await scene.progress(cast.teacher).ListTakes(pb.ListTakesRequest())).takes

    await scene.bring_deadline(take)
    await a_few_sweeps()
    await rehearsing.reaches("TRACKING")
    await scene.rig.send(take, last, last)
    assert [round(track.x_m) for track in (await rehearsing.reaches("MATCHING")).tracks] == [-2, 0, 2]
    await scene.emptied(FloorChunkRow)
    assert (await scene.report(take, timeline, cast.teacher)).state == pb.TAKE_STATE_RECORDED
    assert await scene.events(Event.TAKE_STARTED) == await scene.events(Event.TAKE_RECORDED) == 0

    matches = [{"track": 3, "dancer_id": cast.child.member_id}, {"track": 1, "dancer_id": cast.classmate.member_id}]
    request = rehearsals_pb2.MatchRehearsalRequest(rehearsal_id=rehearsing.id, matches=matches)
    dancers = (await rehearsing.calls.MatchRehearsal(request)).dancers
    for dancer, track in zip(dancers, (70, 9), strict=True):
        download = await scene.takes(cast.teacher).DownloadMotion(named(dancer))
        motion = motion_from_npz_bytes(await scene.stack.blobs.get(download.key))
        expected = timeline.in_music_time(people[track])
        np.testing.assert_allclose(motion.between(1, 5).joints_m[0], expected.between(1, 5).joints_m[0], atol=0.05)
    await scene.consumed()
    await eventually(lambda: not files_holding(scene.stack.settings.folder, stranger), 10)
    assert not [key for key in await scene.stack.blobs.sizes("studios") if rehearsing.id in key]


async def test_a_recording_that_is_refused_cancelled_or_fails_can_be_made_again(scene, monkeypatch):
    rehearsing, teacher = await Rehearsing(scene).create(), scene.cast.teacher
    scene.rig.refusal = "This rig does not know that command. Upgrade Eightcount on it."
    with pytest.raises(NotNowError, match="too old to record a group"):
        await rehearsing.start()
    scene.rig.refusal = ""

    await rehearsing.start()
    cancelled = await rehearsing.start()
    assert await scene.count(TakeRow) == 1
    await scene.rig.send(cancelled, *floor_chunks(trio(played()))[:3])
    await scene.consumed()
    await scene.takes(teacher).DeleteTake(named(cancelled))
    assert (await scene.count(FloorChunkRow), scene.rig.told("forget")) == (0, [cancelled.take_id])

    await scene.report(await rehearsing.start(), Timeline([], played().end_s), teacher)
    assert "music never played" in (await rehearsing.reaches("FAILED")).failure

    alone, timeline = await rehearsing.start(), played()
    await scene.report(alone, timeline, teacher)
    await scene.rig.send(alone, *floor_chunks({1: dance(timeline)}))
    assert "Fewer than two" in (await rehearsing.reaches("FAILED")).failure
    await scene.emptied(FloorChunkRow)

    monkeypatch.setattr(deadlines, "FLOOR_CHUNKS", timedelta(0))
    cut_off, timeline = await rehearsing.start(), played()
    await scene.report(cut_off, timeline, teacher)
    await scene.rig.send(cut_off, *floor_chunks(trio(timeline))[:6])
    await scene.consumed()
    await scene.bring_deadline(cut_off)
    assert len((await rehearsing.reaches("MATCHING")).tracks) == 3
    await scene.emptied(FloorChunkRow)
    async with scene.database.reading() as session:
        assert await session.get(ForgettingRow, cut_off.take_id) or cut_off.take_id in scene.rig.told("forget")


async def test_a_start_whose_caller_gives_up_or_never_hears_leaves_no_take(scene):
    await scene.rig.switch_off()
    heard = asyncio.Event()

    async def keep_silent(_):
        heard.set()

    async with scene.rig.link.listening(scene.rig.subjects.command, keep_silent):
        await flushed(scene.rig.link)
        starting = asyncio.create_task(scene.start())
        await heard.wait()
        starting.cancel()
        await scene.emptied(TakeRow)
    await scene.rig.switch_on()
    await scene.start()
    again = await scene.start()
    await scene.report(again, replace(played(), end_s=None))
    assert (await scene.count(TakeRow), await scene.count(ForgettingRow)) == (1, 0)
