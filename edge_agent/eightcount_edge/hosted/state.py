"""The folder in which a rig keeps what must outlast a restart."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, Self

from filelock import FileLock, Timeout
from platformdirs import user_state_path
from pydantic import BaseModel
from pydantic_core import from_json

from eightcount.errors import BadInputError
from eightcount.formats import check_format
from eightcount.saving import replace_file

PAIRING_FILE, CALIBRATIONS_FILE, CLOCKS_FILE, SPOOL_FOLDER = "pairing.json", "calibrations.json", "clocks.json", "spool"


class Saved(BaseModel):
    """A JSON file that only its owner can read."""

    version: Literal[1] = 1

    @classmethod
    def read(cls, path: Path) -> Self | None:
        """None if it is missing or damaged. NewerFormatError if a later release wrote it."""
        try:
            fields = from_json(path.read_bytes())
            check_format(path, isinstance(fields, dict) and fields.get("version"), 1)
            return cls.model_validate(fields)
        except (FileNotFoundError, ValueError):
            return None

    def write(self, path: Path) -> None:
        replace_file(path, self.model_dump_json().encode(), mode=0o600)


@contextmanager
def holding(folder: Path | None) -> Iterator[Path]:
    """This folder or the usual one, for this process alone: two agents would number one take's chunks twice."""
    folder = folder or user_state_path("eightcount", appauthor=False) / "edge"
    folder.mkdir(0o700, parents=True, exist_ok=True)
    try:
        held = FileLock(folder / "lock").acquire(blocking=False)
    except Timeout:
        raise BadInputError(folder, "an edge agent is using it", "Stop that one, or give another --state") from None
    with held:
        yield folder
