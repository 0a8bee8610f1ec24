"""A message's shape in JSON, as types that pydantic checks requests against and describes in OpenAPI."""

import json
from collections.abc import Iterable
from datetime import UTC, datetime
from enum import StrEnum
from functools import cache
from typing import Annotated, Any, NotRequired

from google.protobuf.descriptor import Descriptor, EnumDescriptor, FieldDescriptor
from google.protobuf.message_factory import GetMessageClass
from pydantic import AfterValidator, AwareDatetime, ConfigDict, Field, with_config
from pydantic.alias_generators import to_snake
from typing_extensions import TypedDict

from eightcount.scoring.review import Criterion
from eightcount_api.catalog import field_rule
from eightcount_api.ids import ID_PATTERN
from eightcount_api.v1.options_pb2 import FieldRule
from eightcount_api.validation import DEFAULT_MAX_ITEMS, DEFAULT_MAX_LENGTH, MAX_INTEGER, holds_ids, is_map

TIMESTAMP = "google.protobuf.Timestamp"
REQUEST_CONFIG = ConfigDict(extra="forbid", allow_inf_nan=False, val_json_bytes="base64")

_TIME_RANGE = Field(ge=datetime(1970, 1, 1, tzinfo=UTC), lt=datetime(3000, 1, 1, tzinfo=UTC))
_UNSIGNED = (FieldDescriptor.CPPTYPE_UINT32, FieldDescriptor.CPPTYPE_UINT64)
_PLAIN = {
    FieldDescriptor.TYPE_STRING: str,
    FieldDescriptor.TYPE_BYTES: Annotated[str, Field(json_schema_extra={"contentEncoding": "base64"})],
    FieldDescriptor.TYPE_BOOL: bool,
    FieldDescriptor.TYPE_DOUBLE: float,
    FieldDescriptor.TYPE_FLOAT: float,
}
_typed_dict: Any = TypedDict


@cache
def words_of(enum: EnumDescriptor) -> dict[int, str]:
    """TAKE_STATE_OPEN is "open". Zero, which is unspecified, has no word."""
    prefix = f"{to_snake(enum.name)}_"
    return {value.number: value.name.lower().removeprefix(prefix) for value in enum.values if value.number}


def item_of(field: FieldDescriptor) -> Any:
    """The field that describes one value: itself, or a map's."""
    return field.message_type.fields_by_name["value"] if field.message_type and is_map(field) else field


def request_shape(name: str, fields: Iterable[FieldDescriptor]) -> Any:
    """What passes is a dict that the message's constructor takes."""
    return with_config(REQUEST_CONFIG)(_typed_dict(name, {field.name: _request_field(field) for field in fields}))


@cache
def input_shape(message: Descriptor) -> Any:
    """What passes is the message itself."""
    kind = GetMessageClass(message)
    shape = request_shape(f"{_name_of(message)}Input", message.fields)
    return Annotated[shape, AfterValidator(lambda values: kind(**values))]


@cache
def reply_shape(message: Descriptor) -> Any:
    """Only for OpenAPI: encoding.py writes the replies."""
    return _typed_dict(_name_of(message), {field.name: _reply_field(field) for field in message.fields})


@cache
def described_elsewhere(name: str) -> Any:
    """Stands for a part of a review, whose schema comes from the library's own classes."""
    return _typed_dict(name, {})


def _request_field(field: FieldDescriptor) -> Any:
    rule = field_rule(field)
    shape = _request_value(item_of(field), rule, field)
    if field.is_repeated:
        size = Field(min_length=int(rule.required) or None, max_length=rule.max_items or DEFAULT_MAX_ITEMS)
        shape = Annotated[dict[_request_text(rule, field), shape] if is_map(field) else list[shape], size]  # type: ignore[misc,valid-type]
    if rule.required:
        return shape
    return NotRequired[shape | None if _may_be_null(field) else shape]


def _request_value(item: FieldDescriptor, rule: FieldRule, field: FieldDescriptor) -> Any:
    if item.message_type:
        is_time = item.message_type.full_name == TIMESTAMP
        return Annotated[AwareDatetime, _TIME_RANGE] if is_time else input_shape(item.message_type)
    if item.enum_type:
        numbers = {word: number for number, word in words_of(item.enum_type).items()}
        return Annotated[_enum_shape(item.enum_type), AfterValidator(lambda word: numbers[word])]
    if rule.json:
        return Annotated[dict[str, Any], AfterValidator(_json_text)]
    if item.type == item.TYPE_STRING:
        return _request_text(rule, field)
    if item.type == item.TYPE_BYTES:
        return bytes
    return bool if item.type == item.TYPE_BOOL else _request_number(item, rule)


def _request_text(rule: FieldRule, field: FieldDescriptor) -> Any:
    if rule.criterion:
        return Criterion if rule.required or field.is_repeated else _or_empty(Criterion)
    if holds_ids(field):
        return Annotated[str, Field(pattern=f"^({ID_PATTERN}){'' if rule.required or field.is_repeated else '?'}$")]
    return Annotated[
        str, Field(min_length=int(rule.required) or None, max_length=rule.max_length or DEFAULT_MAX_LENGTH)
    ]


def _or_empty(words: type[StrEnum]) -> Any:
    return Annotated[str, Field(pattern=f"^({'|'.join(words)})?$")]


def _request_number(item: FieldDescriptor, rule: FieldRule) -> Any:
    low, high = (getattr(rule, end) if rule.HasField(end) else None for end in ("min", "max"))
    if item.type in _PLAIN:
        return Annotated[float, Field(ge=low, le=high)]
    if low is None:
        low = int(rule.required and not item.has_presence) if item.cpp_type in _UNSIGNED else -MAX_INTEGER
    return Annotated[int, Field(ge=int(low), le=MAX_INTEGER if high is None else int(high))]


def _json_text(value: object) -> str:
    return json.dumps(value, allow_nan=False, ensure_ascii=False, separators=(",", ":"))


def _reply_field(field: FieldDescriptor) -> Any:
    item, schema = item_of(field), field_rule(field).json
    if item.message_type:
        shape = datetime if item.message_type.full_name == TIMESTAMP else reply_shape(item.message_type)
    elif item.enum_type:
        shape = _enum_shape(item.enum_type)
    elif schema:
        shape = described_elsewhere(schema) if schema == "Review" else dict[str, Any]
    else:
        shape = _PLAIN.get(item.type, int)
    if field.is_repeated:
        return dict[str, shape] if is_map(field) else list[shape]  # type: ignore[valid-type]
    return shape | None if _may_be_null(field) else shape


def _may_be_null(field: FieldDescriptor) -> bool:
    return not field.is_repeated and bool(field.has_presence or field.enum_type or field_rule(field).json)


@cache
def _enum_shape(enum: EnumDescriptor) -> Any:
    return StrEnum(_name_of(enum), list(words_of(enum).values()))


def _name_of(kind: Descriptor | EnumDescriptor) -> str:
    return kind.full_name.removeprefix(f"{kind.file.package}.").replace(".", "")
