"""Changes that a restore must not undo, kept beside the backups.

An entry is a row first, written in the transaction that makes the change, and then an empty file that is named for it.
The row stays for a while, so a backup knows exactly which entries it has seen, whatever the replicas' clocks say.
"""

from collections import defaultdict
from datetime import datetime, timedelta
from enum import StrEnum, auto
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Self

from sqlalchemy import String, delete, select, update
from sqlalchemy.orm import Mapped, mapped_column

from eightcount_api.ids import new_id
from eightcount_service import backups
from eightcount_service.blobs import Blobs
from eightcount_service.database import erasure_digest
from eightcount_service.tables import Key, Time, now

if TYPE_CHECKING:
    from eightcount_service.runtime import Runtime

_FOLDER = "journal"
# An entry from longer than this before a backup is certainly in it.
_MARGIN = timedelta(days=1)
_AT_ONCE = 200


class Change(StrEnum):
    ERASED = auto()
    NO_RECORDING = auto()
    NO_TRAINING = auto()
    NO_KEEPING_VIDEO = auto()
    MADE_MINOR = auto()
    MEMBER_REMOVED = auto()
    GUARDIAN_UNLINKED = auto()
    TAKE_DELETED = auto()
    REHEARSAL_DELETED = auto()
    RIG_REMOVED = auto()
    KEY_RETIRED = auto()


class Noted:
    """An entry. Its item is a hash of random ids, which means nothing without the backup, or a rig's public key."""

    __table_args__ = ({"info": {"outlives_erasure": True}},)

    entry_id: Mapped[Key] = mapped_column(default=new_id)
    studio_id: Mapped[str] = mapped_column(String(32), default="")
    change: Mapped[str]
    item: Mapped[str] = mapped_column(String(64))
    made_at: Mapped[Time] = mapped_column(default=now)
    sent: Mapped[bool] = mapped_column(default=False, index=True)

    @classmethod
    def of(cls, change: Change, studio_id: str, *ids: str) -> Self:
        entry = cls()
        entry.change, entry.item = change, _item(studio_id, *ids)
        return entry


class Later:
    """What has changed since a backup."""

    def __init__(self) -> None:
        self.items: defaultdict[str, set[str]] = defaultdict(set)
        self.entries: list[dict[str, object]] = []

    def has(self, change: Change, studio_id: str, *ids: str) -> bool:
        return _item(studio_id, *ids) in self.items[change]


def keep(runtime: "Runtime", table: type[Noted]) -> None:
    database, settings = runtime.database, runtime.settings

    async def send() -> None:
        async with database.reading() as session:
            entries = (await session.scalars(select(table).filter_by(sent=False).limit(_AT_ONCE))).all()
        if entries:
            store = backups.open_store(settings, settings.folder)
            for it in entries:
                await store.put(f"{_FOLDER}/{backups.stamp(it.made_at)}-{it.entry_id}-{it.change}-{it.item}", b"")
            async with database.locking("journal") as session:
                sent = table.entry_id.in_([it.entry_id for it in entries])
                await session.execute(update(table).where(sent).values(sent=True))

    async def forget() -> None:
        old = delete(table).where(table.made_at < now() - 2 * _MARGIN)
        async with database.locking("journal") as session:
            await session.execute(old.where(table.sent) if settings.backup_url else old)

    runtime.repeat(forget, every_s=3600)
    if settings.backup_url:
        runtime.repeat(send, every_s=1)


async def read(store: Blobs, taken_at: datetime, seen_ids: set[str]) -> Later:
    later = Later()
    async for blob in store.listing(_FOLDER):
        made, entry_id, change, item = PurePosixPath(blob["path"]).name.rsplit("-", 3)
        if (made_at := backups.time_of(made)) > taken_at - _MARGIN and entry_id not in seen_ids:
            later.items[change].add(item)
            later.entries.append({"entry_id": entry_id, "change": change, "item": item, "made_at": made_at})
    return later


async def prune(store: Blobs, oldest_backup_at: datetime) -> None:
    needed_from = f"{_FOLDER}/{backups.stamp(oldest_backup_at - _MARGIN)}"
    await store.delete(*[blob["path"] async for blob in store.listing(_FOLDER) if blob["path"] < needed_from])


def _item(studio_id: str, *ids: str) -> str:
    return erasure_digest(studio_id, "".join(ids))
