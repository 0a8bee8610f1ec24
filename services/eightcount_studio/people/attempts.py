"""Limits on guessing, counted in the database so that they hold across replicas."""

import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta
from ipaddress import IPv6Address, IPv6Network

from sqlalchemy import update

from eightcount_api.errors import TooOftenError
from eightcount_service.runtime import Runtime
from eightcount_service.tables import now
from eightcount_studio.people.tokens import keyed_hash
from eightcount_studio.tables.people import AttemptRow

_MINUTES = 15


async def limit_guessing(runtime: Runtime, kind: str, key: str, *, most: int = 10, minutes: int = _MINUTES) -> None:
    """Counts one try, or raises TooOftenError. It has a transaction of its own, so call it outside yours."""
    key_hash = keyed_hash(runtime.settings, "attempts", kind, key)
    async with runtime.database.locking(key_hash) as session:
        row = await session.get(AttemptRow, key_hash, with_for_update=True)
        if row is None or row.expires_at <= now():
            await session.merge(
                AttemptRow(key_hash=key_hash, attempts=1, expires_at=now() + timedelta(minutes=minutes))
            )
        elif row.attempts < most:
            row.attempts += 1
        else:
            wait = math.ceil((row.expires_at - now()) / timedelta(minutes=1))
            raise TooOftenError(f"That was too many tries. Try again in {wait} minute{'s' * (wait != 1)}.")


@asynccontextmanager
async def guessing(
    runtime: Runtime, kind: str, key: str, *, most: int = 10, minutes: int = _MINUTES
) -> AsyncIterator[None]:
    """Only a block that raises counts. It is counted beforehand, so that guesses sent at once gain nothing."""
    await limit_guessing(runtime, kind, key, most=most, minutes=minutes)
    yield
    key_hash = keyed_hash(runtime.settings, "attempts", kind, key)
    async with runtime.database.locking(key_hash) as session:
        counted = AttemptRow.key_hash == key_hash, AttemptRow.attempts > 0
        await session.execute(update(AttemptRow).where(*counted).values(attempts=AttemptRow.attempts - 1))


def network_of(address: str) -> str:
    """A key for a client. One IPv6 customer has a whole /64 to send from."""
    try:
        parsed = IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or IPv6Network((int(parsed), 64), strict=False))
