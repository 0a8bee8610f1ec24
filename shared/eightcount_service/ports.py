"""Ports for running everything on one machine."""

import random
import socket
from contextlib import ExitStack, suppress

# Below those that systems hand to outgoing connections, one of which might take a restarting service's port.
_PORTS = range(20_000, 32_000)


def free_ports(count: int) -> list[int]:
    ports: list[int] = []
    with ExitStack() as held:
        while len(ports) < count:
            with suppress(OSError):
                port = random.SystemRandom().choice(_PORTS)
                held.enter_context(socket.create_server(("127.0.0.1", port)))
                ports.append(port)
    return ports
