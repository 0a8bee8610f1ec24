"""A paired rig, from start to stop: it obeys commands, and says how it is."""

import asyncio
import logging
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, suppress
from importlib.metadata import version
from pathlib import Path
from weakref import WeakValueDictionary

from nats.aio.msg import Msg

from eightcount.errors import BadInputError
from eightcount_api.errors import InvalidError, NotNowError, RefusalError
from eightcount_api.ids import is_id
from eightcount_api.v1.bus_pb2 import HeadSamples, RigCommand, RigHealth, RigReply
from eightcount_api.validation import parse
from eightcount_edge.hosted.calibrations import Calibrations, Walks
from eightcount_edge.hosted.clock import RigClock
from eightcount_edge.hosted.courier import Courier
from eightcount_edge.hosted.floor import MAX_TEXT, Floor
from eightcount_edge.hosted.pairing import Pairing
from eightcount_edge.hosted.screens import Screens
from eightcount_edge.hosted.spool import Spool
from eightcount_edge.hosted.state import CALIBRATIONS_FILE, CLOCKS_FILE, SPOOL_FOLDER
from eightcount_edge.hosted.takes import Takes
from eightcount_edge.hosted.tasks import Tasks

HEALTH_EVERY_S = 2.0
_LAST_SENDING_S = 2.0
_IDS_REMEMBERED = 1000
_DISK_FULL = "The rig's disk is nearly full. Free some space on it."

log = logging.getLogger(__name__)


