"""Free practice, and progress by move."""

from eightcount_service.runtime import Runtime


async def start(runtime: Runtime) -> None:
    pass
