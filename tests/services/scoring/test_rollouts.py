import asyncio
import json
from contextlib import AsyncExitStack
from datetime import timedelta

import pytest
from google.protobuf.empty_pb2 import Empty
from sqlalchemy import select

from eightcount.demo import faults
from eightcount.demo.routine import count_grid, teacher_motion
from eightcount.fitting.needs import without_fit
from eightcount.fitting.studio import FitResult, StudioFit
from eightcount.scoring.learned.scorer import DEFAULT_SCORER, MEASURES_ALONE
from eightcount_advice.tables import GivenRow
from eightcount_api.errors import NotNowError
from eightcount_api.ids import new_id
from eightcount_api.v1 import progress_pb2 as pb
from eightcount_api.v1.progress_pb2_grpc import TakeWorkServiceStub
from eightcount_api.v1.rollouts_pb2 import ScorerVersion
from eightcount_api.v1.rollouts_pb2_grpc import RolloutServiceStub
from eightcount_api.v1.scoring_pb2_grpc import FitServiceStub
from eightcount_cli.main import main
from eightcount_progress import rollouts
from eightcount_progress import service as progress
from eightcount_progress.tables.takes import TakeRow
from eightcount_scoring import service as scoring
from eightcount_scoring.tables.fits import FitRow
from eightcount_service import consumer
from eightcount_service.identity import Caller
from eightcount_service.ports import free_ports
from eightcount_service.runtime import running
from eightcount_service.tables import now
from tests.services.cast import OPERATOR, new_lesson, new_studio
from tests.services.stack import eventually
from tests.services.takes import get_take, import_take, reviewed

OLD, NEW = DEFAULT_SCORER.version, MEASURES_ALONE.version


def version_of(take):
    return json.loads(take.review)["scorer_version"]


async def test_a_scorer_stands_by_until_chosen_rescores_every_studio_and_is_rolled_back(
    either_stack, monkeypatch, capsys
):
    """The measures alone stand for another release's scorer."""
    stack, teacher = either_stack, teacher_motion().between(0, count_grid().time_s(13))
    for module, name in ((progress, "SWEEP_S"), (scoring, "REPORT_EVERY_S"), (consumer, "RETRY_S")):
        monkeypatch.setattr(module, name, 0.1)
    await stack.start("studio", "progress", "video", "scoring", "advice")
    casts, operator = [await new_studio(stack, demo=True) for _ in range(2)], stack.stub(RolloutServiceStub, OPERATOR)
    lessons = [await new_lesson(stack, cast, teacher) for cast in casts]
    for name, value in (("SECRET", stack.settings.secret.get_secret_value()), ("FOLDER", stack.settings.folder)):
        monkeypatch.setenv(f"EIGHTCOUNT_{name}", str(value))
    monkeypatch.setenv("EIGHTCOUNT_PEERS", json.dumps(stack.settings.peers))

    fit = StudioFit(scorer_version=OLD, corrections={})
    result = FitResult(accepted=True, reason="", ratings=20, dancers=4, ratings_needed=0, fit=fit).model_dump_json()
    async with stack.runtimes["scoring"].database.writing(casts[0].studio_id) as session:
        session.add(FitRow(fit_id=new_id(), studio_id=casts[0].studio_id, result=result, made_at=now()))

    async def running_count():
        return sum(scorer.running for scorer in (await operator.ListScorers(Empty())).scorers)

    async def two_run():
        return await running_count() == 2

    async def all_by(version):
        found = [await get_take(stack, cast, take) for cast, take in takes]
        return found if {without_fit(version_of(take)) for take in found} == {version} else None

    async def tips():
        async with stack.runtimes["advice"].database.reading() as session:
            given = dict((await session.execute(select(GivenRow.take_id, GivenRow.text))).all())
        return given if len(given) == len(takes) else None

    with pytest.raises(NotNowError, match="No scoring replica runs"):
        await operator.ChooseScorer(ScorerVersion(scorer_version=NEW))
    async with AsyncExitStack() as exits:
        await eventually(running_count)
        monkeypatch.setattr(scoring, "DEFAULT_SCORER", MEASURES_ALONE)
        # So that it still takes itself for current when the rollback's work is handed out.
        monkeypatch.setattr(scoring, "REPORT_EVERY_S", 4)
        [port] = free_ports(1)
        await exits.enter_async_context(running("scoring", stack.settings.model_copy(update={"grpc_port": port})))
        await eventually(two_run)
        takes = [
            (cast, await import_take(stack, cast, lesson, faults.late(teacher, late_s)))
            for cast, lesson in zip(casts, lessons, strict=True)
            for late_s in (0.1, 0.15)
        ]
        assert {version_of(await reviewed(stack, *each)) for each in takes} == {OLD, f"{OLD}+{fit.version}"}
        async with stack.runtimes["progress"].database.writing(casts[0].studio_id) as session:
            (await session.get(TakeRow, takes[0][1].take_id)).teacher_overall = 3
        before, given = await all_by(OLD), await eventually(tips)

        assert await asyncio.to_thread(main, ["scorers", "--use", NEW]) == 0
        assert f"{NEW}  current" in capsys.readouterr().out
        after = await eventually(lambda: all_by(NEW))
        assert (after[0].overall, await tips()) == (3, given)
        assert after[1].scores != before[1].scores
        assert (await operator.ListScorers(Empty())).outdated_count == 0
        assert (await stack.stub(FitServiceStub, casts[0].teacher).GetScorer(Empty())).scorer_version == NEW

        late = pb.SaveReviewRequest(take_id=before[0].take_id, revision=1, review=before[0].review)
        await stack.stub(TakeWorkServiceStub, casts[0].service).SaveReview(late)
        assert await all_by(NEW) == after

        await operator.ChooseScorer(ScorerVersion(scorer_version=OLD))
        assert await eventually(lambda: all_by(OLD)) == before
        assert await tips() == given


async def test_a_scorer_takes_over_once_the_current_one_has_gone_but_not_after_an_outage(stack, monkeypatch):
    await stack.start("progress")
    stub, clock = stack.stub(RolloutServiceStub, Caller.service("")), [now()]
    monkeypatch.setattr(rollouts, "now", lambda: clock[0])

    async def report(version, after_s):
        clock[0] += timedelta(seconds=after_s)
        return (await stub.ReportScorer(ScorerVersion(scorer_version=version))).scorer_version

    assert {await report(version, 2) for version in ("old", "new") * 10} == {"old"}
    assert [await report("new", 600), await report("old", 1)] == ["old", "old"]
    assert [await report("new", 4) for _ in range(4)] == ["old", "old", "old", "new"]
    assert {await report(version, 2) for version in ("old", "new") * 10} == {"new"}
