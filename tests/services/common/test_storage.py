import asyncio
import os
import signal
import time

import pytest
from alembic import command
from pydantic import SecretStr
from sqlalchemy import func, insert, select, text

from eightcount_advice.tables import metadata as advice_tables
from eightcount_api.catalog import GRPC_SERVICES
from eightcount_api.errors import NotFoundError, UnavailableError
from eightcount_api.ids import new_id
from eightcount_service import migrations
from eightcount_service.blobs import Blobs, member_folder
from eightcount_service.database import Database
from eightcount_service.settings import Settings
from tests.services.stack import Stack


async def test_migrations_make_the_tables_that_the_code_declares(either_stack):
    await either_stack.start(*GRPC_SERVICES)
    for name, runtime in either_stack.runtimes.items():
        metadata = runtime.database.metadata
        async with runtime.database.engine.connect() as connection:
            await connection.run_sync(lambda it, *known: command.check(migrations.config(*known, it)), name, metadata)
        assert all(table.startswith(f"{name}_") for table in metadata.tables)
        assert [key for key, table in metadata.tables.items() if "studio_id" not in table.c] == [f"{name}_erased"]


async def test_a_studios_transactions_run_one_at_a_time(either_stack):
    await either_stack.start("video")
    database, studio_id = either_stack.runtimes["video"].database, new_id()

    async def add_the_next():
        async with database.writing(studio_id) as session:
            count = await session.scalar(select(func.count()).select_from(database.erased))
            await session.execute(insert(database.erased).values(digest=str(count)))
            return count

    assert sorted(await asyncio.gather(*(add_the_next() for _ in range(10)))) == list(range(10))


async def test_a_reading_sees_one_moment_and_the_next_transaction_the_latest(either_stack):
    await either_stack.start("video")
    database = either_stack.runtimes["video"].database
    count = select(func.count()).select_from(database.erased)
    for before in range(3):
        async with database.reading() as reading:
            assert await reading.scalar(count) == before
            async with database.locking(new_id()) as writing:
                await writing.execute(insert(database.erased).values(digest=str(before)))
            assert await reading.scalar(count) == before
    if not database.is_sqlite:
        async with database.locking(new_id()) as writing:
            assert await writing.scalar(text("SHOW transaction_isolation")) == "read committed"


async def test_postgres_going_down_is_an_outage_that_ends(tmp_path, postgres):
    async with Stack(tmp_path, database_url=postgres.new_database()) as stack:
        await stack.start("video")
        database = stack.runtimes["video"].database

        async def read(meanwhile=lambda: None):
            async with database.reading() as session:
                meanwhile()
                return await session.scalar(select(1))

        try:
            with pytest.raises(UnavailableError):
                await read(postgres.kill)
            with pytest.raises(UnavailableError):
                await read()
        finally:
            postgres.start()
        assert await read() == 1


async def test_blobs_come_back_whole_or_in_part_and_go_by_folder(either_stack):
    await either_stack.start("video")
    blobs, studio_id = either_stack.blobs, new_id()
    mine, theirs = (member_folder(studio_id, new_id()) for _ in range(2))
    large = bytes(range(256)) * 50_000
    await blobs.put(f"{mine}/a/large.bin", large)
    await blobs.put(f"{theirs}/small.bin", b"small")
    async with blobs.local_copy(f"{mine}/a/large.bin") as path:
        assert path.read_bytes() == large
    assert b"".join([piece async for piece in blobs.pieces(f"{theirs}/small.bin", (1, 4))]) == b"mal"
    assert await blobs.sizes(mine) == {f"{mine}/a/large.bin": len(large)}

    await blobs.delete_folder(mine)
    await blobs.delete(f"{mine}/never-there")
    assert await blobs.sizes(mine) == {}
    assert await blobs.get(f"{theirs}/small.bin") == b"small"
    for read in (blobs.get, blobs.size):
        with pytest.raises(NotFoundError):
            await read(f"{mine}/a/large.bin")


async def test_a_connection_that_dies_in_a_session_is_an_outage_and_spoils_no_finished_read(stack, postgres):
    settings = stack.settings.model_copy(update={"database_url": SecretStr(postgres.new_database())})
    database = Database("advice", advice_tables, settings)

    async def read(turns, *, again):
        async with database.reading() as session:
            os.kill(await session.scalar(text("SELECT pg_backend_pid()")), signal.SIGTERM)
            time.sleep(0.05)
            # The driver fails differently before the server's last words, after them, and after it hangs up.
            for _ in range(turns):
                await asyncio.sleep(0)
            if again:
                await session.execute(text("SELECT 1"))

    for turns in range(8):
        await read(turns, again=False)
        with pytest.raises(UnavailableError):
            await read(turns, again=True)
    assert not database.engine.pool.checkedout()
    await database.engine.dispose()


async def test_a_blob_in_a_folder_is_on_the_disk_when_it_has_been_put(tmp_path, monkeypatch):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.append(os.fstat(descriptor).st_ino))
    await Blobs(Settings(secret="s" * 32, folder=tmp_path), tmp_path).put("a/b/motion.npz", b"motion")
    assert synced == [(tmp_path / "blobs" / part).stat().st_ino for part in ("a/b/motion.npz", "a/b", "a", "")]


async def test_a_missing_bucket_is_an_outage_and_no_missing_blob(tmp_path, s3):
    blobs = Blobs(Settings(secret="s" * 32, folder=tmp_path), tmp_path, url="s3://misspelt/blobs")
    for read in (blobs.get, blobs.size):
        with pytest.raises(UnavailableError):
            await read("motion.npz")
