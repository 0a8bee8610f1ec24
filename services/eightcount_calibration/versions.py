"""Which calibration each rig should use, and seeing that it does."""

from contextlib import suppress

from cachetools import TTLCache
from nats.aio.msg import Msg
from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount_api.errors import NotNowError, UnavailableError
from eightcount_api.subjects import RigSubjects
from eightcount_api.v1.bus_pb2 import RigCommand, RigHealth
from eightcount_api.v1.calibration_pb2 import CALIBRATION_STATE_SOLVED
from eightcount_api.validation import parse
from eightcount_calibration.tables import CalibrationRow
from eightcount_service.rigs import command_rig
from eightcount_service.runtime import Runtime

_COMPARE_EVERY_S = 10


async def in_use(session: AsyncSession, rig: RigSubjects) -> CalibrationRow | None:
    solved = select(CalibrationRow).filter_by(
        studio_id=rig.studio_id, rig_id=rig.rig_id, state=CALIBRATION_STATE_SOLVED
    )
    return await session.scalar(solved.order_by(CalibrationRow.version.desc()).limit(1))


async def adopt(session: AsyncSession, row: CalibrationRow, cameras: str, verdict: str) -> None:
    """Makes it the rig's next version."""
    last = await in_use(session, RigSubjects(row.studio_id, row.rig_id))
    row.state, row.version = CALIBRATION_STATE_SOLVED, last.version + 1 if last else 1
    row.cameras, row.verdict = cameras, verdict
    session.add(row)


class Versions:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._compared: TTLCache[RigSubjects, bool] = TTLCache(100_000, _COMPARE_EVERY_S)

    async def hear_health(self, message: Msg) -> None:
        if (rig := RigSubjects.of(message.subject)) not in self._compared:
            self._compared[rig] = True
            self._runtime.meanwhile(self.send(rig, unless=parse(RigHealth, message.data).calibration_version))

    async def send(self, rig: RigSubjects, *, unless: int = 0) -> None:
        """A rig that is off gets it when its health next shows another version."""
        with suppress(NotNowError, UnavailableError):
            async with self._runtime.database.reading() as session:
                row = await in_use(session, rig)
            if row and row.version != unless:
                use = RigCommand.UseCameras(calibration_version=row.version, cameras=row.cameras)
                await command_rig(self._runtime.link, rig, RigCommand(use_cameras=use))
