"""The sockets."""

import socket
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from threading import Lock, Thread

from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode
from websockets.protocol import State
from websockets.sync.server import ServerConnection, serve

from eightcount.capture.live import DancerPose
from eightcount.errors import BadInputError
from eightcount_edge.agent import Agent
from eightcount_edge.unity.avatar import Avatar
from eightcount_edge.unity.client import Client
from eightcount_edge.unity.wire import pose_packet

MAX_CLIENTS = 4
MAX_MESSAGE_BYTES = 4 * 2**20  # the headset's path for the longest walk, at 120 Hz, is about 2 MB


@contextmanager
def serve_unity(agent: Agent, host: str, port: int, pose_port: int, *, may_calibrate: bool) -> Iterator[int]:
    """Yields the WebSocket's port. Poses go to `pose_port` of each client's own address, and nowhere else."""
    with ExitStack() as stack:
        sender = stack.enter_context(socket.socket(socket.AF_INET, socket.SOCK_DGRAM))
        hub = _Hub(agent, sender, pose_port, may_calibrate=may_calibrate)
        try:
            sender.bind((host, 0))
            # Every browser names the page's origin, and the Unity client names none.
            server = serve(
                hub.talk,
                host,
                port,
                origins=[None],
                compression=None,
                max_size=MAX_MESSAGE_BYTES,
                max_queue=2,
                open_timeout=2,
                close_timeout=1,
            )
        except (OSError, TypeError) as error:  # the second for a name that cannot be encoded
            remedy = "Give an IPv4 address of this computer, and a free port"
            raise BadInputError(f"{host}:{port}", f"it cannot be listened on ({error})", remedy) from error
        sender.setblocking(False)
        Thread(target=server.serve_forever, name="unity").start()
        stack.enter_context(server)
        agent.consumers.append(hub.send)
        stack.callback(agent.consumers.remove, hub.send)
        yield server.socket.getsockname()[1]


class _Hub:
    def __init__(self, agent: Agent, sender: socket.socket, pose_port: int, *, may_calibrate: bool) -> None:
        self._agent, self._sender, self._pose_port = agent, sender, pose_port
        self._calibrating = Lock() if may_calibrate else None
        self._hosts: dict[Client, str] = {}
        self._avatar, self._rig = Avatar(), agent.rig

    def talk(self, connection: ServerConnection) -> None:
        client = Client(self._agent, self._calibrating, lambda: connection.state is State.OPEN)
        self._hosts[client] = connection.remote_address[0]
        try:
            if len(self._hosts) > MAX_CLIENTS:
                connection.close(CloseCode.TRY_AGAIN_LATER, f"{MAX_CLIENTS} clients are connected already")
                return
            with suppress(ConnectionClosed):
                for message in connection:
                    connection.send(client.answer(message))
        finally:
            del self._hosts[client]

    def send(self, poses: Sequence[DancerPose]) -> None:
        if self._agent.running_rig is not self._agent.rig:
            return
        if self._rig is not self._agent.running_rig:
            # A new calibration numbers the dancers afresh, and may move the clock.
            self._avatar, self._rig = Avatar(), self._agent.running_rig
        if shown := self._avatar.follow(poses):
            time_s, joints_m = shown
            for client, host in self._hosts.copy().items():
                # A pose that cannot leave at once is out of date.
                with suppress(OSError):
                    if client.wants_poses:
                        packet = pose_packet(time_s + client.clock_offset_s, joints_m)
                        self._sender.sendto(packet, (host, self._pose_port))
