"""OpenTelemetry spans, whose trace id is the logs' request id. OpenTelemetry is imported only once an endpoint is set.

A span holds no member's id or name, no raw path, and no error's text.
"""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from eightcount_api.ids import is_id, new_id
from eightcount_service.logs import request_id

if TYPE_CHECKING:
    from opentelemetry.trace import Tracer

PARENT_HEADER = "x-parent-span"
_ENDPOINTS = ("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
_SPAN_DIGITS = 16

_tracer: "Tracer | None" = None
_current: ContextVar["Step | None"] = ContextVar("step", default=None)


@dataclass(slots=True)
class Step:
    """A span under way. Its name and attributes are read as it ends."""

    name: str
    trace_id: str
    attributes: dict[str, str | int] = field(default_factory=dict)
    failed: bool = False
    # For the next step to name as its parent. Empty while this one is not being recorded.
    span_id: str = ""

    def message_id(self) -> str:
        """A fresh id for the event that this step announces. It carries the span through the outbox and NATS."""
        return 2 * self.span_id or new_id()


def announcer_of(message_id: str) -> str:
    """The span, if there was one, that `Step.message_id` put there."""
    span_id = message_id[:_SPAN_DIGITS]
    return span_id if message_id == 2 * span_id else ""


def export_traces(service: str) -> None:
    """From now on, as the standard OTEL_ variables say."""
    global _tracer
    if not any(map(os.environ.get, _ENDPOINTS)):
        return
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor
    from opentelemetry.sdk.trace.id_generator import IdGenerator

    class RequestIds(IdGenerator):
        def generate_trace_id(self) -> int:
            return int(request_id.get(), 16)

        def generate_span_id(self) -> int:
            return secrets.randbits(4 * _SPAN_DIGITS)

    resource = Resource.create({"service.name": f"eightcount-{service}"})
    provider = TracerProvider(resource=resource, id_generator=RequestIds())
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    _tracer = provider.get_tracer("eightcount")


@contextmanager
def traced(name: str, kind: Literal["SERVER", "CLIENT", "PRODUCER", "CONSUMER"], parent_id: str = "") -> Iterator[Step]:
    """A child of `parent_id`, or else of this request's step under way. Work that no request caused has no span."""
    step, outer = Step(name, request_id.get()), _current.get()
    if not (_tracer and step.trace_id):
        yield step
        return
    from opentelemetry import trace

    if not is_id(2 * parent_id):
        parent_id = outer.span_id if outer and outer.trace_id == step.trace_id else ""
    parent = trace.SpanContext(int(step.trace_id, 16), int(parent_id or "0", 16), True, trace.TraceFlags(1))
    span = _tracer.start_span(name, trace.set_span_in_context(trace.NonRecordingSpan(parent)), trace.SpanKind[kind])
    if span.is_recording():
        step.span_id = trace.format_span_id(span.get_span_context().span_id)
    token = _current.set(step)
    try:
        yield step
    finally:
        _current.reset(token)
        span.update_name(step.name)
        span.set_attributes(step.attributes)
        span.set_status(trace.StatusCode.ERROR if step.failed else trace.StatusCode.UNSET)
        span.end()
