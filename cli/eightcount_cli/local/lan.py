"""HTTPS in the room: a headset's and a phone's browser allow VR and the camera only on a secure page."""

import socket
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from ipaddress import IPv4Address, ip_network
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from eightcount.errors import BadInputError
from eightcount.saving import replace_file

# A device that trusts our authority then trusts it for no public site.
_PRIVATE = [
    ip_network(each) for each in ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "127.0.0.0/8")
]
_LOOPBACK = IPv4Address("127.0.0.1")
# Apple's devices refuse a server's certificate that lasts over 825 days.
_SERVER_DAYS, _AUTHORITY_DAYS = 800, 20 * 365
_RENEW_BEFORE = timedelta(days=400)


@dataclass(frozen=True, slots=True)
class Lan:
    address: str
    authority: Path  # for devices and rigs to trust
    certificate: Path  # with its key

    @classmethod
    def prepare(cls, folder: Path, address: IPv4Address | None) -> "Lan":
        address = address or _own_address()
        if not any(address in network for network in _PRIVATE):
            raise BadInputError(str(address), "it is not on a private network", "Give --lan this computer's address")
        lan = cls(str(address), folder / "authority.crt", folder / f"certificate-{address}.pem")
        signer = folder / "authority.pem"
        if not signer.exists():
            _make_authority(signer)
        authority = _read(signer)
        replace_file(lan.authority, authority.public_bytes(serialization.Encoding.PEM))
        if (
            not lan.certificate.exists()
            or _read(lan.certificate).not_valid_after_utc < datetime.now(UTC) + _RENEW_BEFORE
        ):
            _make_certificate(lan.certificate, address, signer)
        return lan


def _own_address() -> IPv4Address:
    """The one on the default route. Connecting a UDP socket sends nothing."""
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        if probe.connect_ex(("192.0.2.1", 9)):
            raise BadInputError("--lan", "this computer is on no network", "Connect it, or give --lan its address")
        return IPv4Address(probe.getsockname()[0])


def _make_authority(path: Path) -> None:
    key = ec.generate_private_key(ec.SECP256R1())
    name = "Eightcount on this network"
    permitted = [*map(x509.IPAddress, _PRIVATE), x509.DNSName("localhost")]
    signs_certificates = x509.KeyUsage(False, False, False, False, False, True, False, False, False)
    draft = (
        _draft(name, _name(name), key, _AUTHORITY_DAYS)
        .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
        .add_extension(x509.NameConstraints(permitted, None), critical=True)
        .add_extension(signs_certificates, critical=True)
    )
    _write(path, key, draft.sign(key, hashes.SHA256()))


def _make_certificate(path: Path, address: IPv4Address, signer: Path) -> None:
    key = ec.generate_private_key(ec.SECP256R1())
    signing_key = serialization.load_pem_private_key(signer.read_bytes(), None)
    assert isinstance(signing_key, ec.EllipticCurvePrivateKey)
    names = [*map(x509.IPAddress, {address, _LOOPBACK}), x509.DNSName("localhost")]
    draft = (
        _draft("Eightcount", _read(signer).subject, key, _SERVER_DAYS)
        .add_extension(x509.SubjectAlternativeName(names), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(signing_key.public_key()), critical=False)
    )
    _write(path, key, draft.sign(signing_key, hashes.SHA256()))


def _draft(name: str, issuer: x509.Name, key: ec.EllipticCurvePrivateKey, days: int) -> x509.CertificateBuilder:
    start = datetime.now(UTC) - timedelta(days=1)
    end, public = start + timedelta(days=days), key.public_key()
    draft = x509.CertificateBuilder(issuer, _name(name), public, x509.random_serial_number(), start, end)
    return draft.add_extension(x509.SubjectKeyIdentifier.from_public_key(public), critical=False)


def _name(text: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, text)])


def _read(path: Path) -> x509.Certificate:
    return x509.load_pem_x509_certificate(path.read_bytes())


def _write(path: Path, key: ec.EllipticCurvePrivateKey, certificate: x509.Certificate) -> None:
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    replace_file(path, certificate.public_bytes(pem) + private, mode=0o600)
