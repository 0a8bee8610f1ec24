"""Takes a backup while the services run, and prunes the old ones."""

import json
from collections import Counter
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import select

from eightcount.errors import BadInputError
from eightcount_api.errors import NotFoundError
from eightcount_cli.backups import layout, rows
from eightcount_service import backups, journal, migrations
from eightcount_service.blobs import Blobs, export_folder, studio_folder
from eightcount_service.database import Database, digest
from eightcount_service.rehearsal_files import waiting_folder
from eightcount_service.settings import Settings
from eightcount_service.tables import now
from eightcount_studio.restoring import NOT_BACKED_UP
from eightcount_studio.tables.people import StudioRow

if TYPE_CHECKING:
    from obstore import ObjectMeta

_PASSES = 3


async def make_backup(settings: Settings, keep_days: int) -> str:
    """Returns what it did, in words."""
    with layout.stores(settings) as (blobs, store):
        name, counts = backups.stamp(now()), Counter[str]()
        with store.scratch_folder() as folder:
            async with rows.opened(settings) as databases:
                manifest, studio_ids = await _snapshot(settings, databases, folder)
            if not manifest.rows["studio_erased"] and not studio_ids and await backups.names(store):
                # It would become the newest, and in time have the real ones pruned.
                raise BadInputError("backup", "this system is empty, and there are backups already", "Restore one")
            for table in manifest.rows:
                await store.put(layout.table_key(name, table), folder / table)
        for studio_id in studio_ids:
            index = await _copy_blobs(blobs, store, studio_id, counts)
            await store.put(layout.index_key(name, studio_id), json.dumps(index).encode())
        await store.put(layout.manifest_key(name), manifest.model_dump_json().encode())
        pruned = await _prune(store, name, keep_days)
    return (
        f"Backup {name}. Studios: {len(studio_ids)}. Rows: {sum(manifest.rows.values())}. "
        f"Blobs: {counts['all']}, of which new: {counts['new']}. Old backups pruned: {pruned}."
    )


async def _snapshot(
    settings: Settings, databases: dict[str, Database], folder: Path
) -> tuple[layout.Manifest, list[str]]:
    manifest = layout.Manifest(secret_check=layout.secret_check(settings), revisions={}, rows={})
    async with rows.transaction(databases, writing=False) as sessions:
        for service, database in databases.items():
            newest, *older = migrations.revisions(database)
            if await migrations.current_revision(sessions[service], database) in (None, *older):
                remedy = "Start this release first, with one database for all services"
                raise BadInputError("backup", f"the {service} service's tables are missing or older", remedy)
            manifest.revisions[service] = newest
            for table in database.metadata.sorted_tables:
                if table.name not in NOT_BACKED_UP and not table.info.get("not_backed_up"):
                    manifest.rows[table.name] = await rows.dump(sessions[service], table, folder / table.name)
        return manifest, list(await sessions["studio"].scalars(select(StudioRow.studio_id)))


async def _copy_blobs(blobs: Blobs, store: Blobs, studio_id: str, counts: Counter[str]) -> dict[str, str]:
    """Where one goes or changes under it, it looks again, since whatever took its place is needed instead."""
    held, index = set(await store.sizes(layout.copy_key(studio_id))), dict[str, str]()
    left_out = export_folder(studio_id, ""), waiting_folder(studio_id)

    async def copy(key: str) -> None:
        if (target := layout.copy_key(studio_id, listed[key])) not in held:
            try:
                async with blobs.local_copy(key) as path:
                    if _copy_name(await blobs.about(key)) != listed[key]:
                        return
                    await store.put(target, path)
            except NotFoundError:
                return
            counts["new"] += 1
        index[key] = listed[key]

    for _ in range(_PASSES):
        listed = {
            blob["path"]: _copy_name(blob)
            async for blob in blobs.listing(studio_folder(studio_id))
            if blob["path"] not in index and not blob["path"].startswith(left_out)
        }
        await layout.for_each(listed, copy)
        if listed.keys() <= index.keys():
            break
    counts["all"] += len(index)
    return index


def _copy_name(blob: "ObjectMeta") -> str:
    # Some stores quote a tag in one reply and not in another.
    return digest(" ".join((blob["path"], str(blob["size"]), (blob["e_tag"] or "").strip('"'))))


async def _prune(store: Blobs, newest: str, keep_days: int) -> int:
    made, oldest_kept = await backups.names(store), min(newest, backups.stamp(now() - timedelta(keep_days)))
    kept, idle_since = [name for name in made if name >= oldest_kept], now() - layout.LONGEST_BACKUP
    await store.delete(*(layout.manifest_key(name) for name in made if name not in kept))
    for name in await store.folders(layout.PARTS):
        if name not in kept and name < backups.stamp(idle_since):
            await store.delete_folder(f"{layout.PARTS}/{name}")
    names = await store.folders(layout.PARTS)
    for studio_id in await store.folders(layout.COPIES):
        copies = store.listing(layout.copy_key(studio_id))
        unused = {blob["path"] async for blob in copies if blob["last_modified"] < idle_since}
        for name in sorted(names, reverse=True):
            if unused:
                with suppress(NotFoundError):
                    index = await layout.read_index(store, name, studio_id)
                    unused -= {layout.copy_key(studio_id, copy) for copy in index.values()}
        await layout.for_each(unused, store.delete)
    await journal.prune(store, backups.time_of(kept[0]))
    return len(made) - len(kept)