class ConnectedRig:
    """Any number may run in one event loop, each with a folder of its own."""

    def __init__(self, pairing: Pairing, folder: Path, floor: Floor) -> None:
        self.link, self.subjects = pairing.link(), pairing.subjects
        self._floor, self._spool, self._disk = floor, Spool(folder / SPOOL_FOLDER), ThreadPoolExecutor(1, "spool")
        self._spool.tidy()
        self.clock = RigClock(self.link, self.subjects.clock, floor.now_s, folder / CLOCKS_FILE)
        self._courier = Courier(self._spool, self._disk, self.link, self.subjects, self.clock)
        self._screens = Screens(floor, self.link, self.subjects, self.clock.shared)
        self._takes = Takes(floor, self._screens, self._courier, self.clock)
        self._walks = Walks(floor, self._screens, self._courier)
        self._calibrations = Calibrations(floor, folder / CALIBRATIONS_FILE)
        self._known_ids: deque[str] = deque(maxlen=_IDS_REMEMBERED)  # a late repeat must not start one again
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._answers = Tasks()
        self._stopping = asyncio.Event()
        self._version = version("eightcount")

    async def run(self) -> None:
        """Until `stop`. Cancelling it instead is like a crash: only what is spooled survives."""
        async with AsyncExitStack() as exits:
            exits.callback(self._disk.shutdown)
            await exits.enter_async_context(self._floor.running(self._screens.show))
            group = await exits.enter_async_context(asyncio.TaskGroup())
            for tasks in (self._courier.senders, self._takes.cutters, self._walks.walkers, self._answers):
                exits.push_async_callback(tasks.cancel)
            self._resume()
            await exits.enter_async_context(self.link.listening(self.subjects.command, self._hear_command))
            await exits.enter_async_context(self.link.listening(self.subjects.head, self._hear_head))
            screens = self._screens
            for loop in (self.link.run, self.clock.run, screens.publish_poses, screens.publish_notices, self._report):
                exits.callback(group.create_task(loop()).cancel)
            await self._stopping.wait()
            await self._takes.pause_all()
            if self.link.connected.is_set():
                await self._courier.senders.wait(within_s=_LAST_SENDING_S)

    def stop(self) -> None:
        self._stopping.set()

    def health(self) -> RigHealth:
        health = self._floor.health()
        health.agent_version, health.calibration_version = self._version, self._calibrations.version
        health.recording_take_ids.extend(self._takes.ids)
        health.spooled_chunks = self._courier.unsent
        health.alerts.extend([*self._courier.alerts, *([_DISK_FULL] if self._spool.is_full() else [])])
        return health

    def _resume(self) -> None:
        for item in self._spool.items():
            self._known_ids.append(item.id)
            if item.is_newer:
                self._courier.hold_back(item.id)
                continue
            for piece in item.unsent:
                self._courier.send(piece)
            if item.is_open and item.opened and item.opened.kind == "walk":
                self._walks.give_up(item.id)
            elif item.is_open:
                self._takes.resume(item)

    async def _report(self) -> None:
        while True:
            await self.link.connected.wait()
            with suppress(OSError):
                self._catch_up()
            await self.link.tell(self.subjects.health, self.health().SerializeToString())
            await asyncio.sleep(HEALTH_EVERY_S)

    def _catch_up(self) -> None:
        if not self._takes.ids:
            self._calibrations.use_latest()

    async def _hear_head(self, message: Msg) -> None:
        heard = parse(HeadSamples, message.data)
        for sample in heard.samples if self.clock.shared.ready else ():
            sample.time_s = self.clock.shared.to_local(sample.time_s)
            if heard.screen_id == self._screens.walker:
                self._walks.add_head(sample)
            elif self._screens.wants_dancer(heard.screen_id):
                self._floor.add_head(heard.screen_id, sample)

    async def _hear_command(self, message: Msg) -> None:
        # A service always asks for a reply. What asks for none is the answer to another rig, which named this subject.
        if message.reply:
            self._answers.start("answer", self._answer(message))

    async def _answer(self, message: Msg) -> None:
        try:
            reply = await self._obey(parse(RigCommand, message.data))
        except (RefusalError, BadInputError) as refusal:
            reply = RigReply(refusal=str(refusal)[:MAX_TEXT])
        except OSError as error:
            reply = RigReply(refusal=f"The rig cannot use its disk ({error.strerror}). Free some space on it.")
        await self.link.tell(message.reply, reply.SerializeToString())

    async def _obey(self, command: RigCommand) -> RigReply:
        match command.WhichOneof("command"):
            case "watch":
                self._screens.watch(_given(command.watch.screen_id), everyone=command.watch.everyone)
            case "record":
                async with self._turn(command.record.take_id):
                    await self._record(command.record)
                return RigReply(calibration_version=self._calibrations.version)
            case "record_floor":
                async with self._turn(command.record_floor.take_id):
                    await self._record(command.record_floor)
                return RigReply(calibration_version=self._calibrations.version)
            case "stop":
                async with self._turn(command.stop.take_id):
                    self._remember(command.stop.take_id)
                    await self._takes.stop(command.stop.take_id)
            case "forget":
                async with self._turn(command.forget.id):
                    await self._forget(command.forget.id)
            case "calibrate":
                async with self._turn(command.calibrate.calibration_id):
                    await self._calibrate(command.calibrate)
            case "use_cameras":
                self._calibrations.store(command.use_cameras)
                self._catch_up()
            case "preview":
                return RigReply(jpeg=await self._floor.preview(command.preview.camera))
            case _:
                raise NotNowError("This rig does not know that command. Upgrade Eightcount on it.")
        return RigReply()

    def _turn(self, item_id: str) -> asyncio.Lock:
        """Commands about one take run in the order they came, and hold up no others."""
        return self._turns.setdefault(_given(item_id), asyncio.Lock())

    def _remember(self, item_id: str) -> None:
        if item_id not in self._known_ids:
            self._known_ids.append(item_id)

    async def _record(self, command: RigCommand.Record | RigCommand.RecordFloor) -> None:
        if command.take_id in self._known_ids:
            return
        self._catch_up()
        self._check_ready()
        if self._walks.running_id:
            raise NotNowError("The rig is being calibrated. Wait a minute for the walk to end.")
        if obstacle := self._floor.obstacle():
            raise NotNowError(obstacle)
        self._screens.check_room(_given(command.screen_id))
        await self._takes.start(
            command.take_id, command.screen_id, of_floor=isinstance(command, RigCommand.RecordFloor)
        )
        self._remember(command.take_id)

    async def _calibrate(self, command: RigCommand.Calibrate) -> None:
        if command.calibration_id in self._known_ids:
            return
        self._check_ready()
        if self._takes.ids:
            raise NotNowError("A take is being recorded on this rig. Calibrate when it has ended.")
        await self._walks.start(command)
        self._remember(command.calibration_id)

    async def _forget(self, item_id: str) -> None:
        self._remember(item_id)
        await self._takes.drop(item_id)
        await self._walks.drop(item_id)
        await self._courier.forget(item_id)

    def _check_ready(self) -> None:
        if self._stopping.is_set():
            raise NotNowError("The rig is being stopped. Try again when it is back.")
        if not self.clock.shared.ready:
            raise NotNowError("The rig is still setting its clock. Try again in a few seconds.")
        if self._spool.is_full():
            raise NotNowError(_DISK_FULL)


def _given(an_id: str) -> str:
    if not is_id(an_id):
        raise InvalidError("The command lacks an id.")
    return an_id
