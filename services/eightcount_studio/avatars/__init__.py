"""A studio's own avatar."""

from eightcount_service.runtime import Runtime
from eightcount_studio.avatars.servicer import Avatars


async def start(runtime: Runtime) -> None:
    runtime.serve("AvatarService", Avatars(runtime))
