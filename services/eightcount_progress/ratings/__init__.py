"""The rating tool."""

from eightcount_service.runtime import Runtime


async def start(runtime: Runtime) -> None:
    pass
