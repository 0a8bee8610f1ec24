"""What a watch and a followed take have in common."""

import asyncio
import logging
from abc import ABC, abstractmethod
from dataclasses import dataclass

from eightcount_gateway.live.outbox import Outbox
from eightcount_service.identity import Caller
from eightcount_service.runtime import Runtime

RECHECK_S = 8.0

log = logging.getLogger(__name__)


@dataclass(slots=True)
class Viewer:
    runtime: Runtime
    outbox: Outbox
    caller: Caller  # as of the last check of the sign-in


class Feed(ABC):
    """Relays to one screen, from `start` until `stop`."""

    def __init__(self, viewer: Viewer) -> None:
        self.viewer = viewer
        # nats-py may swallow a cancellation, so loops and listeners look at this too.
        self.active = False

    def start(self) -> None:
        self.active = True
        self._task = asyncio.create_task(self._run())

    def stop(self) -> None:
        if self.active:
            self.active = False
            self._task.cancel()

    @abstractmethod
    async def relay(self) -> None: ...

    async def _run(self) -> None:
        try:
            await self.relay()
        except Exception:
            log.exception("A relay failed")
        finally:
            self.active = False
