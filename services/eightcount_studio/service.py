"""Wires the studio service together."""

from eightcount_service.runtime import Runtime
from eightcount_studio import avatars, lessons, names, people, privacy, rigs


async def start(runtime: Runtime) -> None:
    for part in (people, rigs, lessons, names, avatars, privacy):
        await part.start(runtime)
