"""How the operator's commands reach a deployment: by the EIGHTCOUNT_ variables, or else by the folder of `up`."""

import argparse
import os
from collections.abc import Coroutine
from contextlib import aclosing
from typing import TYPE_CHECKING, Any, TypeVar

from eightcount.errors import BadInputError
from eightcount_cli.arguments import data_folder

if TYPE_CHECKING:
    from eightcount_cli.local.home import Home
    from eightcount_service.settings import Settings

Result = TypeVar("Result")


def home_of(arguments: argparse.Namespace) -> "Home | None":
    """None where Eightcount is hosted."""
    from eightcount_cli.local.home import Home

    return None if "EIGHTCOUNT_SECRET" in os.environ and arguments.data is None else Home(data_folder(arguments))


def running_settings(arguments: argparse.Namespace) -> "Settings":
    from eightcount_service.settings import read_settings

    return home.settings() if (home := home_of(arguments)) else read_settings()


def stored_settings(arguments: argparse.Namespace) -> "Settings":
    """Enough to reach the data, whether or not the services are running."""
    from eightcount_service.settings import read_settings

    if not (home := home_of(arguments)):
        return read_settings()
    if not home.secret_file.exists():
        raise BadInputError(home.folder, "it has no secret.json", "Check --data, or put your copy of that file there")
    return read_settings(**home.lasting().secrets(), folder=home.folder)


def outcome(work: Coroutine[None, None, Result], remedy: str = "Check that Eightcount is running") -> Result:
    import asyncio

    from eightcount_api.errors import RefusalError

    try:
        return asyncio.run(work)
    except RefusalError as refusal:
        raise BadInputError("operator", str(refusal).rstrip("."), remedy) from None


async def ask_as_operator(settings: "Settings", name: str, **fields: object) -> Any:
    from eightcount_api.catalog import calls
    from eightcount_api.v1.options_pb2 import Role
    from eightcount_service.identity import Caller
    from eightcount_service.rpc import Peers

    [call] = [each for each in calls().values() if each.name == name]
    async with aclosing(Peers(settings)) as peers:
        return await peers.call(call, call.request(**fields), Caller(Role.ROLE_OPERATOR))
