"""nats-py's client, made to survive what NATS lets a rig send.

NATS passes on any bytes in a subject or a header. nats-py stops reading at some, and takes others for the server's own
words. JetStream would deliver such a message again and again, and so one rig could stop every studio's takes.
"""

import asyncio
import re
from typing import Any, cast

from nats.aio.client import Client
from nats.protocol import parser

# Its own patterns also split a subject at a form feed or a carriage return, which the server does not.
_ARGUMENTS = rb" +([^ \n]+) +(\d+) +(([^ \n]+) +)?"
parser.MSG_RE = re.compile(rb"\AMSG" + _ARGUMENTS + rb"(\d+)\r\n")
parser.HMSG_RE = re.compile(rb"\AHMSG" + _ARGUMENTS + rb"(\d+) +(\d+)\r\n")
_PRINTABLE = bytes(byte if 32 < byte < 127 else ord("?") for byte in range(256))


class WaryClient(Client):
    def __init__(self, rest_s: float = 0) -> None:
        super().__init__()
        self._rest_s, self._resting = rest_s, False

    async def _process_msg(self, sid: int, subject: bytes, reply: bytes, data: bytes, headers: bytes) -> None:
        if self._rest_s and not self._resting:
            self._rest()
        # Nothing on a rig's subjects has a header that we read.
        headers = b"" if headers and b".rig." in subject else headers
        await super()._process_msg(sid, subject.translate(_PRINTABLE), reply.translate(_PRINTABLE), data, headers)

    def _rest(self) -> None:
        """Leaves the socket unread for a moment."""
        transport = cast(Any, self._transport)._io_writer.transport

        def wake() -> None:
            self._resting = False
            if not transport.is_closing():
                transport.resume_reading()

        if not transport.is_closing():
            self._resting = True
            transport.pause_reading()
            asyncio.get_running_loop().call_later(self._rest_s, wake)

    async def _process_headers(self, headers: bytes) -> dict[str, str] | None:
        try:
            return await super()._process_headers(headers)
        except (IndexError, UnicodeDecodeError):
            return None
