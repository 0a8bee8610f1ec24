"""The earlier takes that a review is set against."""

from typing import Any

from eightcount.report.coaching import NO_HISTORY, History, PastTake
from eightcount.scoring.review import Criterion
from eightcount_api.v1 import progress_pb2 as pb


async def history_of(take: pb.Take, progress: Any) -> History:
    """Only whole takes at full speed compare, and only within a series."""
    if not take.whole:
        return NO_HISTORY
    request = pb.TrendsRequest(dancer_id=take.dancer_id, lesson_id=take.lesson_id)
    series, earlier = None, []
    while True:
        page = await progress.GetTrends(request)
        for trend in page.trends:
            for each in reversed(trend.takes):
                if trend.series == series:
                    earlier.append(each)
                elif each.take_id == take.take_id:
                    series = trend.series
        if not page.next_page_token:
            break
        request.page_token = page.next_page_token
    if not earlier:
        return NO_HISTORY
    return History(_past(earlier[0]), _past(max(earlier, key=lambda each: each.overall)), _past(take))


def _past(take: pb.TakeScores | pb.Take) -> PastTake:
    return PastTake(take.overall, {criterion: take.scores.get(criterion) for criterion in Criterion})
