"""Tells the audit log what is seen and changed through the gateway. A call needs to do nothing to be in it."""

import hashlib
import logging
import time
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from google.protobuf.message import Message

from eightcount_api.errors import NotFoundError, UnavailableError
from eightcount_api.v1 import studios_pb2 as pb
from eightcount_api.v1.common_pb2 import Download, File
from eightcount_api.v1.options_pb2 import Auditing, Role
from eightcount_api.v1.progress_pb2 import TakeRequest
from eightcount_api.v1.progress_pb2_grpc import TakeServiceStub
from eightcount_api.v1.studios_pb2_grpc import StudioServiceStub
from eightcount_api.validation import is_map
from eightcount_gateway.routes import Route
from eightcount_service.identity import Caller
from eightcount_service.rpc import Peers
from eightcount_service.runtime import Runtime, patiently

# The studio service folds repeats. This only spares it the calls of a page that polls.
_REMEMBERED_S = 60

log = logging.getLogger(__name__)


class Witness:
    def __init__(self, peers: Peers) -> None:
        self._peers = peers
        self._told_s: OrderedDict[bytes, float] = OrderedDict()  # by hash, so that no id outlasts an erasure

    async def call(self, route: Route, request: Message, caller: Caller) -> Any:
        """Nothing is shown unless it is in the log."""
        if not _is_watched(route, caller):
            return await self._peers.call(route.call, request, caller)
        action, take_id = route.call.rule.summary, getattr(request, "take_id", "")
        # Afterwards, nobody could say whose it was.
        deleted_of = await self._dancer_of(caller, take_id) if route.method == "DELETE" else ""
        reply: Any = await self._peers.call(route.call, request, caller)
        named = deleted_of or getattr(request, "dancer_id", "") or getattr(request, "member_id", "")
        dancer_ids = {named} if named else _first_two(_dancers_in(reply))
        if route.method == "GET":
            # The studio service's files are lessons, which every member may have.
            is_file = isinstance(reply, File | Download) and route.call.host != "studio"
            shows = route.call.auditing == Auditing.AUDITING_SHOWS_DANCERS or hasattr(request, "rehearsal_id")
            if dancer_ids or take_id or is_file or shows:
                kind = pb.AUDIT_KIND_DOWNLOAD if is_file else pb.AUDIT_KIND_VIEW
                await self._tell_once(caller, kind, action, dancer_ids, take_id)
            return reply
        try:
            if deleted_of:
                await _report(self._peers, caller, pb.AUDIT_KIND_CHANGE, action, deleted_of)
            else:
                tell = self._tell_once if route.takes_file else self._tell
                await tell(caller, pb.AUDIT_KIND_CHANGE, action, dancer_ids, take_id)
        except UnavailableError:
            # The change is made, and a refusal would say that it was not.
            log.warning("A change is missing from the audit log", extra={"route": route.path})
        return reply

    async def _tell_once(
        self, caller: Caller, kind: pb.AuditKind.ValueType, action: str, dancer_ids: set[str], take_id: str
    ) -> None:
        while self._told_s and next(iter(self._told_s.values())) < time.monotonic() - _REMEMBERED_S:
            self._told_s.popitem(last=False)
        key = hashlib.sha256(repr((caller.member_id, action, sorted(dancer_ids), take_id)).encode()).digest()
        if key not in self._told_s:
            await self._tell(caller, kind, action, dancer_ids, take_id)
            self._told_s[key] = time.monotonic()

    async def _tell(
        self, caller: Caller, kind: pb.AuditKind.ValueType, action: str, dancer_ids: set[str], take_id: str
    ) -> None:
        """What concerns several dancers, such as a class's page, is one entry that names none of them."""
        dancer_ids = dancer_ids or {await self._dancer_of(caller, take_id)}
        if dancer_ids != {caller.member_id}:
            await _report(self._peers, caller, kind, action, min(dancer_ids) if len(dancer_ids) == 1 else "")

    async def _dancer_of(self, caller: Caller, take_id: str) -> str:
        if take_id:
            with suppress(NotFoundError):
                takes = self._peers.stub(TakeServiceStub, Caller.service(caller.studio_id))
                return (await takes.GetTake(TakeRequest(take_id=take_id))).dancer_id
        return ""


async def _report(peers: Peers, caller: Caller, kind: pb.AuditKind.ValueType, action: str, member_id: str) -> None:
    entry = pb.AuditReport(actor_id=caller.member_id, kind=kind, action=action, member_id=member_id)
    # One of the two has just been erased.
    with suppress(NotFoundError):
        await peers.stub(StudioServiceStub, Caller.service(caller.studio_id)).RecordAuditEntry(entry)


def report_meanwhile(runtime: Runtime, caller: Caller, action: str, member_id: str = "") -> None:
    """A view on the live path, which must not wait for the log."""

    async def tell() -> None:
        await patiently(lambda: _report(runtime.peers, caller, pb.AUDIT_KIND_VIEW, action, member_id))

    if member_id != caller.member_id:
        runtime.meanwhile(tell())


def _is_watched(route: Route, caller: Caller) -> bool:
    """A student reaches only their own dancing, so only what they delete is of note."""
    if not caller.member_id or (caller.role == Role.ROLE_STUDENT and route.method != "DELETE"):
        return False
    return route.call.auditing not in (Auditing.AUDITING_OWN, Auditing.AUDITING_NONE)


def _dancers_in(message: Message) -> Iterator[str]:
    for field, value in message.ListFields():
        if field.name == "dancer_id":
            yield value
        elif field.message_type and not is_map(field):
            for part in value if field.is_repeated else [value]:
                yield from _dancers_in(part)


def _first_two(ids: Iterator[str]) -> set[str]:
    found: set[str] = set()
    while len(found) < 2 and (each := next(ids, None)):
        found.add(each)
    return found
