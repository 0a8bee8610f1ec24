"""python -m eightcount_service.migrations SERVICE MESSAGE: writes the step from a service's last one to its tables."""

import importlib
import sys

from alembic import command
from alembic.script import ScriptDirectory
from sqlalchemy import create_engine

from eightcount_service.migrations import config

service, message = sys.argv[1:]
with create_engine("sqlite://").begin() as connection:
    alembic = config(service, importlib.import_module(f"eightcount_{service}.tables").metadata, connection)
    command.upgrade(alembic, "head")
    steps = len(list(ScriptDirectory.from_config(alembic).walk_revisions()))
    command.revision(alembic, message, autogenerate=True, rev_id=f"v{steps + 1}")
