"""The store that backups are kept in, and how old the newest is."""

from datetime import UTC, datetime
from functools import cache
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from prometheus_client import Gauge

from eightcount_service.blobs import Blobs
from eightcount_service.settings import Settings

if TYPE_CHECKING:
    from eightcount_service.runtime import Runtime

MANIFESTS = "manifests"
_STAMP = "%Y-%m-%dT%H%M%S.%fZ"


def open_store(settings: Settings, scratch: Path) -> Blobs:
    assert settings.backup_url
    return Blobs(settings, scratch, url=settings.backup_url)


def stamp(moment: datetime) -> str:
    """It names a backup, and sorts by time."""
    return moment.strftime(_STAMP)


def time_of(stamped: str) -> datetime:
    return datetime.strptime(stamped, _STAMP).replace(tzinfo=UTC)


async def names(store: Blobs) -> list[str]:
    """Of the complete backups, oldest first."""
    return sorted(PurePosixPath(key).stem for key in await store.sizes(MANIFESTS) if key.endswith("Z.json"))


def watch(runtime: "Runtime") -> None:
    async def look() -> None:
        made = await names(open_store(runtime.settings, runtime.settings.folder))
        gauge.set(time_of(made[-1]).timestamp() if made else 0)

    if runtime.settings.backup_url:
        gauge = _last_backup()
        runtime.repeat(look, every_s=60)


@cache
def _last_backup() -> Gauge:
    """Made on demand, so that it is absent where nothing is backed up."""
    return Gauge("eightcount_last_backup_timestamp_seconds", "When the newest complete backup was taken")
