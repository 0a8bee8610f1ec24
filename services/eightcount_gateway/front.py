"""What every request passes through: its id, the sign-in check, errors, headers, the log and metrics."""

import logging
import time
from contextlib import AbstractContextManager, AsyncExitStack, nullcontext
from http import HTTPMethod, HTTPStatus

from prometheus_client import Histogram
from starlette.requests import ClientDisconnect, HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from eightcount_api.ids import is_id, new_id
from eightcount_gateway.door import Door
from eightcount_gateway.limits import Places
from eightcount_gateway.refusals import explain
from eightcount_service import metrics
from eightcount_service.logs import REQUEST_ID_HEADER, request_id
from eightcount_service.traces import Step, traced

REQUESTS_AT_ONCE = 50
# three.js reads a glTF's textures through blob: and data: URLs, and a phone plays back its own recording from a blob.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; manifest-src 'self'; worker-src 'self'; "
    "img-src 'self' blob: data:; media-src 'self' blob:; connect-src 'self' blob: data:; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
_HEADERS = {
    "content-security-policy": _POLICY,
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "permissions-policy": "camera=(self), microphone=(self), xr-spatial-tracking=(self), geolocation=()",
}
_STARTS = {"http.response.start": 0, "websocket.http.response.start": 0, "websocket.accept": 101}
_CLIENT_LEFT = 499
_SENT_AT_ONCE_BYTES = 64 * 1024
_PROBES = ("/healthz", "/readyz")

REQUEST_SECONDS = Histogram("eightcount_http_seconds", "Requests answered", ["method", "route", "status"])
log = logging.getLogger(__name__)


def needs_sign_in(path: str) -> bool:
    return f"{path}/".startswith("/api/")


def is_api(path: str) -> bool:
    return needs_sign_in(path) or path.startswith("/auth/")


class Front:
    """Leaves the Caller in `state.caller`, and in `state.until_sent` a stack that it unwinds after the reply."""

    def __init__(self, app: ASGIApp, door: Door, *, https: bool) -> None:
        self._app, self._door = app, door
        too_many = f"This sign-in has {REQUESTS_AT_ONCE} requests under way already. Wait for their answers."
        self._under_way = Places(REQUESTS_AT_ONCE, too_many)
        headers = _HEADERS | ({"strict-transport-security": "max-age=31536000"} if https else {})
        self._headers = [(name.encode(), value.encode()) for name, value in headers.items()]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        connection = HTTPConnection(scope)
        request_id.set(given if is_id(given := connection.headers.get(REQUEST_ID_HEADER, "")) else new_id())
        # A socket lasts for hours, and each of its messages is a request of its own.
        is_traced = scope["type"] == "http" and is_api(scope["path"])
        with traced("HTTP", "SERVER") if is_traced else nullcontext(Step("", "")) as step:
            await self._pass_on(connection, receive, send, step)

    async def _pass_on(self, connection: HTTPConnection, receive: Receive, send: Send, step: Step) -> None:
        scope, started_s, status = connection.scope, time.perf_counter(), 0

        async def answer(message: Message) -> None:
            nonlocal status
            if not status and message["type"] in _STARTS:
                status = _STARTS[message["type"]] or message["status"]
                message["headers"] = [*message.get("headers", ()), *self._headers_for(scope["path"])]
                # Here, so that a socket or a long download does not count as a slow answer.
                _record(scope, status, started_s, step)
            if len(message.get("body", b"")) > _SENT_AT_ONCE_BYTES and not message.get("more_body"):
                # uvicorn waits for a slow reader only before its next write.
                await send({**message, "more_body": True})
                message = {"type": message["type"]}
            await send(message)

        try:
            await self._admit(connection)
            async with AsyncExitStack() as connection.state.until_sent:
                connection.state.until_sent.enter_context(self._place_for(connection))
                await self._app(scope, receive, answer)
        except ClientDisconnect:
            if not status:
                _record(scope, _CLIENT_LEFT, started_s, step)
        except Exception as error:
            refusal = explain(error)
            # Once a reply has begun, all that is left is to cut it short.
            if not status:
                await refusal.response()(scope, receive, answer)

    async def _admit(self, connection: HTTPConnection) -> None:
        if needs_sign_in(connection.scope["path"]):
            connection.state.caller = await self._door.admit(connection)
        elif connection.scope["path"] != "/healthz":
            connection.state.caller = self._door.admit_public(connection)

    def _place_for(self, connection: HTTPConnection) -> AbstractContextManager[None]:
        """Replies that nobody reads would otherwise pile up in memory."""
        if connection.scope["type"] == "http" and needs_sign_in(connection.scope["path"]):
            return self._under_way.taking(connection.state.caller.sign_in_id)
        return nullcontext()

    def _headers_for(self, path: str) -> list[tuple[bytes, bytes]]:
        caching = b"no-store" if is_api(path) else b"no-cache"
        return [*self._headers, (b"cache-control", caching), (REQUEST_ID_HEADER.encode(), request_id.get().encode())]


def _record(scope: Scope, status: int, started_s: float, step: Step) -> None:
    """By the route's template: the path itself holds members' ids."""
    seconds, route = time.perf_counter() - started_s, getattr(scope.get("route"), "path", "other")
    method = given if (given := scope.get("method", "GET")) in HTTPMethod.__members__ else "other"
    REQUEST_SECONDS.labels(method, route, status).observe(seconds)
    step.name, step.failed = f"{method} {route}", status >= HTTPStatus.INTERNAL_SERVER_ERROR
    step.attributes |= {"http.request.method": method, "http.route": route, "http.response.status_code": status}
    if is_api(scope["path"]):
        metrics.AVAILABILITY.count(good=not step.failed)
        if method == "GET" and not step.failed:
            metrics.LATENCY.count(good=seconds <= metrics.QUICK_READ_S)
    level = logging.DEBUG if route in _PROBES else logging.INFO
    log.log(
        level, "Answered", extra={"method": method, "route": route, "status": status, "ms": round(1e3 * seconds, 1)}
    )
