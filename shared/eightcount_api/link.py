"""A connection to NATS that comes back for ever.

nats-py gives up on a server's error, such as a credential that it does not know yet, and saves up what is published
while it is away. So its own reconnecting is off, and this dials again.
"""

import asyncio
import base64
import logging
import secrets
import ssl
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass

import nkeys
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.aio.subscription import Subscription
from nats.errors import Error as NatsError

from eightcount_api.errors import InvalidError, UnavailableError
from eightcount_api.wary_client import WaryClient

_REDIAL_S = 1.0
# A cut cable is noticed within three pings.
_PING_S = 2
_MAX_WAITING_MESSAGES = 2000

log = logging.getLogger(__name__)

Listener = Callable[[Msg], Awaitable[None]]


@dataclass(frozen=True, slots=True)
class Credential:
    jwt: str
    seed: str

    def sign(self, nonce: str) -> bytes:
        return base64.b64encode(nkeys.from_seed(self.seed.encode()).sign(nonce.encode()))


def make_seed(entropy: bytes | None = None, kind: int = nkeys.PREFIX_BYTE_USER) -> str:
    return str(nkeys.encode_seed(entropy or secrets.token_bytes(32), kind).decode())


def public_key(seed: str) -> str:
    return str(nkeys.from_seed(seed.encode()).public_key.decode())


@dataclass(eq=False, slots=True)
class _Interest:
    subject: str
    queue: str
    listener: Listener | None
    subscription: Subscription | None = None

    async def attach(self, client: Client) -> None:
        self.subscription = await client.subscribe(
            self.subject, self.queue, self._hear, pending_msgs_limit=_MAX_WAITING_MESSAGES
        )

    async def _hear(self, message: Msg) -> None:
        try:
            if self.listener:
                await self.listener(message)
        except (InvalidError, UnavailableError) as refusal:
            log.debug("Dropped a message on %s: %s", self.subject, refusal)
        except Exception:
            log.exception("A listener on %s failed", self.subject)


class Link:
    """Keep `run` going in a task. Subscriptions outlive outages.

    With `rest_s`, messages come in batches that far apart, which costs far less than waking for each.
    """

    def __init__(
        self,
        url: str,
        credential: Credential,
        *,
        inbox: str = "_INBOX",
        tls: ssl.SSLContext | None = None,
        tls_name: str | None = None,
        rest_s: float = 0,
    ) -> None:
        self.connected = asyncio.Event()
        self.last_error = ""
        self._url, self._credential, self._inbox, self._tls = url, credential, inbox, tls
        self._client = WaryClient()
        self._tls_name, self._rest_s = tls_name, rest_s
        self._interests: list[_Interest] = []

    async def run(self) -> None:
        while True:
            self._client, again_s = WaryClient(self._rest_s), time.monotonic() + _REDIAL_S
            try:
                with suppress(UnavailableError):
                    await self._stay_connected(self._client)
            finally:
                self.connected.clear()
                with suppress(Exception), self.using_nats():
                    await asyncio.wait_for(self._client.close(), _REDIAL_S)
            # At once after a connection that lasted, since another server of a cluster may be waiting.
            await asyncio.sleep(again_s - time.monotonic())

    @property
    def client(self) -> Client:
        if not self._client.is_connected:
            raise UnavailableError("The message bus cannot be reached. Try again in a moment.")
        return self._client

    @staticmethod
    @contextmanager
    def using_nats() -> Iterator[None]:
        """Turns its errors into outages, and raises again a cancellation that nats-py has swallowed."""
        task = asyncio.current_task()
        assert task
        cancellations = task.cancelling()
        try:
            yield
        except (NatsError, OSError) as error:
            raise UnavailableError("The message bus did not answer. Try again in a moment.") from error
        finally:
            if task.cancelling() > cancellations:
                raise asyncio.CancelledError

    async def tell(self, subject: str, data: bytes) -> None:
        """For the live path: lost if the link is down."""
        with suppress(UnavailableError), self.using_nats():
            await self.client.publish(subject, data)

    async def ask(self, subject: str, data: bytes = b"", *, timeout_s: float = 2) -> bytes:
        with self.using_nats():
            return (await self.client.request(subject, data, timeout_s)).data

    async def store(self, subject: str, data: bytes, headers: dict[str, str]) -> None:
        """Returns once JetStream has the message."""
        with self.using_nats():
            await self.client.jetstream().publish(subject, data, headers=headers)

    @asynccontextmanager
    async def listening(self, subject: str, listener: Listener, *, queue: str = "") -> AsyncIterator[None]:
        """Messages come one at a time. Listeners that name the same `queue` share them."""
        interest = _Interest(subject, queue, listener)
        self._interests.append(interest)
        try:
            if self.connected.is_set():
                with suppress(UnavailableError), self.using_nats():
                    await interest.attach(self._client)
            yield
        finally:
            self._interests.remove(interest)
            # A subscription is a cycle, which would hold all that the listener does until the next full collection.
            interest.listener = None
            if interest.subscription:
                with suppress(UnavailableError), self.using_nats():
                    await interest.subscription.unsubscribe()

    async def _stay_connected(self, client: Client) -> None:
        closed = asyncio.Event()

        async def on_close() -> None:
            closed.set()

        connecting = client.connect(
            self._url,
            allow_reconnect=False,
            ping_interval=_PING_S,
            flush_timeout=_PING_S,
            user_jwt_cb=self._credential.jwt.encode,
            signature_cb=self._credential.sign,
            inbox_prefix=self._inbox,
            tls=self._tls,
            tls_hostname=self._tls_name,
            error_cb=self._on_error,
            closed_cb=on_close,
        )
        with self.using_nats():
            await connecting
            interests = list(self._interests)
            self.connected.set()
            self.last_error = ""
            for interest in interests:
                await interest.attach(client)
        # A close that fails half-way never calls back.
        while client.is_connected:
            with suppress(TimeoutError):
                async with asyncio.timeout(_PING_S):
                    await closed.wait()

    async def _on_error(self, error: Exception) -> None:
        # Told once, not at every attempt of a long outage.
        if (text := type(error).__name__ if hasattr(error, "subject") else str(error)) != self.last_error:
            log.warning("NATS: %s", text)
        self.last_error = text
