"""Which calibration each rig should use, and seeing that it does."""

from contextlib import suppress

from prometheus_client import Histogram
from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount_api.errors import NotNowError, UnavailableError
from eightcount_api.subjects import RigSubjects
from eightcount_api.v1.bus_pb2 import RigCommand, RigHealth
from eightcount_api.v1.calibration_pb2 import CALIBRATION_STATE_SOLVED
from eightcount_calibration.tables import CalibrationRow
from eightcount_service.rigs import command_rig
from eightcount_service.runtime import Runtime
from eightcount_service.tables import now

AGE = Histogram(
    "eightcount_rig_calibration_age_seconds",
    "The age of a rig's calibration, at each report",
    buckets=[days * 24 * 3600 for days in (1, 7, 14, 30, 60, 90, 180, 365)],
)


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


async def send_cameras(runtime: Runtime, rig: RigSubjects, health: RigHealth | None = None) -> None:
    """Unless its health shows that it has them. A rig that is off gets them when it next reports."""
    with suppress(NotNowError, UnavailableError):
        async with runtime.database.reading() as session:
            row = await in_use(session, rig)
        if row and health:
            AGE.observe((now() - row.started_at).total_seconds())
        if row and not (health and health.calibration_version == row.version):
            use = RigCommand.UseCameras(calibration_version=row.version, cameras=row.cameras)
            await command_rig(runtime.link, rig, RigCommand(use_cameras=use))
