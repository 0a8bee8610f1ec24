"""Pairing rigs, their health, and revoking them."""

from eightcount_service.runtime import Runtime


async def start(runtime: Runtime) -> None:
    pass
