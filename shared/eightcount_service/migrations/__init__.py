"""Brings a service's tables up to date. Each service keeps its steps in its own migrations/ folder."""

from importlib.resources import files

from alembic import command
from alembic.config import Config
from sqlalchemy import Connection, MetaData

from eightcount_service.database import Database


async def migrate(database: Database) -> None:
    """Replicas that start together take turns."""
    async with database.locking("migrations") as session:
        connection = await session.connection()
        await connection.run_sync(lambda it: command.upgrade(config(database.service, database.metadata, it), "head"))


def config(service: str, metadata: MetaData, connection: Connection) -> Config:
    made = Config(attributes={"service": service, "metadata": metadata, "connection": connection})
    made.set_main_option("script_location", f"{__name__}:.")
    made.set_main_option("path_separator", "newline")
    made.set_main_option("version_locations", str(files(f"eightcount_{service}") / "migrations").replace("%", "%%"))
    return made
