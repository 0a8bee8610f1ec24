"""RatingService: what the rating screen calls. Its replies have no place for a score of the model's."""

import json
from collections.abc import Sequence
from itertools import count

from google.protobuf.empty_pb2 import Empty
from sqlalchemy import ColumnElement, delete, func, select
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount_api.conversions import to_timeline
from eightcount_api.errors import InvalidError, NotNowError
from eightcount_api.v1 import ratings_pb2 as pb
from eightcount_progress import store
from eightcount_progress.ratings import marks
from eightcount_progress.ratings.scheme import folded, save_scheme, scheme_of, settled
from eightcount_progress.studio import Studio
from eightcount_progress.tables.ratings import VideoRatingRow
from eightcount_progress.tables.takes import RatingRow, ReviewRow, TakeRow
from eightcount_progress.timelines import load_timeline
from eightcount_service.identity import Caller

_USUAL_SIZE = 50
# Only the takes of dancers who allow training help a fit, so each of them has this many turns before the others.
_HEAD_START = 5
# As the index has them, so that the database reads only the wanted dancers' takes.
_BY_DANCER = TakeRow.dancer_id.desc(), TakeRow.started_at.desc()


class Desk(store.Servicer):
    async def get_rating_scheme(self, request: Empty, caller: Caller) -> pb.RatingScheme:
        async with self.database.reading() as session:
            return await scheme_of(session, caller.studio_id)

    async def set_rating_scheme(self, request: pb.RatingScheme, caller: Caller) -> pb.RatingScheme:
        scheme = settled(request)
        async with self.database.writing(caller.studio_id) as session:
            await save_scheme(session, caller.studio_id, scheme)
        return scheme

    async def get_rating_queue(self, request: pb.RatingQueueRequest, caller: Caller) -> pb.RatingQueue:
        among = [TakeRow.studio_id == caller.studio_id]
        among += [TakeRow.lesson_id == request.lesson_id] if request.lesson_id else []
        if request.rated:
            async with self.database.reading() as session:
                return await _rated(session, among, request, caller)
        consents = await Studio(self.runtime, caller.studio_id).members.ListTrainingConsents(Empty())
        async with self.database.reading() as session:
            takes = await _unrated(session, among, caller, set(consents.member_ids), request.page_size or _USUAL_SIZE)
            return pb.RatingQueue(takes=[await _queued(session, take) for take in takes])

    async def get_video_marks(self, request: pb.VideoMarksRequest, caller: Caller) -> pb.VideoMarks:
        async with self.database.reading() as session:
            row = await marks.video_rating(session, folded(request.video), caller)
        return pb.VideoMarks(marks=marks.to_messages(marks.marks_of(row.marks)) if row else [])

    async def save_mark(self, request: pb.SaveMarkRequest, caller: Caller) -> Empty:
        if bool(request.take_id) == bool(video := folded(request.video)):
            raise InvalidError("Give either `take_id` or `video`.")
        changes = _changes(request.mark, in_counts=not video)
        async with self.database.writing(caller.studio_id, caller.member_id) as session:
            if video:
                await marks.mark_video(session, video, caller, changes)
                return Empty()
            take = await store.find(session, request.take_id, caller)
            if take.motion_number is None:
                raise NotNowError("This take has no motion yet. Rate it once it is recorded.")
            await marks.mark_take(session, take, caller.member_id, changes)
        return Empty()

    async def delete_video_ratings(self, request: Empty, caller: Caller) -> Empty:
        async with self.database.writing(caller.studio_id) as session:
            await session.execute(delete(VideoRatingRow).filter_by(studio_id=caller.studio_id))
            scheme = await scheme_of(session, caller.studio_id)
            scheme.ClearField("videos")
            await save_scheme(session, caller.studio_id, scheme)
        await self.database.wipe_log()
        return Empty()


