"""Starting a calibration, and reading or setting a rig's cameras."""

import asyncio
from datetime import timedelta

from sqlalchemy import delete, select

from eightcount_api.catalog import fields_of
from eightcount_api.errors import NotFoundError, NotNowError
from eightcount_api.ids import new_id
from eightcount_api.subjects import RigSubjects
from eightcount_api.v1 import calibration_pb2 as pb
from eightcount_api.v1.bus_pb2 import RigCommand
from eightcount_api.v1.rigs_pb2 import RigRequest
from eightcount_api.v1.rigs_pb2_grpc import RigServiceStub
from eightcount_calibration import room
from eightcount_calibration.solving import checked_cameras
from eightcount_calibration.tables import CalibrationRow
from eightcount_calibration.versions import adopt, in_use, send_cameras
from eightcount_service.identity import Caller
from eightcount_service.rigs import command_rig
from eightcount_service.runtime import Runtime
from eightcount_service.tables import now

_OVERDUE = timedelta(minutes=5)


class CalibrationCalls:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime, self._database = runtime, runtime.database

    async def start_calibration(self, request: pb.StartCalibrationRequest, caller: Caller) -> pb.Calibration:
        rig = await self._rig(request.rig_id, caller)
        row = _new_row(rig)
        row.walker_id, row.height_m = caller.member_id, request.height_m or None
        async with self._database.writing(caller.studio_id, caller.member_id) as session:
            session.add(row)
        walk = RigCommand.Calibrate(
            calibration_id=row.calibration_id, height_m=request.height_m, screen_id=caller.sign_in_id
        )
        try:
            await command_rig(self._runtime.link, rig, RigCommand(calibrate=walk))
        except NotNowError:
            async with self._database.locking(caller.studio_id) as session:
                await session.execute(delete(CalibrationRow).filter_by(calibration_id=row.calibration_id))
            raise
        return _to_calibration(row)

    async def get_calibration(self, request: pb.CalibrationRequest, caller: Caller) -> pb.Calibration:
        query = select(CalibrationRow).filter_by(studio_id=caller.studio_id, calibration_id=request.calibration_id)
        async with self._database.reading() as session:
            if (row := await session.scalar(query)) is None:
                raise NotFoundError("There is no such calibration.")
        return _to_calibration(row)

    async def get_cameras(self, request: RigRequest, caller: Caller) -> pb.Calibration:
        rig = await self._rig(request.rig_id, caller)
        async with self._database.reading() as session:
            if (row := await in_use(session, rig)) is None:
                raise NotFoundError("This rig has not been calibrated. Ask a teacher to walk round the floor with it.")
        return _to_calibration(row)

    async def set_cameras(self, request: pb.SetCamerasRequest, caller: Caller) -> pb.Calibration:
        rig = await self._rig(request.rig_id, caller)
        row, cameras = _new_row(rig), await asyncio.to_thread(checked_cameras, request.cameras)
        async with self._database.writing(caller.studio_id) as session:
            await adopt(session, row, cameras, "Given as a file, and not checked against a walk.")
        await send_cameras(self._runtime, rig)
        return _to_calibration(row)

    async def get_floor_plan(self, request: RigRequest, caller: Caller) -> pb.FloorPlan:
        calibration = await self.get_cameras(request, caller)
        return await asyncio.to_thread(room.floor_plan, calibration.cameras, calibration.version)

    async def move_cameras(self, request: pb.MoveCamerasRequest, caller: Caller) -> pb.Calibration:
        before = await self.get_cameras(RigRequest(rig_id=request.rig_id), caller)
        rig = RigSubjects(caller.studio_id, request.rig_id)
        row, cameras = _new_row(rig), await asyncio.to_thread(room.with_moved, before.cameras, request.moved)
        async with self._database.writing(caller.studio_id) as session:
            await adopt(session, row, cameras, f"Version {before.version}, with cameras moved by hand.")
            if not request.version == before.version == row.version - 1:
                raise NotNowError("The rig has been calibrated again meanwhile. Look at its cameras again.")
        await send_cameras(self._runtime, rig)
        return _to_calibration(row)

    async def align_headset(self, request: pb.AlignHeadsetRequest, caller: Caller) -> pb.AlignHeadsetResponse:
        return pb.AlignHeadsetResponse(alignment=await asyncio.to_thread(room.alignment, request))

    async def _rig(self, rig_id: str, caller: Caller) -> RigSubjects:
        await self._runtime.peers.stub(RigServiceStub, caller).GetRig(RigRequest(rig_id=rig_id))
        return RigSubjects(caller.studio_id, rig_id)


def _new_row(rig: RigSubjects) -> CalibrationRow:
    state = pb.CALIBRATION_STATE_WALKING
    return CalibrationRow(
        calibration_id=new_id(), studio_id=rig.studio_id, rig_id=rig.rig_id, state=state, started_at=now()
    )


def _to_calibration(row: CalibrationRow) -> pb.Calibration:
    message = pb.Calibration(**{field.name: getattr(row, field.name) for field in fields_of(pb.Calibration)})
    if row.state == pb.CALIBRATION_STATE_WALKING and now() - row.started_at > _OVERDUE:
        message.state = pb.CALIBRATION_STATE_REFUSED
        message.verdict = "The walk has not come from the rig. Check that it is online, and walk again."
    return message
