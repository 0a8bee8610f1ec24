"""Whether everything behind the gateway is up."""

import asyncio

import grpc
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub

from eightcount_api.catalog import GRPC_SERVICES
from eightcount_api.errors import UnavailableError
from eightcount_service.runtime import Runtime

_ANSWER_S = 2


async def check_ready(runtime: Runtime) -> None:
    serving = await asyncio.gather(*(_is_serving(runtime.peers.channels.get(name)) for name in GRPC_SERVICES))
    parts = {"NATS": runtime.link.connected.is_set(), **dict(zip(GRPC_SERVICES, serving, strict=True))}
    if waiting := [name for name, ready in parts.items() if not ready]:
        raise UnavailableError(f"Not ready: {', '.join(waiting)}. Their logs say why.")


async def _is_serving(channel: grpc.aio.Channel | None) -> bool:
    if channel is None:
        return False
    try:
        reply = await HealthStub(channel).Check(HealthCheckRequest(), timeout=_ANSWER_S)  # type: ignore[attr-defined]
    except grpc.aio.AioRpcError:
        return False
    return bool(reply.status == HealthCheckResponse.SERVING)
