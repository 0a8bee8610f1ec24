"""eightcount operator: what only the holder of the deployment's secret can do."""

import argparse
import json
import sys
from collections.abc import Callable
from contextlib import aclosing, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from eightcount.errors import BadInputError
from eightcount_cli.arguments import Commands, add_data_option
from eightcount_cli.deployment import ask_as_operator, home_of, outcome, running_settings, stored_settings

if TYPE_CHECKING:
    from eightcount_service.settings import Settings

_MOST_DAYS = 36_500
_CHECK_STORES = "Check the database, EIGHTCOUNT_BACKUP_URL and the AWS_ variables"


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "operator",
        help="sign in as the operator, back up and restore, rotate keys, and configure NATS and Triton",
        description="These use the EIGHTCOUNT_ variables if the secret is among them, else those of `eightcount up`.",
    )
    tasks = parser.add_subparsers(title="tasks", metavar="TASK", required=True)
    for name, what in (("link", "a link that signs a browser in"), ("token", "a token for the REST API")):
        task = tasks.add_parser(name, help=f"print {what}, as the operator")
        add_data_option(task)
        task.set_defaults(run=print_sign_in, as_token=name == "token")
    _add_upkeep(tasks)

    task = tasks.add_parser("nats-config", help="print a configuration for nats-server that trusts this deployment")
    task.add_argument("--store", metavar="DIR", type=Path, required=True, help="where NATS keeps its streams")
    task.add_argument("--listen", metavar="HOST:PORT", default="127.0.0.1:4222")
    task.add_argument("--certificate", metavar="F.pem", type=Path, help="NATS's certificate, with its key")
    task.add_argument("--key", metavar="F.pem", type=Path, help="its key, if that is in a file of its own")
    task.add_argument("--name", help="this server's own, which it needs in a cluster")
    task.add_argument("--cluster", metavar="HOST:PORT", help="where this server listens for the others of its cluster")
    task.add_argument("--route", metavar="HOST:PORT", action="append", default=[], help="each server of the cluster")
    task.set_defaults(run=print_nats_config)

    task = tasks.add_parser("triton-models", help="add this release's networks to a Triton model repository")
    task.add_argument("folder", metavar="DIR", type=Path)
    task.add_argument("--gpu", action="store_true", help="for NVIDIA's image, with ONNX Runtime's backend on a GPU")
    task.set_defaults(run=write_triton_models)


def _add_upkeep(tasks: Commands) -> None:
    def add(name: str, run: Callable[[argparse.Namespace], None], what: str) -> argparse.ArgumentParser:
        task: argparse.ArgumentParser = tasks.add_parser(name, help=what, description=f"{what[0].upper()}{what[1:]}.")
        add_data_option(task)
        task.set_defaults(run=run)
        return task

    task = add("backup", back_up, "copy the database and the blobs to EIGHTCOUNT_BACKUP_URL, and prune old copies")
    task.add_argument("--keep-days", metavar="N", type=int, default=30, help="for older backups (default: 30)")
    task = add("restore", restore, "fill an empty system from a backup, less what was erased or withdrawn since")
    task.add_argument("name", metavar="BACKUP", nargs="?", help="by default, the newest")
    task.add_argument("--list", action="store_true", help="only list the backups")
    task.add_argument("--new-secret", action="store_true", help="though the backup's secret is lost or replaced")
    task = add("rotate-keys", rotate_keys, "take the next step in replacing the secret")
    task.add_argument("--replace", choices=("nats", "hash"), help="instead, the keys that pair rigs or that hash PINs")
    add("parked", list_parked, "list the messages that kept failing")
    which = add("replay", replay, "try parked messages again").add_mutually_exclusive_group(required=True)
    which.add_argument("subject", metavar="SUBJECT", nargs="?", help="as `parked` lists it")
    which.add_argument("--all", action="store_true")


def print_sign_in(arguments: argparse.Namespace) -> None:
    print(outcome(_sign_in(running_settings(arguments), as_token=arguments.as_token)))


def back_up(arguments: argparse.Namespace) -> None:
    from eightcount_cli.backups.making import make_backup

    if not 1 <= arguments.keep_days <= _MOST_DAYS:
        raise BadInputError("--keep-days", f"it is not from 1 to {_MOST_DAYS}", "Give a number of days, such as 30")
    # Running services keep the journal, so the backup has to go where they put that.
    settings = home.settings() if (home := home_of(arguments)) and home.is_running else stored_settings(arguments)
    print(outcome(make_backup(settings, arguments.keep_days), _CHECK_STORES))


def restore(arguments: argparse.Namespace) -> None:
    from eightcount_cli.backups import restoring

    settings = stored_settings(arguments)
    if arguments.list:
        print(*outcome(restoring.list_backups(settings), _CHECK_STORES), sep="\n")
        return
    # SQLite's files cannot all change in one transaction, so nothing may be reading them.
    with home.claimed() if (home := home_of(arguments)) else nullcontext():
        print(outcome(restoring.restore(settings, arguments.name, new_secret=arguments.new_secret), _CHECK_STORES))


def rotate_keys(arguments: argparse.Namespace) -> None:
    from eightcount_cli import rotation

    settings = stored_settings(arguments)
    if home := home_of(arguments):
        print(rotation.rotate_at_home(home, arguments.replace))
        return
    changes, advice = rotation.next_step(settings, arguments.replace)
    print(json.dumps({f"EIGHTCOUNT_{name.upper()}": value for name, value in changes.items()}))
    print(advice, file=sys.stderr)


def list_parked(arguments: argparse.Namespace) -> None:
    parked = outcome(ask_as_operator(running_settings(arguments), "ListAllParked"))
    for each in parked.messages:
        print(f"{each.parked_at.ToDatetime():%Y-%m-%dT%H:%MZ}", each.consumer, each.error, each.subject, sep="  ")
    print(f"Parked messages: {parked.total}.")


def replay(arguments: argparse.Namespace) -> None:
    which = {"subject": arguments.subject, "all": arguments.all}
    replayed = outcome(ask_as_operator(running_settings(arguments), "ReplayAllParked", **which)).messages
    if arguments.subject and not replayed:
        raise BadInputError(arguments.subject, "no such message is parked", "See `eightcount operator parked`")
    print(f"Messages replayed: {replayed}.")


async def _sign_in(settings: "Settings", *, as_token: bool) -> str:
    from eightcount_api.v1.sign_ins_pb2 import LinkSignIn, SignInLinkRequest
    from eightcount_api.v1.sign_ins_pb2_grpc import SignInServiceStub
    from eightcount_service.identity import Caller
    from eightcount_service.rpc import Peers

    async with aclosing(Peers(settings)) as peers:
        sign_ins = peers.stub(SignInServiceStub, Caller.service(""))
        link = await sign_ins.CreateSignInLink(SignInLinkRequest())
        return (await sign_ins.SignInWithLink(LinkSignIn(token=link.token))).token if as_token else link.url


def print_nats_config(arguments: argparse.Namespace) -> None:
    from eightcount_service.nats_accounts import NatsAccounts
    from eightcount_service.settings import read_settings

    config = NatsAccounts(read_settings()).server_config(
        arguments.store,
        arguments.listen,
        tls_certificate=arguments.certificate,
        tls_key=arguments.key,
        name=arguments.name,
        cluster=arguments.cluster,
        routes=arguments.route,
    )
    print(config, end="")


def write_triton_models(arguments: argparse.Namespace) -> None:
    from eightcount_scoring.triton.repository import write_repository

    write_repository(arguments.folder, gpu=arguments.gpu)
