"""TakeService: with the calls that make a take, those that show, rate, download and delete one."""

from dataclasses import replace

from google.protobuf.empty_pb2 import Empty

from eightcount.motion.files.npz import motion_from_npz_bytes, npz_bytes
from eightcount.timing.timeline import Timeline
from eightcount_api.errors import NotFoundError, NotNowError
from eightcount_api.subjects import Event, RigSubjects
from eightcount_api.v1 import progress_pb2 as pb
from eightcount_api.v1.common_pb2 import Download
from eightcount_progress import files, store
from eightcount_progress.homework import Homework
from eightcount_progress.ratings.marks import set_scores
from eightcount_progress.rehearsals.files import tidy_studio
from eightcount_progress.rig_takes import RigTakes
from eightcount_progress.tables.takes import JournalRow, TakeRow
from eightcount_progress.timelines import load_timeline
from eightcount_service.identity import Caller
from eightcount_service.journal import Change
from eightcount_service.rigs import is_rid_of
from eightcount_service.turns import off_the_loop

_NO_MOTION = "This take has no motion yet. Try again once it is recorded."


class Takes(RigTakes, Homework):
    async def attend(self, take: TakeRow) -> None:
        await (self.attend_to_rig_take if take.rig_id else self.attend_to_homework)(take)

    async def get_take(self, request: pb.TakeRequest, caller: Caller) -> pb.Take:
        async with self.database.reading() as session:
            return await store.with_review(session, await store.find(session, request.take_id, caller))

    async def rate_take(self, request: pb.Rating, caller: Caller) -> pb.Rating:
        async with self.database.writing(caller.studio_id, caller.member_id) as session:
            take = await store.find(session, request.take_id, caller)
            if take.motion_number is None:
                raise NotNowError(_NO_MOTION)
            await set_scores(session, take, caller.member_id, request.scores)
        return request

    async def delete_take(self, request: pb.TakeRequest, caller: Caller) -> Empty:
        async with self.database.writing(caller.studio_id) as session:
            take = await store.find(session, request.take_id, caller)
            tidying = await files.plan_tidying(session, take)
            await store.remove(self.database, session, [take])
            session.add(JournalRow.of(Change.TAKE_DELETED, take.studio_id, take.take_id))
            await self.database.announce(session, take.studio_id, Event.TAKE_DELETED, take.take_id)
        await files.tidy(self.runtime, tidying)
        await tidy_studio(self.runtime, caller.studio_id)
        if take.rig_id and take.state == pb.TAKE_STATE_OPEN:
            await is_rid_of(self.runtime, RigSubjects(take.studio_id, take.rig_id), take.take_id)
        return Empty()

    async def download_video(self, request: pb.TakeRequest, caller: Caller) -> Download:
        take = await self.read(request.take_id, caller)
        if not take.video_kept:
            raise NotFoundError("No video of this take is kept.")
        media_type, suffix = await files.video_type(self.blobs, take)
        return Download(key=files.video_key(take), media_type=media_type, file_name=f"{file_stem(take)}.{suffix}")

    async def download_motion(self, request: pb.TakeRequest, caller: Caller) -> Download:
        async with self.database.reading() as session:
            take = await store.find(session, request.take_id, caller)
            timeline = await load_timeline(session, take)
        if take.motion_number is None:
            raise NotNowError(_NO_MOTION)
        key = files.motion_key(take, take.motion_number)
        if take.source == pb.TAKE_SOURCE_RIG or timeline.marks:
            as_stored, key = key, files.motion_key(take, take.motion_number, "music-time")
            async with self.runtime.turns.of(caller.studio_id):
                await self.blobs.put(key, await off_the_loop(in_music_time, await self.blobs.get(as_stored), timeline))
            try:
                async with store.changing(self.database, take) as (session, take):
                    await files.plan_tidying(session, take)
            except NotFoundError:
                await files.delete_orphan(self.runtime, take)
                raise
        return Download(key=key, media_type="application/octet-stream", file_name=f"{file_stem(take)}.npz")


def in_music_time(npz: bytes, timeline: Timeline) -> bytes:
    """Where no music was played, time starts with the first frame."""
    motion = motion_from_npz_bytes(npz)
    if timeline.plays:
        return npz_bytes(timeline.in_music_time(motion))
    return npz_bytes(replace(motion, times_s=motion.times_s - motion.times_s[0]))


def file_stem(take: TakeRow) -> str:
    return f"take-{take.started_at:%Y-%m-%d-%H%M%S}"
