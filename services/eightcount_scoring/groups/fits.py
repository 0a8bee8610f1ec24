"""Each studio's fit of synchrony to its teachers' ratings."""

import json
from contextlib import suppress

from google.protobuf.empty_pb2 import Empty
from sqlalchemy import delete, select

from eightcount.errors import BadInputError
from eightcount.together.groups.fit import MAX_RATINGS, Fit, Rating, fit_to_ratings, rating_of
from eightcount_api.errors import NotFoundError, NotNowError
from eightcount_api.v1 import synchrony_pb2 as pb
from eightcount_api.v1.rehearsals_pb2 import RehearsalRatings
from eightcount_api.v1.rehearsals_pb2_grpc import RehearsalWorkServiceStub
from eightcount_scoring.groups.analyses import Analyses
from eightcount_scoring.tables.groups import SynchronyFitRow
from eightcount_service.consumer import Delivery
from eightcount_service.identity import Caller
from eightcount_service.runtime import Runtime
from eightcount_service.tables import now
from eightcount_service.turns import off_the_loop

# Each has to be analysed within the call's deadline.
MAX_REHEARSALS = 40
_LOWEST, _RANGE = 1, 9
_NO_FIT = "The simple sum is the score. Rate some rehearsals, and fit it to your ratings."


class Fits:
    def __init__(self, runtime: Runtime, analyses: Analyses) -> None:
        self.runtime, self.analyses, self._database = runtime, analyses, runtime.database

    async def fit_of(self, studio_id: str) -> Fit | None:
        """It is deleted here once a rehearsal that it learnt from has lost a dancer, or a consent to training."""
        async with self._database.reading() as session:
            if (row := await session.get(SynchronyFitRow, studio_id)) is None:
                return None
        if set(row.rehearsal_ids) <= {each.rehearsal_id for each in await self._rated(studio_id)}:
            # A newer release's is left for it.
            with suppress(BadInputError):
                return Fit.from_json(json.loads(row.fit))
            return None
        async with self._database.locking(studio_id) as session:
            await session.execute(delete(SynchronyFitRow).filter_by(studio_id=studio_id, made_at=row.made_at))
        return None

    async def check_fit(self, delivery: Delivery) -> None:
        await self.fit_of(delivery.studio_id)

    async def check_fits(self) -> None:
        async with self._database.reading() as session:
            studio_ids = (await session.scalars(select(SynchronyFitRow.studio_id))).all()
        for studio_id in studio_ids:
            await self.fit_of(studio_id)

    async def fit_synchrony(self, request: Empty, caller: Caller) -> pb.SynchronyFit:
        """One that is no better than the sum leaves the sum as the score, whatever an earlier fit achieved."""
        studio_id, ratings = caller.studio_id, list[Rating]()
        for rated in (await self._rated(studio_id))[:MAX_REHEARSALS]:
            if len(ratings) < MAX_RATINGS:
                ratings += await self._ratings_of(studio_id, rated)
        fit = await off_the_loop(fit_to_ratings, ratings[::-1])
        async with self._database.writing(studio_id) as session:
            await session.execute(delete(SynchronyFitRow).filter_by(studio_id=studio_id))
            if fit.used:
                learnt = {"fit": json.dumps(fit.to_json()), "rehearsal_ids": sorted({it.rehearsal for it in ratings})}
                session.add(SynchronyFitRow(studio_id=studio_id, made_at=now(), **learnt))
        if fit.used and not await self.fit_of(studio_id):
            raise NotNowError("A rated rehearsal changed meanwhile. Fit it again.")
        return _message(fit)

    async def get_synchrony_fit(self, request: Empty, caller: Caller) -> pb.SynchronyFit:
        return _message(await self.fit_of(caller.studio_id))

    async def delete_synchrony_fit(self, request: Empty, caller: Caller) -> pb.SynchronyFit:
        async with self._database.writing(caller.studio_id) as session:
            await session.execute(delete(SynchronyFitRow).filter_by(studio_id=caller.studio_id))
        return _message(None)

    async def _rated(self, studio_id: str) -> list[RehearsalRatings]:
        progress = self.runtime.peers.stub(RehearsalWorkServiceStub, Caller.service(studio_id))
        return list((await progress.ListRatedRehearsals(Empty())).rehearsals)

    async def _ratings_of(self, studio_id: str, rated: RehearsalRatings) -> list[Rating]:
        """Of the counts that have a similarity."""
        try:
            told = await self.analyses.standard(studio_id, rated.rehearsal_id, None)
        except (NotFoundError, NotNowError):
            return []
        given = {each.first_count: (each.rating - _LOWEST) / _RANGE for each in rated.ratings}
        return [
            rating_of(told, index, given[segment["counts"][0]], rated.rehearsal_id)
            for index, segment in enumerate(told["segments"])
            if segment["counts"][0] in given and segment["similarity_summed"] is not None
        ]


def _message(fit: Fit | None) -> pb.SynchronyFit:
    if fit is None:
        return pb.SynchronyFit(reason=_NO_FIT)
    message = pb.SynchronyFit(accepted=fit.used, reason=fit.text, ratings=fit.ratings, rehearsals=fit.rehearsals)
    if fit.fit_error is not None and fit.sum_error is not None:
        message.fitted_error, message.standard_error = fit.fit_error * _RANGE, fit.sum_error * _RANGE
    return message
