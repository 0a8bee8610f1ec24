"""A take's tip, and the studio's tip library."""

from google.protobuf.empty_pb2 import Empty
from sqlalchemy import func, select

from eightcount.coaching.library import tip_library
from eightcount_advice.history import History
from eightcount_advice.tables import GivenRow, TipRow
from eightcount_api.errors import NotFoundError, NotNowError
from eightcount_api.ids import new_id
from eightcount_api.v1 import advice_pb2 as pb
from eightcount_api.v1.progress_pb2 import TakeRequest
from eightcount_service.database import Database
from eightcount_service.identity import Caller
from eightcount_service.tables import now

MAX_STUDIO_TIPS = 200


class AdviceCalls:
    def __init__(self, database: Database, history: History) -> None:
        self._database, self._history = database, history

    async def get_advice(self, request: TakeRequest, caller: Caller) -> pb.Advice:
        take = await self._history.take(request.take_id, caller)
        if not take.review:
            raise NotNowError(take.failure or "This take has no review yet. Try again in a moment.")
        # The review's event may still be on its way.
        if (row := await self._history.tip_for(take, caller.studio_id)) is None:
            raise NotFoundError("Nothing in this take could be scored, so it has no tip.")
        return pb.Advice(criterion=row.criterion, text=row.text, tip=row.tip, change=row.change)

    async def list_tips(self, request: Empty, caller: Caller) -> pb.Tips:
        uses = select(GivenRow.tip, func.count(), func.avg(GivenRow.change)).group_by(GivenRow.tip)
        async with self._database.reading() as session:
            own = await session.scalars(select(TipRow).filter_by(studio_id=caller.studio_id).order_by(TipRow.added_at))
            tips = {row.tip_id: _to_tip(row) for row in own}
            for tip in tip_library():
                tips[tip.id] = pb.Tip(tip=tip.id, criterion=tip.criterion, text=tip.text, built_in=True)
            for tip_id, times, change in await session.execute(uses.where(GivenRow.studio_id == caller.studio_id)):
                if tip_id in tips:
                    tips[tip_id].MergeFrom(pb.Tip(times_given=times, mean_change=change))
        return pb.Tips(tips=tips.values())

    async def add_tip(self, request: pb.AddTipRequest, caller: Caller) -> pb.Tip:
        row = TipRow(tip_id=new_id(), studio_id=caller.studio_id, added_at=now())
        row.criterion, row.text = request.criterion, request.text.strip()
        async with self._database.writing(caller.studio_id) as session:
            count = await session.scalar(select(func.count()).where(TipRow.studio_id == caller.studio_id))
            if (count or 0) >= MAX_STUDIO_TIPS:
                raise NotNowError(f"A studio can have {MAX_STUDIO_TIPS} tips of its own. Remove one first.")
            session.add(row)
        return _to_tip(row)

    async def remove_tip(self, request: pb.TipRequest, caller: Caller) -> Empty:
        async with self._database.writing(caller.studio_id) as session:
            row = await session.scalar(select(TipRow).filter_by(studio_id=caller.studio_id, tip_id=request.tip))
            if row is None:
                raise NotFoundError("Your studio has no such tip of its own.")
            await session.delete(row)
        return Empty()


def _to_tip(row: TipRow) -> pb.Tip:
    return pb.Tip(tip=row.tip_id, criterion=row.criterion, text=row.text)
