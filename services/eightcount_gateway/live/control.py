"""A screen's requests: what it watches, and the takes that it dances and follows."""

from eightcount_api.errors import NotNowError
from eightcount_api.v1.bus_pb2 import HeadSample
from eightcount_api.v1.common_pb2 import Timeline
from eightcount_api.v1.progress_pb2 import StartTakeRequest, Take, TimelineReport
from eightcount_api.v1.progress_pb2_grpc import TakeServiceStub
from eightcount_gateway.live import messages
from eightcount_gateway.live.feed import Viewer
from eightcount_gateway.live.follow import Follow, get_take
from eightcount_gateway.live.watch import Watch
from eightcount_gateway.witness import report_meanwhile

MAX_FOLLOWED = 32


class Control:
    def __init__(self, viewer: Viewer) -> None:
        self._viewer = viewer
        self._watch: Watch | None = None
        self._follows: dict[str, Follow] = {}

    async def carry_out(self, request: messages.Request) -> Take | None:
        takes = self._viewer.runtime.peers.stub(TakeServiceStub, self._viewer.caller)
        match request:
            case messages.WatchMessage(rig_id=rig_id, everyone=everyone):
                watch = Watch(self._viewer, rig_id, everyone=everyone)
                await watch.check()
                self._switch_to(watch)
                if everyone:
                    report_meanwhile(self._viewer.runtime, self._viewer.caller, "Everyone on a rig's floor, live")
            case messages.UnwatchMessage():
                self._switch_to(None)
            case messages.StartMessage(rig_id=rig_id, lesson_id=lesson_id):
                return self._follow(await takes.StartTake(StartTakeRequest(rig_id=rig_id, lesson_id=lesson_id or "")))
            case messages.MarksMessage(take_id=take_id, marks=marks):
                return await takes.ReportTimeline(TimelineReport(take_id=take_id, timeline=Timeline(marks=marks)))
            case messages.FinishMessage(take_id=take_id, marks=marks, end_s=end_s):
                report = TimelineReport(take_id=take_id, timeline=Timeline(marks=marks, end_s=end_s))
                return self._follow(await takes.ReportTimeline(report))
            case messages.FollowMessage(take_id=take_id):
                take = await get_take(self._viewer, take_id)
                report_meanwhile(self._viewer.runtime, self._viewer.caller, "A take, live", take.dancer_id)
                return self._follow(take)
        return None

    async def send_head(self, samples: list[HeadSample]) -> None:
        if not (self._watch and self._watch.active):
            raise NotNowError("No rig is being watched. Watch one first.")
        await self._watch.send_head(samples)

    async def recheck(self) -> None:
        if self._watch and self._watch.active:
            await self._watch.recheck()

    def stop(self) -> None:
        self._switch_to(None)
        for follow in self._follows.values():
            follow.stop()

    def _switch_to(self, watch: Watch | None) -> None:
        if self._watch:
            self._watch.stop()
        self._watch = watch
        if watch:
            watch.start()

    def _follow(self, take: Take) -> Take:
        self._follows = {take_id: follow for take_id, follow in self._follows.items() if follow.active}
        if take.take_id not in self._follows:
            if len(self._follows) >= MAX_FOLLOWED:
                self._follows.pop(next(iter(self._follows))).stop()
            self._follows[take.take_id] = Follow(self._viewer, take)
            self._follows[take.take_id].start()
        return take
