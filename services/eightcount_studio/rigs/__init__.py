"""Pairing rigs, their health, and revoking them."""

from eightcount_api.subjects import EVERY_RIG
from eightcount_service.rigs import check_health
from eightcount_service.runtime import Runtime
from eightcount_studio.rigs.fleet import Fleet, observe
from eightcount_studio.rigs.health import SAVE_EVERY_S, HealthBoard
from eightcount_studio.rigs.revocations import Revocations, revoke_all
from eightcount_studio.rigs.servicer import Rigs

__all__ = ["revoke_all", "start"]


async def start(runtime: Runtime) -> None:
    health, revocations = HealthBoard(runtime.database, mails=bool(runtime.settings.smtp_url)), Revocations(runtime)
    # Every replica hears every rig, so that any of them can answer for it.
    await runtime.exits.enter_async_context(runtime.link.listening(EVERY_RIG.health, health.hear))
    runtime.repeat(health.save, every_s=SAVE_EVERY_S)
    runtime.repeat(revocations.enforce, every_s=0)
    runtime.serve("RigService", Rigs(runtime, health, revocations))
    fleet = Fleet(runtime.database, health)
    runtime.serve("FleetService", fleet)
    runtime.repeat(fleet.count, every_s=SAVE_EVERY_S)
    await check_health(runtime, observe, at_most_every_s=SAVE_EVERY_S)
