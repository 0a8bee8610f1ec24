"""The class, and what is done to the system while it dances. Nothing here starts a process again."""

import asyncio
import random
import sys
import time
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field

import psutil

from drills.dancers import Danced, Dancer, film, hand_in
from drills.rig import LAP_S, phase_s
from drills.site import PATIENCE_S, Site
from eightcount_api.catalog import SERVICES
from tests.services.cast import Cast, new_lesson, new_studio, sign_in
from tests.services.screen import Screen
from tests.services.stack import eventually

KILLED_RIG, CUT_RIG = "edge", "cut-off"
TARGETS = ("nats", KILLED_RIG, "postgres", *SERVICES)
# A take is assembled, reviewed and advised in about this long.
_REVIEW_S = 0.6
# The link is cut for this long before anything is killed, to show that a rig alone pages nobody.
ALONE_S = 35


@dataclass(frozen=True, slots=True)
class Outage:
    name: str
    start_s: float
    end_s: float
    takes_under_way: int


@dataclass(slots=True)
class Drill:
    site: Site
    cast: Cast
    lesson_id: str
    video: bytes
    dancers: list[Dancer] = field(default_factory=list)
    outages: list[Outage] = field(default_factory=list)
    homework_id: str = ""
    finishing: asyncio.Event = field(default_factory=asyncio.Event)

    @classmethod
    async def prepare(cls, site: Site, exits: AsyncExitStack) -> "Drill":
        cast = await new_studio(site)
        video = await asyncio.to_thread(film, site.folder / "homework.mp4")
        drill = cls(site, cast, (await new_lesson(site, cast)).lesson_id, video)
        classes = {KILLED_RIG: (cast.child, cast.classmate, cast.teacher), CUT_RIG: (cast.child, cast.owner)}
        for rig, members in classes.items():
            sign_ins = [await sign_in(site, member) for member in members]
            screen_ids = [each.identity.sign_in_id for each in sign_ins]
            rig_id = await site.add_rig(rig, cast.teacher, screen_ids)
            for each, screen_id in zip(sign_ins, screen_ids, strict=True):
                screen = await exits.enter_async_context(Screen(site.url, each.token))
                drill.dancers.append(Dancer(screen, rig, rig_id, drill.lesson_id, phase_s(screen_ids, screen_id)))
        return drill

    @property
    def takes(self) -> list[Danced]:
        return [take for dancer in self.dancers for take in dancer.takes]

    async def run(self, cut_s: float) -> None:
        stopping, (*others, looping) = asyncio.Event(), self.dancers
        async with asyncio.TaskGroup() as tasks:
            for dancer in others:
                tasks.create_task(dancer.practise(stopping, self.finishing))
            # Only a take's last lap is reviewed, and this one's lies deep in the outage.
            tasks.create_task(looping.practise(stopping, self.finishing, laps=max(int(cut_s / LAP_S), 2)))
            await eventually(lambda: self._under_way(CUT_RIG) == 2, PATIENCE_S)
            cutting = tasks.create_task(self._cut(cut_s))
            await asyncio.sleep(ALONE_S)
            for name in TARGETS:
                await self._kill(name)
            await cutting
            await eventually(lambda: any(it.rig == CUT_RIG and it.start_s > cutting.result() for it in self.takes), 90)
            stopping.set()

    async def _cut(self, cut_s: float) -> float:
        link, start_s, under_way = self.site.links[CUT_RIG], time.time(), self._under_way(CUT_RIG)
        say(f"Cutting a rig's link for {cut_s:.0f} s")
        link.passing.clear()
        await asyncio.sleep(cut_s)
        link.passing.set()
        self.outages.append(Outage("link", start_s, time.time(), under_way))
        return time.time()

    async def _kill(self, name: str) -> None:
        await (self._video_at_work() if name == "video" else self._busy_moment())
        process = self.site.process(name)
        assert process, f"{name} is not running"
        start_s, under_way = time.time(), self._under_way(KILLED_RIG)
        for each in (process, *process.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                each.kill()
        say(f"Killed {name}")
        await eventually(lambda: self._is_back(name, process, start_s), PATIENCE_S)
        self.outages.append(Outage(name, start_s, time.time(), under_way))

    async def _busy_moment(self) -> None:
        """One take is being handed over, and another is in the middle of its music."""
        while True:
            self.finishing.clear()
            await asyncio.wait_for(self.finishing.wait(), PATIENCE_S)
            await asyncio.sleep(random.uniform(0, _REVIEW_S))
            if self._under_way(KILLED_RIG):
                return

    async def _video_at_work(self) -> None:
        await self._busy_moment()
        self.homework_id = await hand_in(self.dancers[0].screen, self.lesson_id, self.video)
        await eventually(lambda: any(self.site.home.folder.glob("scratch/video-*/*/*")), PATIENCE_S)

    async def _is_back(self, name: str, killed: psutil.Process, since_s: float) -> bool:
        if not await self.site.is_ready() or self.site.process(name) in (None, killed):
            return False
        # From a second on, no pose is one that was sent before the kill.
        screens = [dancer.screen for dancer in self.dancers if dancer.rig == KILLED_RIG]
        poses = [screen.poses.get_nowait() for screen in screens for _ in range(screen.poses.qsize())]
        return any(pose.time_s > since_s + 1 for pose in poses)

    def _under_way(self, rig: str) -> int:
        return sum(take.is_midway for take in self.takes if take.rig == rig)


def say(text: str) -> None:
    print(time.strftime("%H:%M:%S"), text, file=sys.stderr)
