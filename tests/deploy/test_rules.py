"""Each alert fires for its own trouble and for no other, by promtool."""

import json
import re
import shutil
import subprocess
import sys

import yaml

from tests.deploy.helm import CHART, by_name, render
from tests.deploy.watching import MONITORED
from tests.servers import required

RULES = CHART / "files/rules.yaml"
ALERTS = [rule for group in yaml.safe_load(RULES.read_text())["groups"] for rule in group["rules"] if "alert" in rule]
DAY_S, MINUTES = 86400, 120


def steady(value, minutes=MINUTES):
    return f"{value}+0x{minutes}"


def rising(per_minute):
    return f"0+{per_minute}x{MINUTES}"


def events(slo, good, bad):
    return {f'slo_events_total{{slo="{slo}",outcome="{name}"}}': it for name, it in (("good", good), ("bad", bad))}


SERVING, QUEUE = 'serving{part="scoring"}', 'queued_messages{consumer="scoring-reviews"}'
DONE, DISK = 'messages_total{consumer="scoring-reviews",outcome="done"}', 'disk_used_ratio{disk="nats"}'
EXPIRY, UNSCORED = 'certificate_expiry_timestamp_seconds{certificate="nats"}', 'first_reviews_total{outcome="unscored"}'
VOLUME = 'kubelet_volume_stats_%s_bytes{namespace="eightcount",persistentvolumeclaim="data-%s-postgres-0"}'
# Each is just short of its alert.
WELL = {
    SERVING: f"{steady(1, MINUTES - 2)} 0 0",
    'reachable{dependency="nats"}': f"{steady(1, MINUTES - 2)} 0 0",
    "nats_servers_missing": f"{steady(0, MINUTES - 11)} {steady(1, 10)}",
    QUEUE: steady(500),
    DONE: rising(1),
    'queued_messages{consumer="scoring-live"}': steady(3),
    'outbox_age_seconds{part="progress"}': steady(100),
    "video_queue_age_seconds": steady(3000),
    'parked_messages{part="video"}': steady(0),
    'first_reviews_total{outcome="scored"}': rising(8),
    UNSCORED: rising(1),
    "takes_failed_total": rising(1),
    "oldest_erasure_seconds": steady(4 * DAY_S),
    "clock_skew_seconds": steady(0.004),
    DISK: steady(0.79),
    **{VOLUME % ("capacity", release): steady(100) for release in ("eightcount", "another")},
    VOLUME % ("available", "eightcount"): steady(21),
    VOLUME % ("available", "another"): steady(1),
    EXPIRY: steady(15 * DAY_S),
    "last_backup_timestamp_seconds": steady(-23 * 3600),
    **events("availability", rising(2000), rising(1)),
    **events("latency", rising(200), rising(1)),
    **events("reviews", rising(200), rising(1)),
}
# What differs from WELL, and which alerts are firing at the end.
CASES = [
    ({}, ""),
    ({'rigs{state="offline"}': steady(500), 'rigs{state="faulty"}': steady(20)}, ""),
    ({"last_backup_timestamp_seconds": "_"}, ""),
    (events("availability", rising(0), f"{steady(0, MINUTES - 5)} 1 2 3 4 5"), ""),
    (events("availability", rising(1000), rising(3)), "BudgetBurning"),
    (events("availability", rising(1000), rising(8)), "BudgetBurning BudgetBurningFast"),
    (events("latency", rising(100), f"{steady(0, MINUTES - 11)} 200+200x10"), "BudgetBurningFast"),
    (events("reviews", rising(10), rising(10)), "BudgetBurning BudgetBurningFast"),
    # It ended 40 minutes ago, so the short windows have let the page go.
    (events("reviews", rising(10), f"0+10x80 {steady(800, 39)}"), "BudgetBurning"),
    ({SERVING: steady(0)}, "ServiceDown"),
    ({SERVING: "1 stale"}, "ServiceDown"),
    ({SERVING: steady(0), 'serving{part="scoring",instance="other"}': steady(1)}, ""),
    ({'reachable{dependency="database"}': steady(0)}, "DependencyDown"),
    ({"nats_servers_missing": steady(1)}, "NatsServerMissing"),
    ({DONE: steady(7)}, "QueueStuck"),
    ({DONE: "_"}, "QueueStuck"),
    ({DONE: steady(7), QUEUE: steady(0)}, ""),
    ({'outbox_age_seconds{part="progress"}': rising(60)}, "OutboxStuck"),
    ({"video_queue_age_seconds": rising(60)}, "VideosWaiting"),
    ({'parked_messages{part="video"}': steady(1)}, "MessagesParked"),
    ({UNSCORED: rising(4)}, "TakesNotScored"),
    ({"takes_failed_total": rising(4)}, "TakesNotScored"),
    ({"oldest_erasure_seconds": steady(8 * DAY_S)}, "ErasureStuck"),
    ({"clock_skew_seconds": steady(0.006)}, "ClockSkew"),
    ({DISK: steady(0.94)}, "DiskFilling"),
    ({DISK: steady(0.96)}, "DiskFilling DiskFull"),
    ({VOLUME % ("available", "eightcount"): steady(4)}, "DiskFilling DiskFull"),
    ({EXPIRY: steady(3 * DAY_S)}, "CertificateExpiring"),
    ({EXPIRY: steady(DAY_S)}, "CertificateExpiring CertificateAlmostExpired"),
    ({"last_backup_timestamp_seconds": steady(-2 * DAY_S)}, "BackupStale"),
]


