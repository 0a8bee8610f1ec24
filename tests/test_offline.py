"""Nothing calls home, the libraries that we use included. Each test runs where there is no network but loopback."""

import ipaddress
import os
import re
import shutil
import subprocess
import sys

import pytest

from eightcount_service.nats_server import find_nats_server
from tests.servers import required, triton_venv

# Longer than ONNX Runtime takes to try its first upload.
LINGER_S = 12

SCORING = f"""
import sys, time
import numpy as np
from eightcount_cli.main import main
from tests.capture.test_video import film
from pathlib import Path
video, _ = film(Path(sys.argv[1], "take.mp4"), np.arange(150) / 30)
for options in ([], ["--pose", "mediapipe"]):
    assert not main(["score", str(video), str(video), "--report", f"{{video}}.html", *options])
time.sleep({LINGER_S})
"""
SERVING = f"""
import sys, time
from tests.test_up import next_link, running_up, signed_in, wait_until
with running_up(f"{{sys.argv[1]}}/data", "--demo", *sys.argv[2:]) as up:
    dancer = signed_in(*next_link(up))
    wait_until(lambda: dancer.get("/api/rigs").json()["rigs"][0]["online"], "the rig")
    wait_until(lambda: {{take["state"] for take in dancer.get("/api/takes").json()["takes"]}} == {{"reviewed"}}, "it")
    time.sleep({LINGER_S})
"""


def traces(folder, script, *arguments):
    """The other machines that it tried to reach, and what it left in the user's home."""
    log, home = folder / "calls", folder / "home"
    home.mkdir()
    command = [required(shutil.which("bwrap"), "Bubblewrap"), "--dev-bind", "/", "/", "--unshare-net"]
    command += [required(shutil.which("strace"), "strace"), "-f", "--seccomp-bpf", "-o", log]
    command += ["-e", "trace=connect,sendmmsg", sys.executable, "-c", script, folder, *arguments]
    # Libraries keep quiet where they see signs of CI, or have been told to by the process that runs the tests.
    subprocess.run(command, env={"PATH": os.environ["PATH"], "HOME": str(home)}, check=True, timeout=240)
    called = re.findall(r'sin6?_port=htons\((\d+)\).*?"(?:::ffff:)?([\da-f.:]+)"', log.read_text())
    # A name server may be on this machine too.
    outside = {(host, port) for port, host in called if port == "53" or not ipaddress.ip_address(host).is_loopback}
    return outside, [str(each.relative_to(home)) for each in home.rglob("*") if each.is_file()]


def test_an_attempt_is_seen(tmp_path):
    script = "import socket; socket.socket().connect_ex(('127.0.0.1', 53))"
    assert traces(tmp_path, script) == ({("127.0.0.1", "53")}, [])


def test_scoring_videos_calls_nobody(tmp_path):
    pytest.importorskip("mediapipe")
    assert traces(tmp_path, SCORING) == (set(), [])


@pytest.mark.parametrize("triton", [False, True])
def test_the_service_and_its_rig_call_nobody(tmp_path, triton):
    required(find_nats_server(), "nats-server")
    assert traces(tmp_path, SERVING, *(["--triton", triton_venv()] if triton else [])) == (set(), [])
