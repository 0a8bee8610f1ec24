"""Squares restored tips with restored takes, since the events between them were in NATS."""

from collections.abc import Mapping

from sqlalchemy import delete, select
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount_advice.tables import GivenRow
from eightcount_api.subjects import Event
from eightcount_service.database import Database


async def resume(database: Database, session: AsyncSession, studio_id: str, reviewed: Mapping[str, bool]) -> None:
    """`reviewed` has every take of the studio."""
    advised = set(await session.scalars(select(GivenRow.take_id).filter_by(studio_id=studio_id)))
    for take_id in advised - reviewed.keys():
        await session.execute(delete(GivenRow).filter_by(take_id=take_id))
    for take_id in reviewed.keys() - advised:
        if reviewed[take_id]:
            await database.announce(session, studio_id, Event.TAKE_REVIEWED, take_id)
