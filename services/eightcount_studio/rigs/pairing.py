"""Pairing codes, and the public keys that rigs offer with them."""

import base64
import re
import secrets
import unicodedata
from datetime import timedelta

import nkeys

from eightcount_api.errors import InvalidError
from eightcount_service.settings import Settings
from eightcount_studio.people.tokens import keyed_hash

CODE_LASTS = timedelta(minutes=15)
# Nothing that is read as something else: no 0 O D Q, 1 I L, 2 Z, 5 S, 6 G, 8 B, U V.
_CODE_ALPHABET = "ACEFHJKMNPRTWXY3479"
_CODE_GROUPS, _GROUP_LENGTH = 3, 3
_NKEY = re.compile("[A-Z2-7]{56}")


def new_code() -> str:
    groups = ("".join(secrets.choice(_CODE_ALPHABET) for _ in range(_GROUP_LENGTH)) for _ in range(_CODE_GROUPS))
    return "-".join(groups)


def code_digest(code: str, settings: Settings) -> str:
    plain = "".join(filter(str.isalnum, unicodedata.normalize("NFKC", code).upper()))
    return keyed_hash(settings, "pairing code", plain)


def check_public_key(key: str) -> None:
    """Each key has one spelling only, so comparing two as text is enough."""
    raw = base64.b32decode(key) if _NKEY.fullmatch(key) else None
    if raw is None or raw[0] != nkeys.PREFIX_BYTE_USER or nkeys.crc16_checksum(raw[:-2]) != raw[-2:]:
        raise InvalidError("`public_key` is not the public half of a user NKey.")
