"""Who is asking, from where, and whether too often."""

import hashlib
import ipaddress
import re
import time
from collections import OrderedDict
from contextlib import suppress

from starlette.requests import HTTPConnection
from starlette.responses import Response

from eightcount_api.errors import ForbiddenError, NotSignedInError
from eightcount_api.v1.sign_ins_pb2 import AuthenticateRequest, SignedIn
from eightcount_api.v1.sign_ins_pb2_grpc import SignInServiceStub
from eightcount_gateway.limits import Rate
from eightcount_service.identity import Caller
from eightcount_service.runtime import Runtime

COOKIE = "eightcount_sign_in"
# For one address. Fifty screens behind one router, each asking every second or two about its sign-in code, stay under.
PUBLIC_PER_MINUTE = 4000
BAD_TOKENS_PER_MINUTE = 600

_TOKEN = re.compile(r"[!-~]{1,200}")
_MAX_KNOWN_TOKENS = 20_000


class Door:
    def __init__(self, runtime: Runtime) -> None:
        self._peers, self._public_url = runtime.peers, runtime.settings.public_url
        self._requests = Rate.per_minute(runtime.settings.requests_per_minute, "requests")
        self._public = Rate.per_minute(PUBLIC_PER_MINUTE, "requests from one network")
        self._bad_tokens = Rate.per_minute(BAD_TOKENS_PER_MINUTE, "unknown tokens from one network")
        # Tokens that were good lately, so that one device's guessing does not shut out the rest of its class.
        self._known: OrderedDict[str, None] = OrderedDict()

    def admit_public(self, connection: HTTPConnection) -> Caller:
        address = _address_of(connection)
        self._public.spend(address)
        # Another site could otherwise sign its visitors in, as someone of its choosing.
        self._check_origin(connection)
        return Caller.public(address)

    async def admit(self, connection: HTTPConnection) -> Caller:
        address, key = _address_of(connection), _digest(_token_of(connection))
        if key not in self._known:
            self._bad_tokens.check(address)
        self._requests.spend(key)
        try:
            caller = await self.identify(connection)
        except NotSignedInError:
            self._known.pop(key, None)
            self._bad_tokens.spend(address)
            raise
        self._known[key] = None
        self._known.move_to_end(key)
        if len(self._known) > _MAX_KNOWN_TOKENS:
            self._known.popitem(last=False)
        if connection.scope["type"] == "websocket" or not _bearer_of(connection):
            self._check_origin(connection)
        return caller

    async def identify(self, connection: HTTPConnection) -> Caller:
        """Who holds this connection's token now."""
        address, request = _address_of(connection), AuthenticateRequest(token=_token_of(connection))
        return Caller.of(
            await self._peers.stub(SignInServiceStub, Caller.public(address)).Authenticate(request), address
        )

    def count_request(self, connection: HTTPConnection) -> None:
        self._requests.spend(_digest(_token_of(connection)))

    def set_cookie(self, response: Response, signed_in: SignedIn, connection: HTTPConnection) -> None:
        # As an age, since a headset's own date may be wrong.
        age_s = signed_in.expires_at.seconds - int(time.time()) if signed_in.HasField("expires_at") else None
        secure = connection.scope["scheme"] == "https" or self._public_url.startswith("https:")
        response.set_cookie(COOKIE, signed_in.token, age_s, secure=secure, httponly=True, samesite="strict")

    def _check_origin(self, connection: HTTPConnection) -> None:
        origin, host = connection.headers.get("origin"), connection.headers.get("host")
        own = (None, "/".join(self._public_url.split("/")[:3]), f"http://{host}", f"https://{host}")
        if origin not in own:
            raise ForbiddenError(f"This request came from another site. Open {self._public_url} itself.")


def _bearer_of(connection: HTTPConnection) -> str:
    scheme, _, token = connection.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def _token_of(connection: HTTPConnection) -> str:
    token = _bearer_of(connection) or connection.cookies.get(COOKIE, "")
    if not _TOKEN.fullmatch(token):
        raise NotSignedInError("Sign in first.")
    return token


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def _address_of(connection: HTTPConnection) -> str:
    """For IPv6, its network: one subscriber has all the addresses of a /64."""
    host = connection.client.host if connection.client else ""
    if ":" in host:
        with suppress(ValueError):
            address = ipaddress.IPv6Address(host)
            return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), strict=False))
    return host
