import json
import socket
import struct
import time
from contextlib import ExitStack, contextmanager
from threading import Event, Thread
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from eightcount.capture.live import DancerPose
from eightcount.errors import BadInputError
from eightcount.motion.skeleton import Joint
from eightcount_cli.main import build_parser
from eightcount_edge import walk
from eightcount_edge.agent import Agent
from eightcount_edge.cameras.bank import CameraBank
from eightcount_edge.cameras.choose import cameras_of_rig
from eightcount_edge.unity.avatar import Avatar
from eightcount_edge.unity.client import Client
from eightcount_edge.unity.server import MAX_CLIENTS, MAX_MESSAGE_BYTES, serve_unity
from eightcount_edge.unity.wire import cameras_json
from tests.edge import studio

JOINTS_M = studio.hand_up()[0]
UNITY = np.array((-1, 1, 1))


def idle_agent():
    return SimpleNamespace(rig=studio.RIG, running_rig=studio.RIG, consumers=[], walk=None)


def pose(dancer_id=1, time_s=0.0, joints_m=JOINTS_M, claimed=False):
    return DancerPose(dancer_id, time_s, joints_m, np.isfinite(joints_m[:, 0]) * 1.0, claimed)


@contextmanager
def serving(agent, may_calibrate=True):
    """Yields a function that connects, and the client's UDP socket."""
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        udp.settimeout(30)
        with serve_unity(agent, "127.0.0.1", 0, udp.getsockname()[1], may_calibrate=may_calibrate) as port:
            yield lambda **options: connect(f"ws://127.0.0.1:{port}", proxy=None, **options), udp


def send(connection, request, data=""):
    kind, action = request.split("/")
    connection.send(json.dumps({"id": "a-guid", "type": kind, "action": action, "data": data}))


def ask(connection, request, data=""):
    send(connection, request, data)
    reply = json.loads(connection.recv(90))
    assert f"{reply['id']} {reply['type']}/{reply['action']}" == f"a-guid {request}"
    assert all(isinstance(reply[key], str) for key in ("status", "message", "data"))
    return reply


def xyz(fields):
    return np.array(list(fields.values()))


def test_it_is_off_and_on_loopback_unless_asked():
    arguments = build_parser().parse_args(["edge", "run"])
    assert (arguments.unity, arguments.unity_host) == (False, "127.0.0.1")


def test_poses_flow_between_start_and_end_on_the_clients_clock():
    agent = idle_agent()
    with serving(agent) as (connecting, udp), connecting() as connection:
        (consumer,) = agent.consumers
        before_s = time.monotonic()
        for request, data in (("capture/init", "config.json"), ("time/sync", "5000000"), ("test/connection", "")):
            assert ask(connection, request, data)["status"] == "success"
        after_s = time.monotonic()
        consumer([pose(joints_m=JOINTS_M + 1)])
        assert ask(connection, "capture/start")["status"] == "success"
        consumer([pose(time_s=after_s + 2)])
        assert ask(connection, "capture/end")["status"] == "success"
        consumer([pose(time_s=after_s + 3)])

        packet = udp.recv(1000)
        udp.setblocking(False)
        with pytest.raises(BlockingIOError):
            udp.recv(1000)
    skeleton, unix_ms, count, *coordinates = struct.unpack("<BqH99f", packet)
    assert (len(packet), skeleton, count) == (407, 1, 33)
    assert 5_002_000 <= unix_ms <= 5_002_001 + 1000 * (after_s - before_s)
    assert coordinates == pytest.approx(JOINTS_M.ravel(), abs=1e-6)


@pytest.mark.parametrize("origin", ["https://example.org", "http://127.0.0.1", "null"])
def test_a_web_page_cannot_connect(origin):
    with serving(idle_agent()) as (connecting, _), pytest.raises(InvalidStatus, match="403"), connecting(origin=origin):
        pass


def test_too_large_a_message_or_one_client_too_many_is_turned_away_and_the_rest_go_on():
    with serving(idle_agent()) as (connecting, _), ExitStack() as stack:
        clients = [stack.enter_context(connecting()) for _ in range(MAX_CLIENTS)]
        for client in clients:
            ask(client, "test/connection")
        with connecting() as extra, pytest.raises(ConnectionClosed, match="1013"):
            extra.recv(30)
        with pytest.raises(ConnectionClosed):
            ask(clients[0], "capture/init", "x" * MAX_MESSAGE_BYTES)
        assert ask(clients[1], "test/connection")["status"] == "success"


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(BadInputError, match="cannot be listened on"):
        serve_unity(idle_agent(), "127.0.0.1", taken.getsockname()[1], 1, may_calibrate=True).__enter__()


