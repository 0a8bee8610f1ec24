"""A take on a rig, from its start to its end."""

from contextlib import suppress
from datetime import UTC, datetime

from sqlalchemy import delete, select
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount.timing.timeline import Timeline
from eightcount_api import subjects
from eightcount_api.conversions import timeline_of, to_timeline
from eightcount_api.errors import ForbiddenError, InvalidError, NotFoundError, NotNowError, UnavailableError
from eightcount_api.subjects import Event, RigSubjects
from eightcount_api.v1 import progress_pb2 as pb
from eightcount_api.v1.bus_pb2 import RigCommand
from eightcount_progress import chunks, deadlines, store, timelines
from eightcount_progress.rigs import stop
from eightcount_progress.studio import Studio
from eightcount_progress.tables.takes import ChunkRow, TakeRow, TimelineRow
from eightcount_service.identity import Caller
from eightcount_service.rigs import command_rig, is_rid_of
from eightcount_service.tables import now


class RigTakes(store.Servicer):
    async def start_take(self, request: pb.StartTakeRequest, caller: Caller) -> pb.Take:
        studio = Studio(self.runtime, caller.studio_id)
        await studio.admit(caller.member_id)
        lesson = await studio.ready_lesson(request.lesson_id) if request.lesson_id else None
        await studio.rig(request.rig_id)
        await self._end_screens_takes(caller)
        take = store.new_take(caller.studio_id, caller.member_id, pb.TAKE_SOURCE_RIG, lesson)
        take.rig_id, take.screen_id = request.rig_id, caller.sign_in_id
        _watch(take, Timeline([]))
        await store.add_open_take(self.database, take)
        calibration_version = await self._record(take)
        async with store.changing(self.database, take) as (session, take):
            take.calibration_version = calibration_version
            if lesson:
                await self.database.announce(session, take.studio_id, Event.TAKE_STARTED, take.take_id)
        return store.to_take(take)

    async def report_timeline(self, request: pb.TimelineReport, caller: Caller) -> pb.Take:
        reported = timeline_of(request.timeline)
        async with self.database.writing(caller.studio_id, caller.member_id) as session:
            take = await store.find(session, request.take_id, caller)
            if take.dancer_id != caller.member_id:
                raise ForbiddenError("Only the dancer's own screen can say when the music played.")
            if take.source != pb.TAKE_SOURCE_RIG:
                raise InvalidError("A phone's take has no timeline. Hand in its video.")
            if take.settled:
                return store.to_take(take)
            known = await timelines.load_timeline(session, take)
            timeline = timelines.merged(take, known, reported)
            if timeline != known:
                await _change(session, take, timeline)
        await self._follow_up(take, timeline)
        return store.to_take(take)

    async def attend_to_rig_take(self, seen: TakeRow) -> None:
        """Its deadline has come."""
        if not seen.ended_at:
            if await chunks.still_consents(self.runtime, seen):
                await self._end(seen, only_if_silent=True)
            else:
                await is_rid_of(self.runtime, RigSubjects(seen.studio_id, seen.rig_id), seen.take_id)
        elif seen.assembled_changes < seen.changes:
            await chunks.finish(self.runtime, seen)
        else:
            await self._stop_waiting_for_screen(seen)

    async def _record(self, take: TakeRow) -> int:
        """A rig that obeys too late is told to forget the take when it next reports its health."""
        command = RigCommand(record=RigCommand.Record(take_id=take.take_id, screen_id=take.screen_id))
        try:
            reply = await command_rig(self.runtime.link, RigSubjects(take.studio_id, take.rig_id), command)
        except NotNowError:
            async with self.database.locking(take.studio_id) as session:
                for table in (TakeRow, TimelineRow, ChunkRow):
                    await session.execute(delete(table).where(table.take_id == take.take_id))
            raise
        return reply.calibration_version

    async def _end_screens_takes(self, caller: Caller) -> None:
        is_open = TakeRow.studio_id == caller.studio_id, TakeRow.state == pb.TAKE_STATE_OPEN
        async with self.database.reading() as session:
            takes = (
                await session.scalars(select(TakeRow).where(*is_open).filter_by(screen_id=caller.sign_in_id))
            ).all()
        for take in takes:
            with suppress(NotFoundError):
                await self._end(take, only_if_silent=False)

    async def _end(self, seen: TakeRow, *, only_if_silent: bool) -> None:
        async with store.changing(self.database, seen) as (session, take):
            if take.state != pb.TAKE_STATE_OPEN:
                return
            timeline = await timelines.load_timeline(session, take)
            if only_if_silent and now().timestamp() < timelines.gives_up_s(take, timeline):
                _watch(take, timeline)
                return
            take.ended_at, take.end_guessed = now(), True
            timeline = timelines.guess_end(take, timeline)
            await _change(session, take, timeline)
        await self._follow_up(take, timeline)

    async def _follow_up(self, take: TakeRow, timeline: Timeline) -> None:
        subject = subjects.timeline(take.studio_id, take.take_id)
        await self.runtime.link.tell(subject, to_timeline(timeline).SerializeToString())
        if not take.ended_at:
            return
        if take.last_index is None:
            await stop(self.runtime, RigSubjects(take.studio_id, take.rig_id), take.take_id)
        if take.has_every_chunk or timelines.lacks_music(take, timeline):
            with suppress(UnavailableError):  # the sweep does it
                await chunks.finish(self.runtime, take)

    async def _stop_waiting_for_screen(self, seen: TakeRow) -> None:
        async with store.changing(self.database, seen) as (session, take):
            if take.changes != seen.changes:
                return
            take.due_at = None
            if take.has_every_chunk or timelines.lacks_music(take, await timelines.load_timeline(session, take)):
                await store.settle(session, take)


async def _change(session: AsyncSession, take: TakeRow, timeline: Timeline) -> None:
    await timelines.save_timeline(session, take, timeline)
    if timeline.end_s is not None and take.state == pb.TAKE_STATE_OPEN:
        take.state, take.ended_at = pb.TAKE_STATE_CAPTURING, take.ended_at or now()
    chunks.note_change(take, ready=take.has_every_chunk or timelines.lacks_music(take, timeline))


def _watch(take: TakeRow, timeline: Timeline) -> None:
    gives_up_at = datetime.fromtimestamp(timelines.gives_up_s(take, timeline), UTC)
    take.due_at = min(gives_up_at, now() + deadlines.CONSENT_CHECK)
