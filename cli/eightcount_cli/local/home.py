"""The folder in which `eightcount up` keeps everything."""

import fcntl
import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from eightcount.errors import BadInputError
from eightcount.saving import replace_file
from eightcount_service.ports import free_ports
from eightcount_service.settings import Settings


class Lasting(BaseModel):
    """Made once. Paired rigs depend on both."""

    format: Literal[1] = 1
    secret: str = Field(default_factory=lambda: secrets.token_hex(32))
    nats_port: int = Field(default_factory=lambda: free_ports(1)[0])


class Home:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self.log = self.folder / "services.log"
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
                yield self._lasting()
            finally:
                self._running.unlink(missing_ok=True)

    def publish(self, settings: dict[str, Any]) -> None:
        """For other commands to find the running services."""
        replace_file(self._running, json.dumps(settings, default=str).encode(), mode=0o600)

    def settings(self) -> Settings:
        if not self._running.exists():
            raise BadInputError(self.folder, "Eightcount is not running there", "Start it with `eightcount up`")
        return Settings(**json.loads(self._running.read_bytes()))

    def _lasting(self) -> Lasting:
        path = self.folder / "secret.json"
        if not path.exists():
            replace_file(path, Lasting().model_dump_json().encode(), mode=0o600)
        try:
            return Lasting.model_validate_json(path.read_bytes())
        except ValidationError:
            raise BadInputError(path, "it is damaged, or from a newer Eightcount", "Restore it, or update") from None
