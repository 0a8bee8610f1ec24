"""Wires the advice service together."""

from eightcount_advice.calls import AdviceCalls
from eightcount_advice.history import History
from eightcount_api import subjects
from eightcount_api.subjects import ANY, Event
from eightcount_service.consumer import Job
from eightcount_service.runtime import Runtime


async def start(runtime: Runtime) -> None:
    history = History(runtime)
    runtime.serve("AdviceService", AdviceCalls(runtime.database, history))
    for kind in (Event.TAKE_REVIEWED, Event.TAKE_DELETED):
        runtime.consume(Job(f"advice-{kind}", subjects.event(ANY, kind, ANY), history.on_take_changed))
