"""Brings a service's tables up to date. Each service keeps its steps in its own migrations/ folder."""

from importlib.resources import files

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, MetaData, text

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
    alembic = config(database.service, database.metadata, connection)
    context = MigrationContext.configure(connection, opts={"version_table": version_table(database.service)})
    known = {step.revision for step in ScriptDirectory.from_config(alembic).walk_revisions()}
    if context.get_current_revision() in {None, *known}:
        command.upgrade(alembic, "head")


def version_table(service: str) -> str:
    return f"{service}_version"


def config(service: str, metadata: MetaData, connection: Connection) -> Config:
    made = Config(attributes={"service": service, "metadata": metadata, "connection": connection})
    made.set_main_option("script_location", f"{__name__}:.")
    made.set_main_option("path_separator", "newline")
    made.set_main_option("version_locations", str(files(f"eightcount_{service}") / "migrations").replace("%", "%%"))
    return made
