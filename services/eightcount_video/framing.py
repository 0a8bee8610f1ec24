"""FramingService: tells a dancer who is about to record whether their camera sees all of them."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import TYPE_CHECKING

from eightcount.errors import BadInputError
from eightcount_api.errors import InvalidError, NotFoundError, TooOftenError
from eightcount_api.v1 import recording_pb2 as pb
from eightcount_api.v1.members_pb2 import MemberRequest
from eightcount_api.v1.members_pb2_grpc import MemberServiceStub
from eightcount_service.identity import Caller
from eightcount_service.runtime import Runtime

if TYPE_CHECKING:
    from eightcount.vision.framing import FramingGuide

# A sign-in has one still looked at at a time, and this long between two.
REST_S = 0.25
_MAX_SIGN_INS = 24


class Framings:
    def __init__(self, runtime: Runtime) -> None:
        self._peers = runtime.peers
        # Its own thread, so that no still waits for a video to be tracked.
        self._thread = runtime.exits.enter_context(ThreadPoolExecutor(1))
        self._busy: set[str] = set()

    async def check_framing(self, request: pb.FramingRequest, caller: Caller) -> pb.Framing:
        dancer_id = request.dancer_id or caller.member_id
        if not caller.may_see(caller.studio_id, dancer_id):
            raise NotFoundError("There is no such dancer.")
        members = self._peers.stub(MemberServiceStub, Caller.service(caller.studio_id))
        await members.AdmitDancer(MemberRequest(member_id=dancer_id))
        if caller.sign_in_id in self._busy or len(self._busy) >= _MAX_SIGN_INS:
            raise TooOftenError("Too many pictures are being looked at. Wait a moment, or start with the timer.")
        self._busy.add(caller.sign_in_id)
        loop = asyncio.get_running_loop()
        try:
            return await loop.run_in_executor(self._thread, self._look, request.jpeg)
        except BadInputError as error:
            raise InvalidError(str(error)) from None
        finally:
            loop.call_later(REST_S, self._busy.discard, caller.sign_in_id)

    def _look(self, jpeg: bytes) -> pb.Framing:
        return pb.Framing(hint=pb.FramingHint.Value(f"FRAMING_HINT_{self._guide.look(jpeg).name}"))

    @cached_property
    def _guide(self) -> "FramingGuide":
        from eightcount.vision.framing import FramingGuide

        return FramingGuide()
