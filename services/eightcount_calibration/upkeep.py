"""Erasure, which also reaches a walk that is still on its way from a rig."""

from sqlalchemy import delete, select, update

from eightcount_api.subjects import RigSubjects
from eightcount_api.v1 import upkeep_pb2 as pb
from eightcount_api.v1.calibration_pb2 import CALIBRATION_STATE_WALKING
from eightcount_calibration.tables import CalibrationRow
from eightcount_service import streams
from eightcount_service.identity import Caller
from eightcount_service.rigs import is_rid_of
from eightcount_service.runtime import Runtime
from eightcount_service.upkeep import Upkeep


class WalkUpkeep(Upkeep):
    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime.database, runtime.blobs)
        self._runtime = runtime

    async def erase(self, request: pb.EraseRequest, caller: Caller) -> pb.EraseResponse:
        """A walk that has lost its walker stays listed until its rig has forgotten it."""
        studio_id, theirs = caller.studio_id, {"walker_id": request.member_id} if request.member_id else {}
        await self.bar(studio_id, request.member_id)
        async with self.database.locking(studio_id) as session:
            anonymous = update(CalibrationRow).values(walker_id=None, height_m=None)
            await session.execute(anonymous.filter_by(studio_id=studio_id, **theirs))
            orphans = select(CalibrationRow).filter_by(studio_id=studio_id, walker_id=None)
            walks = (await session.scalars(orphans.filter_by(state=CALIBRATION_STATE_WALKING))).all()
        waiting = {walk.rig_id for walk in walks if not await self._forget(walk)}
        await self.erase_rows(studio_id, request.member_id, spare=[CalibrationRow.__tablename__] if waiting else [])
        return pb.EraseResponse(waiting_rig_ids=waiting)

    async def _forget(self, walk: CalibrationRow) -> bool:
        rig = RigSubjects(walk.studio_id, walk.rig_id)
        forgotten = await is_rid_of(self._runtime, rig, walk.calibration_id)
        await streams.wipe_subject(self._runtime.link, rig.walk(walk.calibration_id))
        if forgotten:
            async with self.database.locking(walk.studio_id) as session:
                await session.execute(delete(CalibrationRow).filter_by(calibration_id=walk.calibration_id))
        return forgotten
