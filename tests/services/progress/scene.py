"""A studio with a lesson and a rig, whose part the test plays."""

import asyncio
import json
import time
from dataclasses import dataclass, field, replace
from datetime import timedelta

import numpy as np
from sqlalchemy import func, select, update

from eightcount.demo.routine import teacher_motion
from eightcount.motion.files.npz import motion_from_npz_bytes, npz_bytes
from eightcount.timing.clock import RoundTrip
from eightcount.timing.timeline import Mark, Timeline
from eightcount_api import subjects
from eightcount_api.conversions import to_chunk, to_round_trips, to_timeline
from eightcount_api.v1 import progress_pb2 as pb
from eightcount_api.v1.bus_pb2 import RigCommand, RigReply
from eightcount_api.v1.progress_pb2_grpc import ProgressServiceStub, TakeServiceStub, TakeWorkServiceStub
from eightcount_api.v1.studios_pb2 import ChangeStudioRequest
from eightcount_api.v1.studios_pb2_grpc import StudioServiceStub
from eightcount_progress.tables.takes import TakeRow
from eightcount_service import streams
from eightcount_service.blobs import studio_folder
from eightcount_service.tables import now
from tests.services.cast import new_lesson, new_rig, new_studio, set_consent
from tests.services.stack import eventually, flushed
from tests.timing.studio import danced

CLOCK_ID = "c" * 32
RIG_BEHIND_S = 1_700_000_000.0


@dataclass
class PlayedRig:
    subjects: object
    link: object
    commands: list = field(default_factory=list)
    refusal: str = ""
    listening: object = None

    async def switch_on(self):
        self.listening = self.link.listening(self.subjects.command, self._obey)
        await self.listening.__aenter__()
        await flushed(self.link)

    async def switch_off(self):
        await self.listening.__aexit__(None, None, None)
        await flushed(self.link)

    def told(self, kind):
        """The takes that it was told to `record`, `stop` or `forget`."""
        return [getattr(it, kind).ListFields()[0][1] for it in self.commands if it.HasField(kind)]

    async def send(self, take, *chunks):
        for chunk in chunks:
            await self.link.store(self.subjects.chunk(take.take_id), chunk.SerializeToString(), {})

    async def _obey(self, message):
        self.commands.append(RigCommand.FromString(message.data))
        await message.respond(RigReply(refusal=self.refusal, calibration_version=7).SerializeToString())


