import base64
import subprocess
import sys
import tomllib

import pytest
import yaml
from cryptography import x509

from eightcount_api.catalog import SERVICES
from tests.deploy.helm import CHART, PRODUCTION, RELEASE, ControlPlane, by_name, render
from tests.servers import wait_until

ROOT = CHART.parents[1]
BOTH_VALUES = pytest.mark.parametrize("values", [(), PRODUCTION], ids=["trial", "production"])


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with ControlPlane(tmp_path_factory.mktemp("kubernetes")) as cluster:
        cluster.start()
        yield cluster


def restricted(cluster, namespace):
    cluster.kubectl("create", "namespace", namespace)
    modes = [f"pod-security.kubernetes.io/{mode}=restricted" for mode in ("enforce", "warn")]
    cluster.kubectl("label", "namespace", namespace, *modes)
    return namespace


def own_secrets(cluster, namespace):
    secrets = by_name(cluster.get(namespace, "secrets"), "Secret")
    return {name: each["data"] for name, each in secrets.items() if not name.startswith("sh.helm")}


def images(cluster, namespace, name):
    pod = by_name(cluster.get(namespace, "deployments"), "Deployment")[name]["spec"]["template"]["spec"]
    return [each["image"].partition(":")[2] for each in (*pod.get("initContainers", ()), *pod["containers"])]


@BOTH_VALUES
def test_it_installs_upgrades_and_rolls_back_under_the_restricted_profile(cluster, values):
    namespace = restricted(cluster, "production" if values else "trial")

    def deploy(tag):
        tags = f"image.tag=v{tag},triton.image.tag=v{tag}"
        cluster.helm("upgrade", "--install", RELEASE, CHART, "--namespace", namespace, "--set", tags, *values)

    def admitted():
        return {pod["metadata"]["labels"]["app.kubernetes.io/component"] for pod in cluster.get(namespace, "pods")}

    deploy(1)
    parts = {*SERVICES, "triton", "nats", *([] if values else ["postgres"])}
    wait_until(lambda: admitted() == parts, "a pod of each part")
    secrets = own_secrets(cluster, namespace)
    assert set(secrets) == (set() if values else {"secrets", "tls"})

    deploy(2)
    assert images(cluster, namespace, "scoring") == ["v2"]
    assert images(cluster, namespace, "triton") == ["v1", "v2", "v2"]
    assert own_secrets(cluster, namespace) == secrets

    cluster.helm("rollback", RELEASE, "1", "--namespace", namespace)
    assert images(cluster, namespace, "scoring") == ["v1"]
    assert own_secrets(cluster, namespace) == secrets


def test_a_new_host_or_a_reinstall_keeps_what_paired_rigs_trust(cluster):
    install = "upgrade", "--install", RELEASE, CHART, "--namespace", restricted(cluster, "moved")
    cluster.helm(*install)
    before = own_secrets(cluster, "moved")
    cluster.helm("uninstall", RELEASE, "--namespace", "moved", "--cascade", "background")
    cluster.helm(*install, "--set", "host=new.example.org")
    after = own_secrets(cluster, "moved")
    assert (after["secrets"], after["tls"]["ca.crt"]) == (before["secrets"], before["tls"]["ca.crt"])
    own, authority = (
        x509.load_pem_x509_certificate(base64.b64decode(after["tls"][key])) for key in ("tls.crt", "ca.crt")
    )
    own.verify_directly_issued_by(authority)
    assert own.subject.rfc4514_string() == "CN=new.example.org"


def test_the_cluster_refuses_a_pod_that_breaks_the_profile(cluster):
    """Or the test above could pass with no profile at all."""
    namespace = restricted(cluster, "guarded")
    wait_until(lambda: cluster.get(namespace, "serviceaccounts"), "the default account")
    with pytest.raises(AssertionError, match="violates PodSecurity"):
        cluster.kubectl("run", "plain", "--image", "none", "--namespace", namespace)


