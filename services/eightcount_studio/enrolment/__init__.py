"""Many members at once: finding them, importing a roster, and handing out links and cards."""

from eightcount_service.runtime import Runtime
from eightcount_studio.enrolment.handouts import Handouts
from eightcount_studio.enrolment.imports import Imports
from eightcount_studio.enrolment.search import Search


class Roster(Search, Imports, Handouts):
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime


async def start(runtime: Runtime) -> None:
    runtime.serve("RosterService", Roster(runtime))
