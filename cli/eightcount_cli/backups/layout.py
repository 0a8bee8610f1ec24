"""What a backup is made of.

manifests/NAME.json             written last, and deleted first
parts/NAME/TABLE.jsonl.gz       rows
parts/NAME/studios/STUDIO.json  for each of a studio's blobs, the name of its copy
blobs/STUDIO/COPY               shared among the backups
journal/                        see eightcount_service/journal.py
"""

import asyncio
import json
import shutil
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator

from eightcount.errors import BadInputError
from eightcount.formats import known_format
from eightcount_service import backups
from eightcount_service.blobs import Blobs
from eightcount_service.settings import Settings
from eightcount_service.tables import now

PARTS, COPIES = "parts", "blobs"
# What is younger may belong to a backup that is still being taken.
LONGEST_BACKUP = timedelta(days=1)
_AT_ONCE = 4


class Manifest(BaseModel):
    format: Annotated[Literal[1], BeforeValidator(known_format("The backup"))] = 1
    secret_check: str
    revisions: dict[str, str]  # by service
    rows: dict[str, int]  # by table


def manifest_key(name: str) -> str:
    return f"{backups.MANIFESTS}/{name}.json"


def table_key(name: str, table: str) -> str:
    return f"{PARTS}/{name}/{table}.jsonl.gz"


def index_key(name: str, studio_id: str) -> str:
    return f"{PARTS}/{name}/studios/{studio_id}.json"


def copy_key(studio_id: str, copy: str = "") -> str:
    return f"{COPIES}/{studio_id}/{copy}"


async def read_index(store: Blobs, name: str, studio_id: str) -> dict[str, str]:
    return dict(json.loads(await store.get(index_key(name, studio_id))))


def secret_check(settings: Settings) -> str:
    return settings.key("backup check").hex()


@contextmanager
def stores(settings: Settings) -> Iterator[tuple[Blobs, Blobs]]:
    """The services' blobs, and the backups."""
    if not settings.backup_url:
        remedy = "Set it to s3://BUCKET/PREFIX or file:///FOLDER, and start the services with it too"
        raise BadInputError("EIGHTCOUNT_BACKUP_URL", "it is not set", remedy)
    if settings.backup_url.rstrip("/") == (settings.blob_url or "").rstrip("/"):
        raise BadInputError("EIGHTCOUNT_BACKUP_URL", "it is where the blobs are", "Give backups a bucket of their own")
    (scratches := settings.folder / "scratch" / "backups").mkdir(parents=True, exist_ok=True)
    # What a killed command left holds rows, which no erasure would reach.
    for left in scratches.iterdir():
        if left.stat().st_mtime < (now() - LONGEST_BACKUP).timestamp():
            shutil.rmtree(left, ignore_errors=True)
    with TemporaryDirectory(dir=scratches) as scratch:
        yield Blobs(settings, Path(scratch)), backups.open_store(settings, Path(scratch))


async def for_each(keys: Iterable[str], work: Callable[[str], Awaitable[None]]) -> None:
    """A few at a time."""
    waiting = iter(keys)

    async def worker() -> None:
        for key in waiting:
            await work(key)

    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(_AT_ONCE):
                group.create_task(worker())
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