@BOTH_VALUES
def test_every_service_and_triton_has_probes_limits_an_autoscaler_and_a_budget(values):
    manifests, parts = render(*values), {*SERVICES, "triton"}
    assert set(by_name(manifests, "Deployment")) == set(by_name(manifests, "HorizontalPodAutoscaler")) == parts
    assert set(by_name(manifests, "PodDisruptionBudget")) == parts | {"nats"}
    assert all(by_name(manifests, "Service")[name]["spec"]["clusterIP"] == "None" for name in parts)
    for workload in by_name(manifests, "Deployment", "StatefulSet").values():
        pod = workload["spec"]["template"]["spec"]
        assert {"startupProbe", "readinessProbe", "livenessProbe"} <= set(pod["containers"][0])
        for container in (*pod.get("initContainers", ()), *pod["containers"]):
            assert set(container["resources"]["limits"]) == set(container["resources"]["requests"]) == {"cpu", "memory"}
            assert container["securityContext"]["readOnlyRootFilesystem"]


def selects(selector, labels):
    excluded = any(labels.get(each["key"]) in each["values"] for each in selector.get("matchExpressions", ()))
    return selector["matchLabels"].items() <= labels.items() and not excluded


def test_the_network_policies_allow_only_the_paths_that_are_used():
    manifests = render()
    policies = [each["spec"] for each in by_name(manifests, "NetworkPolicy").values()]
    pods = {name: each["spec"]["template"] for name, each in by_name(manifests, "Deployment", "StatefulSet").items()}
    labels = {name: pod["metadata"]["labels"] for name, pod in pods.items()}

    def ports(own, way, side, other):
        mine = [policy for policy in policies if selects(policy["podSelector"], labels[own])]
        assert any(way.title() in policy["policyTypes"] for policy in mine)
        rules = [rule for policy in mine for rule in policy.get(way, ())]
        allowing = [
            it
            for it in rules
            if any(selects(to["podSelector"], labels[other]) for to in it[side] if "podSelector" in to)
        ]
        return {each["port"] for rule in allowing for each in rule["ports"]}

    open_paths = {
        (caller, callee, port)
        for caller in pods
        for callee in pods
        for port in ports(caller, "egress", "to", callee) & ports(callee, "ingress", "from", caller)
    }
    assert open_paths == {
        *((caller, callee, 7100) for caller in SERVICES for callee in SERVICES),
        *((caller, "nats", 4222) for caller in SERVICES),
        *((caller, "postgres", 5432) for caller in SERVICES if caller != "gateway"),
        ("scoring", "triton", 8001),
        ("nats", "nats", 6222),
    }


def test_a_name_server_on_the_node_is_reached_on_its_port_alone():
    [rule] = by_name(render(), "NetworkPolicy")["dns-and-metrics"]["spec"]["egress"]
    assert {"ipBlock": {"cidr": "169.254.0.0/16"}} in rule["to"]
    assert {each["port"] for each in rule["ports"]} == {53}


def test_rigs_keep_their_own_addresses_where_the_policy_goes_by_them():
    options = (), ("--set", "networkPolicy.rigNetworks={203.0.113.0/24}")
    services = [by_name(render(*each), "Service")["nats"]["spec"] for each in options]
    assert [each.get("externalTrafficPolicy") for each in services] == [None, "Local"]


def test_no_two_installs_share_a_secret():
    first, second = (by_name(render(), "Secret") for _ in range(2))
    assert not {value for each in first.values() for value in each["data"].values()} & {
        value for each in second.values() for value in each["data"].values()
    }


@pytest.mark.parametrize(
    ("setting", "named"),
    [
        ("nats.replica=3", "replica"),
        ("nats.replicas=2", "replicas"),
        ("environment.EIGHTCOUNT_SECRET=in-the-open", "EIGHTCOUNT_SECRET"),
        ("postgres.enabled=false", "existingSecret"),
    ],
)
def test_a_wrong_value_is_refused_by_name(setting, named):
    with pytest.raises(AssertionError, match=named):
        render("--set", setting)


def test_the_chart_has_the_products_version():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert yaml.safe_load((CHART / "Chart.yaml").read_text())["appVersion"] == version


def test_skaffold_passes_its_schema_and_sets_values_that_the_chart_has(data):
    schema = data / "schemas/skaffold-v4beta11.json"
    subprocess.run(
        [sys.executable, "-m", "check_jsonschema", "--schemafile", schema, ROOT / "skaffold.yaml"], check=True
    )
    config = yaml.safe_load((ROOT / "skaffold.yaml").read_text())
    values = dict.fromkeys(config["deploy"]["helm"]["releases"][0]["setValueTemplates"], "any")
    assert render(
        *(f"--set={key}={value}" for key, value in (values | config["profiles"][0]["patches"][-1]["value"]).items())
    )
