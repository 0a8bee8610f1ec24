"""Both ends of a gRPC call: identity, limits, deadlines, errors and metrics."""

import logging
import re
import time
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar, cast

import grpc
from google.protobuf.message import Message
from prometheus_client import Histogram

from eightcount.formats import NewerFormatError
from eightcount_api import errors
from eightcount_api.catalog import SERVICES, Call, calls
from eightcount_api.ids import is_id, new_id
from eightcount_api.validation import parse
from eightcount_service.identity import Caller
from eightcount_service.logs import REQUEST_ID_HEADER, request_id
from eightcount_service.settings import Settings
from eightcount_service.traces import PARENT_HEADER, Step, traced

IDENTITY_HEADER = "x-identity"
# Requests keep to gRPC's own limit. The replay of the longest take does not.
_MAX_REQUEST_BYTES, _MAX_REPLY_BYTES = 4 * 2**20, 64 * 2**20
# A refusal travels in a header, where a byte may take three and gRPC starts dropping calls at 8 KiB.
_MAX_REFUSAL_BYTES = 2000
_PING_MS = 10_000
CHANNEL_OPTIONS = (
    ("grpc.max_receive_message_length", _MAX_REPLY_BYTES),
    ("grpc.lb_policy_name", "round_robin"),
    # By default, gRPC waits up to two minutes before it tries a restarted service again.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    # By default 30 s, in which a rolling restart can replace every address that it knows.
    ("grpc.dns_min_time_between_resolutions_ms", 500),
    ("grpc.enable_http_proxy", 0),
    # By default it never pings, and so keeps calling a machine that has died until TCP gives up.
    ("grpc.keepalive_time_ms", _PING_MS),
    ("grpc.keepalive_timeout_ms", _PING_MS),
    ("grpc.http2.ping_timeout_ms", _PING_MS),
    ("grpc.http2.max_pings_without_data", 0),
)
# By default, the third of those pings during one slow call would end its connection.
SERVER_OPTIONS = (("grpc.http2.max_ping_strikes", 0),)
_CODES: dict[type[errors.RefusalError], grpc.StatusCode] = {
    errors.InvalidError: grpc.StatusCode.INVALID_ARGUMENT,
    errors.NotSignedInError: grpc.StatusCode.UNAUTHENTICATED,
    errors.ForbiddenError: grpc.StatusCode.PERMISSION_DENIED,
    errors.NotFoundError: grpc.StatusCode.NOT_FOUND,
    errors.NotNowError: grpc.StatusCode.FAILED_PRECONDITION,
    errors.TooOftenError: grpc.StatusCode.RESOURCE_EXHAUSTED,
    errors.UnavailableError: grpc.StatusCode.UNAVAILABLE,
}
_REFUSALS = {code: kind for kind, code in _CODES.items()}
# Marks a refusal as ours. gRPC uses the same codes for failures of its own, with text that is not for users.
_REFUSAL_HEADER = "x-refusal"
_OUTAGES = (
    grpc.StatusCode.UNAVAILABLE,
    grpc.StatusCode.DEADLINE_EXCEEDED,
    grpc.StatusCode.CANCELLED,
    grpc.StatusCode.RESOURCE_EXHAUSTED,
    # During an upgrade, from a replica of the release before.
    grpc.StatusCode.UNIMPLEMENTED,
)

CALL_SECONDS = Histogram("eightcount_rpc_seconds", "Calls answered", ["service", "method", "code"])
log = logging.getLogger(__name__)

Stub = TypeVar("Stub")


class Peers:
    """The other services, over one channel each. Their refusals are raised as eightcount_api.errors."""

    def __init__(self, settings: Settings) -> None:
        self._key = settings.key("identity")
        self.channels = {
            name: grpc.aio.insecure_channel(settings.peers.get(name, f"{name}:7100"), CHANNEL_OPTIONS)
            for name in SERVICES
        }

    def stub(self, kind: Callable[[grpc.aio.Channel], Stub], caller: Caller, host: str | None = None) -> Stub:
        """`host` is only needed for UpkeepService, which several answer."""
        return kind(cast(grpc.aio.Channel, _CallersChannel(self, caller, host)))

    async def call(self, call: Call, request: Message, caller: Caller, host: str | None = None) -> Message:
        host = host or call.host
        send: Any = self.channels[host].unary_unary(call.path, None, call.response.FromString)
        metadata = ((IDENTITY_HEADER, caller.signed(self._key, call.path)), (REQUEST_ID_HEADER, request_id.get()))
        # gRPC's own refusal would pass for an outage, and be tried again for ever.
        if len(data := request.SerializeToString()) > _MAX_REQUEST_BYTES:
            raise errors.InvalidError(f"The request is over the limit of {_MAX_REQUEST_BYTES // 2**20} MiB. Send less.")
        try:
            with traced(f"{call.service}/{call.name}", "CLIENT") as step:
                parent = ((PARENT_HEADER, step.span_id),) if step.span_id else ()
                reply = await send(data, timeout=call.deadline_s, metadata=metadata + parent)
            return cast(Message, reply)
        except grpc.aio.AioRpcError as error:
            if _REFUSAL_HEADER in (error.trailing_metadata() or ()):
                raise _REFUSALS[error.code()](error.details()) from None
            if error.code() in _OUTAGES:
                raise errors.UnavailableError(f"The {host} service is not answering. Try again in a moment.") from None
            raise

    async def aclose(self) -> None:
        for channel in self.channels.values():
            await channel.close()


