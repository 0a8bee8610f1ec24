"""eightcount up: the whole service on this machine."""

import argparse
import sys
from ipaddress import IPv4Address
from pathlib import Path

from eightcount.errors import BadInputError
from eightcount_cli.arguments import Commands, add_data_option, data_folder, port_number

_OWN_ADDRESS = object()


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "up",
        help="run the whole service on this machine",
        description="Run NATS and every service on this machine, on loopback, until Ctrl-C. It needs no set-up.",
    )
    add_data_option(parser)
    parser.add_argument("--port", metavar="N", type=port_number, default=8108, help="the web port (default: 8108)")
    parser.add_argument("--demo", action="store_true", help="add a demo studio: synthetic takes and a simulated rig")
    parser.add_argument(
        "--lan",
        metavar="ADDRESS",
        nargs="?",
        type=IPv4Address,
        const=_OWN_ADDRESS,
        help="serve HTTPS to headsets, phones and rigs in the room, at this computer's address",
    )
    parser.add_argument(
        "--triton", metavar="VENV", type=Path, help="run the networks on the Triton server of this virtual environment"
    )
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    if sys.platform == "win32":
        raise BadInputError("up", "the services run on Linux and macOS", "Use WSL. A rig needs only `eightcount edge`")
    import asyncio

    from eightcount_cli.local.home import Home
    from eightcount_cli.local.lan import Lan
    from eightcount_cli.local.up import Options, run_everything

    home = Home(data_folder(arguments))
    with home.claimed() as lasting:
        lan = arguments.lan and Lan.prepare(home.folder, None if arguments.lan is _OWN_ADDRESS else arguments.lan)
        asyncio.run(run_everything(home, lasting, Options(arguments.port, arguments.demo, lan, arguments.triton)))
