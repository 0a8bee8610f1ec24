"""What one connected client asks for."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Lock

import numpy as np
from pydantic import ValidationError

from eightcount.errors import BadInputError
from eightcount.rig.calibration.headset import HeadsetHeight
from eightcount.rig.calibration.room import EYES_SHARE
from eightcount.rig.calibration.screening import check_height
from eightcount.rig.cameras import Rig
from eightcount_edge.agent import Agent
from eightcount_edge.unity.wire import MAX_UNIX_MS, Request, cameras_json, headset_path
from eightcount_edge.walk import LONGEST_S, WAIT_S, Walk

_USUAL_HEADSET_M = "1.6"
# Calibration leaves the dancer facing WebXR's forward, -z, and Unity's is +z.
_HALF_TURN = np.diag([-1.0, 1, -1])

Answer = tuple[str, str] | tuple[str, str, str]  # status, message, data


class Client:
    """`calibrating` is shared by all clients, and is None where the rig must stay as it is."""

    def __init__(self, agent: Agent, calibrating: "Lock | None", is_connected: Callable[[], bool]) -> None:
        self.wants_poses = False
        self.clock_offset_s = time.time() - time.monotonic()  # the client's Unix time minus our monotonic time
        self._agent, self._calibrating, self._is_connected = agent, calibrating, is_connected
        self._walk: Walk | None = None

    def answer(self, message: str | bytes) -> str:
        """There is a reply to everything, since the client waits for one with no time limit."""
        request = Request()
        try:
            request = Request.model_validate_json(message)
            return request.reply(*self._do(f"{request.type}/{request.action}", request.data or ""))
        except BadInputError as error:
            return request.reply("failed", str(error))
        except ValidationError as error:
            first = error.errors(include_input=False)[0]
            return request.reply("failed", f"{'.'.join(map(str, first['loc'])) or 'The message'}: {first['msg']}.")

    def _do(self, action: str, data: str) -> Answer:
        match action:
            case "test/connection" | "capture/init":
                # The data of `init` is a path on the server, and is never opened.
                return "success", f"Eightcount, with {len(self._agent.rig.cameras)} cameras."
            case "time/sync":
                self.clock_offset_s = _number(data, "time", 0, MAX_UNIX_MS) / 1000 - time.monotonic()
                return "success", "Poses are stamped on your clock."
            case "capture/start" | "capture/end":
                self.wants_poses = action == "capture/start"
                return "success", "Sending poses." if self.wants_poses else "No longer sending poses."
            case "calibration/init":
                with self._sole_calibration():
                    return "initialized", "Stand straight and start. Then walk round the floor until told to stop."
            case "calibration/start":
                return self._calibrate_by_height(_number(data or _USUAL_HEADSET_M, "headset height", -100, 100))
            case "calibration/trajectry":  # the client's spelling
                return self._calibrate_by_path(data)
        raise BadInputError(action, "there is no such request", "See docs/edge.md")

    def _calibrate_by_height(self, eyes_m: float) -> Answer:
        check_height(eyes_m / EYES_SHARE)
        with self._sole_calibration():
            rig = self._agent.rig
            walk = Walk(rig.names, HeadsetHeight(eyes_m), {camera.name: camera.lens for camera in rig.cameras})
            self._agent.walk = walk
            try:
                while not walk.is_over:
                    if not self._is_connected():
                        raise BadInputError("calibration", "the connection closed", "Start again")
                    time.sleep(0.05)
            finally:
                self._agent.walk = None
            calibration, self._walk = walk.solve(), walk
            turned = calibration.rig.in_frame(_HALF_TURN, np.zeros(3))
            return "finished", *self._use(turned, calibration.verdict.warnings)

    def _calibrate_by_path(self, data: str) -> Answer:
        path = headset_path(data, self.clock_offset_s)
        if self._walk is None:
            raise BadInputError("calibration", "there is no walk to match the path to", "Send calibration/start first")
        if np.ptp(path.times_s) > 2 * (WAIT_S + LONGEST_S):
            raise BadInputError("headset", "its path is much longer than a walk", "Record it during the walk only")
        with self._sole_calibration():
            calibration = self._walk.solve(path)
            return "success", *self._use(calibration.rig, calibration.verdict.warnings)

    def _use(self, rig: Rig, warnings: tuple[str, ...]) -> tuple[str, str]:
        self._agent.rig = rig
        return " ".join(["Calibrated.", *warnings]), cameras_json(rig)

    @contextmanager
    def _sole_calibration(self) -> Iterator[None]:
        if self._calibrating is None:
            raise BadInputError("calibration", "a take is being recorded", "Run the agent without --record")
        if not self._calibrating.acquire(blocking=False):
            raise BadInputError("calibration", "another headset is calibrating", "Try again in a minute")
        try:
            yield
        finally:
            self._calibrating.release()


def _number(text: str, what: str, low: float, high: float) -> float:
    try:
        # The client formats numbers in its own language.
        if low <= (value := float(text.replace(",", "."))) <= high:
            return value
    except ValueError:
        pass
    raise BadInputError(what, f"{text[:30]!r} is not a possible value", "Send it as a number")
