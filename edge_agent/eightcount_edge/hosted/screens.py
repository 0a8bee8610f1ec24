"""Who is watching: each screen gets its own dancer's newest pose, and is told how to be found."""

import asyncio
from collections import Counter
from collections.abc import Sequence

from eightcount.timing.clock import SharedClock
from eightcount_api.errors import NotNowError
from eightcount_api.link import Link
from eightcount_api.subjects import RigSubjects
from eightcount_api.v1.bus_pb2 import Notice, Pose
from eightcount_edge.hosted.floor import Floor
from eightcount_edge.hosted.shapes import Shape
from eightcount_edge.hosted.signs import Sign

LEASE_S = 6.0
MAX_SCREENS = 64
_REVIEW_S = 0.2


def how_to_join(sign: Sign) -> str:
    steps = " ".join(f"{number}. {shape.value}." for number, shape in enumerate((Shape.HAND, *sign), 1))
    ask = f"Step onto the floor. Hold each pose and count to three: {steps}" if sign else "Wait here for your poses."
    return f"{ask} In a headset, just move about."


class Screens:
    def __init__(self, floor: Floor, link: Link, subjects: RigSubjects, clock: SharedClock) -> None:
        self.walker: str | None = None  # the screen that gets a calibration's guidance
        self._floor, self._link, self._subjects, self._clock = floor, link, subjects, clock
        self._leases_s: dict[str, float] = {}
        self._see_everyone: set[str] = set()
        self._takes: Counter[str] = Counter()
        self._dancing: dict[str, None] = {}
        self._told: dict[str, str] = {}
        self._newest: dict[tuple[str, int], Pose] = {}
        self._posed = asyncio.Event()

    def watch(self, screen_id: str, *, everyone: bool) -> None:
        # A lease that has run out is not renewed: the screen starts afresh.
        self._review()
        self.check_room(screen_id)
        self._leases_s[screen_id] = self._floor.now_s() + LEASE_S
        (self._see_everyone.add if everyone else self._see_everyone.discard)(screen_id)
        # The viewer may be new.
        self._told.pop(screen_id, None)
        self._review()

    def check_room(self, screen_id: str) -> None:
        if len({screen_id, *self._leases_s}) > MAX_SCREENS or self._takes.total() >= MAX_SCREENS:
            raise NotNowError(f"This rig already serves {MAX_SCREENS} screens. Use another.")

    def hold(self, screen_id: str) -> None:
        """For as long as a take runs, watched or not."""
        self._takes[screen_id] += 1
        self._review()

    def let_go(self, screen_id: str) -> None:
        self._takes -= Counter([screen_id])
        self._review()

    def wants_dancer(self, screen_id: str) -> bool:
        return screen_id in self._dancing

    def show(self, poses: Sequence[tuple[str | None, Pose]]) -> None:
        if not (poses and self._clock.ready and self._link.connected.is_set()):
            return
        for own, pose in poses:
            pose.time_s = self._clock.to_shared(pose.time_s)
            if own in self._dancing:
                self._newest[own, pose.body] = pose
            for screen_id in self._see_everyone - self._dancing.keys():
                self._newest[screen_id, pose.body] = pose
        self._posed.set()

    async def publish_poses(self) -> None:
        while True:
            await self._posed.wait()
            self._posed.clear()
            newest, self._newest = self._newest, {}
            for (screen_id, _), pose in newest.items():
                await self._link.tell(self._subjects.pose(screen_id), pose.SerializeToString())

    async def publish_notices(self) -> None:
        while True:
            self._review()
            told, self._told = self._told, self._notices()
            for screen_id, text in list(self._told.items()):
                if text != told.get(screen_id):
                    await self._link.tell(self._subjects.notice(screen_id), Notice(text=text).SerializeToString())
            await asyncio.sleep(_REVIEW_S)

    def _review(self) -> None:
        now_s = self._floor.now_s()
        self._leases_s = {each: until_s for each, until_s in self._leases_s.items() if until_s > now_s}
        self._see_everyone &= self._leases_s.keys()
        self._floor.show_everyone(watched=bool(self._see_everyone))
        dancing = dict.fromkeys([*(each for each in self._leases_s if each not in self._see_everyone), *self._takes])
        if dancing != self._dancing:
            self._dancing = dancing
            self._floor.attend(tuple(dancing))

    def _notices(self) -> dict[str, str]:
        notices = dict.fromkeys([*self._leases_s, *self._dancing], "")
        if notices and (obstacle := self._floor.obstacle()):
            notices = dict.fromkeys(notices, obstacle)
        else:
            notices |= {each: how_to_join(sign) for each, sign in self._floor.waiting().items() if each in notices}
        if self.walker:
            notices[self.walker] = self._floor.health().guidance
        # A screen that is gone from the list has its last notice taken back.
        return {each: "" for each, text in self._told.items() if text} | notices
