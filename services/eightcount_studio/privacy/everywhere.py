"""Reaching every service's share of a studio's data."""

from eightcount_api.catalog import GRPC_SERVICES
from eightcount_api.v1.upkeep_pb2_grpc import UpkeepServiceStub
from eightcount_service.identity import Caller
from eightcount_service.runtime import Runtime


def upkeeps(runtime: Runtime, caller: Caller, *, but: str = "") -> list[UpkeepServiceStub]:
    return [runtime.peers.stub(UpkeepServiceStub, caller, name) for name in GRPC_SERVICES if name != but]
