"""Holds a message to the field rules in proto/."""

import math
import re
from typing import Any, TypeVar

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import DecodeError, Message

from eightcount.scoring.review import Criterion
from eightcount_api.catalog import field_rule, fields_of
from eightcount_api.errors import InvalidError
from eightcount_api.ids import is_id
from eightcount_api.v1.bus_pb2 import Pose
from eightcount_api.v1.options_pb2 import FieldRule

DEFAULT_MAX_LENGTH = 200
DEFAULT_MAX_ITEMS = 100
# Postgres has no unsigned integers.
MAX_INTEGER = 2**31 - 1
_MAX_TIMESTAMP_S = 32_503_680_000  # the year 3000
_JOINTS_BYTES = 33 * 4 * 4
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_CRITERIA = tuple(map(str, Criterion))

M = TypeVar("M", bound=Message)


def parse(kind: type[M], data: bytes) -> M:
    try:
        message = kind.FromString(data)
    except DecodeError:
        raise InvalidError(f"That is not a {kind.DESCRIPTOR.name} message.") from None
    validate(message)
    return message


def read_pose(data: bytes) -> Pose | None:
    """None unless it is a whole one. `parse` would cost several times as much, for every pose."""
    try:
        pose = Pose.FromString(data)
    except DecodeError:
        return None
    return pose if len(pose.joints) == _JOINTS_BYTES and math.isfinite(pose.time_s) else None


def validate(message: Message, place: str = "") -> None:
    given = dict(message.ListFields())
    for field in fields_of(type(message)):
        rule, name = field_rule(field), place + field.name
        value = given.get(field)
        if rule.required and (value is None or (isinstance(value, str) and not value.strip())):
            raise InvalidError(f"`{name}` is missing.")
        if value is None:
            continue
        if not field.is_repeated:
            _check(value, field, rule, name)
        elif len(value) > (most := rule.max_items or DEFAULT_MAX_ITEMS):
            raise InvalidError(f"`{name}` has more than {most:,} items.")
        elif is_map(field):
            for key, item in value.items():
                _check_text(key, field, rule, name)
                _check(item, field, rule, name)
        else:
            for item in value:
                _check(item, field, rule, name)


def is_map(field: FieldDescriptor) -> bool:
    return field.message_type is not None and field.message_type.GetOptions().map_entry


def holds_ids(field: FieldDescriptor) -> bool:
    return field.name.endswith(("_id", "_ids"))


def _check(value: Any, field: FieldDescriptor, rule: FieldRule, name: str) -> None:
    if isinstance(value, str | bytes) and len(value) > (most := rule.max_length or DEFAULT_MAX_LENGTH):
        raise InvalidError(f"`{name}` is longer than the limit of {most:,}.")
    if isinstance(value, str):
        _check_text(value, field, rule, name)
    elif isinstance(value, Message):
        _check_message(value, name)
    elif field.enum_type is not None:
        if value not in field.enum_type.values_by_number:
            raise InvalidError(f"`{name}` has an unknown value.")
    elif not isinstance(value, bytes):
        _check_number(value, rule, name)


def _check_message(message: Any, name: str) -> None:
    if message.DESCRIPTOR.full_name != "google.protobuf.Timestamp":
        validate(message, f"{name}.")
    elif not (0 <= message.seconds < _MAX_TIMESTAMP_S and 0 <= message.nanos < 10**9):
        raise InvalidError(f"`{name}` must be a time from 1970 to 2999.")


def _check_text(text: str, field: FieldDescriptor, rule: FieldRule, name: str) -> None:
    if _CONTROL_CHARACTER.search(text):
        raise InvalidError(f"`{name}` holds a control character.")
    if holds_ids(field) and not is_id(text) and (text or field.is_repeated):
        raise InvalidError(f"`{name}` is not an id.")
    if rule.criterion and text not in _CRITERIA:
        raise InvalidError(f"`{name}` must name one of {', '.join(_CRITERIA)}.")


def _check_number(number: float, rule: FieldRule, name: str) -> None:
    if not math.isfinite(number):
        raise InvalidError(f"`{name}` must be a finite number.")
    if rule.HasField("min") and number < rule.min:
        raise InvalidError(f"`{name}` must be at least {rule.min:,g}.")
    most = rule.max if rule.HasField("max") else MAX_INTEGER if isinstance(number, int) else math.inf
    if number > most:
        raise InvalidError(f"`{name}` must be at most {most:,.10g}.")
