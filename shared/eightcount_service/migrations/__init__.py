"""Brings a service's tables up to date. Each service keeps its steps in its own migrations/ folder."""

from importlib.resources import files

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, MetaData, text
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount_service.database import Database


async def migrate(database: Database) -> None:
    """Replicas that start together take turns."""
    async with database.locking("migrations") as session:
        if not database.is_sqlite:
            # The last release's queries would queue behind a step that waits for its table. It is tried again.
            await session.execute(text("SET LOCAL lock_timeout = '1s'"))
        await (await session.connection()).run_sync(_upgrade, database)


def _upgrade(connection: Connection, database: Database) -> None:
    """A later release's steps only add, so after a rollback its tables serve as they are."""
    if _current(connection, database) in {None, *revisions(database)}:
        command.upgrade(config(database.service, database.metadata, connection), "head")


def revisions(database: Database) -> list[str]:
    """This release's, newest first."""
    steps = ScriptDirectory.from_config(config(database.service, database.metadata, None))
    return [step.revision for step in steps.walk_revisions()]


async def current_revision(session: AsyncSession, database: Database) -> str | None:
    return await (await session.connection()).run_sync(_current, database)


def _current(connection: Connection, database: Database) -> str | None:
    options = {"version_table": version_table(database.service)}
    return MigrationContext.configure(connection, opts=options).get_current_revision()


def version_table(service: str) -> str:
    return f"{service}_version"


def config(service: str, metadata: MetaData, connection: Connection | None) -> Config:
    made = Config(attributes={"service": service, "metadata": metadata, "connection": connection})
    made.set_main_option("script_location", f"{__name__}:.")
    made.set_main_option("path_separator", "newline")
    made.set_main_option("version_locations", str(files(f"eightcount_{service}") / "migrations").replace("%", "%%"))
    return made
