"""Export, erasure and retention, across every service."""

from eightcount_service.runtime import Runtime


async def start(runtime: Runtime) -> None:
    pass
