"""Wires the studio service together."""

from eightcount_service.runtime import Runtime
from eightcount_studio import lessons, people, privacy, rigs


async def start(runtime: Runtime) -> None:
    for part in (people, rigs, lessons, privacy):
        await part.start(runtime)