@pytest.mark.parametrize(
    ("request_", "data", "words"),
    [
        ("dance/now", "", "no such request"),
        ("time/sync", "nan", "not a possible value"),
        ("calibration/start", "tall", "not a possible value"),
        ("calibration/start", "0,1", "is not between"),
        ("calibration/trajectry", '{"transforms": [{"timestamp": 1}]}', "transforms.0.position"),
        ("calibration/init", "", "a take is being recorded"),
    ],
)
def test_a_bad_request_is_answered_with_the_cause(request_, data, words):
    with serving(idle_agent(), may_calibrate=False) as (connecting, _), connecting() as connection:
        reply = ask(connection, request_, data)
    assert reply["status"] == "failed"
    assert words in reply["message"]


@given(st.text() | st.binary() | st.dictionaries(st.sampled_from(["id", "type", "data"]), st.none()).map(json.dumps))
def test_any_message_gets_a_reply(message):
    assert json.loads(Client(idle_agent(), None, lambda: True).answer(message))["status"] == "failed"


def test_one_headset_calibrates_at_a_time_and_leaving_ends_its_walk():
    agent = idle_agent()
    with serving(agent) as (connecting, _), connecting() as second:
        with connecting() as first:
            send(first, "calibration/start", "1.6")
            while agent.walk is None:
                time.sleep(0.01)
            assert "another headset" in ask(second, "calibration/init")["message"]
        while ask(second, "calibration/init")["status"] != "initialized":
            time.sleep(0.01)
    assert (agent.walk, agent.rig) == (None, studio.RIG)


def test_a_camera_in_unitys_axes_looks_at_the_dancer_and_is_upright():
    for camera, true in zip(json.loads(cameras_json(studio.RIG))["cameras"], studio.RIG.cameras, strict=True):
        position_m, rotation = xyz(camera["position"]), Rotation.from_quat(xyz(camera["rotation"]))
        assert position_m == pytest.approx(true.centre_m * UNITY)
        assert position_m + rotation.apply((0, 0, 4.2)) == pytest.approx((0, 1, 0), abs=0.01)
        assert rotation.apply((0, 1, 0))[1] > 0.99


def test_the_avatar_is_the_claimed_dancer_and_never_one_of_a_crowd():
    avatar, other_m = Avatar(), JOINTS_M + 2
    assert avatar.follow([pose(1), pose(2, joints_m=other_m)]) is None
    assert avatar.follow([pose(1, 0.1)]) is None
    assert avatar.follow([pose(1, 0.2), pose(2, 0.2, other_m, claimed=True)])[1] == pytest.approx(other_m)
    assert avatar.follow([pose(1, 0.3, claimed=True)]) is None


def test_an_unseen_wrist_travels_with_the_body_instead_of_being_nan():
    avatar, moved_m = Avatar(), JOINTS_M + 1
    avatar.follow([pose()])
    moved_m[Joint.L_WRIST] = np.nan
    assert avatar.follow([pose(time_s=0.1, joints_m=moved_m)])[1] == pytest.approx(JOINTS_M + 1)


def test_calibrating_by_height_and_then_by_path_puts_the_rig_in_the_headsets_room(walk_films, monkeypatch):
    monkeypatch.setattr(walk, "LONGEST_S", studio.WALK_S - 2)
    rig, sources = cameras_of_rig(None, [str(walk_films)], loop=True)
    bank, stop, headset_origin_m = CameraBank(sources), Event(), np.array((2, 0, -1))
    with Agent(bank, rig) as agent, serving(agent) as (connecting, udp), connecting() as connection, bank:
        capture = Thread(target=agent.run, args=(stop.is_set,))
        capture.start()
        try:
            ask(connection, "time/sync", str(round(1000 * (time.monotonic() + 777))))
            assert ask(connection, "calibration/init")["status"] == "initialized"
            by_height = ask(connection, "calibration/start", "1,60")
            assert by_height["status"] == "finished", by_height
            # The walker set out facing the cameras, and in Unity a headset sets out facing +z.
            assert all(camera["position"]["z"] > 1 for camera in json.loads(by_height["data"])["cameras"])

            times_s = np.arange(0, studio.WALK_S, 1 / 72)
            heads_m = studio.walking(times_s)[:, [Joint.L_EYE, Joint.R_EYE]].mean(axis=1) - headset_origin_m
            stamps_ms = np.rint(1000 * (sources[0].playback.start_s + times_s + 777))
            transforms = [
                {"timestamp": int(stamp_ms), "position": dict(zip("xyz", head_m, strict=True))}
                for stamp_ms, head_m in zip(stamps_ms, heads_m, strict=True)
            ]
            by_path = ask(connection, "calibration/trajectry", json.dumps({"transforms": transforms}))
            assert by_path["status"] == "success", by_path
            ask(connection, "capture/start")
            joints_m = np.frombuffer(udp.recv(1000), "<f4", offset=11).reshape(33, 3)
        finally:
            stop.set()
            capture.join()
    places_m = np.array([xyz(camera["position"]) for camera in json.loads(by_path["data"])["cameras"]])
    assert places_m == pytest.approx((studio.RIG.centres_m - headset_origin_m) * UNITY, abs=0.25)
    assert joints_m[Joint.L_HIP] + headset_origin_m == pytest.approx((0, 0.8, 0), abs=1.2)
