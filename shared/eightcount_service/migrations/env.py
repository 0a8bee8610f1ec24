"""Alembic runs this for each of its commands."""

from typing import Any, Literal

from alembic import context

from eightcount_service.migrations import version_table
from eightcount_service.tables import UtcTime


def _render(kind: str, item: Any, _: object) -> str | Literal[False]:
    return "sa.DateTime(timezone=True)" if kind == "type" and isinstance(item, UtcTime) else False


given = context.config.attributes
context.configure(
    connection=given["connection"],
    target_metadata=given["metadata"],
    version_table=version_table(given["service"]),
    include_name=lambda name, kind, _: kind != "table" or str(name).startswith(f"{given['service']}_"),
    render_as_batch=True,
    render_item=_render,
)
context.run_migrations()
