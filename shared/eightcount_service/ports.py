"""Ports for running everything on one machine."""

import random
import socket
from contextlib import suppress

# Below those that systems hand to outgoing connections, one of which might take a restarting service's port.
_PORTS = range(20_000, 32_000)


def free_ports(count: int) -> list[int]:
    """For a minute or so, no other call gets them, in any process. Their servers must set SO_REUSEADDR."""
    ports: list[int] = []
    while len(ports) < count:
        port = random.SystemRandom().choice(_PORTS)
        with suppress(OSError):
            _reserve(port)
            ports.append(port)
    return ports


def _reserve(port: int) -> None:
    """Leaves it in TIME_WAIT, where a plain bind such as this one fails."""
    with socket.socket() as server:
        server.bind(("127.0.0.1", port))
        server.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        server.listen()
        with socket.create_connection(server.getsockname()):
            server.accept()[0].close()
