"""Runs what the chart renders on this machine: the pods, and the names by which they find each other."""

import asyncio
import itertools
import os
import secrets
from contextlib import ExitStack, asynccontextmanager
from functools import cache

from tests.deploy import images
from tests.deploy.balancer import balancing
from tests.deploy.helm import RELEASE, by_name
from tests.deploy.pod import Pod

# Written in place and never cut short, so that no pod reads half of it.
_HOSTS_BYTES = 32_000


class Node(ExitStack):
    def __init__(self, folder, manifests):
        super().__init__()
        self.folder, self.manifests, self.pods = folder, manifests, []
        self.outside_names = {}  # as public DNS has them: the name of a Service, by host
        self._service_addresses = {}
        # No pod has CPU set aside here, so many that started at once would starve those that are running.
        self._surging = asyncio.Semaphore(2)
        self.image = cache(self._image)
        # Any address under 127 is this machine's, so every pod can have the ports that the chart gives it.
        network = f"127.{1 + secrets.randbelow(250)}.{secrets.randbelow(250)}"
        self._addresses = (f"{network}.{number}" for number in itertools.count(2))
        contents = {
            "hosts": "",
            "host.conf": "multi on\n",
            "resolv.conf": f"nameserver {network}.1\n",
            "passwd": "postgres:x:999:999::/:/bin/sh\neightcount:x:10001:10001::/var/lib/eightcount:/bin/sh\n",
        }
        for name, content in contents.items():
            (folder / name).write_text(content)
        self.system_files = {f"/etc/{name}": folder / name for name in contents}

    async def start(self):
        """Every workload, with the least replicas that it may have."""
        scalers, starting = by_name(self.manifests, "HorizontalPodAutoscaler"), []
        for part, workload in by_name(self.manifests, "StatefulSet", "Deployment").items():
            replicas = workload["spec"].get("replicas") or scalers[part]["spec"]["minReplicas"]
            starting += [self.add(part, number) for number in range(replicas)]
        await asyncio.gather(*starting)

    async def add(self, part, number):
        spec, name = by_name(self.manifests, "StatefulSet", "Deployment")[part]["spec"], f"{RELEASE}-{part}-{number}"
        volumes = [each["metadata"]["name"] for each in spec.get("volumeClaimTemplates", ())]
        pod = await self.launch(name, spec["template"], {volume: f"{volume}-{name}" for volume in volumes})
        await pod.wait_until_ready()
        pod.is_ready = True
        self.write_hosts()
        return pod

    async def launch(self, name, template, claims=None):
        pod = self.pod_of(name, template, claims)
        self.pods.append(pod)
        self.callback(pod.kill)
        self.write_hosts()
        await pod.start()
        return pod

    def pod_of(self, name, template, claims=None):
        return Pod(self, name, template, next(self._addresses), claims)

    async def remove(self, pod):
        """Its exit status."""
        self.pods.remove(pod)
        self.write_hosts()
        return await pod.terminate()

    async def roll(self, part):
        """As `kubectl rollout restart` does, with the chart's strategy. The old pods' exit statuses, by name."""
        workload = by_name(self.manifests, "StatefulSet", "Deployment")[part]
        old, leaving = self.behind(part), {}
        for number, pod in reversed(list(enumerate(old))):
            if workload["kind"] == "StatefulSet":
                leaving[pod.name] = asyncio.create_task(self.remove(pod))
                await leaving[pod.name]
                await self.add(part, number)
                await asyncio.sleep(workload["spec"]["minReadySeconds"])
            else:
                async with self._surging:
                    await self.add(part, len(old) + number)
                await asyncio.sleep(workload["spec"]["minReadySeconds"])
                leaving[pod.name] = asyncio.create_task(self.remove(pod))
        return {name: await status for name, status in leaving.items()}

    @asynccontextmanager
    async def balanced(self, service, port):
        """Gives the Service an address of its own. Otherwise its name leads straight to its pods."""
        address = self._service_addresses[service] = next(self._addresses)
        async with balancing(address, port, lambda: self.behind(service)):
            yield address

    def behind(self, service):
        """The pods that a Service sends to."""
        spec = by_name(self.manifests, "Service")[service]["spec"]
        selected = [pod for pod in self.pods if spec["selector"].items() <= pod.labels.items()]
        return [pod for pod in selected if pod.is_ready or spec.get("publishNotReadyAddresses")]

    def find(self, kind, name):
        return by_name(self.manifests, kind)[name.removeprefix(f"{RELEASE}-")]

    def claim(self, name):
        (folder := self.folder / "claims" / name).mkdir(parents=True, exist_ok=True)
        return folder

    def write_hosts(self):
        lines = ["127.0.0.1 localhost"]
        for service in by_name(self.manifests, "Service"):
            name = f"{RELEASE}-{service}.default.svc.cluster.local"
            names = [name, *(host for host, target in self.outside_names.items() if target == service)]
            # One name a line, or a resolver would take them all for aliases of one host.
            if address := self._service_addresses.get(service):
                lines += [f"{address} {each}" for each in names]
            else:
                pods = self.behind(service)
                lines += [f"{pod.address} {each}" for pod in pods for each in (*names, f"{pod.name}.{name}")]
        with self.system_files["/etc/hosts"].open("r+b", buffering=0) as file:
            file.write("\n".join(lines).encode().ljust(_HOSTS_BYTES, b"\n"))

    def _image(self, reference):
        if os.environ.get("EIGHTCOUNT_IMAGES") and reference.startswith("eightcount/"):
            return images.built(reference, self)
        return images.stand_in(reference, self.folder / "image")
