import sqlite3

import pytest

from eightcount_service.sqlite import Connection

COUNTING = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n LIMIT ?"


@pytest.mark.parametrize("count", [0, 1, 255, 256, 257, 1000])
@pytest.mark.parametrize("size", [1, 100, 256, 300])
async def test_rows_come_whole_and_in_order_however_they_are_fetched(tmp_path, count, size):
    async with Connection(tmp_path / "db") as connection, connection.cursor() as cursor:
        await cursor.execute(COUNTING, (count,))
        first, some, rest = await cursor.fetchone(), await cursor.fetchmany(size), await cursor.fetchall()
    assert len(some) == min(size, max(count - 1, 0))
    assert [*filter(None, [first]), *some, *rest] == [(each + 1,) for each in range(count)]


async def test_a_cursor_that_is_closed_half_read_and_a_rollback_leave_no_lock(tmp_path):
    async with Connection(tmp_path / "db") as connection:
        await connection.execute(f"CREATE TABLE t AS {COUNTING}", (1000,))
        async with connection.cursor() as cursor:
            await cursor.execute("SELECT i FROM t")
        await connection.execute("BEGIN IMMEDIATE")
        await connection.execute("DELETE FROM t")
        await connection.rollback()
        other = sqlite3.connect(tmp_path / "db", timeout=0, isolation_level=None)
        assert other.execute("DELETE FROM t").rowcount == 1000
        other.close()
