"""Keeping revoked rigs off NATS, and for a while any rig that is filling the spool stream.

The database has the truth. Each replica compares NATS's claims with it and mends them, so it does not matter why they
differ: a crash, a lost store, or a slower replica's update that overwrote a newer one.
"""

import asyncio
import json
import time
from contextlib import suppress
from typing import Any

import jwt
from prometheus_client import Gauge
from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount_api.errors import UnavailableError
from eightcount_service import streams
from eightcount_service.journal import Change
from eightcount_service.nats_accounts import FOR_NOW, UPDATE_CLAIMS, NatsAccounts
from eightcount_service.runtime import Runtime
from eightcount_service.tables import now
from eightcount_studio.tables.privacy import JournalRow
from eightcount_studio.tables.rigs import RevokedKeyRow, RigRow

_CHECK_EVERY_S = 5.0
# Claims carry whole seconds, and of two from one second a server may keep either.
_SETTLE_S = 1.0
# NATS cannot limit one client's share of a stream. A rig that is kept off loses nothing: it has its own spool.
MAX_BACKLOG = 5000

REVOKED_KEYS = Gauge("eightcount_revoked_keys", "Rigs' revoked keys, all of which go to NATS in one message")
PAUSED_RIGS = Gauge("eightcount_paused_rigs", "Rigs that are kept off NATS until their stored messages are handled")


class Revocations:
    def __init__(self, runtime: Runtime) -> None:
        self.changed = asyncio.Event()
        self._database, self._accounts = runtime.database, NatsAccounts(runtime.settings)
        self._link, self._services_link = runtime.open_link(self._accounts.system_credential()), runtime.link
        self._lookup = f"$SYS.REQ.ACCOUNT.{_body(self._accounts.rigs_claims([]))['sub']}.CLAIMS.LOOKUP"

    async def enforce(self) -> None:
        """Once, and returns when it is time to do so again."""
        await self._link.connected.wait()
        connection = self._link.client
        self.changed.clear()
        sent = await self._mend()
        due_s = time.monotonic() + (_SETTLE_S if sent else _CHECK_EVERY_S)
        while connection.is_connected and not self.changed.is_set() and time.monotonic() < due_s:
            with suppress(TimeoutError):
                await asyncio.wait_for(self.changed.wait(), _SETTLE_S)

    async def _mend(self) -> bool:
        """NATS rebuilds the account's routes at each update, so it is sent none that it does not need."""
        held = _body((await self._link.ask(self._lookup)).decode())["nats"].get("revocations", {})
        async with self._database.reading() as session:
            revoked = set(await session.scalars(select(RevokedKeyRow.public_key)))
        REVOKED_KEYS.set(len(revoked))
        were_paused = {key for key, kind in held.items() if kind == FOR_NOW}
        were_revoked, paused = held.keys() - were_paused, await self._to_pause(were_paused)
        PAUSED_RIGS.set(len(paused))
        if revoked <= were_revoked and paused == were_paused:
            return False
        claims = self._accounts.rigs_claims(revoked | were_revoked, paused)
        if error := json.loads(await self._link.ask(UPDATE_CLAIMS, claims.encode())).get("error"):
            raise RuntimeError(f"NATS refused the revocations: {error['description']}")
        return True

    async def _to_pause(self, were_paused: set[str]) -> set[str]:
        """Keys. A rig comes back once half of what it may have is left."""
        try:
            backlogs = await streams.backlogs_over(self._services_link, MAX_BACKLOG // 2)
        except UnavailableError:
            return were_paused
        paused = set()
        for rig, backlog in backlogs.items():
            async with self._database.reading() as session:
                key = await session.scalar(select(RigRow.public_key).filter_by(rig_id=rig.rig_id))
            if key and (backlog > MAX_BACKLOG or key in were_paused):
                paused.add(key)
        return paused


def retire_key(session: AsyncSession, rig: RigRow) -> None:
    if rig.public_key:
        session.add(RevokedKeyRow(public_key=rig.public_key))
        session.add(JournalRow(change=Change.KEY_RETIRED, item=rig.public_key))
    rig.public_key = None


def revoke(session: AsyncSession, rig: RigRow) -> None:
    retire_key(session, rig)
    session.add(JournalRow.of(Change.RIG_REMOVED, rig.studio_id, rig.rig_id))
    rig.revoked_at, rig.code_digest, rig.health = now(), None, None


async def revoke_all(runtime: Runtime, studio_id: str) -> None:
    """Before a studio's rows are erased, and also once it is barred. NATS drops the rigs within seconds."""
    async with runtime.database.locking(studio_id) as session:
        for rig in (await session.scalars(select(RigRow).filter_by(studio_id=studio_id, revoked_at=None))).all():
            revoke(session, rig)


def _body(claims: str) -> dict[str, Any]:
    return jwt.decode(claims, options={"verify_signature": False})
