"""What the scoring service stores here and asks for: reviews, rated takes and re-scoring."""

import json
import math
from typing import Any

from google.protobuf.empty_pb2 import Empty
from prometheus_client import Counter, Histogram
from sqlalchemy import select

from eightcount.fitting.needs import without_fit
from eightcount_api.errors import InvalidError
from eightcount_api.subjects import Event
from eightcount_api.v1 import progress_pb2 as pb
from eightcount_progress import rollouts, store
from eightcount_progress.ratings.rated import add_segments, rated_takes
from eightcount_progress.studio import Studio
from eightcount_progress.tables.takes import RescoringRow, ReviewRow, TakeRow
from eightcount_service.identity import Caller
from eightcount_service.tables import now

MAX_RATED_TAKES = 2000
# A reply may be 64 MiB.
_MAX_SUMMARY_BYTES = 60 * 10**6
_SUMMARIES_AT_ONCE = 50
# The outbox is first in, first out, so a studio's whole history at once would hold up the takes being danced.
RESCORING_BATCH = 50

REVIEWS = Counter("eightcount_reviews_stored", "Reviews stored, without the repeats that were ignored")
FIRST_REVIEWS = Counter("eightcount_first_reviews", "Takes reviewed for the first time", ["outcome"])
SCORED, UNSCORED = FIRST_REVIEWS.labels("scored"), FIRST_REVIEWS.labels("unscored")
REVIEW_SECONDS = Histogram(
    "eightcount_first_review_seconds",
    "From a take's end or hand-in to its first review",
    ["source"],
    buckets=(0.1, 0.25, 0.5, 0.75, 1, 1.5, 2, 5, 10, 30, 60, 120, 300, 900, 3600),
)


class Reviews(store.Servicer):
    async def save_review(self, request: pb.SaveReviewRequest, caller: Caller) -> Empty:
        columns, full_speed = _read_review(request.review)
        async with self.database.writing(caller.studio_id) as session:
            take = await store.find(session, request.take_id, caller)
            repeated = (take.reviewed_revision, take.scorer_version) == (request.revision, columns["scorer_version"])
            if repeated or take.motion_number is None or take.revision != request.revision:
                return Empty()
            current = await rollouts.current_scorer(session)
            if current not in ("", without_fit(columns["scorer_version"])):
                # Another scorer may give a first review, to be replaced at once, but never replace one.
                if take.reviewed_revision == request.revision:
                    return Empty()
                await self.database.announce(session, take.studio_id, Event.TAKE_OUTDATED, take.take_id)
            is_first = take.reviewed_revision is None
            for name, value in columns.items():
                setattr(take, name, value)
            take.state, take.failure, take.reviewed_revision = pb.TAKE_STATE_REVIEWED, "", request.revision
            take.whole = request.whole and full_speed and not take.partial
            await session.merge(ReviewRow(**store.owned_like(take), review=request.review, summary=request.summary))
            await self.database.announce(session, take.studio_id, Event.TAKE_REVIEWED, take.take_id)
        REVIEWS.inc()
        if is_first:
            (UNSCORED if take.overall is None else SCORED).inc()
        if is_first and take.ended_at:
            source = "rig" if take.source == pb.TAKE_SOURCE_RIG else "phone"
            REVIEW_SECONDS.labels(source).observe((now() - take.ended_at).total_seconds())
        return Empty()

    async def list_rated_takes(self, request: Empty, caller: Caller) -> pb.RatedTakes:
        consents = await Studio(self.runtime, caller.studio_id).members.ListTrainingConsents(Empty())
        consenting_ids, rated, size_bytes = set(consents.member_ids), pb.RatedTakes(), 0
        async with self.database.reading() as session:
            takes = await rated_takes(session, caller.studio_id)
            takes = [take for take in takes if take.dancer_id in consenting_ids and take.is_scored][:MAX_RATED_TAKES]
            for start in range(0, len(takes), _SUMMARIES_AT_ONCE):
                batch = takes[start : start + _SUMMARIES_AT_ONCE]
                await add_segments(session, batch, len(batch))
                query = select(ReviewRow.take_id, ReviewRow.summary)
                rows = await session.execute(query.where(ReviewRow.take_id.in_(take.take_id for take in batch)))
                summaries = dict(rows.all())
                for take in batch:
                    scores, summary = take.for_fit(summaries.get(take.take_id, ""))
                    if (size_bytes := size_bytes + len(summary)) > _MAX_SUMMARY_BYTES:
                        return rated
                    if scores:
                        rated.takes.add(dancer_id=take.dancer_id, scores=scores, summary=summary)
                    take.segments = None
        return rated

    async def rescore_takes(self, request: pb.RescoreRequest, caller: Caller) -> Empty:
        async with self.database.writing(caller.studio_id) as session:
            rescoring = await session.get(RescoringRow, caller.studio_id)
            if rescoring and rescoring.scorer_version == request.scorer_version:
                return Empty()
            await session.merge(
                RescoringRow(studio_id=caller.studio_id, scorer_version=request.scorer_version, page_token="")
            )
        await self._queue_batch(caller.studio_id)
        return Empty()

    async def carry_on_rescoring(self) -> None:
        async with self.database.reading() as session:
            studio_ids = (await session.scalars(select(RescoringRow.studio_id))).all()
        for studio_id in studio_ids:
            await self._queue_batch(studio_id)

    async def _queue_batch(self, studio_id: str) -> None:
        async with self.database.locking(studio_id) as session:
            if not (rescoring := await session.get(RescoringRow, studio_id)):
                return
            outdated = [TakeRow.studio_id == studio_id, TakeRow.scorer_version.not_in(("", rescoring.scorer_version))]
            if not rescoring.scorer_version:  # a rollout's, which any fit to the current scorer satisfies
                outdated.append(rollouts.outdated(await rollouts.current_scorer(session)))
            place = pb.ListTakesRequest(page_token=rescoring.page_token)
            takes, token = await store.page_of_takes(session, outdated, place, RESCORING_BATCH)
            for take in takes:
                await self.database.announce(session, studio_id, Event.TAKE_OUTDATED, take.take_id)
            if token:
                rescoring.page_token = token
            else:
                await session.delete(rescoring)


def _read_review(text: str) -> tuple[dict[str, Any], bool]:
    """The take's columns that come from it, and whether it was danced at full speed."""
    try:
        review = json.loads(text)
        scores = {name: review["scores"].get(name) for name in store.CRITERIA} | {"overall": review["overall"]}
        version, full_speed = review["scorer_version"], math.isclose(review.get("speed", 1), 1, abs_tol=0.01)
        if version.strip() and all(score is None or math.isfinite(score) for score in scores.values()):
            return scores | {"scorer_version": version}, full_speed
    except (ValueError, TypeError, KeyError, AttributeError):
        pass
    raise InvalidError("`review` must be JSON with `scores`, `overall` and `scorer_version`.")
