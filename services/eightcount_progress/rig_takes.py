"""A take on a rig, from its start to its end."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import UTC, datetime

from sqlalchemy import delete, select
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount.timing.timeline import Timeline
from eightcount_api import subjects
from eightcount_api.conversions import timeline_of, to_timeline
from eightcount_api.errors import ForbiddenError, InvalidError, NotFoundError, UnavailableError
from eightcount_api.subjects import Event, RigSubjects
from eightcount_api.v1 import progress_pb2 as pb
from eightcount_api.v1.bus_pb2 import RigCommand
from eightcount_progress import chunks, deadlines, store, timelines
from eightcount_progress.rigs import stop
from eightcount_progress.studio import Studio
from eightcount_progress.tables.takes import ForgettingRow, TakeRow, TimelineRow
from eightcount_service.database import Database
from eightcount_service.identity import Caller
from eightcount_service.rigs import command_rig, is_rid_of
from eightcount_service.tables import now


class RigTakes(store.Servicer):
    async def start_take(self, request: pb.StartTakeRequest, caller: Caller) -> pb.Take:
        studio = Studio(self.runtime, caller.studio_id)
        await studio.admit(caller.member_id)
        lesson = await studio.ready_lesson(request.lesson_id) if request.lesson_id else None
        take = store.new_take(caller.studio_id, caller.member_id, pb.TAKE_SOURCE_RIG, lesson)
        return await self.start_on_rig(take, request.rig_id, caller, store.add_open_take)

    async def start_on_rig(
        self, take: TakeRow, rig_id: str, caller: Caller, add: Callable[[Database, TakeRow], Awaitable[None]]
    ) -> pb.Take:
        """Unless this returns, there is no take: not even when the call is cancelled, or runs out of time."""
        await Studio(self.runtime, caller.studio_id).rig(rig_id)
        await self._end_screens_takes(caller)
        take.rig_id, take.screen_id = rig_id, caller.sign_in_id
        _watch(take, Timeline([]))
        try:
            await add(self.database, take)
            reply = await command_rig(self.runtime.link, RigSubjects(take.studio_id, rig_id), _record_command(take))
            async with store.changing(self.database, take) as (session, take):
                take.calibration_version = reply.calibration_version
                if take.lesson_id and not take.rehearsal_id:
                    await self.database.announce(session, take.studio_id, Event.TAKE_STARTED, take.take_id)
        except BaseException:
            await self._discard(take)
            raise
        return store.to_take(take)

    async def report_timeline(self, request: pb.TimelineReport, caller: Caller) -> pb.Take:
        reported = timeline_of(request.timeline)
        async with self.database.writing(caller.studio_id, caller.member_id) as session:
            take = await store.find(session, request.take_id, caller)
            if take.dancer_id != caller.member_id:
                raise ForbiddenError("Only the dancer's own screen can say when the music played.")
            if take.source not in (pb.TAKE_SOURCE_RIG, pb.TAKE_SOURCE_FLOOR):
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

    async def _discard(self, seen: TakeRow) -> None:
        """A rig that is recording it after all is told to forget it when it next reports its health."""
        async with self.database.locking(seen.studio_id) as session:
            if take := await session.get(TakeRow, seen.take_id):
                await store.remove(self.database, session, [take])
                # Or every erasure in the studio would wait for a rig that is simply off.
                await session.execute(delete(ForgettingRow).filter_by(take_id=take.take_id))

    async def _end_screens_takes(self, caller: Caller) -> None:
        is_open = TakeRow.studio_id == caller.studio_id, TakeRow.state == pb.TAKE_STATE_OPEN
        async with self.database.reading() as session:
            takes = (
                await session.scalars(select(TakeRow).where(*is_open).filter_by(screen_id=caller.sign_in_id))
            ).all()
            unheard_of = [take for take in takes if await _is_unheard_of(session, take)]
        for take in takes:
            with suppress(NotFoundError):
                await (self._discard(take) if take in unheard_of else self._end(take, only_if_silent=False))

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


def _record_command(take: TakeRow) -> RigCommand:
    if take.rehearsal_id:
        return RigCommand(record_floor=RigCommand.RecordFloor(take_id=take.take_id, screen_id=take.screen_id))
    return RigCommand(record=RigCommand.Record(take_id=take.take_id, screen_id=take.screen_id))


async def _is_unheard_of(session: AsyncSession, take: TakeRow) -> bool:
    """Whether its screen, which is starting another, seems not to have got the answer. It could only fail."""
    just_begun = now() - take.started_at < deadlines.STARTING_AGAIN
    return just_begun and bool(take.lesson_id or take.rehearsal_id) and not await session.get(TimelineRow, take.take_id)


async def _change(session: AsyncSession, take: TakeRow, timeline: Timeline) -> None:
    await timelines.save_timeline(session, take, timeline)
    if timeline.end_s is not None and take.state == pb.TAKE_STATE_OPEN:
        take.state, take.ended_at = pb.TAKE_STATE_CAPTURING, take.ended_at or now()
    chunks.note_change(take, ready=take.has_every_chunk or timelines.lacks_music(take, timeline))


def _watch(take: TakeRow, timeline: Timeline) -> None:
    gives_up_at = datetime.fromtimestamp(timelines.gives_up_s(take, timeline), UTC)
    take.due_at = min(gives_up_at, now() + deadlines.CONSENT_CHECK)
