"""`eightcount up --demo` runs this: it makes the demo studio once, prints its sign-in links, and is its rig."""

import asyncio
import sys
import time
from contextlib import aclosing
from pathlib import Path

from eightcount.saving import replace_file
from eightcount_api import subjects
from eightcount_api.errors import NotFoundError
from eightcount_api.v1.progress_pb2_grpc import TakeWorkServiceStub
from eightcount_api.v1.sign_ins_pb2 import SignInLinkRequest
from eightcount_api.v1.sign_ins_pb2_grpc import SignInServiceStub
from eightcount_cli.local.demo.dancer import ListeningDancer
from eightcount_cli.local.demo.studio import DemoStudio, make_studio
from eightcount_cli.local.home import Home
from eightcount_edge.hosted.pairing import Pairing
from eightcount_edge.hosted.rig import ConnectedRig
from eightcount_edge.hosted.simulated import SimulatedFloor
from eightcount_service.blobs import Blobs
from eightcount_service.identity import Caller
from eightcount_service.nats_accounts import NatsAccounts
from eightcount_service.rpc import Peers
from eightcount_service.settings import Settings


async def run(settings: Settings) -> None:
    async with aclosing(Peers(settings)) as peers:
        path = settings.folder / "demo/studio.json"
        path.parent.mkdir(exist_ok=True)
        try:
            demo = DemoStudio.model_validate_json(path.read_bytes())
            await _print_links(peers, demo)
        except (FileNotFoundError, NotFoundError):
            demo = await make_studio(peers, Blobs(settings, path.parent))
            replace_file(path, demo.model_dump_json().encode(), mode=0o600)
            await _print_links(peers, demo)
        await _be_the_rig(settings, peers, demo, path.parent / demo.rig_id)


async def _print_links(peers: Peers, demo: DemoStudio) -> None:
    create = peers.stub(SignInServiceStub, Caller.service(demo.studio_id)).CreateSignInLink
    dancer, owner = [await create(SignInLinkRequest(member_id=each)) for each in (demo.dancer_id, demo.owner_id)]
    print(f"\nSign in as the demo dancer:\n  {dancer.url}\nOr as the demo teacher:\n  {owner.url}", flush=True)


async def _be_the_rig(settings: Settings, peers: Peers, demo: DemoStudio, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    pairing = Pairing(
        **demo.model_dump(include={"studio_id", "rig_id"}),
        studio_name="the demo studio",
        nats_url=settings.nats_url,
        jwt=demo.rig_jwt,
        seed=demo.rig_seed,
        ca=settings.nats_ca_file.read_text() if settings.nats_ca_file else None,
    )
    dancer = ListeningDancer(peers.stub(TakeWorkServiceStub, Caller.service(demo.studio_id)))
    link = settings.nats_link(NatsAccounts(settings).service_credential())
    async with link.listening(subjects.timeline(demo.studio_id, subjects.ANY), dancer.hear_timeline):
        await asyncio.gather(link.run(), ConnectedRig(pairing, folder, SimulatedFloor(dancer, time.time)).run())


asyncio.run(run(Home(Path(sys.argv[1])).settings()))
