"""A take from a phone's video, until the video is handed in."""

from contextlib import suppress

from sqlalchemy import select

from eightcount.limits import MAX_DURATION_S
from eightcount.timing.timeline import Timeline
from eightcount_api.conversions import timeline_of
from eightcount_api.errors import InvalidError, NotFoundError, NotNowError
from eightcount_api.subjects import Event
from eightcount_api.v1 import progress_pb2 as pb
from eightcount_api.v1.common_pb2 import UploadSlot
from eightcount_progress import deadlines, files, store
from eightcount_progress.chunks import still_consents
from eightcount_progress.studio import NO_CONSENT, Studio
from eightcount_progress.tables.takes import TakeRow
from eightcount_progress.timelines import save_timeline
from eightcount_service.identity import Caller
from eightcount_service.tables import now

MAX_VIDEO_BYTES = 10**9
_NOT_TRACKED = "The video waited too long to be looked at, and has been deleted. Hand it in again."


class Homework(store.Servicer):
    async def start_homework(self, request: pb.StartHomeworkRequest, caller: Caller) -> pb.Take:
        dancer_id = request.dancer_id or caller.member_id
        if not caller.may_see(caller.studio_id, dancer_id):
            raise NotFoundError("There is no such dancer.")
        studio = Studio(self.runtime, caller.studio_id)
        await studio.admit(dancer_id)
        lesson = await studio.ready_lesson(request.lesson_id) if request.lesson_id else None
        take = store.new_take(caller.studio_id, dancer_id, pb.TAKE_SOURCE_PHONE, lesson)
        take.due_at = now() + deadlines.HAND_IN
        await store.add_open_take(self.database, take)
        return store.to_take(take)

    async def upload_video(self, request: pb.TakeRequest, caller: Caller) -> UploadSlot:
        take = await self._homework(request.take_id, caller)
        if take.state != pb.TAKE_STATE_OPEN:
            raise NotNowError("This take has been handed in. Start another for a new video.")
        await self._require_consent(take)
        return UploadSlot(key=files.video_key(take), max_bytes=MAX_VIDEO_BYTES)

    async def hand_in(self, request: pb.TakeRequest, caller: Caller) -> pb.Take:
        return await self._hand_in(await self._homework(request.take_id, caller), None)

    async def hand_in_recording(self, request: pb.TimelineReport, caller: Caller) -> pb.Take:
        take, timeline = await self._homework(request.take_id, caller), timeline_of(request.timeline)
        if not take.lesson_id:
            raise InvalidError("Free practice has no lesson's music to report. Hand it in without a timeline.")
        if not timeline.plays or timeline.end_s is None:
            raise InvalidError("A recording's timeline needs a mark at which music plays, and `end_s`.")
        if max(abs(timeline.marks[0].clock_s), abs(timeline.end_s)) > MAX_DURATION_S:
            raise InvalidError("The timeline's times are far from the video's. Count seconds from its first frame.")
        return await self._hand_in(take, timeline)

    async def check_open_homework(self) -> None:
        """What has been uploaded goes when consent does, even if its phone never comes back or it is parked."""
        query = select(TakeRow).filter_by(source=pb.TAKE_SOURCE_PHONE)
        query = query.where(TakeRow.state.in_((pb.TAKE_STATE_OPEN, pb.TAKE_STATE_FAILED)))
        async with self.database.reading() as session:
            takes = (await session.scalars(query.where(TakeRow.due_at > now()))).all()
        for take in takes:
            with suppress(NotFoundError):
                await still_consents(self.runtime, take)

    async def _hand_in(self, take: TakeRow, timeline: Timeline | None) -> pb.Take:
        if take.state != pb.TAKE_STATE_OPEN:
            return store.to_take(take)
        await self._require_consent(take)
        try:
            await self.blobs.size(files.video_key(take))
        except NotFoundError:
            raise NotNowError("The video has not arrived. Upload it, then hand it in.") from None
        async with store.changing(self.database, take) as (session, take):
            if take.state == pb.TAKE_STATE_OPEN:
                take.state, take.ended_at, take.due_at = pb.TAKE_STATE_CAPTURING, now(), now() + deadlines.TRACKING
                if timeline:
                    await save_timeline(session, take, timeline)
                await self.database.announce(session, take.studio_id, Event.TAKE_UPLOADED, take.take_id)
        await files.delete_pieces(self.blobs, take)
        return store.to_take(take)

    async def attend_to_homework(self, seen: TakeRow) -> None:
        """Its deadline has come."""
        async with store.changing(self.database, seen) as (session, take):
            if take.state == seen.state == pb.TAKE_STATE_OPEN:
                await files.plan_tidying(session, take)
                await store.remove(self.database, session, [take])
            elif take.state == seen.state:
                await store.give_up(self.database, session, take, _NOT_TRACKED)

    async def _homework(self, take_id: str, caller: Caller) -> TakeRow:
        take = await self.read(take_id, caller)
        if take.source != pb.TAKE_SOURCE_PHONE:
            raise NotNowError("This take is from a rig, and has no video. Start homework to hand one in.")
        return take

    async def _require_consent(self, take: TakeRow) -> None:
        if not await still_consents(self.runtime, take):
            raise NotNowError(NO_CONSENT)
