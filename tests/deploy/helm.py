"""Helm, and a real Kubernetes control plane on loopback. It has no node, so its pods are made and never run."""

import json
import os
import secrets
import shutil
import subprocess
from contextlib import ExitStack
from pathlib import Path

import yaml

from eightcount_service.ports import free_ports
from tests.servers import TOOLS, required, wait_until

CHART = Path(__file__).parents[2] / "deploy/helm"
PRODUCTION = ("--values", CHART / "values-production.yaml")
RELEASE = "eightcount"


def program(name):
    return required(shutil.which(name, path=TOOLS / "k8s/bin") or shutil.which(name), name)


def run(name, *arguments, environment=None):
    done = subprocess.run([program(name), *arguments], capture_output=True, text=True, env=environment, check=False)
    # A workload that breaks the Pod Security profile is only warned of.
    assert done.returncode == 0, done.stderr
    assert "warning" not in done.stderr.lower(), done.stderr
    return done.stdout


def render(*options):
    text = run("helm", "template", RELEASE, CHART, "--namespace", "default", "--kube-version", "1.34.0", *options)
    return [each for each in yaml.load_all(text, yaml.CSafeLoader) if each]


def by_name(manifests, *kinds):
    """Without the release's name."""
    return {each["metadata"]["name"].removeprefix(f"{RELEASE}-"): each for each in manifests if each["kind"] in kinds}


class ControlPlane(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self._folder = folder
        self._environment = os.environ | {"KUBECONFIG": str(folder / "kubeconfig"), "HOME": str(folder)}

    def start(self):
        store, peer, port = free_ports(3)
        folder, token, store_url = self._folder, secrets.token_hex(16), f"http://127.0.0.1:{store}"
        key, tokens, certificate = folder / "accounts.key", folder / "tokens.csv", folder / "apiserver.crt"
        subprocess.run(["openssl", "genrsa", "-out", key, "2048"], check=True, capture_output=True)
        tokens.write_text(f"{token},admin,1,system:masters\n")
        self._spawn(
            "etcd",
            data_dir=folder / "etcd",
            listen_client_urls=store_url,
            advertise_client_urls=store_url,
            listen_peer_urls=f"http://127.0.0.1:{peer}",
        )
        self._spawn(
            "kube-apiserver",
            etcd_servers=store_url,
            bind_address="127.0.0.1",
            advertise_address="127.0.0.1",
            endpoint_reconciler_type="none",
            secure_port=port,
            cert_dir=folder,
            token_auth_file=tokens,
            authorization_mode="RBAC",
            service_account_key_file=key,
            service_account_signing_key_file=key,
            service_account_issuer="https://kubernetes.default.svc",
            service_cluster_ip_range="10.96.0.0/16",
        )
        cluster = {"server": f"https://127.0.0.1:{port}", "certificate-authority": str(certificate)}
        config = {
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": {"token": token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "current-context": "test",
        }
        (folder / "kubeconfig").touch(0o600)
        (folder / "kubeconfig").write_text(json.dumps(config))
        ready = [program("kubectl"), "get", "--raw", "/readyz"]
        wait_until(lambda: not subprocess.run(ready, env=self._environment, capture_output=True).returncode, "the API")
        self._spawn(
            "kube-controller-manager",
            kubeconfig=folder / "kubeconfig",
            controllers="deployment,replicaset,statefulset,serviceaccount",
            leader_elect="false",
            secure_port=0,
        )

    def helm(self, *arguments):
        return run("helm", *arguments, environment=self._environment)

    def kubectl(self, *arguments):
        return run("kubectl", *arguments, environment=self._environment)

    def get(self, namespace, kinds):
        return json.loads(self.kubectl("get", kinds, "--namespace", namespace, "--output", "json"))["items"]

    def _spawn(self, name, **options):
        command = [program(name), *(f"--{key.replace('_', '-')}={value}" for key, value in options.items())]
        with (self._folder / f"{name}.log").open("w") as log:
            process = self.enter_context(subprocess.Popen(command, stdout=log, stderr=log))
        self.callback(process.kill)
