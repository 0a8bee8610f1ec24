"""Whether this replica's scorer is the current one. If not, it stands by and leaves reviews to the others."""

import asyncio

from eightcount_api.errors import UnavailableError
from eightcount_api.v1.rollouts_pb2 import ScorerVersion
from eightcount_api.v1.rollouts_pb2_grpc import RolloutServiceStub
from eightcount_service.identity import Caller
from eightcount_service.rpc import Peers

REPORT_EVERY_S = 2.0


class Standing:
    def __init__(self, peers: Peers, version: str) -> None:
        self._rollouts, self._version = peers.stub(RolloutServiceStub, Caller.service("")), version
        self._current = ""
        self.is_current = asyncio.Event()

    async def report(self) -> str:
        self._current = (await self._rollouts.ReportScorer(ScorerVersion(scorer_version=self._version))).scorer_version
        if self._current == self._version:
            self.is_current.set()
        else:
            self.is_current.clear()
        return self._current

    async def current(self) -> str:
        return self._current or await self.report()

    async def require_current(self) -> None:
        if await self.current() != self._version:
            raise UnavailableError("The scorer is being changed. Try again in a moment.")
