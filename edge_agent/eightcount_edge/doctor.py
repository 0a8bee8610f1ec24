"""Whether this computer, its cameras and the light are good enough to capture a dance."""

import os
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import av
import numpy as np

from eightcount.rig.cameras import MIN_CAMERAS
from eightcount.rig.roster import MAX_DANCERS
from eightcount.vision.frame import Frame
from eightcount.vision.landmarks import LandmarkNetwork
from eightcount.vision.pose import Region
from eightcount_edge.cameras.bank import CameraBank
from eightcount_edge.cameras.feed import CameraStatus
from eightcount_edge.cameras.source import SILENT_S, CameraSource

MIN_FPS = 24
MIN_SHORT_SIDE_PX = 360
BRIGHTNESS_RANGE = (0.22, 0.97)
_WATCH_S = 1.5 * SILENT_S  # long enough to catch a frozen picture
_LOOKS_PER_CAMERA_S = 15
# Searching for newcomers and triangulating need room beside the pose network.
_NETWORK_SHARE = 0.7
_MAX_WORKERS = 4


@dataclass(frozen=True, slots=True)
class Check:
    subject: str
    finding: str
    remedy: str | None = None  # None where all is well


def examine(sources: Sequence[CameraSource]) -> list[Check]:
    with CameraBank(sources) as bank:
        bank.wait_until_open()
        faulty: dict[str, CameraStatus] = {}
        cameras, end_s = bank.statuses(), time.monotonic() + _WATCH_S
        while time.monotonic() < end_s and not bank.ended:
            bank.next_frames()
            cameras = bank.statuses()
            # A camera that fails and recovers would do so in a take, too.
            faulty |= {camera.name: camera for camera in cameras if camera.fault and camera.reopened}
        # With the cameras running, since decoding takes its share.
        looks_per_s = _measure_looks_per_s()
    return [
        check_count(len(sources)),
        *(check for camera in cameras for check in check_camera(faulty.get(camera.name, camera))),
        check_processor(looks_per_s, max(len(sources), MIN_CAMERAS)),
    ]


def check_count(cameras: int) -> Check:
    remedy = "3D needs two: plug in another, or give an RTSP address" if cameras < MIN_CAMERAS else None
    return Check("cameras", f"{cameras} found", remedy)


def check_camera(camera: CameraStatus) -> Iterator[Check]:
    if camera.fault or not camera.size_px:
        cause, remedy = (camera.fault.cause, camera.fault.remedy) if camera.fault else ("no picture", "Reconnect it")
        yield Check(camera.name, cause, remedy)
        return
    small = "Set it to 1280x720, or use another camera" if min(camera.size_px) < MIN_SHORT_SIDE_PX else None
    yield Check(camera.name, "picture of {}x{}".format(*camera.size_px), small)
    slow = "Add light, since webcams slow down in the dark, turn off low-light mode, or give it a USB port of its own"
    yield Check(camera.name, f"{camera.fps:.0f} frames a second", slow if round(camera.fps) < MIN_FPS else None)
    light = f"brightness {camera.brightness:.0%}"
    if camera.brightness < BRIGHTNESS_RANGE[0]:
        yield Check(camera.name, f"{light}, too dark", "Turn on more lights, in front of the dancer")
    elif camera.brightness > BRIGHTNESS_RANGE[1]:
        yield Check(camera.name, f"{light}, dazzled", "Turn it away from windows and lamps")
    else:
        yield Check(camera.name, light)


def check_processor(looks_per_s: float, cameras: int) -> Check:
    dancers = min(int(_NETWORK_SHARE * looks_per_s / (_LOOKS_PER_CAMERA_S * cameras)), MAX_DANCERS)
    if not dancers:
        remedy = "Close other programs, plug a laptop into the mains, or use fewer cameras"
        return Check("processor", "too slow or too busy for 30 poses a second", remedy)
    return Check("processor", f"room for {dancers} dancer{'s' * (dancers > 1)} at 30 poses a second")


def _measure_looks_per_s() -> float:
    """How often the pose network can run, by the wall clock, so that other programs' load counts."""

    def look_for_a_second(network: LandmarkNetwork) -> float:
        frame = Frame(av.VideoFrame.from_ndarray(np.zeros((720, 1280, 3), np.uint8), "rgb24"), 0.0)
        looks, start_s = 0, time.monotonic()
        while (elapsed_s := time.monotonic() - start_s) < 1:
            network.infer(frame, Region(640, 360, 600))
            looks += 1
        return looks / elapsed_s

    networks = [LandmarkNetwork() for _ in range(min(os.cpu_count() or 1, _MAX_WORKERS))]
    with ThreadPoolExecutor(len(networks)) as pool:
        return sum(pool.map(look_for_a_second, networks))
