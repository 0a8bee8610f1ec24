"""MoveProgressService: a dancer's stored reviews, read by the moves that their lessons hold today."""

import asyncio
from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import select

from eightcount.moves.per_move import review_by_move
from eightcount_api.conversions import review_of
from eightcount_api.moves import spans_of
from eightcount_api.v1 import moves_pb2 as pb
from eightcount_api.v1.moves_pb2_grpc import MoveServiceStub
from eightcount_progress import series, store
from eightcount_progress.classes.change import change_in
from eightcount_progress.tables.takes import ReviewRow, TakeRow
from eightcount_service.identity import Caller

_MOST_TAKES = 100

_Found = Mapping[tuple[str, int], pb.FoundMoves]


class MoveProgress(store.Servicer):
    async def get_move_trends(self, request: pb.MoveTrendsRequest, caller: Caller) -> pb.MoveTrends:
        query = series.scored_takes().add_columns(TakeRow.lesson_version).where(series.COMPARABLE)
        query = query.where(*store.visible_takes(caller, request.dancer_id))
        if request.lesson_id:
            query = query.where(TakeRow.lesson_id == request.lesson_id)
        async with self.database.reading() as session:
            takes = (await session.execute(query.order_by(TakeRow.started_at.desc()).limit(_MOST_TAKES))).all()
        found = await self._moves_in_lessons(takes, caller.studio_id)
        takes = [take for take in takes if (take.lesson_id, take.lesson_version) in found]
        async with self.database.reading() as session:
            wanted = ReviewRow.take_id.in_(take.take_id for take in takes)
            reviews = dict((await session.execute(select(ReviewRow.take_id, ReviewRow.review).where(wanted))).all())
        trends = await asyncio.to_thread(_trends, takes, reviews, found)
        return pb.MoveTrends(trends=trends, updating=any(each.updating for each in found.values()))

    async def _moves_in_lessons(self, takes: Sequence[Any], studio_id: str) -> _Found:
        if not (lessons := list(dict.fromkeys((take.lesson_id, take.lesson_version) for take in takes))):
            return {}
        asked = pb.LessonVersions(lessons=[pb.LessonVersion(lesson_id=each, version=n) for each, n in lessons])
        reply = await self.runtime.peers.stub(MoveServiceStub, Caller.service(studio_id)).FindLessonsMoves(asked)
        return {lessons[place]: found for place, found in reply.found.items()}


def _trends(newest_first: Sequence[Any], reviews: Mapping[str, str], found: _Found) -> list[pb.MoveTrend]:
    spans = {lesson: spans_of(each) for lesson, each in found.items()}
    trends: dict[tuple[object, ...], pb.MoveTrend] = {}
    for take in (take for take in newest_first if take.take_id in reviews):
        review, lesson = review_of(reviews[take.take_id]), (take.lesson_id, take.lesson_version)
        for move in review_by_move(review, spans[lesson]):
            if move.overall is None:
                continue
            scores = {str(criterion): score for criterion, score in move.scores.items() if score is not None}
            same = {"source": take.source, "scorer_version": review.scorer_version, "level": take.level}
            if (key := (move.name, *same.values())) not in trends:
                first = next(each for each in found[lesson].stretches if each.move_id == move.name)
                trends[key] = pb.MoveTrend(
                    **same,
                    move_id=first.move_id,
                    name=first.name,
                    weakest=min(scores, key=scores.__getitem__),
                    lesson_id=take.lesson_id,
                    counts=first.counts if first.HasField("counts") else None,
                )
            trends[key].takes.add(take_id=take.take_id, started_at=take.started_at, overall=move.overall, scores=scores)
    for trend in trends.values():
        trend.takes.reverse()
        if change := change_in([take.overall for take in trend.takes]):
            trend.change.CopyFrom(change)
    return list(trends.values())
