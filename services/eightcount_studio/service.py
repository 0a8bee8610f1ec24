"""Wires the studio service together."""

from eightcount_service.runtime import Runtime
from eightcount_studio import avatars, enrolment, lessons, names, people, privacy, rigs


async def start(runtime: Runtime) -> None:
    for part in (people, enrolment, rigs, lessons, names, avatars, privacy):
        await part.start(runtime)