class _CallersChannel:
    """As much of a channel as a generated stub uses."""

    def __init__(self, peers: Peers, caller: Caller, host: str | None) -> None:
        self._peers, self._caller, self._host = peers, caller, host

    def unary_unary(self, path: str, **_: object) -> Callable[[Message], Awaitable[Message]]:
        return lambda request: self._peers.call(calls()[path], request, self._caller, self._host)


def handlers(service: str, servicer: object, settings: Settings) -> grpc.GenericRpcHandler:
    """GetTake is answered by `await servicer.get_take(request, caller)`, once the role and the fields have passed."""
    own = [call for call in calls().values() if call.service == service]
    keys = settings.identity_keys()
    methods: dict[str, Any] = {
        call.name: grpc.unary_unary_rpc_method_handler(_guarded(call, servicer, keys)) for call in own
    }
    return grpc.method_handlers_generic_handler(f"eightcount_api.v1.{service}", methods)


def _guarded(call: Call, servicer: object, keys: list[bytes]) -> Callable[[bytes, Any], Awaitable[bytes]]:
    method = re.sub(r"\B[A-Z]", r"_\g<0>", call.name).lower()

    async def answer(data: bytes, context: Any) -> bytes:
        metadata = dict(context.invocation_metadata())
        request_id.set(given if is_id(given := metadata.get(REQUEST_ID_HEADER, "")) else new_id())
        with traced(f"{call.service}/{call.name}", "SERVER", metadata.get(PARENT_HEADER, "")) as step:
            return await measured(data, context, metadata.get(IDENTITY_HEADER, ""), step)

    async def measured(data: bytes, context: Any, identity: str, step: Step) -> bytes:
        started_s, code = time.perf_counter(), grpc.StatusCode.CANCELLED
        try:
            caller = Caller.verified(identity, keys, call.path)
            caller.check(call.rule)
            response: Message = await getattr(servicer, method)(parse(call.request, data), caller)
            if len(reply := response.SerializeToString()) > _MAX_REPLY_BYTES:
                raise errors.NotNowError(
                    f"The answer is over the limit of {_MAX_REPLY_BYTES // 2**20} MiB. Ask for less."
                )
            code = grpc.StatusCode.OK
            return reply
        except errors.RefusalError as refusal:
            code, details = _CODES[type(refusal)], _shortened(str(refusal))
            context.set_trailing_metadata(((_REFUSAL_HEADER, "1"),))
        except NewerFormatError as error:
            # After a rollback, or on an old replica during an upgrade.
            code, details = _CODES[errors.NotNowError], str(error)
            context.set_trailing_metadata(((_REFUSAL_HEADER, "1"),))
        except Exception:
            log.exception("%s failed", call.name)
            code, details = grpc.StatusCode.INTERNAL, f"Something went wrong in request {request_id.get()}."
        finally:
            CALL_SECONDS.labels(call.service, call.name, code.name).observe(time.perf_counter() - started_s)
            step.attributes["rpc.response.status_code"] = code.name
            step.failed = code in (grpc.StatusCode.INTERNAL, grpc.StatusCode.UNAVAILABLE)
        context.set_code(code)
        context.set_details(details)
        return b""

    return answer


def _shortened(text: str) -> str:
    """In the middle, since a refusal ends with what to do."""
    data, half = text.encode(errors="replace"), _MAX_REFUSAL_BYTES // 2
    if len(data) > _MAX_REFUSAL_BYTES:
        data = data[:half] + " … ".encode() + data[-half:]
    return data.decode(errors="ignore")
