"""Gives each reviewed take its tip, and records what came of it."""

from collections.abc import Collection

from sqlalchemy import delete, select
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount.coaching.tips import REMEMBERED, Given, advise
from eightcount.scoring.levels import Level
from eightcount.scoring.review import Advice, Criterion, Review
from eightcount_advice.shelf import Shelved, shelf_of
from eightcount_advice.tables import GivenRow
from eightcount_api.conversions import review_of, time_of
from eightcount_api.errors import NotFoundError
from eightcount_api.v1.progress_pb2 import Take, TakeRequest
from eightcount_api.v1.progress_pb2_grpc import TakeServiceStub
from eightcount_service.consumer import Delivery
from eightcount_service.identity import Caller
from eightcount_service.runtime import Runtime


class History:
    def __init__(self, runtime: Runtime) -> None:
        self._database, self._peers = runtime.database, runtime.peers

    async def on_take_changed(self, delivery: Delivery) -> None:
        try:
            await self.tip_for(await self.take(delivery.item_id, delivery.caller), delivery.studio_id)
        except NotFoundError:
            async with self._database.locking(delivery.studio_id) as session:
                await session.execute(
                    delete(GivenRow).filter_by(studio_id=delivery.studio_id, take_id=delivery.item_id)
                )

    async def take(self, take_id: str, caller: Caller) -> Take:
        """Progress decides whether the caller may see it."""
        return await self._peers.stub(TakeServiceStub, caller).GetTake(TakeRequest(take_id=take_id))

    async def tip_for(self, take: Take, studio_id: str) -> GivenRow | None:
        """A take keeps the tip that it got first, unless that was for only a part of it. None if no tip suits it."""
        if not take.review:
            return None
        review = review_of(take.review)
        async with self._database.writing(studio_id, take.dancer_id) as session:
            row = await session.get(GivenRow, take.take_id)
            needs_tip = row is None or (row.partial and not take.partial)
            row = row or GivenRow(take_id=take.take_id, studio_id=studio_id, dancer_id=take.dancer_id)
            row.started_at, row.partial = time_of(take.started_at), take.partial
            # The model's, even where a teacher has put their own in their place.
            row.scores = {name: score for name, score in review.scores.items() if score is not None}
            series = f"{take.lesson_id} {take.lesson_version} {take.source} {review.scorer_version}"
            series += "" if review.level == Level.ADVANCED else f" {review.level}"
            row.series = series if take.whole and not take.partial else None
            # What came of the last tip has a say in the next.
            before, after = await _neighbours(session, row)
            if before:
                before.change = _change(before, row)
            if needs_tip:
                shelf = await shelf_of(session, studio_id)
                if (advice := await _choose(session, row, review, shelf.values())) is None:
                    return None
                row.tip, row.criterion, row.text = advice.tip_id, advice.criterion, advice.text
                row.wording = shelf[advice.tip_id].wording
            row.change = _change(row, after) if after else None
            session.add(row)
            return row


async def _choose(session: AsyncSession, row: GivenRow, review: Review, shelf: Collection[Shelved]) -> Advice | None:
    earlier = select(GivenRow).where(GivenRow.dancer_id == row.dancer_id, GivenRow.started_at < row.started_at)
    newest_first = await session.scalars(earlier.order_by(GivenRow.started_at.desc()).limit(REMEMBERED))
    history = [Given(each.tip, Criterion(each.criterion), each.change) for each in newest_first][::-1]
    own, built_in = ([it.tip for it in shelf if not it.off and it.is_built_in == kind] for kind in (False, True))
    return advise(review, history, own, built_in)


async def _neighbours(session: AsyncSession, row: GivenRow) -> tuple[GivenRow | None, GivenRow | None]:
    """The like takes before and after it, since takes may be reviewed out of order, or again."""
    if row.series is None:
        return None, None
    alike, when = select(GivenRow).filter_by(dancer_id=row.dancer_id, series=row.series).limit(1), GivenRow.started_at
    before = await session.scalar(alike.where(when < row.started_at).order_by(when.desc()))
    return before, await session.scalar(alike.where(when > row.started_at).order_by(when))


def _change(advised: GivenRow, following: GivenRow) -> float | None:
    before, after = (each.scores.get(advised.criterion) for each in (advised, following))
    return None if before is None or after is None else round(after - before, 2)
