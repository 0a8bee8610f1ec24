"""The folder in which `eightcount up` keeps everything."""

import fcntl
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from eightcount.errors import BadInputError
from eightcount.formats import known_format
from eightcount.saving import replace_file
from eightcount_service.ports import free_ports
from eightcount_service.settings import Settings


class Lasting(BaseModel):
    """Paired rigs depend on it. Format 2 is after a rotation, which an older release would not heed."""

    format: Annotated[Literal[1, 2], BeforeValidator(known_format("secret.json", 2))] = 1
    secret: str = Field(default_factory=lambda: token_hex(32))
    nats_secret: str | None = None
    hash_secret: str | None = None
    nats_port: int = Field(default_factory=lambda: free_ports(1)[0])

    def secrets(self) -> dict[str, Any]:
        """As settings."""
        return self.model_dump(exclude={"format", "nats_port"}, exclude_none=True)


class Home:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self.log = self.folder / "services.log"
        self.secret_file = self.folder / "secret.json"
        self._running = self.folder / "running.json"

    @contextmanager
    def claimed(self) -> Iterator[Lasting]:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with (self.folder / "lock").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise BadInputError(self.folder, "another `eightcount up` is using it", "Stop that one first") from None
            try:
                yield self.lasting()
            finally:
                self._running.unlink(missing_ok=True)

    def publish(self, settings: dict[str, Any]) -> None:
        """For other commands to find the running services."""
        replace_file(self._running, json.dumps(settings, default=str).encode(), mode=0o600)

    @property
    def is_running(self) -> bool:
        return self._running.exists()

    def settings(self) -> Settings:
        if not self.is_running:
            raise BadInputError(self.folder, "Eightcount is not running there", "Start it with `eightcount up`")
        return Settings(**json.loads(self._running.read_bytes()))

    def keep(self, lasting: Lasting) -> None:
        replace_file(self.secret_file, lasting.model_dump_json(exclude_none=True).encode(), mode=0o600)

    def lasting(self) -> Lasting:
        path = self.secret_file
        if not path.exists():
            self.keep(Lasting())
        try:
            return Lasting.model_validate_json(path.read_bytes())
        except ValidationError:
            raise BadInputError(path, "it is damaged", "Restore it from your own copy") from None
