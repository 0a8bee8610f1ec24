"""Every call, with its rule, and the process that answers it."""

import importlib
import pkgutil
from dataclasses import dataclass
from functools import cache
from typing import Any, cast

from google.protobuf.descriptor import FieldDescriptor, MethodDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from eightcount_api import v1
from eightcount_api.v1 import options_pb2

# Each of these also answers UpkeepService.
GRPC_SERVICES = ("studio", "calibration", "progress", "video", "scoring", "advice")
SERVICES = ("gateway", *GRPC_SERVICES)
DEFAULT_DEADLINE_S = 10


@dataclass(frozen=True, slots=True)
class Call:
    host: str  # empty where every one of GRPC_SERVICES answers
    service: str
    name: str
    path: str
    request: type[Message]
    response: type[Message]
    rule: options_pb2.CallRule
    auditing: options_pb2.Auditing.ValueType

    @property
    def deadline_s(self) -> int:
        return self.rule.deadline_s or DEFAULT_DEADLINE_S


@cache
def calls() -> dict[str, Call]:
    """By gRPC path."""
    names = [module.name for module in pkgutil.iter_modules(v1.__path__) if module.name.endswith("_pb2")]
    files = [importlib.import_module(f"{v1.__name__}.{name}").DESCRIPTOR for name in names]
    found = [_call(method) for file in files for each in file.services_by_name.values() for method in each.methods]
    return {call.path: call for call in found}


def fields_of(kind: type[Message]) -> tuple[FieldDescriptor, ...]:
    return cast(tuple[FieldDescriptor, ...], tuple(kind.DESCRIPTOR.fields))


@cache
def field_rule(field: FieldDescriptor) -> options_pb2.FieldRule:
    return cast(options_pb2.FieldRule, cast(Any, field.GetOptions()).Extensions[options_pb2.field])


def _call(method: MethodDescriptor) -> Call:
    service = method.containing_service
    request, response = GetMessageClass(method.input_type), GetMessageClass(method.output_type)
    rule = cast(Any, method.GetOptions()).Extensions[options_pb2.call]
    options, path = cast(Any, service.GetOptions()).Extensions, f"/{service.full_name}/{method.name}"
    auditing = rule.auditing or options[options_pb2.auditing]
    return Call(options[options_pb2.host], service.name, method.name, path, request, response, rule, auditing)
