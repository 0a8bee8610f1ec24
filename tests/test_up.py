"""`eightcount up` as a user runs it."""

import re
import signal
import ssl
import subprocess
import sys
from contextlib import contextmanager

import httpx
import psutil
import pytest

from eightcount_service.nats_server import find_nats_server
from eightcount_service.ports import free_ports
from tests.servers import required, wait_until

EIGHTCOUNT = [sys.executable, "-m", "eightcount_cli"]


@contextmanager
def running_up(folder, *options, port=None):
    required(find_nats_server(), "nats-server")
    command = [*EIGHTCOUNT, "up", "--data", folder, "--port", str(port or free_ports(1)[0]), *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def next_link(process):
    """The address and the token of the next sign-in link that it prints."""
    return next(found for line in process.stdout if (found := re.search(r"(http\S+)/#sign-in=(\S+)", line))).groups()


def signed_in(url, token, **options):
    client = httpx.Client(base_url=url, trust_env=False, timeout=30, **options)
    client.headers["authorization"] = f"Bearer {client.post('/auth/link', json={'token': token}).json()['token']}"
    return client


def test_the_demo_starts_with_no_set_up_mends_itself_stops_cleanly_and_keeps_its_data(tmp_path):
    folder, [port] = tmp_path / "a földer with 100%", free_ports(1)
    with running_up(folder, "--demo", port=port) as up:
        dancer = signed_in(*next_link(up))
        assert dancer.get("/api/me").json()["demo"]
        assert len(dancer.get("/api/lessons").json()["lessons"]) == 2
        wait_until(lambda: {take["state"] for take in dancer.get("/api/takes").json()["takes"]} == {"reviewed"}, "it")
        wait_until(lambda: dancer.get("/api/rigs").json()["rigs"][0]["online"], "the rig")
        takes = dancer.get("/api/takes").json()

        children = psutil.Process(up.pid).children()
        listening = [each for child in children for each in child.net_connections() if each.status == "LISTEN"]
        assert {each.laddr.ip.removeprefix("::ffff:") for each in listening} == {"127.0.0.1"}
        [progress] = [child for child in children if child.cmdline()[-1] == "progress"]
        pages = [f"http://127.0.0.1:{progress.environ()['EIGHTCOUNT_METRICS_PORT']}/metrics"]
        assert 'eightcount_rpc_seconds_count{code="OK",method="ListTakes"' in httpx.get(*pages, trust_env=False).text
        progress.kill()
        wait_until(lambda: dancer.get("/api/takes").json() == takes, "progress")

        second = subprocess.run([*EIGHTCOUNT, "up", "--data", folder], capture_output=True, text=True, check=False)
        assert (second.returncode, "another `eightcount up`" in second.stderr) == (2, True)
        children = psutil.Process(up.pid).children()
        up.send_signal(signal.SIGINT)
        assert up.wait(60) == 0
        assert not [child for child in children if child.is_running()]

    with running_up(folder, "--demo", port=port) as up:
        next_link(up)
        assert dancer.get("/api/takes").json() == takes
        children = psutil.Process(up.pid).children()
        up.kill()
        if sys.platform == "linux":
            wait_until(lambda: all(map(has_ended, children)), "the end")


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_on_a_lan_the_web_and_nats_are_encrypted_and_the_operator_can_set_up_a_studio(tmp_path):
    with running_up(tmp_path / "data", "--lan", "127.0.0.1") as up:
        url, token = next_link(up)
        authority = tmp_path / "data/authority.crt"
        trust = ssl.create_default_context(cafile=authority)
        trust.verify_flags |= ssl.VERIFY_X509_STRICT
        with pytest.raises(httpx.ConnectError):
            httpx.get(f"{url}/readyz", trust_env=False)
        operator = signed_in(url, token, verify=trust)
        owner = {"name": "Studio", "owner_name": "Owner", "owner_email": "owner@example.org"}
        invitation = operator.post("/api/operator/studios", json=owner).json()["invitation_url"]
        accepting = {"token": invitation.partition("=")[2], "password": "a long password for a test"}
        owner = httpx.Client(base_url=url, verify=trust, trust_env=False, timeout=30)
        owner.headers["authorization"] = f"Bearer {owner.post('/auth/password', json=accepting).json()['token']}"
        code = owner.post("/api/rigs", json={"name": "Rig"}).json()["code"]

        state = ["--state", tmp_path / "rig"]
        subprocess.run([*EIGHTCOUNT, "edge", "pair", url, code, "--ca", authority, *state], check=True)
        assert '"nats_url":"tls://' in (tmp_path / "rig/pairing.json").read_text()
        with subprocess.Popen([*EIGHTCOUNT, "edge", "connect", "--simulated", *state]) as rig:
            try:
                wait_until(lambda: owner.get("/api/rigs").json()["rigs"][0]["online"], "the rig")
            finally:
                rig.terminate()
        token = subprocess.check_output([*EIGHTCOUNT, "operator", "token", "--data", tmp_path / "data"], text=True)
        parked = operator.get("/api/operator/parked", headers={"authorization": f"Bearer {token.strip()}"})
        assert parked.json() == {"messages": [], "total": 0}
