"""What a real Prometheus and a trace collector see of the chart's pods."""

import asyncio
import json
import re
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from eightcount_api.catalog import SERVICES
from eightcount_api.ids import ID_PATTERN
from tests.deploy.helm import by_name
from tests.prometheus import scraping

MONITORED = ("--set", "monitoring.serviceMonitor=true,monitoring.prometheusRule=true,monitoring.dashboards=true")
# Each takes its values from the code or the contract, and none from a user or a rig.
_BOUNDED_LABELS = {"__name__", "instance", "job", "le", "method", "route", "status", "service", "code", "consumer"}
_BOUNDED_LABELS |= {"outcome", "source", "model", "part", "dependency", "disk", "certificate", "state", "slo"}


def prometheus_for(node):
    """With the targets that the ServiceMonitor selects, and the PrometheusRule's rules."""
    monitor, addresses = by_name(node.manifests, "ServiceMonitor")["metrics"]["spec"], []
    for name, service in by_name(node.manifests, "Service").items():
        if monitor["selector"]["matchLabels"].items() <= service["metadata"]["labels"].items():
            ports = [
                each["port"] for each in service["spec"]["ports"] if each["name"] == monitor["endpoints"][0]["port"]
            ]
            addresses += [f"{pod.address}:{port}" for pod in node.behind(name) for port in ports]
    return scraping(node.folder / "prometheus", addresses, by_name(node.manifests, "PrometheusRule")["rules"]["spec"])


async def check_metrics(prometheus, manifests):
    groups = by_name(manifests, "PrometheusRule")["rules"]["spec"]["groups"]
    dashboards = map(json.loads, by_name(manifests, "ConfigMap")["dashboards"]["data"].values())
    users = [rule for group in groups for rule in group["rules"]]
    users += [target for dashboard in dashboards for panel in dashboard["panels"] for target in panel["targets"]]
    expressions = [each["expr"].replace("$__rate_interval", "1m") for each in users]
    named = {name for each in expressions for name in re.findall(r"\b(?:eightcount|nv)[_:][\w:]+", each)}

    async def missing():
        return named - set(await prometheus.ask("label/__name__/values"))

    deadline_s = time.monotonic() + 30
    while await missing() and time.monotonic() < deadline_s:
        await asyncio.sleep(0.5)
    assert not (absent := await missing()), absent
    for expression in expressions:
        await prometheus.query(expression)

    async def values(expression, label):
        return {each["metric"][label] for each in await prometheus.query(expression)}

    assert await values("eightcount_serving == 1", "part") == set(SERVICES)
    assert await values("0 < eightcount_disk_used_ratio < 1", "disk") == {"nats", "scratch", "blobs"}
    days_left = "round((eightcount_certificate_expiry_timestamp_seconds - time()) / 86400)"
    assert await values(f"{days_left} == 825", "certificate") == {"nats", "public"}
    assert await values('ALERTS{alertname=~".*(Down|Missing|Parked|Skew|Certificate.*)"}', "alertname") == set()
    series = await prometheus.ask("series", **{"match[]": '{__name__=~"eightcount.+"}'})
    assert {label for each in series for label in each} <= _BOUNDED_LABELS
    assert not re.search(f"{ID_PATTERN}|example.org", json.dumps(series))


@contextmanager
def collecting():
    """An OTLP receiver's URL, and the spans that it gets."""
    spans = []

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            request = ExportTraceServiceRequest.FromString(self.rfile.read(int(self.headers["content-length"])))
            spans.extend(span for each in request.resource_spans for scope in each.scope_spans for span in scope.spans)
            self.send_response(200)
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", spans
        finally:
            server.shutdown()


def check_traces(spans, take_id, *private):
    by_id = {(span.trace_id, span.span_id): span for span in spans}

    def lineage(span):
        return [*lineage(by_id.get((span.trace_id, span.parent_span_id))), span.name] if span else []

    def about_take(span):
        return any(each.value.string_value == take_id for each in span.attributes)

    [advised] = [lineage(span) for span in spans if span.name == "advice-take_reviewed" and about_take(span)]
    saving = 2 * ["TakeWorkService/SaveReview"]
    assert advised[-6:-1] == ["announce take_recorded", "scoring-reviews", *saving, "announce take_reviewed"]
    submitting = ["POST /api/lessons/{lesson_id}/submit", *2 * ["LessonService/SubmitLesson"]]
    assert [*submitting, "announce lesson_submitted"] in [lineage(span)[:4] for span in spans]
    assert [each for each in private if each in str(spans)] == []
