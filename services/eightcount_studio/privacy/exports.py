"""Gathers every service's rows and a member's files into one zip file."""

import asyncio
from contextlib import suppress
from datetime import timedelta
from importlib.resources import files
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from sqlalchemy import select, update

from eightcount_api.errors import NotFoundError
from eightcount_api.ids import new_id
from eightcount_api.v1.upkeep_pb2 import ExportRequest
from eightcount_service.blobs import export_folder, member_folder, studio_folder
from eightcount_service.identity import Caller
from eightcount_service.rehearsal_files import kept_folder
from eightcount_service.runtime import Runtime
from eightcount_service.tables import now
from eightcount_studio.privacy.everywhere import upkeeps
from eightcount_studio.tables.privacy import ExportRow

KEPT = timedelta(days=7)
# After this long without a sign of life, another attempt starts.
_CLAIM = timedelta(seconds=30)


def zip_key(export: ExportRow) -> str:
    return f"{export_folder(export.studio_id, export.attempt_id)}/export.zip"


async def make_next(runtime: Runtime) -> None:
    async with runtime.database.reading() as session:
        export = await session.scalar(select(ExportRow).where(ExportRow.due_at <= now()).order_by(ExportRow.due_at))
    if export is None or not await _note(runtime, export, attempt_id=(attempt_id := new_id()), due_at=now() + _CLAIM):
        return
    export.attempt_id, ready = attempt_id, False
    making = asyncio.create_task(_make(runtime, export))
    try:
        while not (await asyncio.wait([making], timeout=_CLAIM.total_seconds() / 3))[0]:
            if not await _note(runtime, export, due_at=now() + _CLAIM):
                return
        await making
        ready = await _note(runtime, export, due_at=None, expires_at=now() + KEPT)
    finally:
        making.cancel()
        if not ready:
            await runtime.blobs.delete_folder(export_folder(export.studio_id, attempt_id))


async def _note(runtime: Runtime, export: ExportRow, **values: object) -> bool:
    """False if this attempt is no longer the export's: an erasure, a newer request or another replica has ended it."""
    own = update(ExportRow).filter_by(export_id=export.export_id, attempt_id=export.attempt_id)
    async with runtime.database.locking(export.studio_id) as session:
        return bool(await session.scalar(own.values(values).returning(ExportRow.export_id)))


async def _make(runtime: Runtime, export: ExportRow) -> None:
    blobs, studio_id = runtime.blobs, export.studio_id
    for upkeep in upkeeps(runtime, Caller.service(studio_id)):
        await upkeep.Export(ExportRequest(export_id=export.attempt_id, member_id=export.member_id))
    tables = await blobs.sizes(export_folder(studio_id, export.attempt_id))
    names = {key: f"tables/{Path(key).name}" for key in tables}
    # A rehearsal's video shows other families' children too.
    for own in [member_folder(studio_id, export.member_id), *([] if export.member_id else [kept_folder(studio_id)])]:
        names |= {key: key.removeprefix(f"{studio_folder(studio_id)}/") for key in await blobs.sizes(own)}
    with blobs.scratch_folder() as folder:
        with ZipFile(folder / "export.zip", "w") as archive:
            archive.writestr("README.txt", (files(__package__) / "export.txt").read_bytes())
            for key, name in names.items():
                # A take may be deleted meanwhile.
                with suppress(NotFoundError):
                    async with blobs.local_copy(key) as path:
                        await asyncio.to_thread(archive.write, path, name, ZIP_DEFLATED if key in tables else None)
        await blobs.put(zip_key(export), folder / "export.zip")
    await blobs.delete(*tables)
