"""In an upgrade or a rollback, two releases use one database."""

import importlib
import re
from datetime import datetime
from importlib.resources import files

import pytest
from alembic import command
from sqlalchemy import MetaData, create_engine, insert, select, text

from eightcount_api.catalog import GRPC_SERVICES
from eightcount_service.migrations import config, migrate


@pytest.mark.parametrize("service", GRPC_SERVICES)
def test_a_step_only_adds_what_the_release_before_can_do_without(service):
    steps = [each for each in (files(f"eightcount_{service}") / "migrations").iterdir() if each.name.startswith("v")]
    assert steps
    for step in (each.read_text() for each in steps):
        operations = set(re.findall(r"op\.(\w+)\(", step))
        assert operations <= {"f", "create_table", "create_index", "batch_alter_table", "add_column"}
        for column in re.findall(r"add_column\((.*?)nullable=(\w+)", step, re.DOTALL):
            assert column[1] == "True" or "server_default" in column[0]


@pytest.mark.parametrize("service", GRPC_SERVICES)
def test_a_row_in_each_of_the_first_tables_is_whole_after_every_step(service):
    today, first = importlib.import_module(f"eightcount_{service}.tables").metadata, MetaData()
    samples = {str: "é", int: 7, float: 0.5, bool: True, bytes: b"\0", datetime: datetime(2026, 5, 6)}
    with create_engine("sqlite://").begin() as connection:
        command.upgrade(alembic := config(service, today, connection), "v1")
        first.reflect(connection, only=lambda name, _: name != f"{service}_version")
        rows = {
            table: {it.name: samples.get(it.type.python_type, [1]) for it in table.c} for table in first.sorted_tables
        }
        for table, row in rows.items():
            connection.execute(insert(table).values(row))
        command.upgrade(alembic, "head")
        for table, row in rows.items():
            assert connection.execute(select(table)).mappings().one() == row
            assert connection.execute(select(today.tables[table.name])).one()


async def test_a_service_starts_on_the_tables_of_a_later_release_and_leaves_them_so(either_stack):
    await either_stack.start("advice")
    database = either_stack.runtimes["advice"].database
    async with database.locking("test") as session:
        await session.execute(text("UPDATE advice_version SET version_num = 'v999'"))
    await migrate(database)
    async with database.reading() as session:
        assert await session.scalar(text("SELECT version_num FROM advice_version")) == "v999"
