"""Screens that do one take after another, and a phone that hands in a synthetic film."""

import asyncio
import time
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from drills.rig import LAP_S
from eightcount.demo.figure import LOOKS
from eightcount.demo.render import camera_facing_dancer, render
from eightcount.demo.routine import DURATION_S, FIRST_COUNT_S, routine_at
from eightcount.film import write_film
from tests.services.screen import RefusedError, Screen

_FILM_FPS, _FILM_S = 15, 6
# Between the rig's yes and the music.
_READY_S = 0.2


@dataclass(slots=True)
class Danced:
    """What truly happened, in Unix seconds."""

    take_id: str
    rig: str
    start_s: float
    end_s: float

    @property
    def is_midway(self) -> bool:
        return self.start_s + 3 < time.time() < self.end_s - 3


@dataclass(slots=True)
class Dancer:
    screen: Screen
    rig: str
    rig_id: str
    lesson_id: str
    phase_s: float
    takes: list[Danced] = field(default_factory=list)

    async def practise(self, stopping: asyncio.Event, finishing: asyncio.Event, laps: int = 1) -> None:
        """The first take loops the music `laps` times."""
        await self.screen.watch(self.rig_id)
        while not stopping.is_set():
            try:
                take_id = (await self.screen.start(self.rig_id, self.lesson_id))["take_id"]
            except RefusedError as refusal:
                if refusal.status != 409:
                    raise
                await asyncio.sleep(1)
                continue
            end_s = await self._dance(take_id, laps)
            finishing.set()
            await self.screen.finish(take_id, self.screen.clock.to_shared(end_s))
            laps = 1

    async def _dance(self, take_id: str, laps: int) -> float:
        """When the music ended, on the screen's clock."""
        first_s = (ready_s := time.monotonic() + _READY_S) + (self.phase_s - ready_s) % LAP_S
        starts_s, unix_s = [first_s + lap * LAP_S for lap in range(laps)], time.time() - time.monotonic()
        end_s = starts_s[-1] + DURATION_S
        self.takes.append(Danced(take_id, self.rig, first_s + unix_s, end_s + unix_s))
        for start_s in starts_s:
            await asyncio.sleep(start_s - time.monotonic())
            await self.screen.mark(take_id, 0, clock_s=self.screen.clock.to_shared(start_s))
        await asyncio.sleep(end_s + 0.5 - time.monotonic())
        return end_s


def film(path: Path) -> bytes:
    motion = routine_at(FIRST_COUNT_S + np.arange(_FILM_S * _FILM_FPS) / _FILM_FPS)
    write_film(path, render(camera_facing_dancer(), [(motion.joints_m, LOOKS[0])]), _FILM_FPS)
    return path.read_bytes()


async def hand_in(phone: Screen, lesson_id: str, video: bytes) -> str:
    take_id: str = (await phone.call("POST", "/api/homework", json={"lesson_id": lesson_id}))["take_id"]
    await phone.call("PUT", f"/api/takes/{take_id}/video", content=video)
    await phone.call("POST", f"/api/takes/{take_id}/hand-in")
    return take_id
