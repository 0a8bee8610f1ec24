"""Reviews a recorded take, with the command line's own functions."""

import asyncio
import json
import time
from concurrent.futures import Executor
from dataclasses import replace

from eightcount.coaching.coach import assess_played, plays_whole
from eightcount.fitting.summary import summarise
from eightcount.motion.files.npz import motion_from_npz_bytes
from eightcount.scoring.learned.scorer import Scorer
from eightcount.scoring.review import Fault
from eightcount.scoring.take import Reference, assess
from eightcount_api.conversions import level_of, timeline_of
from eightcount_api.errors import NotFoundError
from eightcount_api.v1 import progress_pb2 as pb
from eightcount_api.v1.progress_pb2_grpc import TakeWorkServiceStub
from eightcount_scoring.fits import Fits
from eightcount_scoring.references import References
from eightcount_scoring.standing import Standing
from eightcount_service.consumer import Delivery
from eightcount_service.runtime import Runtime

# Of the lesson's counts. A dancer seen in fewer has not danced the same test as last time.
_WHOLE_SHARE = 0.8
_YIELD_S = 0.1


class Reviews:
    def __init__(
        self, runtime: Runtime, references: References, fits: Fits, standing: Standing, threads: Executor
    ) -> None:
        self._runtime, self._references, self._fits, self._threads = runtime, references, fits, threads
        self._standing = standing
        # Only one is in the threads' queue at a time, so that live scores pass between any two.
        self._turn = asyncio.Lock()
        self._new_takes = 0

    async def review(self, delivery: Delivery) -> None:
        self._new_takes += 1
        try:
            await self._review(delivery)
        finally:
            self._new_takes -= 1

    async def review_again(self, delivery: Delivery) -> None:
        """Starts only while no new take is here, and rests for as long as it worked, for the live scores' sake."""
        while self._new_takes:
            await asyncio.sleep(_YIELD_S)
        # Or a scorer that has just been replaced would find its own review current, and drop the work.
        await self._standing.report()
        started_s = time.monotonic()
        await self._review(delivery)
        await asyncio.sleep(time.monotonic() - started_s)

    async def give_up(self, delivery: Delivery) -> None:
        await self._fail(
            delivery, "Something went wrong in scoring this take. It is stored, and the fault is reported."
        )

    async def _review(self, delivery: Delivery) -> None:
        progress = self._runtime.peers.stub(TakeWorkServiceStub, delivery.caller)
        # The motion or the studio's fit may change meanwhile, so this ends only on seeing that the review is current.
        saved_by = None
        while (scorer := await self._fits.reviewer_of(delivery.studio_id)).version != saved_by:
            work = await progress.GetTakeWork(pb.TakeRequest(take_id=delivery.item_id))
            if not work.take.lesson_id or not _needs_review(work.take, scorer):
                return
            try:
                reference = await self._references.of(delivery.studio_id, work.take)
            except NotFoundError:
                await self._fail(delivery, "Its lesson has been erased, so it cannot be scored.")
                return
            motion = await self._runtime.blobs.get(work.motion_key)
            async with self._turn:
                loop = asyncio.get_running_loop()
                reviewed = await loop.run_in_executor(self._threads, _reviewed, work, reference, motion, scorer)
            await progress.SaveReview(reviewed)
            saved_by = scorer.version

    async def _fail(self, delivery: Delivery, failure: str) -> None:
        progress = self._runtime.peers.stub(TakeWorkServiceStub, delivery.caller)
        await progress.FailTake(pb.FailTakeRequest(take_id=delivery.item_id, failure=failure))


def _needs_review(take: pb.Take, scorer: Scorer) -> bool:
    if take.state == pb.TAKE_STATE_REVIEWED:
        return bool(json.loads(take.review)["scorer_version"] != scorer.version)
    # One that failed is here because the operator has replayed its parked message.
    return take.state in (pb.TAKE_STATE_RECORDED, pb.TAKE_STATE_FAILED)


def _reviewed(work: pb.TakeWork, reference: Reference, motion: bytes, scorer: Scorer) -> pb.SaveReviewRequest:
    student = motion_from_npz_bytes(motion)
    scorer = replace(scorer, level=level_of(work.take.level))
    if work.take.source == pb.TAKE_SOURCE_RIG or work.timeline.marks:
        timeline = timeline_of(work.timeline)
        assessment = assess_played(reference, student, timeline, scorer=scorer)
        played_whole = plays_whole(reference, timeline)
    else:
        assessment = assess(reference, student, music_offsets_s=work.music_offsets_s, scorer=scorer)
        played_whole = assessment.review.speed == 1
    review, summary = assessment.review, summarise(assessment)
    cut_short = any(finding.fault in (Fault.STARTED_LATE, Fault.STOPPED_EARLY) for finding in review.findings)
    danced_whole = not cut_short and (review.measures.get("danced_share") or 0) >= _WHOLE_SHARE
    return pb.SaveReviewRequest(
        take_id=work.take.take_id,
        revision=work.revision,
        review=json.dumps(review.to_json(), allow_nan=False),
        whole=played_whole and danced_whole,
        summary=summary.model_dump_json() if summary else "",
    )
