"""Classes, homework, and what teachers say of a take."""

from eightcount_service.runtime import Runtime


async def start(runtime: Runtime) -> None:
    pass
