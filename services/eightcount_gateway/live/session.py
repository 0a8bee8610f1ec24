"""One socket, from its opening to its close."""

import asyncio
import logging
import random
import time
from contextlib import suppress

from fastapi import WebSocket, WebSocketDisconnect
from prometheus_client import Gauge
from pydantic import TypeAdapter, ValidationError

from eightcount_api.errors import NotNowError, RefusalError, TooOftenError, UnavailableError
from eightcount_api.ids import new_id
from eightcount_gateway.door import Door
from eightcount_gateway.limits import Places, Rate
from eightcount_gateway.live import feed, messages
from eightcount_gateway.live.control import Control
from eightcount_gateway.live.feed import Viewer
from eightcount_gateway.live.outbox import Outbox
from eightcount_gateway.refusals import HttpError, explain
from eightcount_service.logs import request_id
from eightcount_service.runtime import Runtime

# A dropped connection may hold its place for 40 s.
SOCKETS_PER_SIGN_IN = 8
# Each kB counts as one more message.
MESSAGES_PER_S, MESSAGES_AT_ONCE = 200, 1000
MAX_WAITING_REQUESTS = 32
_CLOSING_S = 5
_SCREEN_MESSAGE: TypeAdapter[messages.ScreenMessage] = TypeAdapter(messages.ScreenMessage)

SOCKETS = Gauge("eightcount_live_sockets", "Open sockets")
log = logging.getLogger(__name__)


class Live:
    def __init__(self, runtime: Runtime, door: Door) -> None:
        self._runtime, self._door = runtime, door
        refusal = f"This sign-in has {SOCKETS_PER_SIGN_IN} live connections already. Close another tab."
        self._sockets = Places(SOCKETS_PER_SIGN_IN, refusal)

    async def serve(self, socket: WebSocket) -> None:
        outbox = Outbox(with_figures=socket.query_params.get("figures") == "1")
        viewer = Viewer(self._runtime, outbox, socket.state.caller)
        # uvicorn raises RuntimeError for a send after it has closed the socket itself.
        with suppress(WebSocketDisconnect, OSError, RuntimeError):
            # First, since a browser hides why a handshake was refused.
            await socket.accept()
            try:
                with self._sockets.taking(viewer.caller.sign_in_id), SOCKETS.track_inprogress():
                    await _Session(socket, self._door, viewer).run()
            except Exception as error:
                await _close(socket, explain(error))


class _Session:
    def __init__(self, socket: WebSocket, door: Door, viewer: Viewer) -> None:
        self._socket, self._door, self._viewer, self._outbox = socket, door, viewer, viewer.outbox
        self._control = Control(viewer)
        self._requests: asyncio.Queue[messages.Request] = asyncio.Queue(MAX_WAITING_REQUESTS)
        too_many = f"That is over the limit of {MESSAGES_PER_S} messages or kB a second. Send head samples in batches."
        self._rate = Rate(MESSAGES_PER_S, MESSAGES_AT_ONCE, too_many)

    async def run(self) -> None:
        """Until the screen leaves, or a refusal ends the socket."""
        jobs = (self._read(), self._deliver(), self._answer_requests(), self._keep_checking(), self._await_overflow())
        tasks = [asyncio.create_task(job) for job in jobs]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            done.pop().result()
        finally:
            for task in tasks:
                task.cancel()
            self._control.stop()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _read(self) -> None:
        while (event := await self._socket.receive())["type"] == "websocket.receive":
            text = event.get("text") or ""
            self._rate.spend(cost=1 + len(text or event.get("bytes") or "") / 1024)
            try:
                await self._hear(_SCREEN_MESSAGE.validate_json(text, strict=True))
            except (ValidationError, RefusalError) as error:
                self._outbox.say(_error_message(explain(error), _id_in(text)))
        # A tab that is being closed sends its `finish` and leaves.
        with suppress(TimeoutError):
            await asyncio.wait_for(self._requests.join(), _CLOSING_S)

    async def _hear(self, message: messages.ScreenMessage) -> None:
        match message:
            case messages.AckMessage():
                self._outbox.acknowledge()
            case messages.PingMessage(sent_s=sent_s):
                self._outbox.say(messages.PongMessage(sent_s=sent_s, shared_s=time.time()))
            case messages.HeadMessage(samples=samples):
                await self._control.send_head(samples)
            case _ if self._requests.full():
                raise HttpError(429, "Too many requests are waiting. Wait for their answers.", wait_s=1)
            case _:
                self._door.count_request(self._socket)
                self._requests.put_nowait(message)

    async def _deliver(self) -> None:
        with suppress(WebSocketDisconnect, OSError, RuntimeError):
            await self._outbox.deliver(self._socket.send)
        # The reader will hear of it too, and has the last word.
        await asyncio.Event().wait()

    async def _answer_requests(self) -> None:
        """One at a time, so that marks cannot overtake their start, nor a finish its marks."""
        while True:
            request, status = await self._requests.get(), 200
            request_id.set(new_id())
            # Or a take might start in the name of the dancer who has just handed the headset on.
            await self._check_sign_in()
            try:
                take = await self._control.carry_out(request)
                self._outbox.say(messages.DoneMessage.model_construct(id=request.id, take=take))
            except Exception as error:
                refusal = explain(error)
                status = refusal.status
                self._outbox.say(_error_message(refusal, request.id))
            log.info("Answered", extra={"method": request.type, "route": "/api/live", "status": status})
            self._requests.task_done()

    async def _keep_checking(self) -> None:
        while True:
            # Unevenly, so that screens that reconnected together do not go on asking together.
            await asyncio.sleep(feed.RECHECK_S * random.uniform(0.75, 1.25))
            await self._check_sign_in()
            await self._control.recheck()

    async def _check_sign_in(self) -> None:
        try:
            caller = await self._door.identify(self._socket)
        except UnavailableError:
            return
        if (caller.member_id, caller.role) != (self._viewer.caller.member_id, self._viewer.caller.role):
            raise NotNowError("This sign-in has switched to someone else. Connect again.")
        self._viewer.caller = caller

    async def _await_overflow(self) -> None:
        await self._outbox.overflowed.wait()
        raise TooOftenError("This screen has stopped reading its messages. Connect again.")


async def _close(socket: WebSocket, refusal: HttpError) -> None:
    """The reason goes as a message first, since a close frame holds only 123 bytes."""
    async with asyncio.timeout(_CLOSING_S):
        await socket.send_text(_error_message(refusal, None).text())
        await socket.close(4000 + refusal.status, refusal.detail.encode()[:123].decode(errors="ignore"))


def _error_message(refusal: HttpError, message_id: int | None) -> messages.ErrorMessage:
    return messages.ErrorMessage(
        id=message_id,
        status=refusal.status,
        detail=refusal.detail,
        request_id=request_id.get(),
        retry_after_s=refusal.retry_after_s,
    )


def _id_in(text: str) -> int | None:
    try:
        return messages.Numbered.model_validate_json(text).id
    except ValidationError:
        return None
