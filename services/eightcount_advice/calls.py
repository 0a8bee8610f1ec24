"""A take's tip, and the studio's tip library."""

from google.protobuf.empty_pb2 import Empty
from sqlalchemy import delete, func, select

from eightcount_advice.effects import with_effects
from eightcount_advice.history import History
from eightcount_advice.shelf import shelf_of
from eightcount_advice.tables import EditRow, TipRow
from eightcount_api.errors import InvalidError, NotFoundError, NotNowError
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
            cause = (
                "The studio has turned off the tips that suit this take"
                if take.scores
                else "Nothing in this take could be scored"
            )
            raise NotFoundError(f"{cause}, so it has no tip.")
        return pb.Advice(criterion=row.criterion, text=row.text, tip=row.tip, change=row.change)

    async def list_tips(self, request: Empty, caller: Caller) -> pb.Tips:
        async with self._database.reading() as session:
            shelf = await shelf_of(session, caller.studio_id)
            return pb.Tips(tips=await with_effects(session, caller.studio_id, shelf))

    async def add_tip(self, request: pb.AddTipRequest, caller: Caller) -> pb.Tip:
        row = TipRow(tip_id=new_id(), studio_id=caller.studio_id, added_at=now())
        row.criterion, row.text = request.criterion, request.text.strip()
        async with self._database.writing(caller.studio_id) as session:
            count = await session.scalar(select(func.count()).where(TipRow.studio_id == caller.studio_id))
            if (count or 0) >= MAX_STUDIO_TIPS:
                raise NotNowError(f"A studio can have {MAX_STUDIO_TIPS} tips of its own. Remove one first.")
            session.add(row)
        return pb.Tip(tip=row.tip_id, criterion=row.criterion, text=row.text, effect=pb.TIP_EFFECT_TOO_FEW)

    async def edit_tip(self, request: pb.EditTipRequest, caller: Caller) -> pb.Tip:
        if request.HasField("text") and not request.text.strip():
            raise InvalidError("A tip needs some words. Write them, or turn the tip off.")
        async with self._database.writing(caller.studio_id) as session:
            if (shelved := (await shelf_of(session, caller.studio_id)).get(request.tip)) is None:
                raise NotFoundError("There is no such tip. It may have been removed.")
            text, off = (
                request.text.strip() or shelved.tip.text,
                request.off if request.HasField("off") else shelved.off,
            )
            reworded = None if text == shelved.first_text else text
            await session.merge(EditRow(studio_id=caller.studio_id, tip=request.tip, text=reworded, off=off))
        return next(tip for tip in (await self.list_tips(Empty(), caller)).tips if tip.tip == request.tip)

    async def remove_tip(self, request: pb.TipRequest, caller: Caller) -> Empty:
        async with self._database.writing(caller.studio_id) as session:
            row = await session.scalar(select(TipRow).filter_by(studio_id=caller.studio_id, tip_id=request.tip))
            if row is None:
                raise NotFoundError("Your studio has no such tip of its own.")
            await session.delete(row)
            await session.execute(delete(EditRow).filter_by(studio_id=caller.studio_id, tip=request.tip))
        return Empty()
