"""What members would notice: requests that fail, and screens that go still."""

import asyncio
import itertools
import re
from dataclasses import dataclass, field
from pathlib import Path

import httpx

from drills.checks import Check
from drills.drill import Drill
from tests.services import screen as screens

RECONNECT_S = 5
_REQUEST_EVERY_S = 0.15
_WEB_SOCKET = Path(__file__).parents[2] / "web/src/app/dance/socket.ts"


def back_off_as_the_web_app_does() -> None:
    screens.RETRY_S = float(re.findall(r"const RETRY_S = (.+);", _WEB_SOCKET.read_text())[0])


@dataclass(slots=True)
class Browsing:
    """Each request has a connection of its own, so it goes to a gateway that is ready now, as through an ingress."""

    sent: int = 0
    failures: list[str] = field(default_factory=list)

    async def run(self, drill: Drill, token: str) -> None:
        rig_id = drill.dancers[0].rig_id
        statuses = dict.fromkeys(["/api/lessons", "/api/takes", "/api/scorer", "/api/tips"], 200)
        # The calibration service's answer for a rig that has no cameras.
        statuses[f"/api/rigs/{rig_id}/cameras"] = 404
        async with screens.rest_client(drill.site.url, token) as http:
            for path, status in itertools.cycle(statuses.items()):
                try:
                    if (reply := await http.get(path, headers={"connection": "close"})).status_code != status:
                        self.failures.append(f"{path}: {reply.status_code} {reply.text}")
                except httpx.TransportError as error:
                    self.failures.append(f"{path}: {error!r}")
                self.sent += 1
                await asyncio.sleep(_REQUEST_EVERY_S)

    def check(self) -> Check:
        return Check("No REST request failed", self.failures, f"{len(self.failures)} of {self.sent:,}")


@dataclass(slots=True)
class Stillness:
    """Seconds between two poses on a screen."""

    reconnecting_s: dict[screens.Screen, list[float]] = field(default_factory=dict)
    otherwise_s: float = 0
    latest_s: dict[screens.Screen, float] = field(default_factory=dict)

    async def watch(self, screen: screens.Screen) -> None:
        waits_s = self.reconnecting_s[screen] = []
        while not screen.poses.empty():
            screen.poses.get_nowait()
        last_s, connections = (await screen.poses.get()).received_s, screen.connections
        while True:
            pose = await screen.poses.get()
            if screen.connections > connections:
                waits_s.append(pose.received_s - last_s)
            else:
                self.otherwise_s = max(self.otherwise_s, pose.received_s - last_s)
            last_s = self.latest_s[screen] = pose.received_s
            connections = screen.connections

    def check(self) -> Check:
        waits_s = [wait_s for each in self.reconnecting_s.values() for wait_s in each]
        faults = [f"{wait_s:.1f} s" for wait_s in waits_s if wait_s > RECONNECT_S]
        faults += ["A screen never reconnected" for each in self.reconnecting_s.values() if not each]
        newest_s = max(self.latest_s.values(), default=0)
        faults += ["A screen stayed still" for each_s in self.latest_s.values() if newest_s - each_s > RECONNECT_S]
        measured = (
            f"{len(waits_s)} times, {max(waits_s, default=0):.1f} s at worst; other pauses {self.otherwise_s:.1f} s"
        )
        return Check(f"Screens reconnect and show poses within {RECONNECT_S} s", faults, measured)
