"""A studio's moves, and the examples of them that may be used today."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from sqlalchemy import delete, select
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount_api.v1.names_pb2 import NamesRequest
from eightcount_api.v1.names_pb2_grpc import NameServiceStub
from eightcount_scoring.tables.moves import ExampleRow, MoveRow
from eightcount_service.consumer import Delivery
from eightcount_service.identity import Caller
from eightcount_service.runtime import Runtime


@dataclass(frozen=True, slots=True)
class Repertoire:
    """Two are equal if they would teach the same recogniser."""

    studio_id: str
    example_ids: tuple[str, ...]
    examples: tuple[ExampleRow, ...] = field(compare=False)  # oldest first
    names: Mapping[str, str] = field(compare=False)  # by move id


class Repertoires:
    def __init__(self, runtime: Runtime) -> None:
        self._database, self._peers = runtime.database, runtime.peers

    async def of(self, studio_id: str) -> Repertoire:
        """Consent is asked for every time, so a withdrawal counts at once."""
        async with self._database.reading() as session:
            query = select(ExampleRow).filter_by(studio_id=studio_id).order_by(ExampleRow.marked_at)
            examples = (await session.scalars(query)).all()
            names = await names_of_moves(session, studio_id)
        if dancer_ids := {each.dancer_id for each in examples if each.take_id}:
            allowed_ids = await self.allowing_training(studio_id, dancer_ids)
            withdrawn = {each.example_id for each in examples if each.take_id and each.dancer_id not in allowed_ids}
            await self.drop(studio_id, withdrawn)
            examples = [each for each in examples if each.example_id not in withdrawn]
        return Repertoire(studio_id, tuple(each.example_id for each in examples), tuple(examples), names)

    async def allowing_training(self, studio_id: str, member_ids: Collection[str]) -> set[str]:
        asked = NamesRequest(member_ids=member_ids, with_consent=True)
        names = await self._peers.stub(NameServiceStub, Caller.service(studio_id)).GetNames(asked)
        return {member_id for member_id, member in names.members.items() if member.allows_training}

    async def drop(self, studio_id: str, example_ids: Collection[str]) -> None:
        if example_ids:
            async with self._database.locking(studio_id) as session:
                await session.execute(delete(ExampleRow).where(ExampleRow.example_id.in_(example_ids)))

    async def forget_take(self, delivery: Delivery) -> None:
        async with self._database.locking(delivery.studio_id) as session:
            await session.execute(delete(ExampleRow).filter_by(studio_id=delivery.studio_id, take_id=delivery.item_id))

    async def check_consents(self) -> None:
        """For studios in which nobody looks at a move."""
        async with self._database.reading() as session:
            query = select(ExampleRow.studio_id).distinct().where(ExampleRow.take_id != "")
            studio_ids = (await session.scalars(query)).all()
        for studio_id in studio_ids:
            await self.of(studio_id)


async def names_of_moves(session: AsyncSession, studio_id: str) -> dict[str, str]:
    return {row.move_id: row.name for row in await session.scalars(select(MoveRow).filter_by(studio_id=studio_id))}


async def drop_examples_of_lost_takes(session: AsyncSession, studio_id: str, take_ids: Collection[str]) -> None:
    """After a restore. `take_ids` has every take of the studio."""
    for example in (await session.scalars(select(ExampleRow).filter_by(studio_id=studio_id))).all():
        if example.take_id and example.take_id not in take_ids:
            await session.delete(example)
    await session.flush()