def _changes(mark: pb.RatingMark, *, in_counts: bool) -> dict[marks.Place, marks.Mark | None]:
    if fault := marks.check_part(mark.start, mark.end, in_counts=in_counts):
        raise InvalidError(f"In `mark`, {fault}.")
    is_given = mark.HasField("value")
    if mark.low >= mark.high or (is_given and not mark.low <= mark.value <= mark.high):
        raise InvalidError("In `mark`, `low` must be below `high`, with `value` between them.")
    place = marks.Place(folded(mark.criterion), mark.start, mark.end)
    return {place: marks.Mark(mark.value, mark.low, mark.high) if is_given else None}


def _own(caller: Caller) -> tuple[ColumnElement[bool], ...]:
    return RatingRow.studio_id == caller.studio_id, RatingRow.teacher_id == caller.member_id


def _is_rated(caller: Caller) -> ColumnElement[bool]:
    return TakeRow.take_id.in_(select(RatingRow.take_id).where(*_own(caller)))


async def _rated(
    session: AsyncSession, among: list[ColumnElement[bool]], request: pb.RatingQueueRequest, caller: Caller
) -> pb.RatingQueue:
    takes, token = await store.page_of_takes(session, [*among, _is_rated(caller)], request, _USUAL_SIZE)
    queued = {take.take_id: await _queued(session, take) for take in takes}
    for row in await session.scalars(select(RatingRow).where(*_own(caller), RatingRow.take_id.in_(queued))):
        queued[row.take_id].marks.extend(marks.to_messages(marks.marks_of(row.marks, row.scores)))
    return pb.RatingQueue(takes=queued.values(), next_page_token=token)


async def _unrated(
    session: AsyncSession, among: list[ColumnElement[bool]], caller: Caller, consenting_ids: set[str], size: int
) -> Sequence[TakeRow]:
    """Dancers take turns, each with their newest take. Whoever this teacher has rated least goes first."""
    rated = select(RatingRow.dancer_id, func.count()).where(*_own(caller)).group_by(RatingRow.dancer_id)
    turns_had = dict((await session.execute(rated)).all())
    dancer_ids = (await session.scalars(select(TakeRow.dancer_id).where(*among).distinct())).all()
    first_turn = {each: turns_had.get(each, 0) + _HEAD_START * (each not in consenting_ids) for each in dancer_ids}
    waiting = sorted(dancer_ids, key=lambda each: (first_turn[each], each))

    candidates = select(TakeRow.dancer_id, TakeRow.take_id).where(
        *among, TakeRow.overall.is_not(None), ~_is_rated(caller)
    )
    turns: dict[str, count[int]] = {}
    places: list[tuple[int, str, str]] = []
    # Once a page's worth of dancers have a take, nobody further back can have a turn in it.
    while waiting and len(turns) < size:
        batch, waiting = waiting[:_USUAL_SIZE], waiting[_USUAL_SIZE:]
        rows = await session.execute(candidates.where(TakeRow.dancer_id.in_(batch)).order_by(*_BY_DANCER))
        places += [(next(turns.setdefault(who, count(first_turn[who]))), who, take_id) for who, take_id in rows]
    order = [take_id for *_, take_id in sorted(places)[:size]]
    takes = await session.scalars(select(TakeRow).where(TakeRow.take_id.in_(order)))
    return sorted(takes, key=lambda take: order.index(take.take_id))


async def _queued(session: AsyncSession, take: TakeRow) -> pb.QueuedTake:
    queued = pb.QueuedTake(take_id=take.take_id, lesson_id=take.lesson_id, started_at=take.started_at)
    if not take.video_kept:
        return queued
    queued.video_marks.extend(mark for mark in to_timeline(await load_timeline(session, take)).marks if mark.speed)
    if not queued.video_marks:
        review = json.loads(await session.scalar(select(ReviewRow.review).filter_by(take_id=take.take_id)) or "{}")
        speed = review.get("speed", 1)
        queued.video_marks.add(clock_s=(review.get("offset_s") or 0) / speed, speed=speed)
    return queued
