"""TakeWorkService: what the video worker, the scoring service and the demo ask of a take."""

import asyncio
from contextlib import suppress
from datetime import UTC, datetime

from google.protobuf.empty_pb2 import Empty
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount.errors import BadInputError
from eightcount.motion.files.npz import motion_from_npz_bytes
from eightcount_api.conversions import timeline_of, to_timeline
from eightcount_api.errors import ForbiddenError, InvalidError, NotFoundError, NotNowError
from eightcount_api.v1 import progress_pb2 as pb
from eightcount_api.v1.members_pb2 import MemberRequest
from eightcount_api.v1.studios_pb2_grpc import StudioServiceStub
from eightcount_progress import files, store
from eightcount_progress.chunks import still_consents
from eightcount_progress.moves.descriptors import note_descriptors
from eightcount_progress.reviews import Reviews
from eightcount_progress.studio import Studio
from eightcount_progress.tables.takes import TakeRow
from eightcount_progress.timelines import load_timeline, save_timeline
from eightcount_service.database import digest
from eightcount_service.identity import Caller
from eightcount_service.tables import now

_FROM_RIGS = pb.TAKE_SOURCE_RIG, pb.TAKE_SOURCE_FLOOR


class TakeWork(Reviews):
    async def get_take_work(self, request: pb.TakeRequest, caller: Caller) -> pb.TakeWork:
        async with self.database.reading() as session:
            return await work_of(session, await store.find(session, request.take_id, caller))

    async def save_motion(self, request: pb.SaveMotionRequest, caller: Caller) -> Empty:
        seen = await self.read(request.take_id, caller)
        if seen.source != pb.TAKE_SOURCE_PHONE or seen.state == pb.TAKE_STATE_OPEN:
            raise NotNowError("No video has been handed in for this take.")
        keep_video = False
        if not seen.settled and await still_consents(self.runtime, seen):
            await self.blobs.size(files.motion_key(seen, files.ONLY_MOTION))
            await note_descriptors(self.runtime, seen)
            # A suspended studio keeps the take without its video.
            with suppress(NotNowError):
                keep_video = (await Studio(self.runtime, seen.studio_id).admit(seen.dancer_id)).keep_video
        async with store.changing(self.database, seen) as (session, take):
            if not take.settled:
                take.video_kept, take.music_offsets_s = keep_video, list(request.music_offsets_s)
                await store.record(self.database, session, take, files.ONLY_MOTION)
            tidying = await store.settle(session, take)
        await files.tidy(self.runtime, tidying)
        return Empty()

    async def fail_take(self, request: pb.FailTakeRequest, caller: Caller) -> Empty:
        async with self.database.writing(caller.studio_id) as session:
            take = await store.find(session, request.take_id, caller)
            if take.motion_number is not None or (request.parked and not take.settled):
                await store.fail(self.database, session, take, request.failure)
                return Empty()
            if take.source in _FROM_RIGS:
                # No worker has had its motion, and its chunks may yet come.
                return Empty()
            tidying = await store.give_up(self.database, session, take, take.failure or request.failure)
        await files.tidy(self.runtime, tidying)
        return Empty()

    async def import_take(self, request: pb.ImportTakeRequest, caller: Caller) -> pb.Take:
        if not (await self.runtime.peers.stub(StudioServiceStub, caller).GetStudio(Empty())).demo:
            raise ForbiddenError("Takes can be imported only into a demo studio.")
        timeline = timeline_of(request.timeline)
        if not timeline.plays or timeline.end_s is None or not 0 < timeline.marks[0].clock_s < now().timestamp():
            raise InvalidError("An imported take needs a timeline from the past, with music and an end.")
        try:
            await asyncio.to_thread(motion_from_npz_bytes, request.motion)
        except BadInputError as error:
            raise InvalidError(str(error)) from None
        studio = Studio(self.runtime, caller.studio_id)
        await studio.members.GetMember(MemberRequest(member_id=request.dancer_id))
        lesson = await studio.ready_lesson(request.lesson_id)
        take = store.new_take(caller.studio_id, request.dancer_id, pb.TAKE_SOURCE_RIG, lesson)
        take.started_at, take.settled = datetime.fromtimestamp(timeline.marks[0].clock_s, UTC), True
        # A repeated call finds the take that the first one made.
        take.take_id = digest(f"{take.dancer_id} {take.lesson_id} {take.started_at}")[:32]
        await self.blobs.put(files.motion_key(take, files.ONLY_MOTION), request.motion)
        try:
            async with self.database.writing(take.studio_id, take.dancer_id) as session:
                if earlier := await session.get(TakeRow, take.take_id):
                    return store.to_take(earlier)
                session.add(take)
                await save_timeline(session, take, timeline)
                await store.record(self.database, session, take, files.ONLY_MOTION)
        except NotFoundError:
            await files.delete_orphan(self.runtime, take)
            raise
        return store.to_take(take)


async def work_of(session: AsyncSession, take: TakeRow) -> pb.TakeWork:
    work = pb.TakeWork(take=await store.with_review(session, take), revision=take.revision)
    work.timeline.CopyFrom(to_timeline(await load_timeline(session, take)))
    if take.source in _FROM_RIGS:
        work.screen_id = take.screen_id
        work.motion_key = "" if take.motion_number is None else files.motion_key(take, take.motion_number)
    else:
        work.motion_key, work.video_key = files.motion_key(take, files.ONLY_MOTION), files.video_key(take)
        work.music_offsets_s.extend(take.music_offsets_s)
    return work
