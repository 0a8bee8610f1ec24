"""Each studio's scorer: the standard one, and on top of it the fit to its teachers' ratings."""

import json
from dataclasses import asdict

from google.protobuf.empty_pb2 import Empty
from sqlalchemy import delete, select
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount.fitting.studio import Agreements, FitResult, RatedTake, fit_studio
from eightcount.fitting.summary import TakeSummary
from eightcount.scoring.learned.scorer import Scorer
from eightcount.scoring.review import Criterion
from eightcount_api.errors import NotNowError
from eightcount_api.ids import new_id
from eightcount_api.v1 import progress_pb2
from eightcount_api.v1 import scoring_pb2 as pb
from eightcount_api.v1.progress_pb2_grpc import TakeWorkServiceStub
from eightcount_scoring.standing import Standing
from eightcount_scoring.tables.fits import FitRow, RescoreRow
from eightcount_service.identity import Caller
from eightcount_service.runtime import Runtime
from eightcount_service.tables import now
from eightcount_service.turns import off_the_loop


class Fits:
    def __init__(self, runtime: Runtime, standard: Scorer, standing: Standing) -> None:
        self._database, self._peers, self._standard = runtime.database, runtime.peers, standard
        self._standing, self._turns = standing, runtime.turns

    async def scorer_of(self, studio_id: str) -> Scorer:
        result = await self._in_use(studio_id, self._standard.version)
        return Scorer(self._standard.networks, result.fit) if result else self._standard

    async def reviewer_of(self, studio_id: str) -> Scorer:
        """As `scorer_of`, but UnavailableError while this replica stands by."""
        await self._standing.require_current()
        return await self.scorer_of(studio_id)

    async def fit_scorer(self, request: Empty, caller: Caller) -> pb.Fitting:
        await self._standing.require_current()
        async with self._turns.of(caller.studio_id):
            rated = await self._progress(caller.studio_id).ListRatedTakes(Empty())
            result, some_outdated = await off_the_loop(_fit, rated, self._standard.version)
        in_use = await self._in_use(caller.studio_id, self._standard.version)
        is_new = result.fit and (in_use is None or in_use.fit != result.fit)
        async with self._database.writing(caller.studio_id) as session:
            if is_new:
                stored = result.model_dump_json()
                session.add(FitRow(fit_id=new_id(), studio_id=caller.studio_id, result=stored, made_at=now()))
            if is_new or some_outdated:
                session.add(RescoreRow(rescore_id=new_id(), studio_id=caller.studio_id))
        return _to_fitting(result)

    async def get_scorer(self, request: Empty, caller: Caller) -> pb.StudioScorer:
        """The same from every replica, whichever scorer it runs."""
        current = await self._standing.current()
        if (result := await self._in_use(caller.studio_id, current)) and result.fit:
            return pb.StudioScorer(scorer_version=f"{current}+{result.fit.version}", fitting=_to_fitting(result))
        return pb.StudioScorer(scorer_version=current)

    async def undo_fit(self, request: Empty, caller: Caller) -> pb.StudioScorer:
        current = await self._standing.current()
        async with self._database.writing(caller.studio_id) as session:
            if (row := await _newest(session, caller.studio_id, current)) is None:
                raise NotNowError("Your studio already uses the standard scores.")
            await session.delete(row)
            session.add(RescoreRow(rescore_id=new_id(), studio_id=caller.studio_id))
        return await self.get_scorer(request, caller)

    async def queue_rescoring(self) -> None:
        async with self._database.reading() as session:
            rows = (await session.scalars(select(RescoreRow))).all()
        for row in rows:
            scorer = await self.get_scorer(Empty(), Caller.service(row.studio_id))
            request = progress_pb2.RescoreRequest(scorer_version=scorer.scorer_version)
            await self._progress(row.studio_id).RescoreTakes(request)
            async with self._database.locking(row.studio_id) as session:
                await session.execute(delete(RescoreRow).where(RescoreRow.rescore_id == row.rescore_id))

    async def _in_use(self, studio_id: str, scorer_version: str) -> FitResult | None:
        async with self._database.reading() as session:
            row = await _newest(session, studio_id, scorer_version)
        return FitResult.model_validate_json(row.result) if row else None

    def _progress(self, studio_id: str) -> TakeWorkServiceStub:
        return self._peers.stub(TakeWorkServiceStub, Caller.service(studio_id))


async def _newest(session: AsyncSession, studio_id: str, scorer_version: str) -> FitRow | None:
    """A fit corrects one version's scores. It rests while another is current, and comes back with its own."""
    rows = await session.scalars(select(FitRow).filter_by(studio_id=studio_id).order_by(FitRow.made_at.desc()))
    fits = ((row, json.loads(row.result)["fit"]) for row in rows)
    return next((row for row, fit in fits if fit and fit["scorer_version"] == scorer_version), None)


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