class Scene:
    @classmethod
    async def made(cls, stack, *, demo=False):
        """No worker runs afterwards, so the test plays theirs too."""
        await stack.start(*{"studio", "progress", "video"} - set(stack.runtimes))
        scene = cls()
        scene.stack, scene.cast = stack, await new_studio(stack, demo=demo)
        scene.lesson = await new_lesson(stack, scene.cast)
        await stack.stop("video")
        scene.rig = await scene.another_rig()
        scene.work = stack.stub(TakeWorkServiceStub, scene.cast.service)
        return scene

    @property
    def database(self):
        return self.stack.runtimes["progress"].database

    async def another_rig(self):
        rig = PlayedRig(*await new_rig(self.stack, self.cast))
        await rig.switch_on()
        return rig

    def takes(self, caller=None):
        return self.stack.stub(TakeServiceStub, caller or self.cast.child)

    def progress(self, caller=None):
        return self.stack.stub(ProgressServiceStub, caller or self.cast.child)

    async def start(self, caller=None):
        request = pb.StartTakeRequest(rig_id=self.rig.subjects.rig_id, lesson_id=self.lesson.lesson_id)
        return await self.takes(caller).StartTake(request)

    async def report(self, take, timeline, caller=None):
        report = pb.TimelineReport(take_id=take.take_id, timeline=to_timeline(timeline))
        return await self.takes(caller).ReportTimeline(report)

    async def recorded(self, caller=None):
        take, timeline = await self.start(caller), played()
        await self.report(take, timeline, caller)
        await self.rig.send(take, *chunks_of(dance(timeline)))
        return (await self.reaches(take, pb.TAKE_STATE_RECORDED)).take

    async def keep_videos(self):
        await self.stack.stub(StudioServiceStub, self.cast.owner).ChangeStudio(ChangeStudioRequest(video_days=14))
        await set_consent(self.stack, self.cast.guardian, self.cast.child, recording=True, keeping_video=True)

    async def uploaded(self):
        take = await self.takes().StartHomework(pb.StartHomeworkRequest(lesson_id=self.lesson.lesson_id))
        await self.stack.blobs.put((await self.takes().UploadVideo(named(take))).key, b"a child's video")
        return take

    async def track(self, take):
        await self.stack.blobs.put((await self.work_of(take)).motion_key, npz_bytes(teacher_motion()))
        await self.work.SaveMotion(pb.SaveMotionRequest(take_id=take.take_id, music_offsets_s=[1.5]))

    async def tracked(self):
        take = await self.takes().HandIn(named(await self.uploaded()))
        await self.track(take)
        return take

    async def review(self, take, overall=7.0, *, revision=1, whole=True, scorer="one", speed=1, **scores):
        review = {"scores": {"stability": None} | scores, "overall": overall, "scorer_version": scorer, "speed": speed}
        request = pb.SaveReviewRequest(take_id=take.take_id, revision=revision, review=json.dumps(review), whole=whole)
        request.summary = json.dumps({"overall": overall})
        await self.work.SaveReview(request)

    async def work_of(self, take):
        return await self.work.GetTakeWork(named(take))

    async def reaches(self, take, state, revision=0):
        async def reached():
            work = await self.work_of(take)
            return work if work.take.state == state and work.revision >= revision else None

        return await eventually(reached, 20)

    async def motion(self, work):
        return motion_from_npz_bytes(await self.stack.blobs.get(work.motion_key))

    async def blobs(self, take):
        keys = await self.stack.blobs.sizes(studio_folder(self.cast.studio_id))
        return sorted(key for key in keys if take.take_id in key)

    async def holds_only(self, take, *keys):
        async def holds():
            return await self.blobs(take) == sorted(keys)

        await eventually(holds, 20)

    async def count(self, table):
        async with self.database.reading() as session:
            return await session.scalar(select(func.count()).select_from(table))

    async def stored(self, subject):
        stream = streams.stream_of(subject)
        info = await self.stack.link.client.jetstream().stream_info(stream, subjects_filter=subject)
        return sum((info.state.subjects or {}).values())

    async def events(self, kind, take=None):
        await self.emptied(self.database.outbox)
        return await self.stored(subjects.event(self.cast.studio_id, kind, take.take_id if take else subjects.ANY))

    async def emptied(self, table):
        async def empty():
            return not await self.count(table)

        await eventually(empty, 20)

    async def consumed(self):
        async def drained():
            return not await self.stored(subjects.EVERY_RIG.spooled)

        await eventually(drained, 20)

    async def bring_deadline(self, take):
        """The deadline that it has is now."""
        async with self.database.locking(self.cast.studio_id) as session:
            has_one = update(TakeRow).where(TakeRow.take_id == take.take_id, TakeRow.due_at.is_not(None))
            assert (await session.execute(has_one.values(due_at=now()))).rowcount

    async def backdate(self, take, seconds):
        async with self.database.locking(self.cast.studio_id) as session:
            (await session.get(TakeRow, take.take_id)).started_at -= timedelta(seconds=seconds)


def named(take):
    return pb.TakeRequest(take_id=take.take_id)


def played(seconds=6.0, *, ago_s=0.0):
    """From the music's start, ending this long ago."""
    end_s = time.time() - ago_s
    return Timeline([Mark(end_s - seconds, 0, 1)], end_s)


def dance(timeline):
    return danced(teacher_motion(), timeline)


def chunks_of(motion, *, first_index=0, last=True, clock_id=CLOCK_ID, behind_s=RIG_BEHIND_S):
    """Of two seconds each, on a rig's own clock, which round trips of 40 ms compare with the shared one."""
    starts_s = np.arange(motion.times_s[0], motion.times_s[-1] + 1e-6, 2.0)
    chunks = []
    for index, start_s in enumerate(starts_s):
        part = motion.between(start_s, np.nextafter(start_s + 2, 0))
        chunk = to_chunk(
            replace(part, times_s=part.times_s - behind_s),
            index=first_index + index,
            last=last and index == len(starts_s) - 1,
            clock_id=clock_id,
        )
        stamps_s = start_s + np.array([0.5, 1.5])
        trips = [RoundTrip(at_s - behind_s - 0.02, at_s, at_s - behind_s + 0.02) for at_s in stamps_s]
        chunk.round_trips.extend(to_round_trips(trips))
        chunks.append(chunk)
    return chunks


async def a_few_sweeps():
    await asyncio.sleep(0.3)
