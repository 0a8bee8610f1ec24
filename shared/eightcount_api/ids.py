"""Ids are random, and safe in a subject, a path or a URL."""

import re
import secrets

ID_PATTERN = "[0-9a-f]{32}"
_ID = re.compile(ID_PATTERN)


def new_id() -> str:
    return secrets.token_hex(16)


def is_id(text: str) -> bool:
    return _ID.fullmatch(text) is not None
