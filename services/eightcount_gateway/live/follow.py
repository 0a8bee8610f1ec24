"""One screen following a take: its live scores, and then its review."""

import asyncio
from contextlib import suppress

from nats.aio.msg import Msg

from eightcount_api import subjects
from eightcount_api.errors import RefusalError, UnavailableError
from eightcount_api.v1.bus_pb2 import LiveScore
from eightcount_api.v1.progress_pb2 import TAKE_STATE_OPEN, TAKE_STATE_RECORDED, TAKE_STATE_REVIEWED, Take, TakeRequest
from eightcount_api.v1.progress_pb2_grpc import TakeServiceStub
from eightcount_api.validation import parse
from eightcount_gateway.encoding import Json
from eightcount_gateway.live import feed
from eightcount_gateway.live.feed import Feed, Viewer
from eightcount_gateway.live.messages import EndedMessage, ScoreMessage, TakeMessage
from eightcount_gateway.refusals import explain


async def get_take(viewer: Viewer, take_id: str) -> Take:
    return await viewer.runtime.peers.stub(TakeServiceStub, viewer.caller).GetTake(TakeRequest(take_id=take_id))


class Follow(Feed):
    """`take` is what the screen has just been given, so it may see it."""

    def __init__(self, viewer: Viewer, take: Take) -> None:
        super().__init__(viewer)
        self._take = take
        self._changed = asyncio.Event()

    async def relay(self) -> None:
        link, studio_id, take_id = self.viewer.runtime.link, self.viewer.caller.studio_id, self._take.take_id
        async with (
            link.listening(subjects.live_score(studio_id, take_id), self._on_score),
            link.listening(subjects.event(studio_id, None, take_id), self._on_event),
        ):
            try:
                await self._report_changes()
            except RefusalError as error:
                refusal = explain(error)
                self.viewer.outbox.say(EndedMessage(take_id=take_id, status=refusal.status, detail=refusal.detail))

    async def _report_changes(self) -> None:
        """Asks at once, for what happened before the subscription, and now and then, since an event may be lost."""
        while self.active:
            self._changed.clear()
            with suppress(UnavailableError):
                take = await get_take(self.viewer, self._take.take_id)
                if take != self._take or _is_final(take):
                    self._take = take
                    self.viewer.outbox.say(TakeMessage.model_construct(take=take))
                if _is_final(take):
                    return
            # Nobody loses the right to see their own take, and little can happen to it while they dance.
            dancing = self._take.state == TAKE_STATE_OPEN and self._take.dancer_id == self.viewer.caller.member_id
            with suppress(TimeoutError):
                async with asyncio.timeout(feed.RECHECK_S * (4 if dancing else 1)):
                    await self._changed.wait()

    async def _on_event(self, message: Msg) -> None:
        self._changed.set()

    async def _on_score(self, message: Msg) -> None:
        score = parse(LiveScore, message.data)
        if self.active and score.segment:
            self.viewer.outbox.say(
                ScoreMessage.model_construct(
                    take_id=self._take.take_id,
                    segment=Json(score.segment),
                    overall=score.overall if score.HasField("overall") else None,
                    end_s=score.end_s,
                    last_pose_s=score.last_pose_s,
                )
            )


def _is_final(take: Take) -> bool:
    """A partial or failed take is not: the rig's late chunks reopen it."""
    return not take.partial and take.state == (TAKE_STATE_REVIEWED if take.lesson_id else TAKE_STATE_RECORDED)
