"""Who may do what on NATS, as signed claims, and the server's configuration that trusts them.

Rigs have an account of their own, with no JetStream in it. Otherwise a rig could name JetStream's API as the place
for a reply, and so have the server call it.
"""

import base64
import json
import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import nkeys

from eightcount_api.link import Credential, make_seed, public_key
from eightcount_api.subjects import EVERY_RIG, MAX_RIG_MESSAGE_BYTES, RigSubjects
from eightcount_service.settings import Settings

UPDATE_CLAIMS = "$SYS.REQ.CLAIMS.UPDATE"
_NO_LIMITS = {"subs": -1, "data": -1, "payload": -1}
_ACCOUNT_LIMITS = _NO_LIMITS | {"imports": -1, "exports": -1, "wildcards": True, "conn": -1, "leaf": 0}
_JETSTREAM = {"mem_storage": 0, "disk_storage": -1, "streams": -1, "consumer": -1}
_FROM_RIGS = (("stream", EVERY_RIG.told), ("service", EVERY_RIG.command))
_FROM_SERVICES = (("service", EVERY_RIG.asked), ("stream", EVERY_RIG.head))
# The server keeps the newer of two claims, so those in its configuration never undo a revocation.
_LONG_AGO = 1
# A revocation holds against every credential issued before its time. Which of these it is tells us whether to lift it.
FOR_GOOD, FOR_NOW = 2**40, 2**39


class NatsAccounts:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._operator = make_seed(settings.key("nats operator"), nkeys.PREFIX_BYTE_OPERATOR)
        self._system, self._services, self._rigs = (
            make_seed(settings.key(f"nats {name}"), nkeys.PREFIX_BYTE_ACCOUNT)
            for name in ("system", "services", "rigs")
        )

    def service_credential(self) -> Credential:
        return self._credential(self._services)

    def system_credential(self) -> Credential:
        """For sending `rigs_claims` to UPDATE_CLAIMS."""
        return self._credential(self._system)

    def rig_jwt(self, rig: RigSubjects, rig_public_key: str) -> str:
        permissions = {
            "pub": {"allow": [rig.told, rig.asked]},
            "sub": {"allow": [rig.command, rig.head, f"{rig.inbox}.>"]},
            "resp": {"max": 1, "ttl": 30 * 10**9},
        }
        limits = {"subs": 8, "data": -1, "payload": MAX_RIG_MESSAGE_BYTES}
        return _claims(self._rigs, rig_public_key, "user", permissions | limits)

    def rigs_claims(self, revoked_keys: Iterable[str], paused_keys: Iterable[str] = ()) -> str:
        """The server drops those rigs at once. Each update replaces the last, so it must name them all."""
        revocations = {"revocations": dict.fromkeys(paused_keys, FOR_NOW) | dict.fromkeys(revoked_keys, FOR_GOOD)}
        return self._account(self._rigs, self._rigs_traffic() | revocations, int(time.time()))

    def server_config(
        self,
        store: Path,
        listen: str,
        *,
        tls_certificate: Path | None = None,
        tls_key: Path | None = None,
        name: str | None = None,
        cluster: str | None = None,
        routes: Iterable[str] = (),
    ) -> str:
        """JSON, which nats-server reads as it does its own format. With `cluster`, it holds the routes' password."""
        services = {"limits": _ACCOUNT_LIMITS | _JETSTREAM, **_traffic(_FROM_SERVICES, _FROM_RIGS, self._rigs)}
        accounts = {self._system: {}, self._services: services, self._rigs: self._rigs_traffic()}
        config: dict[str, Any] = {
            "listen": listen,
            # Every revoked key travels in one message, and this holds about 80,000. A rig's own limit is far lower.
            "max_payload": 8 * 2**20,
            "jetstream": {"store_dir": str(store), **_room_in(store)},
            "operator": _claims(self._operator, public_key(self._operator), "operator", {}),
            "system_account": public_key(self._system),
            # A server that was away learns of revocations from the others this soon. By default it takes a minute.
            "resolver": {"type": "full", "dir": str(store / "claims"), "interval": "2s"},
            "resolver_preload": {public_key(seed): self._account(seed, each) for seed, each in accounts.items()},
        }
        if name:
            # One that is named on its command line refuses to reload, and so to read a renewed certificate.
            config["server_name"] = name
        if tls_certificate:
            config["tls"] = {"cert_file": str(tls_certificate), "key_file": str(tls_key or tls_certificate)}
        if cluster:
            password = self._settings.key("nats routes").hex()
            config["cluster"] = {
                "name": "eightcount",
                "listen": cluster,
                "authorization": {"user": "route", "password": password},
                "routes": [f"nats://route:{password}@{route}" for route in routes],
                # Rigs cannot reach the servers' own addresses.
                "no_advertise": True,
            }
        return json.dumps(config, indent=2, ensure_ascii=False) + "\n"

    def _rigs_traffic(self) -> dict[str, Any]:
        return _traffic(_FROM_RIGS, _FROM_SERVICES, self._services)

    def _account(self, seed: str, grants: dict[str, Any], issued_at: int = _LONG_AGO) -> str:
        return _claims(self._operator, public_key(seed), "account", {"limits": _ACCOUNT_LIMITS} | grants, issued_at)

    def _credential(self, account: str) -> Credential:
        seed = make_seed()
        return Credential(_claims(account, public_key(seed), "user", _NO_LIMITS), seed)


def _room_in(store: Path) -> dict[str, int]:
    """NATS takes 3/4 of what is free as it starts, so after a restart a half-full store would be over its limit."""
    held_bytes = 0
    for path in store.glob("jetstream/**/*.blk"):
        with suppress(FileNotFoundError):
            held_bytes += path.stat().st_size
    return {"max_file_store": max((shutil.disk_usage(store).free + held_bytes) * 3 // 4, 1)} if held_bytes else {}


def _traffic(exports: Iterable[tuple[str, str]], imports: Iterable[tuple[str, str]], other: str) -> dict[str, Any]:
    return {
        "exports": [{"type": kind, "subject": subject} for kind, subject in exports],
        "imports": [{"type": kind, "subject": subject, "account": public_key(other)} for kind, subject in imports],
    }


def _claims(issuer: str, subject: str, kind: str, grants: dict[str, Any], issued_at: int = _LONG_AGO) -> str:
    header = {"typ": "JWT", "alg": "ed25519-nkey"}
    body = {"iat": issued_at, "iss": public_key(issuer), "sub": subject, "nats": grants | {"type": kind, "version": 2}}
    # The server takes two claims with one id for the same.
    body["jti"] = _base64(nkeys.from_seed(issuer.encode()).sign(json.dumps(body).encode())[:16])
    signed = f"{_base64(json.dumps(header).encode())}.{_base64(json.dumps(body).encode())}"
    return f"{signed}.{_base64(nkeys.from_seed(issuer.encode()).sign(signed.encode()))}"


def _base64(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()
