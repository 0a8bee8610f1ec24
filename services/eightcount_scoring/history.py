"""The earlier takes that a review is set against."""

from typing import Any

from eightcount.report.coaching import NO_HISTORY, History, PastTake
from eightcount.scoring.review import Criterion, Review
from eightcount_api.v1 import progress_pb2 as pb


async def history_of(take: pb.Take, review: Review, progress: Any) -> History:
    """Only whole takes at full speed compare, and only within one lesson, source and scorer."""
    if not take.whole:
        return NO_HISTORY
    series = pb.Series(lesson_id=take.lesson_id, source=take.source, scorer_version=review.scorer_version)
    request = pb.TrendsRequest(dancer_id=take.dancer_id, lesson_id=take.lesson_id)
    takes: list[pb.TakeScores] = []
    while True:
        page = await progress.GetTrends(request)
        takes += (each for trend in page.trends if trend.series == series for each in reversed(trend.takes))
        if not page.next_page_token:
            break
        request.page_token = page.next_page_token
    earlier = [each for each in takes if each.started_at.ToNanoseconds() < take.started_at.ToNanoseconds()]
    return History(_past(earlier[0]), _past(max(earlier, key=lambda each: each.overall))) if earlier else NO_HISTORY


def _past(take: pb.TakeScores) -> PastTake:
    return PastTake(take.overall, {criterion: take.scores.get(criterion) for criterion in Criterion})
