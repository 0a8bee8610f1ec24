"""One service as a process, until it is told to stop."""

import asyncio
import gc
import signal
import sys
from contextlib import suppress

import uvloop
from prometheus_client import disable_created_metrics, start_http_server

from eightcount_service import vitals
from eightcount_service.logs import log_as_json
from eightcount_service.runtime import running
from eightcount_service.settings import Settings
from eightcount_service.traces import export_traces

# Python's 700 are used up by a single call.
_COLLECT_AFTER_OBJECTS = 10_000
# While a thread computes, the event loop waits this long for the GIL after every read and write. Python's is 5 ms.
_SWITCH_S = 0.001


def serve(name: str, settings: Settings) -> None:
    sys.setswitchinterval(_SWITCH_S)
    log_as_json(name)
    export_traces(name)
    disable_created_metrics()  # type: ignore[no-untyped-call]
    start_http_server(settings.metrics_port, settings.host)
    with suppress(asyncio.CancelledError):
        uvloop.run(_serve(name, settings))


async def _serve(name: str, settings: Settings) -> None:
    task = asyncio.current_task()
    assert task
    for number in (signal.SIGINT, signal.SIGTERM):
        # A second signal must not cut the graceful stop short.
        asyncio.get_running_loop().add_signal_handler(number, lambda: task.cancelling() or task.cancel())
    async with running(name, settings) as runtime:
        # A full collection of everything imported would stall live poses for 50 ms.
        gc.freeze()
        gc.set_threshold(_COLLECT_AFTER_OBJECTS)
        await vitals.watch(runtime)
