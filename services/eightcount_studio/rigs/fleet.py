"""All studios' rigs, as the operator sees them: as a list, and as metrics that name none."""

from prometheus_client import Gauge, Histogram
from sqlalchemy import func, select

from eightcount_api.subjects import RigSubjects
from eightcount_api.v1 import fleet_pb2 as pb
from eightcount_api.v1.bus_pb2 import RigHealth
from eightcount_service.database import Database
from eightcount_service.identity import Caller
from eightcount_service.paging import page
from eightcount_service.runtime import Runtime
from eightcount_service.tables import now
from eightcount_studio.rigs.faults import faults_of
from eightcount_studio.rigs.health import OFFLINE_AFTER, HealthBoard
from eightcount_studio.tables.people import StudioRow
from eightcount_studio.tables.rigs import RigRow

RIGS = Gauge("eightcount_rigs", "Paired rigs", ["state"])
FRAME_AGE = Histogram(
    "eightcount_rig_frame_age_seconds",
    "The age of a camera's newest frame, in each report",
    buckets=(0.02, 0.035, 0.05, 0.075, 0.1, 0.25, 1, 5),
)
CAMERA_RATE = Histogram(
    "eightcount_rig_camera_frames_per_second",
    "A camera's rate, in each report",
    buckets=(1, 10, 14, 20, 24, 28, 32, 55, 65),
)
SPOOLED = Histogram(
    "eightcount_rig_spooled_chunks",
    "Chunks that a rig has yet to send, in each report",
    buckets=(0, 3, 10, 100, 1000, 10_000),
)
_PAIRED = RigRow.public_key.is_not(None)


class Fleet:
    def __init__(self, database: Database, health: HealthBoard) -> None:
        self._database, self._health = database, health

    async def list_fleet(self, request: pb.ListFleetRequest, caller: Caller) -> pb.FleetPage:
        query = select(RigRow).where(_PAIRED)
        async with self._database.reading() as session:
            rigs, token = await page(session, query, request, RigRow.created_at, RigRow.rig_id)
            theirs = StudioRow.studio_id.in_({rig.studio_id for rig in rigs})
            names = dict((await session.execute(select(StudioRow.studio_id, StudioRow.name).where(theirs))).all())
        return pb.FleetPage(
            rigs=[self._shown(rig, names.get(rig.studio_id, "")) for rig in rigs], next_page_token=token
        )

    async def count(self) -> None:
        """From the rows, so that every replica has the same counts and a removed rig leaves them."""
        heard = RigRow.last_seen_at > now() - OFFLINE_AFTER
        counts = func.count(), func.count().filter(heard), func.count(RigRow.faulty_since).filter(heard)
        async with self._database.reading() as session:
            paired, online, faulty = (await session.execute(select(*counts).where(_PAIRED))).one()
        for state, count in {"working": online - faulty, "faulty": faulty, "offline": paired - online}.items():
            RIGS.labels(state).set(count)

    def _shown(self, rig: RigRow, studio_name: str) -> pb.FleetRig:
        """Numbers only: a rig's own words and its takes are its studio's business."""
        seen_at, health = self._health.latest(rig)
        health = health or RigHealth()
        shown = pb.FleetRig(
            studio_id=rig.studio_id,
            studio_name=studio_name,
            rig_id=rig.rig_id,
            agent_version=health.agent_version,
            cameras=len(health.cameras),
            faulty_cameras=len(faults_of(health)),
            alerts=len(health.alerts),
            calibration_version=health.calibration_version,
            spooled_chunks=health.spooled_chunks,
            simulated=health.simulated,
        )
        if seen_at:
            shown.online = now() - seen_at < OFFLINE_AFTER
            shown.last_seen_at.FromDatetime(seen_at)
        return shown


async def observe(runtime: Runtime, rig: RigSubjects, health: RigHealth) -> None:
    """One replica gets each report, so these add up across replicas, and a rig that is off adds nothing."""
    SPOOLED.observe(health.spooled_chunks)
    for camera in health.cameras:
        CAMERA_RATE.observe(camera.frames_per_s)
        if camera.HasField("frame_age_s"):
            FRAME_AGE.observe(camera.frame_age_s)
