"""A real `eightcount up`: how soon it is ready, and what its processes use."""

import os
import re
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx
import psutil

from eightcount_service.ports import free_ports
from tests.servers import PostgresServer

_GIVE_UP_S = 120
_IDLE_CORES, _IDLE_FOR_S = 0.15, 3.0


@dataclass(frozen=True, slots=True)
class System:
    process: psutil.Popen
    url: str
    ready_s: float
    postgres: psutil.Process | None
    database_url: str | None

    def wait_until_idle(self) -> None:
        """Until it has printed a sign-in link, and done what it does after that."""
        next(line for line in self.process.stdout if "#sign-in=" in line)
        self.wait_until_quiet()

    def wait_until_quiet(self) -> None:
        for _ in range(round(_GIVE_UP_S / _IDLE_FOR_S)):
            before = self.cpu_s()
            time.sleep(_IDLE_FOR_S)
            if (self.cpu_s() - before).total() < _IDLE_CORES * _IDLE_FOR_S:
                return
        raise TimeoutError("eightcount up never became idle")

    def cpu_s(self) -> Counter[str]:
        """With that of children that have ended, such as Postgres's for each connection."""
        return self._by_name(lambda each: sum(each.cpu_times()[:4]))

    def peak_memory_mb(self) -> Counter[str]:
        """The most RSS that each has had. Postgres's processes each count what they share."""
        return self._by_name(lambda each: _status_mb(each, "VmHWM"))

    def forget_peaks(self) -> None:
        for child in self.process.children(recursive=True):
            Path(f"/proc/{child.pid}/clear_refs").write_text("5", encoding="ascii")

    def memory_mb(self, kind: str) -> Counter[str]:
        """RSS counts a shared library in every process that uses it. PSS shares it out, and needs Linux."""
        read = psutil.Process.memory_info if kind == "rss" else psutil.Process.memory_full_info
        return self._by_name(lambda each: getattr(read(each), kind) / 1e6)

    def allocated_mb(self) -> Counter[str]:
        """RSS without the pages of files, which the kernel takes back when they are idle, hiding growth."""
        return self._by_name(lambda each: _status_mb(each, "RssAnon|VmSwap"))

    def _by_name(self, amount: Callable[[psutil.Process], float]) -> Counter[str]:
        amounts = Counter({"up": amount(self.process)})
        for child in filter(None, [*self.process.children(), self.postgres]):
            with suppress(psutil.NoSuchProcess):
                amounts[_name(child)] += sum(map(amount, [child, *child.children(recursive=True)]))
        return amounts


@contextmanager
def running(folder: Path, *options: str, postgres: PostgresServer | None = None) -> Iterator[System]:
    database_url = postgres and postgres.new_database()
    server = postgres and psutil.Process(int((postgres.folder / "data/postmaster.pid").read_text().split()[0]))
    environment = os.environ | ({"EIGHTCOUNT_DATABASE_URL": database_url} if database_url else {})
    [port], began_s = free_ports(1), time.monotonic()
    url = f"http://127.0.0.1:{port}"
    command = [sys.executable, "-m", "eightcount_cli", "up", "--data", folder, "--port", str(port), *options]
    process = psutil.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)
    try:
        with httpx.Client(verify=False, trust_env=False) as client:
            while not _is_ready(client, url):
                if process.poll() is not None or time.monotonic() - began_s > _GIVE_UP_S:
                    raise SystemExit("eightcount up did not start")
                time.sleep(0.1)
        yield System(process, url, time.monotonic() - began_s, server, database_url)
    finally:
        if process.poll() is None:
            process.terminate()
        process.communicate()


def _is_ready(client: httpx.Client, url: str) -> bool:
    with suppress(httpx.TransportError):
        return client.get(f"{url}/readyz").is_success
    return False


def _status_mb(process: psutil.Process, fields: str) -> float:
    with suppress(FileNotFoundError):
        status = Path(f"/proc/{process.pid}/status").read_text()
        return sum(map(int, re.findall(rf"(?:{fields}):\s+(\d+) kB", status))) * 1024 / 1e6
    return 0


def _name(process: psutil.Process) -> str:
    command = process.cmdline()
    if "serve" in command:
        return command[-1]
    return "demo" if "eightcount_cli.local.demo" in command else process.name()
