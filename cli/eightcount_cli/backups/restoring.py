"""Fills an empty system from a backup. Nothing is committed until the journal is replayed and the blobs are there."""

import gzip
import zlib
from collections import Counter
from dataclasses import dataclass, field
from json import JSONDecodeError

from pydantic import ValidationError
from sqlalchemy import delete, select

from eightcount.errors import BadInputError
from eightcount_advice import restoring as advice
from eightcount_api.errors import NotFoundError
from eightcount_cli.backups import layout, rows
from eightcount_progress.rehearsals.upkeep import resume_rehearsals
from eightcount_progress.restoring import RestoredTakes
from eightcount_progress.tables import takes
from eightcount_scoring.moves.repertoire import drop_examples_of_lost_takes
from eightcount_service import backups, journal, migrations, upkeep
from eightcount_service.blobs import Blobs
from eightcount_service.database import Database
from eightcount_service.settings import Settings
from eightcount_studio import restoring as studio
from eightcount_studio.tables import privacy
from eightcount_studio.tables.people import StudioRow

_TRY_ANOTHER = "See `eightcount operator restore --list`"


async def list_backups(settings: Settings) -> list[str]:
    with layout.stores(settings) as (_, store):
        if not (names := await backups.names(store)):
            raise BadInputError("EIGHTCOUNT_BACKUP_URL", "there is no backup there", "Check it")
        return names


async def restore(settings: Settings, name: str | None, *, new_secret: bool = False) -> str:
    """Returns what it did, in words."""
    names = await list_backups(settings)
    if (name := name or names[-1]) not in names:
        raise BadInputError(name, "there is no such backup", _TRY_ANOTHER)
    with layout.stores(settings) as (blobs, store):
        async with rows.opened(settings) as databases:
            manifest = await _manifest(store, name, databases)
            if manifest.secret_check != layout.secret_check(settings) and not new_secret:
                remedy = "Use that one. If it is gone, --new-secret restores all but the PINs and rigs' pairings"
                raise BadInputError(name, "it was taken with another secret", remedy)
            for database in databases.values():
                await migrations.migrate(database)
            async with rows.transaction(databases, writing=True) as sessions:
                try:
                    counts = await _Restore(name, blobs, store, databases, sessions).run(manifest)
                except (NotFoundError, EOFError, gzip.BadGzipFile, zlib.error, JSONDecodeError):
                    raise BadInputError(name, "part of it is missing or damaged", _TRY_ANOTHER) from None
    return f"Restored {name}. " + " ".join(f"{what}: {count}." for what, count in counts.items())


async def _manifest(store: Blobs, name: str, databases: dict[str, Database]) -> layout.Manifest:
    refusal = BadInputError(
        name, "it is damaged, or from a newer Eightcount", "Restore it with the release that took it"
    )
    try:
        manifest = layout.Manifest.model_validate_json(await store.get(layout.manifest_key(name)))
    except ValidationError:
        raise refusal from None
    for service, revision in manifest.revisions.items():
        if service not in databases or revision not in migrations.revisions(databases[service]):
            raise refusal
    return manifest


@dataclass
class _Restore:
    name: str
    blobs: Blobs
    store: Blobs
    databases: dict[str, Database]
    sessions: rows.Sessions
    counts: Counter[str] = field(default_factory=Counter)

    async def run(self, manifest: layout.Manifest) -> Counter[str]:
        for used in (StudioRow.studio_id, self.databases["studio"].erased.c.digest):
            if await self.sessions["studio"].scalar(select(used).limit(1)):
                raise BadInputError("restore", "this system is not empty", "Restore into a new database or --data")
        await self._load(manifest)
        later = await self._later()
        await studio.retire_keys(self.sessions["studio"], later)
        for service, database in self.databases.items():
            for barred in later.items[journal.Change.ERASED]:
                await upkeep.bar_in(self.sessions[service], database, barred)
        for studio_id in (await self.sessions["studio"].scalars(select(StudioRow.studio_id))).all():
            erased = await studio.catch_up(self.sessions["studio"], studio_id, later)
            for member_id in erased:
                await self._erase(studio_id, member_id)
            if "" not in erased:
                await self._resume(studio_id, later)
        self.counts["Later changes replayed"] = len(later.entries)
        return self.counts

    async def _load(self, manifest: layout.Manifest) -> None:
        for service, database in self.databases.items():
            for table in database.metadata.sorted_tables:
                # Services that are running already may have noted something of their own.
                await self.sessions[service].execute(delete(table))
                if manifest.rows.get(table.name):
                    async with self.store.local_copy(layout.table_key(self.name, table.name)) as path:
                        if await rows.load(self.sessions[service], table, path) != manifest.rows[table.name]:
                            raise EOFError

    async def _later(self) -> journal.Later:
        seen_ids = set(await self.sessions["studio"].scalars(select(privacy.JournalRow.entry_id)))
        seen_ids.update(await self.sessions["progress"].scalars(select(takes.JournalRow.entry_id)))
        later = await journal.read(self.store, backups.time_of(self.name), seen_ids)
        # So that the next backup knows them, and they do not overturn what is decided from now on.
        self.sessions["studio"].add_all(privacy.JournalRow(**entry, sent=True) for entry in later.entries)
        return later

    async def _erase(self, studio_id: str, member_id: str) -> None:
        for service, database in self.databases.items():
            for table in upkeep.erasable_tables(database):
                await upkeep.erase_from(self.sessions[service], table, studio_id, member_id)

    async def _resume(self, studio_id: str, later: journal.Later) -> None:
        index = await layout.read_index(self.store, self.name, studio_id)
        members = await studio.keeping_video(self.sessions["studio"], studio_id)
        lesson_ids = await studio.resume_lessons(self.databases["studio"], self.sessions["studio"], studio_id)
        kept = RestoredTakes(self.databases["progress"], self.sessions["progress"], later, set(index), members)
        await kept.resume(studio_id)
        filmed_ids = await resume_rehearsals(kept.database, kept.session, studio_id, later, index, members)
        await advice.resume(self.databases["advice"], self.sessions["advice"], studio_id, kept.reviewed)
        await drop_examples_of_lost_takes(self.sessions["scoring"], studio_id, kept.reviewed)

        def has_rows(key: str) -> bool:
            """Otherwise it is newer than the snapshot or has been deleted, and nothing would ever erase it."""
            match key.split("/")[2:]:
                case ["members", member_id, "takes" | "lessons", item_id, *_]:
                    return member_id in members and (item_id in kept.reviewed or item_id in lesson_ids)
                case ["members", member_id, *_]:
                    return member_id in members
                case ["rehearsals", rehearsal_id, *_]:
                    return rehearsal_id in filmed_ids
            return True

        async def copy(key: str) -> None:
            async with self.store.local_copy(layout.copy_key(studio_id, index[key])) as path:
                await self.blobs.put(key, path)
            self.counts["Blobs"] += 1

        self.counts.update({"Studios": 1, "Takes": len(kept.reviewed), "Takes with no motion": kept.without_motion})
        await layout.for_each(filter(has_rows, kept.keys), copy)
