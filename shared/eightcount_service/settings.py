"""Every service's settings, from environment variables that start with EIGHTCOUNT_."""

import hmac
import ssl
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict, SettingsError

from eightcount.errors import BadInputError
from eightcount_api.link import Credential, Link

# Emptying a variable is as good as removing it.
_SpareSecret = Annotated[Annotated[SecretStr, Field(min_length=32)] | None, BeforeValidator(lambda text: text or None)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="EIGHTCOUNT_", frozen=True, hide_input_in_errors=True)

    secret: SecretStr = Field(min_length=32, description="The same for every service. Keys are derived from it")
    next_secret: _SpareSecret = Field(None, description="During a rotation, calls signed with it are accepted too")
    previous_secret: _SpareSecret = Field(None, description="Likewise")
    nats_secret: _SpareSecret = Field(None, description="For NATS's keys, and so rigs' pairings, if not `secret`")
    hash_secret: _SpareSecret = Field(None, description="For stored hashes, such as PINs', if not `secret`")
    folder: Path = Field(description="For scratch files, and for SQLite and blobs where no server is named")
    database_url: SecretStr | None = Field(None, description="postgresql://USER:PASSWORD@HOST/NAME")
    blob_url: str | None = Field(None, description="s3://BUCKET/PREFIX, with the usual AWS_ variables")
    nats_url: str = "nats://127.0.0.1:4222"
    nats_replicas: int = Field(1, ge=1, le=5, description="Copies of each stream")
    nats_ca_file: Path | None = Field(None, description="Who signed NATS's certificate, if not a public authority")
    nats_tls_name: str | None = Field(None, description="The name on NATS's certificate, if not `nats_url`'s")
    rig_nats_url: str | None = Field(None, description="Where rigs reach NATS, if not at `nats_url`")
    public_url: str = Field("http://127.0.0.1:8108", description="Where members reach the gateway")
    smtp_url: SecretStr | None = Field(None, description="smtp:// or smtps://USER:PASSWORD@HOST:PORT")
    mail_from: str = "Eightcount <eightcount@localhost>"
    backup_url: str | None = Field(None, pattern="^(s3://.|file:///.|$)", description="Apart from the blobs")
    triton_address: str | None = Field(None, description="HOST:PORT. Without it, the networks run in process")

    peers: dict[str, str] = Field({}, description="gRPC targets by service, as JSON. By default, NAME:7100")
    host: str = Field("127.0.0.1", description="The address that gRPC and metrics listen on")
    grpc_port: int = 7100
    metrics_port: int = 9100
    http_host: str = "127.0.0.1"
    http_port: int = 8108
    tls_certificate: Path | None = Field(None, description="A PEM file with its key, for the gateway to serve HTTPS")
    public_certificate: Path | None = Field(
        None, description="A copy of the one that a proxy shows, to watch its expiry"
    )
    trusted_proxies: str = Field("", description="Addresses whose X-Forwarded-For the gateway believes, with commas")
    requests_per_minute: int = Field(1200, ge=1, description="For each sign-in, at each gateway")

    def nats_link(self, credential: Credential, *, rest_s: float = 0) -> Link:
        tls = ssl.create_default_context(cafile=self.nats_ca_file) if self.nats_ca_file else None
        return Link(self.nats_url, credential, tls=tls, tls_name=self.nats_tls_name, rest_s=rest_s)

    def key(self, purpose: str) -> bytes:
        """Those that rigs and stored rows depend on can stay as they are when `secret` is rotated."""
        lasting = self.nats_secret if purpose.startswith("nats ") else self.hash_secret
        return _derived(self.secret if purpose == "identity" else lasting or self.secret, purpose)

    def identity_keys(self) -> list[bytes]:
        """All that a call may be signed with."""
        return [_derived(each, "identity") for each in (self.secret, self.next_secret, self.previous_secret) if each]


def _derived(secret: SecretStr, purpose: str) -> bytes:
    return hmac.digest(secret.get_secret_value().encode(), purpose.encode(), "sha256")


def read_settings(**given: Any) -> Settings:
    remedy = "Set it as the hosting guide says"
    try:
        return Settings(**given)
    except ValidationError as error:
        first = error.errors()[0]
        raise BadInputError(f"EIGHTCOUNT_{first['loc'][0]}".upper(), first["msg"], remedy) from None
    except SettingsError:
        raise BadInputError("EIGHTCOUNT_PEERS", "it is not JSON", remedy) from None
