"""The REST routes that the calls in proto/ name, and how a request becomes a call's message."""

import asyncio
import re
from collections.abc import AsyncIterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message
from pydantic import TypeAdapter
from starlette.requests import Request

from eightcount_api.catalog import Call, calls, field_rule
from eightcount_api.v1.common_pb2 import UploadSlot
from eightcount_gateway.refusals import HttpError
from eightcount_gateway.shapes import request_shape

MAX_JSON_BYTES = 256 * 1024
# A body may pause this long, and must average this rate beyond it.
STALL_S = 30.0
_SLOWEST_BYTES_PER_S = 10_000


@dataclass(frozen=True, eq=False)
class Route:
    call: Call
    method: str
    path: str

    @property
    def takes_file(self) -> bool:
        return self.call.response is UploadSlot

    @property
    def gives_picture(self) -> bool:
        return self.call.response.DESCRIPTOR.name == "Picture"

    @property
    def is_slow(self) -> bool:
        """These are also the calls with large bodies and replies."""
        return bool(self.call.rule.deadline_s)

    @cached_property
    def path_names(self) -> list[str]:
        return re.findall(r"{(\w+)}", self.path)

    @cached_property
    def body_fields(self) -> list[FieldDescriptor]:
        has_json = self.method not in ("GET", "DELETE") and not self.takes_file
        return [field for field in self._fields if has_json and field.name not in self.path_names]

    @cached_property
    def parameters(self) -> TypeAdapter[dict[str, Any]]:
        """Those of the path and of the query."""
        fields = [field for field in self._fields if field not in self.body_fields]
        return TypeAdapter(request_shape(f"{self.call.name}Parameters", fields))

    @cached_property
    def body(self) -> TypeAdapter[dict[str, Any]]:
        return TypeAdapter(request_shape(f"{self.call.name}Body", self.body_fields))

    @cached_property
    def max_json_bytes(self) -> int:
        """A small file may come in a field, as base64."""
        files = [field for field in self.body_fields if field.type == field.TYPE_BYTES]
        return MAX_JSON_BYTES + sum(field_rule(field).max_length * 4 // 3 for field in files)

    @property
    def _fields(self) -> Any:
        return self.call.request.DESCRIPTOR.fields

    async def message_of(self, request: Request) -> Message:
        query, lists = request.query_params, [field.name for field in self._fields if field.is_repeated]
        given = {name: query.getlist(name) if name in lists else query[name] for name in query}
        values = self.parameters.validate_python(given | request.path_params)
        if not self.takes_file:
            body = b"".join([piece async for piece in body_of(request, self.max_json_bytes)])
            # Base64 has none of these. A file's worth of small items would hold up live poses while they are parsed.
            if sum(map(body.count, (b",", b"[", b"{"))) > MAX_JSON_BYTES:
                raise too_large(MAX_JSON_BYTES)
            values |= self.body.validate_json(body or b"{}", strict=True)
        return self.call.request(**values)


@cache
def routes() -> list[Route]:
    """In the order to try them: /members/me before /members/{member_id}."""
    found = [Route(call, *call.rule.route.split()) for call in calls().values() if call.rule.route]
    return sorted(found, key=lambda route: (route.path.replace("{", "~"), route.method))


async def body_of(request: Request, max_bytes: int) -> AsyncIterator[bytes]:
    if int(request.headers.get("content-length", 0)) > max_bytes:
        raise too_large(max_bytes)
    pieces, received, clock = request.stream(), 0, asyncio.get_running_loop().time
    started_s = clock()
    while True:
        try:
            async with asyncio.timeout_at(STALL_S + min(clock(), started_s + received / _SLOWEST_BYTES_PER_S)):
                piece = await anext(pieces, None)
        except TimeoutError:
            detail = "The request stopped arriving. Check your connection, and send it again."
            raise HttpError(408, detail, headers={"connection": "close"}) from None
        if piece is None:
            return
        if (received := received + len(piece)) > max_bytes:
            raise too_large(max_bytes)
        yield piece


def too_large(max_bytes: int) -> HttpError:
    return HttpError(413, f"That is over the limit of {_size_text(max_bytes)}. Send something smaller.")


def _size_text(size: int) -> str:
    return f"{size / 2**20:,.0f} MB" if size >= 2**20 else f"{size / 1024:,.0f} kB"
