from eightcount.scoring.learned.scorer import DEFAULT_SCORER
from tests.services.isolation.requests import special


@special("ReportScorer", "ChooseScorer")
async def _running_scorer(studio):
    await studio.ask(studio.service, "ReportScorer", scorer_version=DEFAULT_SCORER.version)
    return {"scorer_version": DEFAULT_SCORER.version}
