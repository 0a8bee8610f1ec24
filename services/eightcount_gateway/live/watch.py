"""One screen's watch on a rig."""

import asyncio
from contextlib import suppress

from nats.aio.msg import Msg

from eightcount_api.errors import ForbiddenError, NotNowError, RefusalError, UnavailableError
from eightcount_api.subjects import RigSubjects
from eightcount_api.v1.bus_pb2 import HeadSample, HeadSamples, Notice, RigCommand
from eightcount_api.v1.members_pb2 import MemberRequest
from eightcount_api.v1.members_pb2_grpc import MemberServiceStub
from eightcount_api.v1.rigs_pb2 import RigRequest
from eightcount_api.v1.rigs_pb2_grpc import RigServiceStub
from eightcount_api.validation import parse, read_pose
from eightcount_gateway.live.feed import Feed, Viewer
from eightcount_gateway.live.messages import EndedMessage, NoticeMessage, RigMessage
from eightcount_gateway.refusals import explain
from eightcount_service.identity import Caller
from eightcount_service.rigs import command_rig

# A rig publishes for 6 s after each renewal.
RENEW_S = 2.0


class Watch(Feed):
    def __init__(self, viewer: Viewer, rig_id: str, *, everyone: bool) -> None:
        super().__init__(viewer)
        self._rig_id, self._everyone, self._screen_id = rig_id, everyone, viewer.caller.sign_in_id
        self._told: RigMessage | None = None

    async def check(self) -> None:
        """Refuses unless this screen may watch now."""
        caller, peers = self.viewer.caller, self.viewer.runtime.peers
        # A rig that answers has not been removed, which spares most calls.
        if caller.suspended or not (self._told and self._told.online):
            await peers.stub(RigServiceStub, caller).GetRig(RigRequest(rig_id=self._rig_id))
        if caller.teaches:
            return
        if self._everyone:
            raise ForbiddenError("Only teachers may watch everyone. Watch yourself instead.")
        members = peers.stub(MemberServiceStub, Caller.service(caller.studio_id))
        await members.AdmitDancer(MemberRequest(member_id=caller.member_id))

    async def recheck(self) -> None:
        try:
            with suppress(UnavailableError):
                await self.check()
        except RefusalError as error:
            if self.active:
                self.stop()
                refusal = explain(error)
                self.viewer.outbox.say(EndedMessage(rig_id=self._rig_id, status=refusal.status, detail=refusal.detail))

    def stop(self) -> None:
        super().stop()
        self.viewer.outbox.drop_poses()

    async def send_head(self, samples: list[HeadSample]) -> None:
        message = HeadSamples(screen_id=self._screen_id, samples=samples)
        await self.viewer.runtime.link.tell(self._rig.head, message.SerializeToString())

    async def relay(self) -> None:
        link, clock = self.viewer.runtime.link, asyncio.get_running_loop().time
        async with (
            link.listening(self._rig.pose(self._screen_id), self._on_pose),
            link.listening(self._rig.notice(self._screen_id), self._on_notice),
        ):
            while self.active:
                due_s = clock() + RENEW_S
                await self._renew()
                await asyncio.sleep(max(due_s - clock(), 0))

    @property
    def _rig(self) -> RigSubjects:
        return RigSubjects(self.viewer.caller.studio_id, self._rig_id)

    async def _renew(self) -> None:
        command = RigCommand(watch=RigCommand.Watch(screen_id=self._screen_id, everyone=self._everyone))
        try:
            await command_rig(self.viewer.runtime.link, self._rig, command)
            state = RigMessage(rig_id=self._rig_id, online=True, detail="")
        except NotNowError as refusal:
            state = RigMessage(rig_id=self._rig_id, online=False, detail=str(refusal))
        if self.active and state != self._told:
            self._told = state
            self.viewer.outbox.say(state)

    async def _on_pose(self, message: Msg) -> None:
        if self.active and (pose := read_pose(message.data)):
            self.viewer.outbox.show(pose)

    async def _on_notice(self, message: Msg) -> None:
        if self.active:
            self.viewer.outbox.say(NoticeMessage(detail=parse(Notice, message.data).text))
