"""Puts parked messages back in their streams. A crash half-way repeats one, and never loses one."""

from contextlib import suppress
from typing import Any

from nats.js import errors as js_errors
from sqlalchemy import Row, delete, select

from eightcount_api.errors import InvalidError
from eightcount_api.link import Link
from eightcount_api.v1 import upkeep_pb2 as pb
from eightcount_service import streams
from eightcount_service.database import Database
from eightcount_service.identity import Caller
from eightcount_service.logs import REQUEST_ID_HEADER, request_id
from eightcount_service.tables import now

_AT_ONCE = 200


class Parked:
    def __init__(self, database: Database, link: Link) -> None:
        self._database, self._link = database, link

    async def replay_parked(self, request: pb.ReplayParkedRequest, caller: Caller) -> pb.Replayed:
        if bool(request.subject) == request.all:
            raise InvalidError("Give either the `subject` of a parked message, or `all`.")
        failures, replayed = self._database.failures, 0
        # Not those that are parked again meanwhile.
        query = select(failures).where(failures.c.parked_at <= now()).order_by(failures.c.sequence).limit(_AT_ONCE)
        while True:
            async with self._database.reading() as session:
                rows = (await session.execute(query if request.all else query.filter_by(subject=request.subject))).all()
            if not rows:
                return pb.Replayed(messages=replayed)
            for row in rows:
                replayed += await self._publish_again(row)
                key = {column.name: getattr(row, column.name) for column in failures.primary_key}
                async with self._database.locking(row.studio_id) as session:
                    await session.execute(delete(failures).filter_by(**key))

    async def _publish_again(self, parked: Row[Any]) -> bool:
        """False for a rig's message that NATS no longer has. An event is only its subject."""
        headers = {REQUEST_ID_HEADER: request_id.get()}
        if streams.stream_of(parked.subject) == streams.EVENTS:
            await self._link.store(parked.subject, b"", headers)
            return True
        with self._link.using_nats(), suppress(js_errors.NotFoundError):
            message = await self._link.client.jetstream().get_msg(streams.SPOOL, parked.sequence)
            # After a restore, the number is another message's.
            if message.subject == parked.subject:
                await self._link.store(parked.subject, message.data or b"", headers)
                await streams.wipe_message(self._link, streams.SPOOL, parked.sequence)
                return True
        return False
