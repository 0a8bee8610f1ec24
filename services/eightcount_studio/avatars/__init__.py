"""A studio's own avatar."""

from eightcount_service.runtime import Runtime


async def start(runtime: Runtime) -> None:
    pass
