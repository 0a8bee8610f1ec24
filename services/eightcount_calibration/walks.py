"""Gathers a walk's parts, solves it, and keeps nothing of the walker."""

import asyncio

from sqlalchemy import delete, select
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount_api.errors import InvalidError, NotFoundError
from eightcount_api.subjects import RigSubjects
from eightcount_api.v1.bus_pb2 import WalkPart
from eightcount_api.v1.calibration_pb2 import CALIBRATION_STATE_REFUSED, CALIBRATION_STATE_WALKING
from eightcount_api.validation import parse
from eightcount_calibration.solving import solve
from eightcount_calibration.tables import CalibrationRow, WalkPartRow
from eightcount_calibration.versions import adopt, in_use, send_cameras
from eightcount_service.consumer import Delivery
from eightcount_service.runtime import Runtime
from eightcount_service.tables import now


class Walks:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime, self._database = runtime, runtime.database

    async def receive(self, delivery: Delivery) -> None:
        part = parse(WalkPart, delivery.data)
        async with self._database.writing(delivery.studio_id) as session:
            row = await _awaited(session, delivery)
            own = {"calibration_id": row.calibration_id, "studio_id": row.studio_id, "walker_id": row.walker_id}
            await session.merge(WalkPartRow(**own, index=part.index, data=part.data, received_at=now()))
            indexes = set(await session.scalars(select(WalkPartRow.index).filter_by(**own)))
            if indexes != set(range(part.total)):
                return
            data = b"".join(
                await session.scalars(select(WalkPartRow.data).filter_by(**own).order_by(WalkPartRow.index))
            )
        try:
            cameras, verdict = await asyncio.to_thread(solve, data, row.height_m)
        except InvalidError as refusal:
            cameras, verdict = "", str(refusal)
        await self._conclude(delivery, cameras, verdict)

    async def give_up(self, delivery: Delivery) -> None:
        await self._conclude(delivery, "", "Something went wrong in solving this walk. Walk again.")

    async def _conclude(self, delivery: Delivery, cameras: str, verdict: str) -> None:
        rig = RigSubjects.of(delivery.subject)
        async with self._database.writing(rig.studio_id) as session:
            row, last = await _awaited(session, delivery), await in_use(session, rig)
            if last and last.started_at > row.started_at:
                cameras, verdict = "", "The rig has been calibrated again since this walk."
            if cameras:
                await adopt(session, row, cameras, verdict)
            else:
                row.state, row.verdict = CALIBRATION_STATE_REFUSED, verdict
            row.height_m = None
            await session.execute(delete(WalkPartRow).filter_by(calibration_id=row.calibration_id))
        await send_cameras(self._runtime, rig)


async def _awaited(session: AsyncSession, delivery: Delivery) -> CalibrationRow:
    rig = RigSubjects.of(delivery.subject)
    query = select(CalibrationRow).filter_by(calibration_id=delivery.item_id, state=CALIBRATION_STATE_WALKING)
    row = await session.scalar(query.filter_by(studio_id=rig.studio_id, rig_id=rig.rig_id))
    if row is None or row.walker_id is None:
        raise NotFoundError("Nobody is waiting for this walk.")
    return row
