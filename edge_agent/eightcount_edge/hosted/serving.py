"""Running one rig as a process, with a line on standard error whenever there is news."""

import asyncio
import logging
from pathlib import Path
from threading import Event

from eightcount_edge.hosted.floor import Floor
from eightcount_edge.hosted.pairing import Pairing
from eightcount_edge.hosted.rig import ConnectedRig
from eightcount_edge.signals import stop_signals

_LOOK_EVERY_S = 0.25

log = logging.getLogger(__name__)


def serve(pairing: Pairing, folder: Path, floor: Floor) -> None:
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    log.setLevel(logging.INFO)
    with stop_signals() as stopping:
        asyncio.run(_serve(pairing, folder, floor, stopping))


async def _serve(pairing: Pairing, folder: Path, floor: Floor, stopping: Event) -> None:
    rig, told = ConnectedRig(pairing, folder, floor), list[str]()
    running = asyncio.create_task(rig.run())
    while not (stopping.is_set() or running.done()):
        await asyncio.wait([running], timeout=_LOOK_EVERY_S)
        news = _news(rig, pairing.studio_name, floor)
        for line in news:
            if line and line not in told:
                log.info("%s", line)
        told = news
    rig.stop()
    await running
    log.info("Stopped, with %d pieces left to send.", rig.health().spooled_chunks)


def _news(rig: ConnectedRig, studio: str, floor: Floor) -> list[str]:
    health = rig.health()
    if rig.link.connected.is_set():
        link = f"Connected to {studio}."
    elif "authoriz" in rig.link.last_error.lower():
        link = f"{studio} does not accept this rig now. Only if it was removed there, unpair it and pair it again."
    else:
        link = f"Trying to reach {studio}. Running takes go on, and are sent later."
    return [
        "This rig is simulated: its dancers are synthetic." if health.simulated else "",
        link,
        f"Using calibration {health.calibration_version}." if health.calibration_version else "",
        health.guidance or floor.obstacle(),
        *(camera.fault for camera in health.cameras),
        *health.alerts,
        *(f"Recording take {take_id}." for take_id in health.recording_take_ids),
    ]
