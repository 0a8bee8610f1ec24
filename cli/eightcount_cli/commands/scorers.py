"""eightcount scorers: which scorer a hosted service uses, and how far its re-scoring has come."""

import argparse
import os
from typing import TYPE_CHECKING

from eightcount.errors import BadInputError
from eightcount_cli.arguments import Commands, add_data_option, data_folder

if TYPE_CHECKING:
    from eightcount_api.v1.rollouts_pb2 import Scorers
    from eightcount_service.settings import Settings


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "scorers",
        help="list the service's scorers, roll one out or roll it back",
        description="Uses the EIGHTCOUNT_ variables if the secret is among them, else a running `eightcount up`.",
    )
    parser.add_argument("--use", metavar="VERSION", help="make this running scorer current, and re-score every take")
    add_data_option(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    import asyncio

    from eightcount_api.errors import RefusalError
    from eightcount_cli.local.home import Home
    from eightcount_service.settings import read_settings

    hosted = "EIGHTCOUNT_SECRET" in os.environ and arguments.data is None
    settings = read_settings() if hosted else Home(data_folder(arguments)).settings()
    try:
        listed = asyncio.run(_ask(settings, arguments.use))
    except RefusalError as refusal:
        raise BadInputError("scorers", str(refusal).rstrip("."), "`eightcount scorers` lists what is running") from None
    for scorer in listed.scorers:
        state = ["current"] * scorer.current + ["running" if scorer.running else "not running"]
        print(f"{scorer.scorer_version}  {', '.join(state)}  takes: {scorer.take_count:,}")
    print(f"Takes to re-score: {listed.outdated_count:,}")


async def _ask(settings: "Settings", chosen: str | None) -> "Scorers":
    from contextlib import aclosing

    from google.protobuf.empty_pb2 import Empty

    from eightcount_api.v1.options_pb2 import Role
    from eightcount_api.v1.rollouts_pb2 import ScorerVersion
    from eightcount_api.v1.rollouts_pb2_grpc import RolloutServiceStub
    from eightcount_service.identity import Caller
    from eightcount_service.rpc import Peers

    async with aclosing(Peers(settings)) as peers:
        rollouts = peers.stub(RolloutServiceStub, Caller(Role.ROLE_OPERATOR))
        if chosen is not None:
            await rollouts.ChooseScorer(ScorerVersion(scorer_version=chosen))
        listed: Scorers = await rollouts.ListScorers(Empty())
        return listed
