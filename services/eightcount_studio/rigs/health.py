"""Each rig's latest health message: in memory at once, and in its row now and then."""

from contextlib import suppress
from datetime import datetime, timedelta

from nats.aio.msg import Msg
from sqlalchemy import select

from eightcount_api.errors import InvalidError
from eightcount_api.ids import new_id
from eightcount_api.subjects import RigSubjects
from eightcount_api.v1.bus_pb2 import RigHealth
from eightcount_api.validation import parse
from eightcount_service.database import Database
from eightcount_service.tables import now
from eightcount_studio.people.roster import owners_of
from eightcount_studio.rigs.faults import faults_of, is_news
from eightcount_studio.tables.people import MailRow
from eightcount_studio.tables.rigs import RigRow

SAVE_EVERY_S = 10
# Longer than between saves, so that a replica that has just started calls no rig offline.
OFFLINE_AFTER = timedelta(seconds=15)


class HealthBoard:
    def __init__(self, database: Database, *, mails: bool = False) -> None:
        self._database, self._mails = database, mails
        self._unsaved: dict[RigSubjects, tuple[datetime, bytes]] = {}

    async def hear(self, message: Msg) -> None:
        # Not parsed here, so that a rig that floods us holds up no other.
        self._unsaved[RigSubjects.of(message.subject)] = now(), message.data

    def latest(self, rig: RigRow) -> tuple[datetime | None, RigHealth | None]:
        """When it was last heard, and what it said, if that was a RigHealth."""
        seen_at, data = self._unsaved.get(RigSubjects(rig.studio_id, rig.rig_id), (rig.last_seen_at, rig.health))
        return seen_at, _checked(data)

    async def save(self) -> None:
        for rig, latest in list(self._unsaved.items()):
            await self._save(rig, *latest)
            if self._unsaved[rig] is latest:
                del self._unsaved[rig]

    async def _save(self, rig: RigSubjects, seen_at: datetime, data: bytes) -> None:
        health = _checked(data)
        query = select(RigRow).filter_by(studio_id=rig.studio_id, rig_id=rig.rig_id, revoked_at=None)
        async with self._database.locking(rig.studio_id) as session:
            row = await session.scalar(query)
            if row is None or (row.last_seen_at and row.last_seen_at >= seen_at):
                return
            faults = faults_of(health)
            if is_news(row, bool(faults), seen_at) and self._mails:
                text = "\n".join([f"The rig “{row.name}” has a camera that is not working.", "", *faults])
                for owner in await owners_of(session, rig.studio_id):
                    session.add(
                        MailRow(mail_id=new_id(), studio_id=rig.studio_id, member_id=owner.member_id, fault=text)
                    )
            row.last_seen_at, row.health = seen_at, health.SerializeToString() if health else None


def _checked(data: bytes | None) -> RigHealth | None:
    if data is not None:
        with suppress(InvalidError):
            health = parse(RigHealth, data)
            health.DiscardUnknownFields()
            return health
    return None
