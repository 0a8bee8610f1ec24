"""Real NATS, Postgres and S3 servers on loopback, for tests and drills."""

import os
import re
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import httpx
import pytest

from eightcount.scoring.learned.networks import WEIGHTS
from eightcount_scoring.triton.repository import write_repository
from eightcount_scoring.triton.server import triton_command
from eightcount_service.nats_accounts import NatsAccounts
from eightcount_service.nats_server import find_nats_server
from eightcount_service.ports import free_ports

TOOLS = Path(__file__).parent.parent / ".tools"


def required(program, name):
    if program:
        return program
    if os.environ.get("CI"):
        pytest.fail(f"{name} is not installed")
    pytest.skip(f"{name} is not installed; .ci/run shows how to get it")


def wait_until(ready, what, within_s=90):
    deadline = time.monotonic() + within_s
    while not ready():
        assert time.monotonic() < deadline, f"{what} did not start"
        time.sleep(0.02)


def is_listening(port, host="127.0.0.1"):
    with socket.socket() as probe:
        return probe.connect_ex((host, port)) == 0


class NatsServer:
    def __init__(self, settings, **cluster):
        self.program = required(find_nats_server(), "nats-server")
        self.port = int(settings.nats_url.rpartition(":")[2])
        self.store = settings.folder / cluster.get("name", "nats")
        self.store.mkdir(parents=True, exist_ok=True)
        self.config = self.store / "server.conf"
        self.config.write_text(NatsAccounts(settings).server_config(self.store, f"127.0.0.1:{self.port}", **cluster))

    def start(self):
        self.process = subprocess.Popen([self.program, "-c", self.config, "-l", self.store / "log"])
        wait_until(lambda: is_listening(self.port), "NATS")

    def kill(self):
        self.process.kill()
        self.process.wait()


def postgres_programs():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    return Path(required(shutil.which("initdb") or (debian and debian[-1]), "Postgres")).resolve().parent


class PostgresServer:
    def __init__(self):
        self.programs = postgres_programs()
        [self.port] = free_ports(1)
        # Postgres refuses to run as root, and its own user cannot enter pytest's folders.
        self.user = "postgres" if os.geteuid() == 0 else None
        self.folder = Path(tempfile.mkdtemp(prefix="eightcount-postgres-"))
        if self.user:
            shutil.chown(self.folder, self.user)
        self._run("initdb", "-D", "data", "-A", "trust", "-U", "postgres", "-E", "UTF8", "--no-sync")

    def start(self):
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -k '' -c max_connections=300"
        self._run("pg_ctl", "-D", "data", "-l", "log", "-w", "-o", options, "start")

    def kill(self):
        self._run("pg_ctl", "-D", "data", "-m", "immediate", "stop")

    def remove(self):
        self.kill()
        shutil.rmtree(self.folder)

    def new_database(self):
        name = f"test_{secrets.token_hex(4)}"
        self._run("createdb", "-h", "127.0.0.1", "-p", str(self.port), "-U", "postgres", name)
        return f"postgresql://postgres@127.0.0.1:{self.port}/{name}"

    def dump(self, url):
        return self._run("pg_dump", url)

    def _run(self, program, *arguments):
        command = [self.programs / program, *arguments]
        return subprocess.run(command, cwd=self.folder, user=self.user, check=True, capture_output=True).stdout


class S3Server:
    """SeaweedFS. `environment` points a client at it."""

    def __init__(self, folder):
        program = required(shutil.which("weed") or shutil.which("weed", path=TOOLS / "s3/bin"), "SeaweedFS")
        parts = [f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
        ports = dict(zip(parts, free_ports(len(parts)), strict=True))
        self.url = f"http://127.0.0.1:{ports['s3.port']}"
        keys = {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": secrets.token_hex(16)}
        self.environment = keys | {"AWS_ENDPOINT_URL": self.url, "AWS_ALLOW_HTTP": "true", "AWS_REGION": "us-east-1"}
        options = ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3.port.iceberg=0", "-master.telemetry=false"]
        options += ["-master.volumeSizeLimitMB=64", "-volume.max=50", "-volume.minFreeSpace=0"]
        options += [f"-{part}={port}" for part, port in ports.items()]
        with (folder / "log").open("w") as log:
            command = [program, "server", "-s3", f"-dir={folder}", *options]
            self.process = subprocess.Popen(command, cwd=folder, env=os.environ | keys, stdout=log, stderr=log)
        wait_until(lambda: is_listening(ports["s3.port"]), "SeaweedFS")
        httpx.post(f"http://127.0.0.1:{ports['filer.port']}/buckets/eightcount/", timeout=30).raise_for_status()

    def new_url(self):
        return f"s3://eightcount/{secrets.token_hex(4)}"

    def kill(self):
        self.process.kill()
        self.process.wait()


def triton_venv():
    required((TOOLS / "triton/installed").exists(), "Triton")
    return TOOLS / "triton"


class TritonServer:
    """With the shipped networks, or those in `weights`."""

    def __init__(self, folder, weights=WEIGHTS):
        venv = triton_venv()
        self.port, self.metrics_port = free_ports(2)
        self.address, self.log = f"127.0.0.1:{self.port}", folder / "triton.log"
        self.command, self.environment = triton_command(venv, folder / "triton", self.port, self.metrics_port)
        write_repository(folder / "triton/models", weights=weights)

    def __enter__(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(self.command, env=os.environ | self.environment, stdout=log, stderr=log)
        wait_until(lambda: is_listening(self.metrics_port) or self.process.poll() is not None, "Triton")
        assert self.process.poll() is None, self.log.read_text()
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait()

    def counted(self, metric, model):
        page = httpx.get(f"http://127.0.0.1:{self.metrics_port}/metrics", trust_env=False).text
        return int(re.search(rf'^{metric}{{model="{model}".*}} (\d+)', page, re.MULTILINE)[1])
