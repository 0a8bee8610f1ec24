"""Group synchrony."""

from eightcount_api.subjects import ANY, Event, event
from eightcount_scoring.groups.analyses import Analyses
from eightcount_scoring.groups.calls import Synchronies
from eightcount_scoring.references import References
from eightcount_scoring.tunes import Tunes
from eightcount_service.consumer import Job
from eightcount_service.runtime import Runtime

_CHECK_FITS_EVERY_S = 3600


async def start(runtime: Runtime, references: References, tunes: Tunes) -> None:
    calls = Synchronies(runtime, Analyses(runtime, references), tunes)
    runtime.serve("SynchronyService", calls)
    deleted = event(ANY, Event.REHEARSAL_DELETED, ANY)
    runtime.consume(Job("scoring-synchrony-fits", deleted, calls.check_fit))
    runtime.repeat(calls.check_fits, every_s=_CHECK_FITS_EVERY_S)
