"""Metrics that several modules feed. The objectives' targets are in deploy/helm/files/rules.yaml."""

from prometheus_client import Counter, Gauge

QUICK_READ_S = 1
# From when NATS has the take's event, so that a rig that was cut off does not count against the service.
QUICK_REVIEW_S = 10
REVIEWS_CONSUMER = "scoring-reviews"

REACHABLE = Gauge("eightcount_reachable", "Whether this replica reached it when it last tried", ["dependency"])
_EVENTS = Counter("eightcount_slo_events", "What each objective counts", ["slo", "outcome"])


class Objective:
    def __init__(self, name: str) -> None:
        # Both start at 0, or Prometheus would miss the first bad events.
        self._good, self._bad = (_EVENTS.labels(name, outcome) for outcome in ("good", "bad"))

    def count(self, *, good: bool) -> None:
        (self._good if good else self._bad).inc()


AVAILABILITY, LATENCY, REVIEWS = map(Objective, ("availability", "latency", "reviews"))
