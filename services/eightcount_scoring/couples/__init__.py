"""Couples: their reviews, their labels and a studio's levels."""

from eightcount_api.subjects import ANY, Event, event
from eightcount_scoring.couples.calls import Couples
from eightcount_scoring.couples.store import LevelStore
from eightcount_scoring.references import References
from eightcount_scoring.rehearsals import Rehearsals
from eightcount_scoring.tunes import Tunes
from eightcount_service.consumer import Job
from eightcount_service.runtime import Runtime

_CHECK_CONSENTS_EVERY_S = 3600


async def start(runtime: Runtime, references: References, tunes: Tunes) -> None:
    store = LevelStore(runtime)
    runtime.serve("CoupleService", Couples(runtime, Rehearsals(runtime, references), store, tunes))
    runtime.consume(Job("scoring-couples", event(ANY, Event.REHEARSAL_DELETED, ANY), store.forget_rehearsal))
    runtime.repeat(store.check_every_consent, every_s=_CHECK_CONSENTS_EVERY_S)
