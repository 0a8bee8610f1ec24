"""Wires the calibration service together."""

from eightcount_api.subjects import ANY, EVERY_RIG
from eightcount_calibration.calls import CalibrationCalls
from eightcount_calibration.upkeep import WalkUpkeep
from eightcount_calibration.versions import send_cameras
from eightcount_calibration.walks import Walks
from eightcount_service.consumer import Job
from eightcount_service.rigs import check_health
from eightcount_service.runtime import Runtime


async def start(runtime: Runtime) -> None:
    walks = Walks(runtime)
    runtime.serve("CalibrationService", CalibrationCalls(runtime))
    runtime.serve("UpkeepService", WalkUpkeep(runtime))
    runtime.consume(Job("calibration-walks", EVERY_RIG.walk(ANY), walks.receive, on_parked=walks.give_up))
    await check_health(runtime, send_cameras, at_most_every_s=10)
