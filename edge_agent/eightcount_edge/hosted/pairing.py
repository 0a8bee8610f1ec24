"""Exchanging a short code for the rig's credential. The key's private half never leaves this computer."""

import ipaddress
import shutil
import ssl
from pathlib import Path
from urllib.parse import urlsplit

import httpx
from pydantic import Field, ValidationError

from eightcount.errors import BadInputError
from eightcount_api.ids import ID_PATTERN
from eightcount_api.link import Credential, Link, make_seed, public_key
from eightcount_api.subjects import RigSubjects
from eightcount_edge.hosted.state import CALIBRATIONS_FILE, CLOCKS_FILE, PAIRING_FILE, SPOOL_FOLDER, Saved

_ANSWER_S = 20
_COPY_THE_ADDRESS = "Give the address at which you open Eightcount, such as https://dance.example.org"


class Pairing(Saved):
    """A RigCredential's fields, and what this computer adds to them."""

    studio_id: str = Field(pattern=f"^{ID_PATTERN}$")
    studio_name: str
    rig_id: str = Field(pattern=f"^{ID_PATTERN}$")
    nats_url: str
    jwt: str = Field(repr=False)
    seed: str = Field(repr=False)
    ca: str | None = None  # PEM, trusted instead of the usual authorities

    @property
    def subjects(self) -> RigSubjects:
        return RigSubjects(self.studio_id, self.rig_id)

    def link(self) -> Link:
        """Encrypted, unless it stays on this computer."""
        address = urlsplit(self.nats_url)
        tls = None if address.scheme == "nats" and _is_loopback(address.hostname) else _trusting(self.ca)
        return Link(self.nats_url, Credential(self.jwt, self.seed), inbox=self.subjects.inbox, tls=tls)


def pair(folder: Path, url: str, code: str, ca_file: Path | None = None) -> Pairing:
    if (folder / PAIRING_FILE).exists():
        raise BadInputError(folder, "this rig is already paired", "Run `eightcount edge unpair` first")
    ca, seed = _read_ca(ca_file) if ca_file else None, make_seed()
    response = _post(url, {"code": code, "public_key": public_key(seed)}, ca)
    try:
        answer = response.json()
        if response.is_error:
            raise BadInputError(url, str(answer["detail"]).rstrip("."), "This rig is not paired")
        pairing = Pairing.model_validate({**answer, "seed": seed, "ca": ca})
    except (ValueError, KeyError, TypeError, ValidationError):
        cause = f"it did not answer as Eightcount does (HTTP {response.status_code})"
        raise BadInputError(url, cause, _COPY_THE_ADDRESS) from None
    pairing.write(folder / PAIRING_FILE)
    return pairing


def read_pairing(folder: Path) -> Pairing:
    if not (folder / PAIRING_FILE).exists():
        raise BadInputError(folder, "this rig is not paired", "Add a rig in Eightcount, and run `eightcount edge pair`")
    if pairing := Pairing.read(folder / PAIRING_FILE):
        return pairing
    raise BadInputError(folder / PAIRING_FILE, "it is damaged", "Run `eightcount edge unpair` and pair again")


def unpair(folder: Path) -> None:
    """The credential goes last, so that the next studio never finds this one's takes."""
    if (folder / SPOOL_FOLDER).exists():
        shutil.rmtree(folder / SPOOL_FOLDER)
    for name in (CALIBRATIONS_FILE, CLOCKS_FILE, PAIRING_FILE):
        (folder / name).unlink(missing_ok=True)


def _post(url: str, body: dict[str, str], ca: str | None) -> httpx.Response:
    try:
        address = httpx.URL(url.strip() if "://" in url else f"https://{url.strip()}")
        local = _is_loopback(address.host)
        if address.scheme != "https" and not (address.scheme == "http" and local):
            raise BadInputError(url, "only https keeps the credential safe on its way", _COPY_THE_ADDRESS)
        route = address.join("/auth/rigs/pair")
        return httpx.post(route, json=body, verify=_trusting(ca), timeout=_ANSWER_S, trust_env=not local)
    except httpx.InvalidURL:
        raise BadInputError(url, "it is not an address", _COPY_THE_ADDRESS) from None
    except httpx.HTTPError as error:
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            raise BadInputError(url, "its certificate is not trusted", "Give a private one with --ca") from None
        cause = f"it cannot be reached ({error or type(error).__name__})"
        raise BadInputError(url, cause, "Check the address and the network") from None


def _read_ca(path: Path) -> str:
    """Only the certificates: the file may hold the server's key too."""
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    bodies = [part.partition(ssl.PEM_FOOTER)[0] for part in text.split(ssl.PEM_HEADER)[1:]]
    ca = "".join(f"{ssl.PEM_HEADER}{body}{ssl.PEM_FOOTER}\n" for body in bodies)
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=ca)
    except (ssl.SSLError, TypeError, ValueError):
        raise BadInputError(path, "it holds no certificate", "Give the service's certificate, as PEM") from None
    return ca


def _trusting(ca: str | None) -> ssl.SSLContext:
    return ssl.create_default_context(cadata=ca) if ca else httpx.create_ssl_context()


def _is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False
