"""eightcount serve: one service."""

import argparse

from eightcount.errors import BadInputError
from eightcount_cli.arguments import Commands


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "serve",
        help="run one service",
        description="Run one service until SIGTERM. Its settings are the environment's EIGHTCOUNT_ variables.",
    )
    parser.add_argument("name", metavar="NAME", help="gateway, studio, calibration, progress, video, scoring or advice")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    from eightcount_api.catalog import SERVICES
    from eightcount_service.main import serve
    from eightcount_service.settings import read_settings

    if arguments.name not in SERVICES:
        raise BadInputError(arguments.name, "there is no such service", f"Name one of {', '.join(SERVICES)}")
    serve(arguments.name, read_settings())
