"""The chart's own pods on this machine, with a balancer for the ingress and another for NATS."""

import base64
import re
from collections.abc import Sequence
from contextlib import AsyncExitStack, aclosing
from pathlib import Path

from drills.site import Site
from eightcount_api.catalog import SERVICES
from eightcount_api.v1.rigs_pb2 import AddRigRequest
from eightcount_api.v1.rigs_pb2_grpc import RigServiceStub
from eightcount_service.blobs import Blobs
from eightcount_service.identity import Caller
from eightcount_service.rpc import Peers
from eightcount_service.settings import Settings
from tests.deploy.helm import RELEASE, by_name, render
from tests.deploy.node import Node
from tests.deploy.pod import Pod
from tests.deploy.test_pods import RIG_STATE, launch_rig
from tests.services.screen import rest_client

_REPLICAS = ["nats.replicas=3", "triton.minReplicas=2", *(f"services.{name}.minReplicas=2" for name in SERVICES)]
_CALLS = re.compile(r"^(?:eightcount_rpc_seconds_count|nv_inference_request_success)\{.*\} (\S+)$", re.MULTILINE)


class Cluster(Site):
    def __init__(self, folder: Path, exits: AsyncExitStack) -> None:
        self.node = Node(folder, render("--set", ",".join(_REPLICAS)))
        # A rig's folder is its volume.
        super().__init__(self.node.claim(""), exits)

    async def start(self) -> None:
        node, enter = self.node, self._exits.enter_async_context
        self._exits.enter_context(node)
        self.url, nats = (
            f"http://{await enter(node.balanced('web', 8108))}:8108",
            await enter(node.balanced("nats", 4222)),
        )
        await node.start()
        authority = self.folder / "authority.crt"
        authority.write_text(self._secret("tls", "ca.crt"))
        self.settings = Settings(
            secret=self._secret("secrets", "EIGHTCOUNT_SECRET"),
            folder=self.folder,
            nats_url=f"tls://{nats}:4222",
            nats_ca_file=authority,
            nats_tls_name=by_name(node.manifests, "ConfigMap")["settings"]["data"]["EIGHTCOUNT_NATS_TLS_NAME"],
        )
        [postgres], password = node.behind("postgres"), self._secret("secrets", "POSTGRES_PASSWORD")
        self.database_url = f"postgresql://eightcount:{password}@{postgres.address}/eightcount"
        (self.folder / "blobs").symlink_to(node.claim(f"{RELEASE}-blobs"))
        self.blobs = Blobs(self.settings, self.folder)
        await self.dial()

    async def dial(self) -> None:
        """The drill is outside the pods' DNS, so `stub` reaches one replica of each service, as they are now."""
        targets = {name: f"{self.node.behind(name)[0].address}:7100" for name in SERVICES}
        peers = Peers(self.settings.model_copy(update={"peers": targets}))
        self.stub = (await self._exits.enter_async_context(aclosing(peers))).stub

    async def add_rig(self, name: str, teacher: Caller, screen_ids: Sequence[str]) -> str:
        added = await self.stub(RigServiceStub, teacher).AddRig(AddRigRequest(name=name))
        agent = {
            "command": ["python", "-m", "drills.rig", RIG_STATE, *screen_ids],
            "env": [{"name": "PYTHONPATH", "value": str(Path(__file__).parents[2])}],
        }
        await launch_rig(self.node, name, self.url, added.code, agent)
        return added.rig.rig_id

    def logs(self) -> list[Path]:
        return list(self.node.folder.glob("*.log"))

    def _secret(self, name: str, key: str) -> str:
        return base64.b64decode(by_name(self.node.manifests, "Secret")[name]["data"][key]).decode()


async def calls_answered(pod: Pod) -> int:
    async with rest_client(f"http://{pod.address}:{pod.port('metrics')}") as http:
        return round(sum(map(float, _CALLS.findall((await http.get("/metrics")).text))))
