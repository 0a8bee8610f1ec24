"""The walk that the service solves, and the cameras that it sends back."""

import asyncio
import logging
import time
from collections import deque
from pathlib import Path

from pydantic import BaseModel

from eightcount.errors import BadInputError
from eightcount.rig.camera_files import read_rig
from eightcount.rig.cameras import Rig
from eightcount.rig.folder import CAMERA_FILE
from eightcount_api.errors import NotNowError
from eightcount_api.v1.bus_pb2 import HeadSample, RigCommand, Walk
from eightcount_edge.hosted.courier import Courier
from eightcount_edge.hosted.floor import Floor
from eightcount_edge.hosted.screens import Screens
from eightcount_edge.hosted.spool import Opened, Piece
from eightcount_edge.hosted.state import Saved
from eightcount_edge.hosted.tasks import Tasks

_MAX_HEAD_SAMPLES = 10_000

log = logging.getLogger(__name__)


class _Calibration(BaseModel):
    number: int
    cameras: str


class _Stored(Saved):
    # Both are kept, so that a take that is resumed after a restart stays in one room.
    in_use: _Calibration | None = None
    latest: _Calibration | None = None


class Calibrations:
    def __init__(self, floor: Floor, path: Path) -> None:
        self.version = 0
        self._floor, self._path = floor, path
        self._stored = _Stored.read(path) or _Stored()
        self._use(self._stored.in_use)

    def store(self, command: RigCommand.UseCameras) -> None:
        calibration = _Calibration(number=command.calibration_version, cameras=command.cameras)
        self._fitted(calibration)
        if calibration != self._stored.latest:
            stored = _Stored(in_use=self._stored.in_use, latest=calibration)
            stored.write(self._path)
            self._stored = stored

    def use_latest(self) -> None:
        """Call while no take is running."""
        if (latest := self._stored.latest) != self._stored.in_use:
            stored = _Stored(in_use=latest, latest=latest)
            stored.write(self._path)
            self._stored = stored
            self._use(latest)

    def _use(self, calibration: _Calibration | None) -> None:
        try:
            if calibration:
                self._floor.use(self._fitted(calibration))
                self.version = calibration.number
        except BadInputError as error:
            log.warning("The stored calibration is not used. %s", error)

    def _fitted(self, calibration: _Calibration) -> Rig:
        return self._floor.fitted(read_rig(Path(CAMERA_FILE), calibration.cameras.encode()))


class Walks:
    """One at a time."""

    def __init__(self, floor: Floor, screens: Screens, courier: Courier) -> None:
        self.running_id: str | None = None
        self._floor, self._screens, self._courier = floor, screens, courier
        self._head: deque[HeadSample] = deque(maxlen=_MAX_HEAD_SAMPLES)
        self.walkers = Tasks()

    async def start(self, command: RigCommand.Calibrate) -> None:
        if self.running_id:
            raise NotNowError("The rig is already being calibrated. Wait a minute for that walk to end.")
        self._floor.check_walk()
        opened = Opened(kind="walk", screen_id=command.screen_id, started_unix_s=time.time())
        self.running_id, self._screens.walker = command.calibration_id, command.screen_id
        try:
            await self._courier.open(command.calibration_id, opened)
        except OSError:
            self._end()
            raise
        self.walkers.start(command.calibration_id, self._walk(command))

    def give_up(self, calibration_id: str) -> None:
        walk = Walk(refusal="The rig was restarted during the walk. Walk again.")
        self.walkers.start(calibration_id, self._post(calibration_id, walk))

    async def drop(self, calibration_id: str) -> None:
        await self.walkers.cancel(calibration_id)
        if self.running_id == calibration_id:
            self._end()

    def add_head(self, sample: HeadSample) -> None:
        if not self._head or sample.time_s > self._head[-1].time_s:
            self._head.append(sample)

    async def _walk(self, command: RigCommand.Calibrate) -> None:
        try:
            walk = await self._floor.walk(command.height_m)
            if not walk.refusal:
                walk.head.extend(self._head)
        finally:
            self._end()
        await self._post(command.calibration_id, walk)

    def _end(self) -> None:
        self.running_id = self._screens.walker = None
        self._head.clear()

    async def _post(self, calibration_id: str, walk: Walk) -> None:
        await self._courier.post(Piece(calibration_id, 0, "walk"), await asyncio.to_thread(walk.SerializeToString))
