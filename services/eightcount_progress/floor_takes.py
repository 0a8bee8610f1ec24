"""FloorService: a teacher records everyone on a rig's floor. From its start it goes the way of any rig's take."""

from sqlalchemy import select

from eightcount_api.errors import NotNowError
from eightcount_api.v1.floor_pb2 import StartFloorTakeRequest
from eightcount_api.v1.progress_pb2 import TAKE_SOURCE_FLOOR, Take
from eightcount_api.v1.rehearsals_pb2 import REHEARSAL_SOURCE_RIG
from eightcount_progress import store
from eightcount_progress.rehearsals.store import find, read
from eightcount_progress.rehearsals.waiting import start_tracking
from eightcount_progress.rig_takes import RigTakes
from eightcount_progress.studio import Studio
from eightcount_progress.tables.takes import TakeRow
from eightcount_service.database import Database
from eightcount_service.identity import Caller

_TOO_OLD = "This rig's Eightcount is too old to record a group. Upgrade it, or film the group with a phone."
_REPLACED = "The rehearsal has been recorded again."


class FloorTakes(RigTakes):
    async def start_floor_take(self, request: StartFloorTakeRequest, caller: Caller) -> Take:
        lesson_id = (await read(self.database, request.rehearsal_id, caller)).lesson_id
        lesson = await Studio(self.runtime, caller.studio_id).ready_lesson(lesson_id) if lesson_id else None
        take = store.new_take(caller.studio_id, caller.member_id, TAKE_SOURCE_FLOOR, lesson)
        take.rehearsal_id = request.rehearsal_id
        try:
            return await self.start_on_rig(take, request.rig_id, caller, _add_to_rehearsal)
        except NotNowError as refusal:
            if "does not know that command" in str(refusal):
                raise NotNowError(_TOO_OLD) from None
            raise


async def _add_to_rehearsal(database: Database, take: TakeRow) -> None:
    """An earlier try that a crash left unsettled must not hand its tracks over now."""
    assert take.rehearsal_id
    async with database.writing(take.studio_id, take.dancer_id) as session:
        rehearsal = await find(session, take.rehearsal_id, Caller.service(take.studio_id))
        start_tracking(rehearsal, REHEARSAL_SOURCE_RIG)
        # The music that the screen will play, if the lesson has been published anew since.
        rehearsal.lesson_version = take.lesson_version or 0
        for earlier in (
            await session.scalars(select(TakeRow).filter_by(rehearsal_id=take.rehearsal_id, settled=False))
        ).all():
            await store.give_up(database, session, earlier, _REPLACED)
        session.add(take)
