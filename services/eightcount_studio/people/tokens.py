"""Secrets that are given out, and the hashes that are kept of them."""

import hashlib
import hmac
import json
import secrets

from eightcount_service.settings import Settings


def new_token() -> str:
    return secrets.token_urlsafe(32)


def token_hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def keyed_hash(settings: Settings, purpose: str, *parts: str) -> str:
    """For what is short enough to guess: the database alone gives no way to try."""
    return hmac.digest(settings.key(purpose), json.dumps(parts).encode(), "sha256").hex()
