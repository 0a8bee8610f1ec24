"""Keeps programs running, as Kubernetes does when hosted."""

import asyncio
import ctypes
import logging
import os
import signal
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from logging.handlers import RotatingFileHandler
from pathlib import Path

_STOP_WITHIN_S = 25
_MAX_PAUSE_S = 15.0
_STEADY_S = 30
_LOG_BYTES = 10 * 2**20
_PR_SET_PDEATHSIG = 1


@dataclass(frozen=True, slots=True)
class Program:
    name: str
    command: Sequence[str | Path]
    environment: Mapping[str, str] = field(default_factory=dict)
    niceness: int = 0
    shows_output: bool = False  # its standard output goes to the terminal, not to the log

    def prepare(self) -> None:
        """Runs in the new process. On Linux, it will not outlive a supervisor that is killed."""
        os.nice(self.niceness)
        if sys.platform == "linux":
            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)


class Supervisor:
    def __init__(self, log: Path) -> None:
        self.failures: dict[str, int] = {}
        self._log = RotatingFileHandler(log, maxBytes=_LOG_BYTES, backupCount=1, encoding="utf-8")
        self._tasks: dict[str, asyncio.Task[None]] = {}

    def start(self, program: Program) -> None:
        self._tasks[program.name] = asyncio.create_task(self._keep_running(program))

    async def stop(self, *names: str) -> None:
        """All that are left, if none is named."""
        tasks = [self._tasks.pop(name) for name in list(self._tasks) if name in names or not names]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _keep_running(self, program: Program) -> None:
        while True:
            started_s = time.monotonic()
            status = await self._run(program)
            failures = 1 if time.monotonic() - started_s > _STEADY_S else self.failures.get(program.name, 0) + 1
            self.failures[program.name] = failures
            print(f"{program.name} stopped with status {status}. Starting it again.", file=sys.stderr)
            await asyncio.sleep(min(0.25 * 2**failures, _MAX_PAUSE_S))

    async def _run(self, program: Program) -> int:
        reader, writer = os.pipe()
        with os.fdopen(writer, "wb") as output:
            # In a group of its own, so that Ctrl-C reaches only the supervisor, which stops them in order.
            # Not in a session of its own: Linux gives each of those an equal share, whatever its niceness.
            process = await asyncio.create_subprocess_exec(
                *program.command,
                env={**os.environ, **program.environment},
                stdin=asyncio.subprocess.DEVNULL,
                stdout=None if program.shows_output else output,
                stderr=output,
                process_group=0,
                preexec_fn=program.prepare,
            )
        await asyncio.get_running_loop().connect_read_pipe(lambda: _ToLog(self._log), os.fdopen(reader, "rb"))
        try:
            return await process.wait()
        finally:
            with suppress(ProcessLookupError, TimeoutError):
                process.terminate()
                await asyncio.wait_for(process.wait(), _STOP_WITHIN_S)
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)


class _ToLog(asyncio.Protocol):
    def __init__(self, log: logging.Handler) -> None:
        self._log = log

    def data_received(self, data: bytes) -> None:
        self._log.emit(logging.makeLogRecord({"msg": data.decode(errors="replace").removesuffix("\n")}))
