"""Wires the scoring service together."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from eightcount.scoring.learned.scorer import DEFAULT_SCORER, Scorer
from eightcount_api import subjects
from eightcount_api.subjects import ANY, Event
from eightcount_scoring import couples, groups, moves
from eightcount_scoring.fits import Fits
from eightcount_scoring.live import LiveTakes
from eightcount_scoring.references import References
from eightcount_scoring.replay import Replays
from eightcount_scoring.reviews import Reviews
from eightcount_scoring.standing import REPORT_EVERY_S, Standing
from eightcount_scoring.tunes import Tunes
from eightcount_service.consumer import Job
from eightcount_service.runtime import Runtime

_LIVE_TAKES = 100
_REVIEWS = 4
_THREADS = 2


async def start(runtime: Runtime) -> None:
    standard = await _standard_scorer(runtime)
    standing = Standing(runtime.peers, standard.version)
    references, fits = References(runtime), Fits(runtime, standard, standing)
    # A second thread is of use only while the first waits for Triton. Otherwise they fight over the GIL.
    threads = ThreadPoolExecutor(_THREADS if runtime.settings.triton_address else 1, "scoring")
    runtime.exits.push_async_callback(asyncio.to_thread, threads.shutdown)
    live = LiveTakes(runtime, references, fits, threads)
    reviews = Reviews(runtime, references, fits, standing, threads)

    tunes = Tunes(runtime)
    runtime.serve("ScoringService", Replays(runtime, references, tunes))
    runtime.serve("FitService", fits)
    await groups.start(runtime, references, tunes)
    await couples.start(runtime, references, tunes)
    await moves.start(runtime, references)
    runtime.consume(Job("scoring-live", subjects.event(ANY, Event.TAKE_STARTED, ANY), live.follow, _LIVE_TAKES))
    recorded, outdated = (subjects.event(ANY, kind, ANY) for kind in (Event.TAKE_RECORDED, Event.TAKE_OUTDATED))
    runtime.consume(Job("scoring-reviews", recorded, reviews.review, _REVIEWS, reviews.give_up, standing.is_current))
    runtime.consume(Job("scoring-again", outdated, reviews.review_again, while_set=standing.is_current))
    runtime.repeat(standing.report, every_s=REPORT_EVERY_S)
    runtime.repeat(fits.queue_rescoring, every_s=2)


async def _standard_scorer(runtime: Runtime) -> Scorer:
    if not runtime.settings.triton_address:
        return DEFAULT_SCORER
    from eightcount_scoring.triton.client import TritonNetworks

    networks = TritonNetworks(runtime.settings.triton_address)
    runtime.exits.push_async_callback(networks.close)
    runtime.checks.append(networks.check)
    return Scorer(networks)
