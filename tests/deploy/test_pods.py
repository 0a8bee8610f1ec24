"""The chart's default values, run. `make images` runs this again inside the images that it has built."""

import asyncio
import base64
import secrets

import pytest

from eightcount.demo.routine import BPM, teacher_motion
from eightcount.motion.files.npz import npz_bytes
from eightcount_api.catalog import SERVICES
from eightcount_edge.hosted.simulated import LEAD_IN_S
from tests.deploy.helm import by_name, render
from tests.deploy.node import Node
from tests.deploy.watching import MONITORED, check_metrics, check_traces, collecting, prometheus_for
from tests.services.screen import Screen, rest_client
from tests.services.stack import eventually

DANCED_S = 6
RIG_STATE = "/var/lib/eightcount"


async def new_owner(node, url):
    """Their token, by the steps that the chart's notes give."""
    token = (await node.behind("studio")[0].execute("eightcount", "operator", "token")).stdout.strip()
    async with rest_client(url, token) as operator:
        fields = {"name": "Studio", "owner_name": "Owner", "owner_email": "owner@example.org"}
        link = (await operator.post("/api/operator/studios", json=fields)).json()["invitation_url"]
        assert link.startswith("https://eightcount.example/")
        chosen = {"token": link.partition("=")[2], "password": secrets.token_urlsafe()}
        return (await operator.post("/auth/password", json=chosen)).json()["token"]


async def new_lesson(owner):
    route = f"/api/lessons/{(await owner.call('POST', '/api/lessons', json={'title': 'Routine'}))['lesson_id']}"
    await owner.call("PUT", f"{route}/files/motion?file_name=a.npz", content=npz_bytes(teacher_motion()))
    await owner.call("POST", f"{route}/submit", json={"bpm": BPM})

    async def prepared():
        return not (lesson := await owner.call("GET", route))["preparing"] and lesson

    return (await eventually(prepared))["lesson_id"]


async def launch_rig(node, name, url, code, agent):
    """In the edge's image, over TLS, at the host that the chart tells rigs. `agent` is part of its container."""
    node.outside_names["rigs.eightcount.example"] = "nats"
    authority = base64.b64decode(by_name(node.manifests, "Secret")["tls"]["data"]["ca.crt"])
    (node.claim(name) / "authority.crt").write_bytes(authority)
    image = node.behind("studio")[0].container["image"].replace("services", "edge")
    common = {"image": image, "volumeMounts": [{"name": "state", "mountPath": RIG_STATE}]}
    pair = ["pair", url, code, "--ca", f"{RIG_STATE}/authority.crt", "--state", RIG_STATE]
    spec = {
        "securityContext": {"runAsUser": 10001},
        "volumes": [],
        "initContainers": [common | {"args": pair}],
        "containers": [common | agent],
    }
    await node.launch(name, {"metadata": {"labels": {}}, "spec": spec}, {"state": name})


async def new_rig(node, owner, url):
    added = await owner.call("POST", "/api/rigs", json={"name": "Rig"})
    await launch_rig(node, "rig", url, added["code"], {"args": ["connect", "--simulated", "--state", RIG_STATE]})
    return added["rig"]["rig_id"]


@pytest.fixture
def collector():
    with collecting() as made:
        yield made


async def test_the_rendered_pods_answer_probes_pass_a_take_through_can_be_watched_and_stop_cleanly(tmp_path, collector):
    traces_url, spans = collector
    settings = ("EIGHTCOUNT_BACKUP_URL=file:///tmp/backups", f"OTEL_EXPORTER_OTLP_ENDPOINT={traces_url}")
    with Node(tmp_path, render(*MONITORED, *(f"--set=environment.{each}" for each in settings))) as node:
        await node.start()
        pods = list(node.pods)
        assert [pod.name for pod in pods if not await pod.probe("livenessProbe")] == []
        url = f"http://{node.behind('web')[0].address}:8108"

        async with prometheus_for(node) as prometheus, Screen(url, await new_owner(node, url)) as owner:
            assert b"Eightcount" in await owner.call("GET", "/")
            rig_id, lesson_id = await asyncio.gather(new_rig(node, owner, url), new_lesson(owner))
            await owner.watch(rig_id)
            await asyncio.wait_for(owner.poses.get(), 120)
            take_id = (await owner.start(rig_id, lesson_id))["take_id"]
            await asyncio.sleep(LEAD_IN_S)
            await owner.mark(take_id, 0)
            await asyncio.sleep(DANCED_S)
            await owner.finish(take_id)
            assert (await owner.outcome(take_id))["scores"]["accuracy"] > 7
            member_id = (await owner.call("GET", "/api/me"))["member"]["member_id"]
            await owner.call("GET", f"/api/members/{member_id}")
            await check_metrics(prometheus, node.manifests)
            assert await prometheus.query('eightcount_inference_seconds_count{model="head"} > 0')
            assert await prometheus.query("eightcount_rig_camera_frames_per_second_count > 0")

        assert list(node.claim("eightcount-blobs").rglob("*.npz"))
        assert not list(tmp_path.rglob("*.sqlite"))
        stopping = [node.remove(pod) for part in SERVICES for pod in node.behind(part)]
        assert await asyncio.gather(*stopping) == [0] * len(SERVICES)
    check_traces(spans, take_id, member_id, "Owner", "owner@example.org")
