"""Answers a REST request by making its route's call."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any
from weakref import WeakValueDictionary

from fastapi import Request, Response
from google.protobuf.empty_pb2 import Empty
from google.protobuf.message import Message

from eightcount_api.v1.common_pb2 import Download, File
from eightcount_api.v1.sign_ins_pb2 import SignedIn
from eightcount_gateway.door import Door
from eightcount_gateway.encoding import encode
from eightcount_gateway.files import Uploads, send_download, send_file
from eightcount_gateway.routes import Route
from eightcount_gateway.witness import Witness
from eightcount_service.identity import Caller
from eightcount_service.runtime import Runtime

SLOW_CALLS_AT_ONCE = 4


class Rest:
    def __init__(self, runtime: Runtime, door: Door) -> None:
        self._runtime, self._door, self._uploads = runtime, door, Uploads(runtime.blobs)
        self._witness = Witness(runtime.peers)
        self._slow_places = WeakValueDictionary[str, asyncio.Semaphore]()

    def endpoint(self, route: Route) -> Callable[[Request], Awaitable[Response]]:
        async def answer(request: Request) -> Response:
            return await self._answer(route, request, request.state.caller)

        return answer

    async def _answer(self, route: Route, request: Request, caller: Caller) -> Response:
        # The service checks again. This spares reading a body that is of no use.
        caller.check(route.call.rule)
        if route.is_slow:
            # The rest wait with their bodies unread, and before their deadlines start.
            places = self._slow_places.setdefault(caller.sign_in_id, asyncio.Semaphore(SLOW_CALLS_AT_ONCE))
            await request.state.until_sent.enter_async_context(places)
        message = await route.message_of(request)

        async def ask() -> Any:
            return await self._witness.call(route, message, caller)

        if route.takes_file:
            return await self._uploads.store(request, caller, ask)
        reply = await ask()
        if isinstance(reply, Empty):
            return Response(status_code=204)
        if isinstance(reply, Download):
            return await send_download(request, reply, self._runtime.blobs)
        if isinstance(reply, File):
            return send_file(reply)
        if route.gives_picture:
            return Response(reply.jpeg, media_type="image/jpeg")
        response = Response(encode(reply), media_type="application/json")
        if signed_in := _sign_in_of(reply):
            self._door.set_cookie(response, signed_in, request)
        return response


def _sign_in_of(reply: Message) -> SignedIn | None:
    parts = (reply, *(value for _, value in reply.ListFields()))
    return next((part for part in parts if isinstance(part, SignedIn) and part.token), None)
