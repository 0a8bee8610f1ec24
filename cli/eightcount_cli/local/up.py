"""Starts NATS and every service, says where they are, and stops them in order."""

import asyncio
import json
import os
import signal
import socket
import ssl
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx

from eightcount.errors import BadInputError
from eightcount_api.catalog import SERVICES
from eightcount_cli.local.home import Home, Lasting
from eightcount_cli.local.lan import Lan
from eightcount_cli.local.supervisor import Program, Supervisor
from eightcount_service.nats_accounts import NatsAccounts
from eightcount_service.nats_server import find_nats_server
from eightcount_service.ports import free_ports
from eightcount_service.settings import Settings

LOOPBACK, EVERYWHERE = "127.0.0.1", "0.0.0.0"
# Relaying poses comes before live scores, and those before tracking a video.
_NICENESS = {"gateway": 0, "scoring": 2, "video": 15}
_USUAL_NICENESS = 5
_FAILURES_AT_START = 3
_SLOW_START_S = 30


@dataclass(frozen=True, slots=True)
class Options:
    port: int
    demo: bool
    lan: Lan | None
    triton: Path | None  # the virtual environment that holds its server


async def run_everything(home: Home, lasting: Lasting, options: Options) -> None:
    task = asyncio.current_task()
    assert task
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, lambda: task.cancelling() or task.cancel())
    supervisor = Supervisor(home.log)
    try:
        with suppress(asyncio.CancelledError):
            for program in _programs(home, lasting, options):
                supervisor.start(program)
            await _until_ready(home, supervisor, options)
            await _welcome(home, supervisor, options)
            await asyncio.Event().wait()
    finally:
        await supervisor.stop("demo", *SERVICES)
        await supervisor.stop()


def _programs(home: Home, lasting: Lasting, options: Options) -> list[Program]:
    lan, host = options.lan, EVERYWHERE if options.lan else LOOPBACK
    _check_free(host, options.port, "Stop what is using it, or give another with --port")
    _check_free(host, lasting.nats_port, "Stop what is using it: paired rigs expect NATS there")
    # The web port and NATS's are still free, and so may be among these.
    ports = iter(set(free_ports(2 * len(SERVICES) + 4)) - {options.port, lasting.nats_port})
    own = {name: {"grpc_port": next(ports), "metrics_port": next(ports)} for name in SERVICES}
    shared: dict[str, Any] = {
        **lasting.secrets(),
        "folder": home.folder,
        "nats_url": f"{'tls' if lan else 'nats'}://{LOOPBACK}:{lasting.nats_port}",
        "peers": {name: f"{LOOPBACK}:{each['grpc_port']}" for name, each in own.items()},
        "http_host": host,
        "http_port": options.port,
        "public_url": f"https://{lan.address}:{options.port}" if lan else f"http://{LOOPBACK}:{options.port}",
    }
    if lan:
        shared |= {"tls_certificate": lan.certificate, "nats_ca_file": lan.authority}
        shared["rig_nats_url"] = f"tls://{lan.address}:{lasting.nats_port}"
    programs = [_nats(Settings(**shared), f"{host}:{lasting.nats_port}")]
    if options.triton:
        from eightcount_scoring.triton.server import triton_command

        port = next(ports)
        shared["triton_address"] = f"{LOOPBACK}:{port}"
        command, environment = triton_command(options.triton, home.folder / "triton", port, next(ports))
        programs.append(Program("triton", command, environment, _NICENESS["scoring"]))
    stores = {name: os.environ.get(f"EIGHTCOUNT_{name.upper()}") for name in ("database_url", "blob_url", "backup_url")}
    home.publish(shared | stores)
    for name in SERVICES:
        niceness = _NICENESS.get(name, _USUAL_NICENESS)
        programs.append(Program(name, _eightcount("serve", name), _variables(shared | own[name]), niceness))
    return programs


def _nats(settings: Settings, listen: str) -> Program:
    if (server := find_nats_server()) is None:
        raise BadInputError("nats-server", "it is not on PATH", "Install it with apt or Homebrew, by that name")
    config = settings.folder / "nats.conf"
    text = NatsAccounts(settings).server_config(
        settings.folder / "nats", listen, tls_certificate=settings.tls_certificate
    )
    config.write_text(text, encoding="utf-8")
    # One thread is plenty here, and Go's idle ones spin.
    return Program("nats", [server, "--config", config], {"GOMAXPROCS": "1"})


def _eightcount(*arguments: str | Path) -> list[str | Path]:
    # -P keeps a file in the current folder from standing in for a module.
    return [sys.executable, "-P", "-m", "eightcount_cli", *arguments]


def _variables(settings: dict[str, Any]) -> dict[str, str]:
    return {
        f"EIGHTCOUNT_{name.upper()}": json.dumps(value) if isinstance(value, dict) else str(value)
        for name, value in settings.items()
    }


def _check_free(host: str, port: int, remedy: str) -> None:
    try:
        socket.create_server((host, port)).close()
    except OSError as error:
        raise BadInputError(f"port {port}", "it is in use, or not allowed", remedy) from error


async def _until_ready(home: Home, supervisor: Supervisor, options: Options) -> None:
    url = f"{'https' if options.lan else 'http'}://{LOOPBACK}:{options.port}/readyz"
    trust = ssl.create_default_context(cafile=options.lan.authority) if options.lan else False
    slow = f"Still starting. {home.log} says what it is waiting for."
    notice = asyncio.get_running_loop().call_later(_SLOW_START_S, lambda: print(slow, file=sys.stderr))
    async with httpx.AsyncClient(verify=trust, trust_env=False) as client:
        while True:
            with suppress(httpx.TransportError):
                if (await client.get(url)).is_success:
                    return notice.cancel()
            for name, failures in supervisor.failures.items():
                if failures >= _FAILURES_AT_START:
                    raise BadInputError(name, "it stops as soon as it starts", f"See why in {home.log}")
            await asyncio.sleep(0.2)


async def _welcome(home: Home, supervisor: Supervisor, options: Options) -> None:
    print(f"Eightcount is ready at {home.settings().public_url}. Ctrl-C stops it.")
    print(f"Its data and its log are in {home.folder}.")
    if options.lan:
        print(f"Browsers will warn about its certificate, unless they trust {options.lan.authority}.")
        print("Give rigs the same file with --ca.")
    if options.demo:
        print("Preparing the demo studio, whose dancers, takes and rig are all synthetic...", flush=True)
        command: list[str | Path] = [sys.executable, "-P", "-m", "eightcount_cli.local.demo", home.folder]
        supervisor.start(Program("demo", command, shows_output=True))
    else:
        print(
            "Open this link to create a studio, as the operator. `eightcount operator link` makes another.", flush=True
        )
        await (await asyncio.create_subprocess_exec(*_eightcount("operator", "link", "--data", home.folder))).wait()
