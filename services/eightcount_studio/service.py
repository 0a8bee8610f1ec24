"""Wires the studio service together."""

from eightcount_service.runtime import Runtime
from eightcount_studio import avatars, lessons, people, privacy, rigs


async def start(runtime: Runtime) -> None:
    for part in (people, rigs, lessons, avatars, privacy):
        await part.start(runtime)
