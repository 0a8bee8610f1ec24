"""eightcount operator: what only the holder of the deployment's secret can do."""

import argparse
import os
from pathlib import Path
from typing import TYPE_CHECKING

from eightcount.errors import BadInputError
from eightcount_cli.arguments import Commands, add_data_option, data_folder

if TYPE_CHECKING:
    from eightcount_service.settings import Settings


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "operator",
        help="sign in as the operator, and configure NATS and Triton",
        description="These use the EIGHTCOUNT_ variables if the secret is among them, else a running `eightcount up`.",
    )
    tasks = parser.add_subparsers(title="tasks", metavar="TASK", required=True)
    for name, what in (("link", "a link that signs a browser in"), ("token", "a token for the REST API")):
        task = tasks.add_parser(name, help=f"print {what}, as the operator")
        add_data_option(task)
        task.set_defaults(run=print_sign_in, as_token=name == "token")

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


def print_sign_in(arguments: argparse.Namespace) -> None:
    import asyncio

    from eightcount_api.errors import RefusalError
    from eightcount_cli.local.home import Home
    from eightcount_service.settings import read_settings

    hosted = "EIGHTCOUNT_SECRET" in os.environ and arguments.data is None
    settings = read_settings() if hosted else Home(data_folder(arguments)).settings()
    try:
        print(asyncio.run(_sign_in(settings, as_token=arguments.as_token)))
    except RefusalError as refusal:
        raise BadInputError("operator", str(refusal).rstrip("."), "Check that Eightcount is running") from None


async def _sign_in(settings: "Settings", *, as_token: bool) -> str:
    from contextlib import aclosing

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
