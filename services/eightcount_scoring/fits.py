"""Each studio's scorer: the standard one, and on top of it the fit to its teachers' ratings."""

import asyncio
from dataclasses import asdict

from google.protobuf.empty_pb2 import Empty
from sqlalchemy import Select, delete, select

from eightcount.fitting.studio import Agreements, FitResult, RatedTake, fit_studio
from eightcount.fitting.summary import TakeSummary
from eightcount.scoring.learned.scorer import Scorer
from eightcount.scoring.review import Criterion
from eightcount_api.errors import NotNowError
from eightcount_api.ids import new_id
from eightcount_api.v1 import progress_pb2
from eightcount_api.v1 import scoring_pb2 as pb
from eightcount_api.v1.progress_pb2_grpc import TakeWorkServiceStub
from eightcount_scoring.tables import FitRow, RescoreRow
from eightcount_service.identity import Caller
from eightcount_service.runtime import Runtime
from eightcount_service.tables import now


class Fits:
    def __init__(self, runtime: Runtime, standard: Scorer) -> None:
        self._database, self._peers, self._standard = runtime.database, runtime.peers, standard
        self._one_at_a_time = asyncio.Lock()

    async def scorer_of(self, studio_id: str) -> Scorer:
        result = await self._in_use(studio_id)
        return Scorer(self._standard.networks, result.fit) if result else self._standard

    async def fit_scorer(self, request: Empty, caller: Caller) -> pb.Fitting:
        async with self._one_at_a_time:
            rated = await self._progress(caller.studio_id).ListRatedTakes(Empty())
            result, some_outdated = await asyncio.to_thread(_fit, rated, self._standard.version)
        in_use = await self._in_use(caller.studio_id)
        is_new = result.fit and (in_use is None or in_use.fit != result.fit)
        async with self._database.writing(caller.studio_id) as session:
            if is_new:
                stored = result.model_dump_json()
                session.add(FitRow(fit_id=new_id(), studio_id=caller.studio_id, result=stored, made_at=now()))
            if is_new or some_outdated:
                session.add(RescoreRow(rescore_id=new_id(), studio_id=caller.studio_id))
        return _to_fitting(result)

    async def get_scorer(self, request: Empty, caller: Caller) -> pb.StudioScorer:
        result, scorer = await self._in_use(caller.studio_id), await self.scorer_of(caller.studio_id)
        return pb.StudioScorer(scorer_version=scorer.version, fitting=_to_fitting(result) if result else None)

    async def undo_fit(self, request: Empty, caller: Caller) -> pb.StudioScorer:
        async with self._database.writing(caller.studio_id) as session:
            if (row := await session.scalar(_newest(caller.studio_id))) is None:
                raise NotNowError("Your studio already uses the standard scores.")
            await session.delete(row)
            session.add(RescoreRow(rescore_id=new_id(), studio_id=caller.studio_id))
        return await self.get_scorer(request, caller)

    async def queue_rescoring(self) -> None:
        async with self._database.reading() as session:
            rows = (await session.scalars(select(RescoreRow))).all()
        for row in rows:
            request = progress_pb2.RescoreRequest(scorer_version=(await self.scorer_of(row.studio_id)).version)
            await self._progress(row.studio_id).RescoreTakes(request)
            async with self._database.locking(row.studio_id) as session:
                await session.execute(delete(RescoreRow).where(RescoreRow.rescore_id == row.rescore_id))

    async def _in_use(self, studio_id: str) -> FitResult | None:
        """A fit corrects one version's scores, and lapses with it."""
        async with self._database.reading() as session:
            row = await session.scalar(_newest(studio_id))
        result = FitResult.model_validate_json(row.result) if row else None
        return result if result and result.fit and result.fit.scorer_version == self._standard.version else None

    def _progress(self, studio_id: str) -> TakeWorkServiceStub:
        return self._peers.stub(TakeWorkServiceStub, Caller.service(studio_id))


def _newest(studio_id: str) -> Select[FitRow]:
    return select(FitRow).where(FitRow.studio_id == studio_id).order_by(FitRow.made_at.desc()).limit(1)


def _fit(rated: progress_pb2.RatedTakes, scorer_version: str) -> tuple[FitResult, bool]:
    """Also whether some takes were left out since an earlier release scored them."""
    takes = [
        RatedTake(take.dancer_id, summary, {Criterion(name): score for name, score in take.scores.items()})
        for take in rated.takes
        if take.summary and (summary := TakeSummary.model_validate_json(take.summary)).scorer_version == scorer_version
    ]
    return fit_studio(takes), len(takes) < sum(bool(take.summary) for take in rated.takes)


def _to_fitting(result: FitResult) -> pb.Fitting:
    def agreement(criterion: str, both: Agreements) -> pb.CriterionAgreement:
        return pb.CriterionAgreement(
            criterion=criterion,
            fitted=pb.Agreement(**asdict(both.fitted)),
            standard=pb.Agreement(**asdict(both.default)),
        )

    overall = [agreement("", result.overall)] if result.overall else []
    return pb.Fitting(
        **result.model_dump(include={"accepted", "reason", "ratings", "dancers", "ratings_needed"}),
        agreements=[*overall, *(agreement(*each) for each in result.criteria.items())],
    )
