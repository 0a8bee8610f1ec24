"""eightcount scorers: which scorer a hosted service uses, and how far its re-scoring has come."""

import argparse

from eightcount_cli.arguments import Commands, add_data_option
from eightcount_cli.deployment import ask_as_operator, outcome, running_settings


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
    settings = running_settings(arguments)
    if arguments.use is not None:
        choosing = ask_as_operator(settings, "ChooseScorer", scorer_version=arguments.use)
        outcome(choosing, "`eightcount scorers` lists what is running")
    listed = outcome(ask_as_operator(settings, "ListScorers"))
    for scorer in listed.scorers:
        state = ["current"] * scorer.current + ["running" if scorer.running else "not running"]
        print(f"{scorer.scorer_version}  {', '.join(state)}  takes: {scorer.take_count:,}")
    print(f"Takes to re-score: {listed.outdated_count:,}")
