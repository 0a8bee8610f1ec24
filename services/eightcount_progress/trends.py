"""ProgressService: lists of takes, trends and personal bests."""

from collections import defaultdict
from typing import Any

from sqlalchemy import ColumnElement, and_, func, select
from sqlalchemy.orm import aliased

from eightcount_api.errors import NotFoundError
from eightcount_api.v1 import progress_pb2 as pb
from eightcount_progress import store
from eightcount_progress.tables.takes import TakeRow
from eightcount_service.identity import Caller

_USUAL_PAGE, _LARGEST_PAGE = 50, 200
_SERIES = ("lesson_id", "source", "scorer_version")
_COMPARABLE = and_(TakeRow.whole, TakeRow.overall.is_not(None))


class Progress(store.Servicer):
    async def list_takes(self, request: pb.ListTakesRequest, caller: Caller) -> pb.Takes:
        async with self.database.reading() as session:
            takes, token = await store.page_of_takes(session, _chosen(request, caller), request, _USUAL_PAGE)
        return pb.Takes(takes=map(store.to_take, takes), next_page_token=token)

    async def get_trends(self, request: pb.TrendsRequest, caller: Caller) -> pb.Trends:
        chosen = [*_chosen(request, caller), _COMPARABLE]
        async with self.database.reading() as session:
            takes, token = await store.page_of_takes(session, chosen, request, _LARGEST_PAGE)
        by_series: dict[tuple[object, ...], list[TakeRow]] = defaultdict(list)
        for take in takes:
            by_series[tuple(getattr(take, name) for name in _SERIES)].append(take)
        trends = (pb.Trend(series=_series(same[0]), takes=map(_scores, same[::-1])) for same in by_series.values())
        return pb.Trends(trends=trends, next_page_token=token)

    async def get_bests(self, request: pb.BestsRequest, caller: Caller) -> pb.Bests:
        chosen, series = [*_chosen(request, caller), _COMPARABLE], [getattr(TakeRow, name) for name in _SERIES]
        highest = (func.max(getattr(TakeRow, name)).label(name) for name in ("started_at", *store.CRITERIA))
        totals = select(*series, *highest, func.count().label("take_count")).where(*chosen).group_by(*series).subquery()
        place = func.row_number().over(partition_by=series, order_by=(TakeRow.overall.desc(), TakeRow.started_at))
        places = select(TakeRow.take_id, place.label("place")).where(*chosen).subquery()
        best = aliased(TakeRow, name="best")
        query = (
            select(best, totals)
            .join(places, and_(places.c.take_id == best.take_id, places.c.place == 1))
            .join(totals, and_(*(totals.c[name] == getattr(best, name) for name in _SERIES)))
            .order_by(totals.c.started_at.desc())
        )
        async with self.database.reading() as session:
            rows = await session.execute(query.limit(_LARGEST_PAGE))
        return pb.Bests(bests=map(_best, rows))


def _chosen(
    request: pb.ListTakesRequest | pb.TrendsRequest | pb.BestsRequest, caller: Caller
) -> list[ColumnElement[bool]]:
    if request.dancer_id:
        if not caller.may_see(caller.studio_id, request.dancer_id):
            raise NotFoundError("There is no such dancer.")
        conditions = [TakeRow.studio_id == caller.studio_id, TakeRow.dancer_id == request.dancer_id]
    elif caller.sees_everyone:
        conditions = [TakeRow.studio_id == caller.studio_id]
    else:
        # Given the bare column, SQLite would read the whole studio's takes to spare itself sorting a family's.
        conditions = [TakeRow.studio_id + "" == caller.studio_id, TakeRow.dancer_id.in_(caller.family_ids)]
    if request.lesson_id:
        conditions.append(TakeRow.lesson_id == request.lesson_id)
    return conditions


def _series(take: TakeRow) -> pb.Series:
    return pb.Series(**{name: getattr(take, name) for name in _SERIES})


def _scores(take: TakeRow) -> pb.TakeScores:
    fields = {name: getattr(take, name) for name in ("take_id", "started_at", "overall")}
    return pb.TakeScores(**fields, scores=store.scores_of(take))


def _best(row: Any) -> pb.Best:
    scores = store.scores_of(row)
    return pb.Best(series=_series(row.best), take=_scores(row.best), scores=scores, take_count=row.take_count)
