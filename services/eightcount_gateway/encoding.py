"""Replies as JSON text. A field that already holds JSON goes in as it is: a replay has megabytes of it."""

import base64
from typing import Any

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message
from pydantic_core import to_json

from eightcount_api.catalog import field_rule
from eightcount_api.validation import is_map
from eightcount_gateway.shapes import TIMESTAMP, item_of, words_of


class Json(str):
    """Text that is JSON already."""


def encode(value: Any) -> str:
    """A message, a plain value, or a dict of those."""
    if isinstance(value, Json):
        return value
    if isinstance(value, dict):
        return "{" + ",".join(f"{encode(key)}:{encode(item)}" for key, item in value.items()) + "}"
    if not isinstance(value, Message):
        return to_json(value, inf_nan_mode="null").decode()
    if value.DESCRIPTOR.full_name == TIMESTAMP:
        return encode(value.ToJsonString())  # type: ignore[attr-defined]
    fields: Any = value.DESCRIPTOR.fields
    return "{" + ",".join(f'"{field.name}":{_field(value, field)}' for field in fields) + "}"


def _field(message: Message, field: FieldDescriptor) -> str:
    value = getattr(message, field.name)
    if not field.is_repeated:
        return "null" if field.has_presence and not message.HasField(field.name) else _item(value, field)
    if is_map(field):
        return encode({str(key): Json(_item(value[key], item_of(field))) for key in sorted(value)})
    return "[" + ",".join(_item(item, field) for item in value) + "]"


def _item(value: Any, field: FieldDescriptor) -> str:
    if field.enum_type:
        return encode(words_of(field.enum_type).get(value))
    if field_rule(field).json:
        return str(value) or "null"
    return encode(base64.b64encode(value).decode() if isinstance(value, bytes) else value)
