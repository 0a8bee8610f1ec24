import time
import traceback
from itertools import islice
from threading import Thread

import numpy as np
import pytest

from eightcount.errors import BadInputError
from eightcount_edge.cameras import rtsp
from eightcount_edge.cameras.bank import CameraBank
from eightcount_edge.cameras.choose import choose_cameras
from eightcount_edge.cameras.rtsp import RtspCamera
from tests.edge.rtsp_server import RtspServer
from tests.edge.stand_ins import room, take_until


@pytest.fixture
def server():
    with RtspServer() as server:
        Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.sending.clear()
        server.shutdown()


def test_pictures_arrive_on_the_monotonic_clock(server):
    before_s = time.monotonic()
    frames = list(islice(RtspCamera(server.url()).frames(), 30))
    assert before_s < frames[-1].time_s <= time.monotonic()
    assert np.median(np.diff([frame.time_s for frame in frames])) == pytest.approx(1 / 30, abs=1e-3)
    assert np.abs(frames[-1].rgb() - room().astype(int)).mean() < 6


def test_a_reader_that_falls_behind_jumps_to_the_present(server):
    frames = RtspCamera(server.url()).frames()
    *_, before = islice(frames, 20)
    time.sleep(1.5)
    after = next(frames)
    assert after.time_s - before.time_s > 1
    assert np.abs(after.rgb() - room().astype(int)).mean() < 6


@pytest.mark.usefixtures("impatient")
def test_a_stream_that_goes_silent_is_named_and_connected_again(server, monkeypatch):
    monkeypatch.setattr(rtsp, "SILENT_S", 0.4)
    monkeypatch.setattr(rtsp, "OPENING_S", 2)
    with CameraBank([RtspCamera(server.url())]) as bank:
        take_until(bank, lambda camera: camera.fps)
        server.sending.clear()
        take_until(bank, lambda camera: camera.fault)
        assert "s3cret" not in repr(bank.statuses())
        server.sending.set()
        take_until(bank, lambda camera: camera.fps and camera.reopened)


@pytest.mark.parametrize(
    ("change", "words"),
    [({"password": "s3cret-typo"}, "refused the user name or password"), ({"path": "x?pwd=s3cret"}, "no stream at")],
)
def test_a_refusal_says_why_and_never_shows_the_password(server, capfd, change, words):
    with pytest.raises(BadInputError, match=words) as refusal:
        next(RtspCamera(server.url(**change)).frames())
    assert "s3cret" not in "".join([*traceback.format_exception(refusal.value), *capfd.readouterr()])


@pytest.mark.parametrize(
    "address",
    [
        "rtsp://admin:s3cret/word@127.0.0.1/live",
        "rtsp://admin:a@s3cret#b@127.0.0.1/live",
        "rtsp://admin:[s3cret@127.0.0.1/live",
        "rtsp:/admin:s3cret@127.0.0.1/live",
        "admin:s3cret@127.0.0.1/live",
        "http://admin:s3cret@127.0.0.1/live",
    ],
)
def test_a_malformed_address_is_refused_without_being_shown(address):
    with pytest.raises(BadInputError, match="not of the form") as refusal:
        choose_cameras([address])
    assert "s3cret" not in str(refusal.value)


def test_a_name_follows_the_stream_and_not_the_password():
    name = RtspCamera("rtsp://admin:one@127.0.0.1/live").name
    assert RtspCamera("RTSP://viewer:two@127.0.0.1:554/live").name == name
    assert RtspCamera("rtsp://admin:one@127.0.0.1/other").name != name
