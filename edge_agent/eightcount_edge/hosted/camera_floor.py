"""The real floor: cameras and networks, on a thread of their own."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import Event, Thread

import cv2

from eightcount.avatar.live import LiveFigures
from eightcount.capture.live import DancerPose, LiveCapture
from eightcount.errors import BadInputError
from eightcount.rig.calibration.refusals import NobodySeenError
from eightcount.rig.camera_files import lenses_json
from eightcount.rig.cameras import MIN_CAMERAS, Lens, Rig
from eightcount.rig.folder import CAMERA_FILE, match_names
from eightcount.vision.frame import Frame
from eightcount_api.conversions import pack_joints, to_camera_track
from eightcount_api.errors import NotNowError
from eightcount_api.v1 import bus_pb2
from eightcount_edge.agent import Agent
from eightcount_edge.cameras.bank import CameraBank
from eightcount_edge.cameras.feed import CameraStatus
from eightcount_edge.cameras.source import CameraSource
from eightcount_edge.hosted.floor import MAX_TEXT, Audience
from eightcount_edge.hosted.reel import FloorReel, SeatReel
from eightcount_edge.hosted.seats import Seat, Seating
from eightcount_edge.hosted.signs import Sign, Signs
from eightcount_edge.walk import Walk

# Only for the drafts that guide a walker whose headset will give the scale.
_USUAL_HEIGHT_M = 1.7
_PREVIEW_PX = 480
_RETRY_S = 2.0
_WALK_LOOK_S = 0.1
_NOTE_EVERY_S = 0.5

log = logging.getLogger(__name__)


class CameraFloor:
    """What both threads read is replaced whole, never changed in place."""

    def __init__(self, sources: Sequence[CameraSource], lenses: Mapping[str, Lens] | None = None) -> None:
        self._bank, self._lenses = CameraBank(sources), lenses
        self._rig: Rig | None = None
        self._walk: Walk | None = None
        self._capture: LiveCapture | None = None
        self._seats: dict[str, Seat] = {}
        self._signs = Signs[Seat]()  # outlives a capture, since screens go on showing them
        self._reels: tuple[SeatReel, ...] = ()
        self._floor_reels: tuple[FloorReel, ...] = ()
        self._figures = LiveFigures()
        self._noted_s = 0.0
        self._failure = ""
        self._stopping = Event()

    def now_s(self) -> float:
        return time.monotonic()

    @asynccontextmanager
    async def running(self, audience: Audience) -> AsyncIterator[None]:
        loop = asyncio.get_running_loop()
        thread = Thread(target=self._keep_capturing, args=[lambda poses: loop.call_soon_threadsafe(audience, poses)])
        thread.start()
        try:
            yield
        finally:
            self._stopping.set()
            await asyncio.to_thread(thread.join)

    def health(self) -> bus_pb2.RigHealth:
        walk, capture = self._walk, self._capture
        alerts = [self._failure, *(alert.message for alert in (capture.camera_alerts if capture else ()))]
        return bus_pb2.RigHealth(
            cameras=map(self._camera_health, self._bank.statuses()),
            alerts=[alert[:MAX_TEXT] for alert in alerts if alert],
            guidance=walk.guidance().text[:MAX_TEXT] if walk else "",
        )

    def obstacle(self) -> str:
        if self._walk:
            return "The rig is being calibrated. Keep off the floor until the walk has ended."
        if self._rig is None:
            return "This rig is not calibrated yet. Ask a teacher to calibrate it."
        return (self._camera_fault(least=MIN_CAMERAS) or self._failure)[:MAX_TEXT]

    def attend(self, screen_ids: Sequence[str]) -> None:
        self._seats = {each: self._seats.get(each) or Seat(each) for each in screen_ids}

    def show_everyone(self, *, watched: bool) -> None:
        """Everyone in view is posed anyway."""

    def waiting(self) -> Mapping[str, Sign]:
        return {seat.screen_id: seat.sign for seat in self._seats.values() if seat.dancer_id is None}

    def add_head(self, screen_id: str, sample: bus_pb2.HeadSample) -> None:
        if capture := self._capture:
            capture.add_headset_sample(screen_id, sample.time_s, (sample.x_m, sample.y_m, sample.z_m))

    def record(self, screen_id: str, start_s: float, likeness: str = "") -> SeatReel:
        reel = SeatReel(self._calibrated(), self._seats[screen_id], start_s, self._drop_reel)
        reel.seek(likeness)
        self._reels += (reel,)
        return reel

    def record_everyone(self, screen_id: str, start_s: float, likeness: str = "") -> FloorReel:
        reel = FloorReel(self._calibrated(), start_s, self._drop_reel)
        reel.seek(likeness)
        self._floor_reels += (reel,)
        return reel

    def fitted(self, rig: Rig) -> Rig:
        try:
            names = match_names(self._bank.names, rig.names, Path(CAMERA_FILE))
        except BadInputError:
            cause = f"it is for the cameras {', '.join(rig.names)}, and this rig has {', '.join(self._bank.names)}"
            raise BadInputError(CAMERA_FILE, cause, "Calibrate this rig") from None
        cameras = [replace(rig.cameras[rig.names.index(names[name])], name=name) for name in self._bank.names]
        for camera, status in zip(cameras, self._bank.statuses(), strict=True):
            if status.size_px:
                camera.for_picture(*status.size_px)
        return Rig(tuple(cameras))

    def use(self, rig: Rig) -> None:
        self._rig = rig

    def check_walk(self) -> None:
        if fault := self._camera_fault(least=len(self._bank.names)):
            raise NotNowError(fault)

    async def walk(self, height_m: float) -> bus_pb2.Walk:
        walk = self._walk = await asyncio.to_thread(Walk, self._bank.names, height_m or _USUAL_HEIGHT_M, self._lenses)
        try:
            while not walk.is_over:
                await asyncio.sleep(_WALK_LOOK_S)
        finally:
            self._walk = None
        try:
            tracks = await asyncio.to_thread(walk.tracks)
        except NobodySeenError as refusal:
            return bus_pb2.Walk(refusal=(self._camera_fault(least=len(self._bank.names)) or str(refusal))[:MAX_TEXT])
        lenses = lenses_json(self._lenses) if self._lenses else ""
        return bus_pb2.Walk(tracks=[to_camera_track(name, track) for name, track in tracks.items()], lenses=lenses)

    async def preview(self, camera: str) -> bytes:
        status = next((each for each in self._bank.statuses() if each.name == camera), None)
        if status is None:
            raise NotNowError(f"The rig has no such camera. Choose one of {', '.join(self._bank.names)}.")
        if status.fault or not (frame := self._bank.latest(camera)):
            raise NotNowError(_fault(status))
        return await asyncio.to_thread(_small_jpeg, frame)

    def _calibrated(self) -> Rig:
        if self._rig is None:
            raise NotNowError(self.obstacle())
        return self._rig

    def _drop_reel(self, reel: SeatReel | FloorReel) -> None:
        self._floor_reels = tuple(each for each in self._floor_reels if each is not reel)
        self._reels = tuple(each for each in self._reels if each is not reel)

    def _camera_fault(self, *, least: int) -> str:
        """Nothing, if so many cameras work."""
        faults = list(filter(None, map(_fault, self._bank.statuses())))
        return faults[0] if len(self._bank.names) - len(faults) < least else ""

    def _camera_health(self, status: CameraStatus) -> bus_pb2.CameraHealth:
        frame = self._bank.latest(status.name)
        age_s = max(time.monotonic() - frame.time_s, 0) if frame else None
        fault = _fault(status)[:MAX_TEXT]
        return bus_pb2.CameraHealth(name=status.name, frames_per_s=status.fps, frame_age_s=age_s, fault=fault)

    def _keep_capturing(self, audience: Audience) -> None:
        with self._bank:
            while not (self._stopping.is_set() or self._bank.ended):
                try:
                    if walk := self._walk:
                        walk.see(self._bank.next_frames())
                    elif rig := self._rig:
                        self._follow(rig, audience)
                    else:
                        self._bank.next_frames()
                except BadInputError as fault:
                    self._failure = str(fault)
                    self._stopping.wait(_RETRY_S)
                except Exception:
                    log.exception("Capture failed, and starts again")
                    self._stopping.wait(_RETRY_S)

    def _follow(self, rig: Rig, audience: Audience) -> None:
        try:
            with Agent(self._bank, rig) as agent:
                self._capture = agent.capture
                seating = Seating(agent.capture, self._signs)
                agent.consumers.append(partial(self._after_step, agent.capture, seating, audience))
                agent.run(until=lambda: self._stopping.is_set() or self._walk is not None or self._rig is not rig)
        finally:
            # The next capture numbers its bodies afresh.
            self._capture = None
            for seat in self._seats.values():
                seat.dancer_id, seat.sign = None, ()
            for floor_reel in self._floor_reels:
                floor_reel.seek(floor_reel.likeness)

    def _after_step(
        self, capture: LiveCapture, seating: Seating, audience: Audience, poses: Sequence[DancerPose]
    ) -> None:
        self._failure, seats = "", tuple(self._seats.values())
        seating.update(seats, poses, time.monotonic())
        reels = [(reel.seat.dancer_id, reel) for reel in self._reels if reel.seat.dancer_id]
        capture.witnesses = {one: [reel.trail.add for its, reel in reels if its == one] for one, _ in reels}
        capture.floor_witnesses = [floor_reel.add for floor_reel in self._floor_reels]
        if poses:
            screen_of = {seat.dancer_id: seat.screen_id for seat in seats}
            audience([(screen_of.get(pose.dancer_id), _message(pose, self._figures)) for pose in poses])
        if time.monotonic() - self._noted_s > _NOTE_EVERY_S:
            self._noted_s = time.monotonic()
            for dancer_id, reel in reels:
                if likeness := capture.likeness(dancer_id):
                    reel.note(likeness)
            for floor_reel in self._floor_reels:
                floor_reel.note(capture.in_view())


def _fault(status: CameraStatus) -> str:
    if status.fault:
        return str(status.fault)
    return "" if status.size_px else f"{status.name}: it is still being opened. Try again in a few seconds."


def _message(pose: DancerPose, figures: LiveFigures) -> bus_pb2.Pose:
    joints, figure = (
        pack_joints(pose.joints_m, pose.confidence),
        figures.pose(pose.dancer_id, pose.time_s, pose.joints_m),
    )
    return bus_pb2.Pose(time_s=pose.time_s, body=pose.dancer_id, joints=joints, figure=figure)


def _small_jpeg(frame: Frame) -> bytes:
    scale = min(_PREVIEW_PX / max(frame.size_px), 1)
    small = cv2.resize(frame.rgb(), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return cv2.imencode(".jpg", cv2.cvtColor(small, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, 70])[1].tobytes()
