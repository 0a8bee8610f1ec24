"""ProgressService: lists of takes, trends and personal bests."""

from sqlalchemy import ColumnElement

from eightcount_api.v1 import progress_pb2 as pb
from eightcount_progress import series, store
from eightcount_progress.tables.takes import TakeRow
from eightcount_service.identity import Caller

_USUAL_PAGE, _LARGEST_PAGE = 50, 200
_NEWEST_FIRST = TakeRow.started_at.desc(), TakeRow.take_id.desc()


class Progress(store.Servicer):
    async def list_takes(self, request: pb.ListTakesRequest, caller: Caller) -> pb.Takes:
        async with self.database.reading() as session:
            chosen = _chosen(request, caller) + ([TakeRow.lesson_id == ""] if request.free_practice else [])
            takes, token = await store.page_of_takes(session, chosen, request, _USUAL_PAGE)
        return pb.Takes(takes=map(store.to_take, takes), next_page_token=token)

    async def get_trends(self, request: pb.TrendsRequest, caller: Caller) -> pb.Trends:
        async with self.database.reading() as session:
            chosen = [*_chosen(request, caller), series.COMPARABLE]
            page, token = await store.page_of_takes(session, chosen, request, _LARGEST_PAGE)
            query = series.scored_takes().where(TakeRow.take_id.in_(take.take_id for take in page), series.COMPARABLE)
            takes = await session.execute(query.order_by(*_NEWEST_FIRST))
        trends = (
            pb.Trend(series=series.to_series(same[0]), takes=map(series.to_scores, same[::-1]))
            for same in series.by_series(takes)
        )
        return pb.Trends(trends=trends, next_page_token=token)

    async def get_bests(self, request: pb.BestsRequest, caller: Caller) -> pb.Bests:
        query = series.scored_takes().where(*_chosen(request, caller), series.COMPARABLE)
        async with self.database.reading() as session:
            takes = await session.execute(query.order_by(*_NEWEST_FIRST))
        return pb.Bests(bests=map(series.to_best, series.by_series(takes)[:_LARGEST_PAGE]))


def _chosen(
    request: pb.ListTakesRequest | pb.TrendsRequest | pb.BestsRequest, caller: Caller
) -> list[ColumnElement[bool]]:
    conditions = store.visible_takes(caller, request.dancer_id)
    if request.lesson_id:
        conditions.append(TakeRow.lesson_id == request.lesson_id)
    return conditions