def promtool_test(changes, firing):
    check = {
        "expr": 'group by (alertname) (ALERTS{alertstate="firing"})',
        "eval_time": f"{MINUTES}m",
        "exp_samples": [{"labels": f'{{alertname="Eightcount{name}"}}', "value": 1} for name in firing.split()],
    }
    series = [
        {"series": name if name.startswith("kubelet_") else f"eightcount_{name}", "values": values}
        for name, values in (WELL | changes).items()
    ]
    return {"name": str(changes), "interval": "1m", "input_series": series, "promql_expr_test": [check]}


def test_each_alert_fires_for_its_own_trouble_and_is_otherwise_quiet(tmp_path):
    assert {f"Eightcount{name}" for _, firing in CASES for name in firing.split()} == {it["alert"] for it in ALERTS}
    tests = {"rule_files": [str(RULES)], "tests": [promtool_test(*case) for case in CASES]}
    (tmp_path / "tests.json").write_text(json.dumps(tests))
    command = [required(shutil.which("promtool"), "promtool"), "test", "rules", tmp_path / "tests.json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


def test_each_alert_links_to_its_entry_in_the_operators_copy_of_the_runbook():
    values = "monitoring.runbookUrl=https://example.org/runbook,monitoring.labels.release=watcher"
    rules = by_name(render(*MONITORED, "--set", values), "PrometheusRule")["rules"]
    assert rules["metadata"]["labels"]["release"] == "watcher"
    assert 'namespace="default", persistentvolumeclaim="data-eightcount-postgres-0"' in str(rules["spec"])
    alerts = [rule for group in rules["spec"]["groups"] for rule in group["rules"] if "alert" in rule]
    entries = re.findall(r"^### (\w+)$", (CHART.parents[1] / "docs/runbook.md").read_text(), re.MULTILINE)
    links = {each["alert"]: each["annotations"]["runbook_url"] for each in alerts}
    assert links == {name: f"https://example.org/runbook#{name.lower()}" for name in entries}


def test_opentelemetry_is_not_imported_until_an_endpoint_is_set():
    script = (
        "import sys; from eightcount_service import logs, main, traces\n"
        "traces.export_traces('studio'); logs.request_id.set(32 * 'a')\n"
        "with traces.traced('call', 'SERVER'): sys.exit('opentelemetry' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], env={}, check=True)
