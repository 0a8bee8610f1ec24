"""Runs a pod's spec as a kubelet would: its user, read-only root, volumes, environment, commands and probes.

Bubblewrap makes the sandbox. Limits and network policies are not enforced, and a pod's address is one on loopback.
"""

import asyncio
import base64
import re
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import grpc
import httpx
import psutil
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub

from tests.servers import is_listening, required
from tests.services.stack import eventually

_START_S = 300


class Pod:
    def __init__(self, node, name, template, address, claims=None):
        """`claims` names the volumes that a StatefulSet adds."""
        self.name, self.labels, self.spec, self.address = (
            name,
            template["metadata"]["labels"],
            template["spec"],
            address,
        )
        [self.container] = self.spec["containers"]
        self.is_ready, self.log = False, node.folder / f"{name}.log"
        self._node, self._folder = node, node.folder / "pods" / address
        self._volumes = {each["name"]: self._volume(each) for each in self.spec["volumes"]}
        self._volumes |= {volume: node.claim(claim) for volume, claim in (claims or {}).items()}

    async def start(self):
        for container in self.spec.get("initContainers", ()):
            assert await asyncio.to_thread(self._spawn(container).wait) == 0, self.log.read_text()
        self.process = self._spawn(self.container)

    async def wait_until_ready(self):
        async def passes(probe):
            assert self.process.poll() is None, self.log.read_text()
            await asyncio.sleep(0.2)
            return await self.probe(probe)

        for probe in ("startupProbe", "readinessProbe"):
            await eventually(lambda probe=probe: passes(probe), _START_S)

    async def terminate(self):
        """Its exit status."""
        await asyncio.sleep(self.container.get("lifecycle", {}).get("preStop", {}).get("sleep", {}).get("seconds", 0))
        self.main_process().terminate()
        return await asyncio.to_thread(self.process.wait, self.spec.get("terminationGracePeriodSeconds", 30))

    def main_process(self):
        return psutil.Process(self.process.pid).children()[0]

    def kill(self):
        """The sandbox takes every process in it along."""
        if hasattr(self, "process"):
            self.process.kill()
            self.process.wait()

    def port(self, name):
        return next((each["containerPort"] for each in self.container["ports"] if each["name"] == name), name)

    async def probe(self, kind):
        probe = self.container[kind]
        timeout_s = probe.get("timeoutSeconds", 1)
        with suppress(grpc.aio.AioRpcError, httpx.TransportError):
            if asked := probe.get("grpc"):
                async with grpc.aio.insecure_channel(f"{self.address}:{asked['port']}") as channel:
                    request = HealthCheckRequest(service=asked.get("service"))
                    return (
                        await HealthStub(channel).Check(request, timeout=timeout_s)
                    ).status == HealthCheckResponse.SERVING
            if asked := probe.get("httpGet"):
                async with httpx.AsyncClient(verify=False, trust_env=False, timeout=timeout_s) as http:
                    return (
                        await http.get(f"http://{self.address}:{self.port(asked['port'])}{asked['path']}")
                    ).is_success
            if asked := probe.get("tcpSocket"):
                return is_listening(self.port(asked["port"]), self.address)
            return (await self.execute(*probe["exec"]["command"])).returncode == 0
        return False

    async def execute(self, *command):
        """As `kubectl exec` does."""
        arguments, environment = self._sandboxed(self.container | {"command": command, "args": []})
        return await asyncio.to_thread(subprocess.run, arguments, env=environment, capture_output=True, text=True)

    def _spawn(self, container):
        arguments, environment = self._sandboxed(container)
        with self.log.open("a") as log:
            return subprocess.Popen(arguments, env=environment, stdout=log, stderr=log)

    def _sandboxed(self, container):
        image, user = self._node.image(container["image"]), str(self.spec["securityContext"]["runAsUser"])
        environment = image.environment | self._environment(container)
        words = [*container.get("command", image.entrypoint), *container.get("args", ())]
        words = [
            re.sub(r"\$\$|\$\((\w+)\)", lambda it: environment[it[1]] if it[1] else "$", str(word)) for word in words
        ]
        mounts = {
            each["mountPath"]: (self._volumes[each["name"]], each.get("readOnly")) for each in container["volumeMounts"]
        }
        mounts |= {place: (path, True) for place, path in (image.extra | self._node.system_files).items()}
        sandbox = [required(shutil.which("bwrap"), "Bubblewrap"), "--unshare-user", "--uid", user, "--gid", user]
        sandbox += ["--unshare-pid", "--as-pid-1", "--die-with-parent", *_laid_out(image.root, Path("/"), mounts)]
        sandbox += ["--proc", "/proc", "--dev", "/dev"]
        for place, (path, read_only) in sorted(mounts.items()):
            sandbox += ["--ro-bind" if read_only else "--bind", path, place]
        return [*sandbox, "--remount-ro", "/", "--chdir", "/", *words], environment

    def _environment(self, container):
        found = {}
        for source in container.get("envFrom", ()):
            [(kind, named)] = source.items()
            found |= self._data("Secret" if kind == "secretRef" else "ConfigMap", named["name"])
        fields = {"status.podIP": self.address, "metadata.name": self.name}
        for each in container.get("env", ()):
            match each:
                case {"value": value}:
                    found[each["name"]] = value
                case {"valueFrom": {"fieldRef": {"fieldPath": path}}}:
                    found[each["name"]] = fields[path]
                case _:
                    secret = each["valueFrom"]["secretKeyRef"]
                    found[each["name"]] = self._data("Secret", secret["name"])[secret["key"]]
        return found

    def _data(self, kind, name):
        data = self._node.find(kind, name)["data"]
        return {key: base64.b64decode(value).decode() for key, value in data.items()} if kind == "Secret" else data

    def _volume(self, volume):
        if claim := volume.get("persistentVolumeClaim"):
            return self._node.claim(self._node.find("PersistentVolumeClaim", claim["claimName"])["metadata"]["name"])
        folder = self._folder / volume["name"]
        folder.mkdir(parents=True)
        if secret := volume.get("secret"):
            for item in secret["items"]:
                (folder / item["path"]).write_text(self._data("Secret", secret["secretName"])[item["key"]])
        return folder


def _laid_out(root, place, mounts):
    """The image, bound piece by piece around the places at which something is mounted."""
    for path in (root / place.relative_to("/")).iterdir():
        inside = place / path.name
        if str(inside) in (*mounts, "/proc", "/dev", "/sys", "/tmp", "/run"):
            continue
        if path.is_symlink():
            yield from ("--symlink", path.readlink(), inside)
        elif any(inside in Path(each).parents for each in mounts if Path(each) != mounts[each][0]):
            yield from ("--dir", inside, *_laid_out(root, inside, mounts))
        else:
            yield from ("--ro-bind-try", path, inside)
    if place == Path("/"):
        yield from ("--ro-bind", "/sys", "/sys")
