"""A studio's labels and trained levels, which follow every erasure and change of consent."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from google.protobuf.empty_pb2 import Empty
from sqlalchemy import delete, func, select, union, update

from eightcount.arrays import FloatArray
from eightcount.together.couples.features import FEATURES, FEATURES_VERSION
from eightcount.together.couples.levels import MAX_RECORDINGS, Labelled, as_lists, train_levels
from eightcount_api.errors import NotNowError
from eightcount_api.v1.members_pb2_grpc import MemberServiceStub
from eightcount_scoring.tables.couples import CoupleExampleRow, CoupleLabelRow, CoupleLevelsRow
from eightcount_service.consumer import Delivery
from eightcount_service.identity import Caller
from eightcount_service.runtime import Runtime
from eightcount_service.tables import now
from eightcount_service.turns import off_the_loop

_AS_LABELLED = ("rehearsal_id", "sequence", "studio_id", "dancer_id", "partner_id", "level")


@dataclass(frozen=True, slots=True)
class Trained:
    row: CoupleLevelsRow
    report: dict[str, Any]
    examples: dict[str, Labelled]  # by rehearsal


def people_of(row: CoupleLabelRow | CoupleExampleRow) -> frozenset[str]:
    return frozenset((row.dancer_id, row.partner_id))


class LevelStore:
    def __init__(self, runtime: Runtime) -> None:
        self._database, self._peers = runtime.database, runtime.peers

    async def check_consents(self, studio_id: str) -> set[str]:
        """Who allows training. Everyone else's levels and examples are deleted, so call it before using any."""
        members = self._peers.stub(MemberServiceStub, Caller.service(studio_id))
        allowing = set((await members.ListTrainingConsents(Empty())).member_ids)
        people = (
            select(table.rehearsal_id, table.dancer_id, table.partner_id).where(
                table.studio_id == studio_id, table.level.is_not(None)
            )
            for table in (CoupleLabelRow, CoupleExampleRow)
        )
        async with self._database.reading() as session:
            gone = [key for key, *two in await session.execute(union(*people)) if not allowing.issuperset(two)]
        if gone:
            async with self._database.locking(studio_id) as session:
                await session.execute(delete(CoupleExampleRow).where(CoupleExampleRow.rehearsal_id.in_(gone)))
                await session.execute(
                    update(CoupleLabelRow).where(CoupleLabelRow.rehearsal_id.in_(gone)).values(level=None)
                )
        return allowing

    async def check_every_consent(self) -> None:
        async with self._database.reading() as session:
            studios = union(select(CoupleLabelRow.studio_id), select(CoupleExampleRow.studio_id))
            studio_ids = (await session.scalars(studios)).all()
        for studio_id in studio_ids:
            await self.check_consents(studio_id)

    async def forget_rehearsal(self, delivery: Delivery) -> None:
        await self.forget(delivery.studio_id, delivery.item_id)

    async def forget(self, studio_id: str, rehearsal_id: str) -> None:
        async with self._database.locking(studio_id) as session:
            for table in (CoupleLabelRow, CoupleExampleRow):
                await session.execute(delete(table).filter_by(studio_id=studio_id, rehearsal_id=rehearsal_id))

    async def labels(self, studio_id: str, rehearsal_ids: Sequence[str]) -> dict[str, CoupleLabelRow]:
        query = select(CoupleLabelRow).filter_by(studio_id=studio_id)
        async with self._database.reading() as session:
            rows = await session.scalars(query.where(CoupleLabelRow.rehearsal_id.in_(rehearsal_ids)))
            return {row.rehearsal_id: row for row in rows}

    async def with_levels(self, studio_id: str, sequence: str) -> Sequence[CoupleLabelRow]:
        query = select(CoupleLabelRow).filter_by(studio_id=studio_id, sequence=sequence)
        async with self._database.reading() as session:
            return (await session.scalars(query.where(CoupleLabelRow.level.is_not(None)))).all()

    async def label(self, row: CoupleLabelRow) -> None:
        others = select(func.count(CoupleLabelRow.level)).filter_by(studio_id=row.studio_id, sequence=row.sequence)
        async with self._database.writing(row.studio_id, *people_of(row), row.teacher_id or "") as session:
            count = await session.scalar(others.where(CoupleLabelRow.rehearsal_id != row.rehearsal_id))
            if row.level and (count or 0) >= MAX_RECORDINGS:
                raise NotNowError(
                    f"{MAX_RECORDINGS} recordings of {row.sequence} have a level. Take an old one's away."
                )
            await session.merge(row)

    async def train(self, studio_id: str, sequence: str, rows: Mapping[str, FloatArray], *, two_levels: bool) -> None:
        """`rows` are by rehearsal. Any whose label has gone since they were measured is left out."""
        async with self._database.writing(studio_id) as session:
            for table in (CoupleExampleRow, CoupleLevelsRow):
                await session.execute(delete(table).filter_by(studio_id=studio_id, sequence=sequence))
            for label in await session.scalars(
                select(CoupleLabelRow).filter_by(studio_id=studio_id, sequence=sequence)
            ):
                if label.level and label.rehearsal_id in rows:
                    same = {name: getattr(label, name) for name in _AS_LABELLED}
                    session.add(CoupleExampleRow(**same, features=json.dumps(as_lists(rows[label.rehearsal_id]))))
            # `trained` makes the report, as it does whenever the examples are not the ones that it was of.
            unreported = {"examples": -1, "report": "", "features_version": FEATURES_VERSION, "trained_at": now()}
            session.add(CoupleLevelsRow(studio_id=studio_id, sequence=sequence, two_levels=two_levels, **unreported))

    async def untrain(self, studio_id: str, sequence: str) -> None:
        async with self._database.writing(studio_id) as session:
            for table in (CoupleExampleRow, CoupleLevelsRow):
                await session.execute(delete(table).filter_by(studio_id=studio_id, sequence=sequence))

    async def trained(self, studio_id: str, sequence: str) -> Trained | None:
        """If a couple has left since the report, those who remain must beat chance again."""
        own = {"studio_id": studio_id, "sequence": sequence}
        async with self._database.reading() as session:
            row = await session.scalar(select(CoupleLevelsRow).filter_by(**own, features_version=FEATURES_VERSION))
            if row is None:
                return None
            query = select(CoupleExampleRow).filter_by(**own).order_by(CoupleExampleRow.rehearsal_id)
            stored = (await session.scalars(query)).all()
        examples = await off_the_loop(_parsed, stored)
        if len(examples) == row.examples:
            return Trained(row, json.loads(row.report), examples)
        report = await off_the_loop(train_levels, list(examples.values()), two_levels=row.two_levels)
        async with self._database.locking(studio_id) as session:
            same_training = update(CoupleLevelsRow).filter_by(**own, trained_at=row.trained_at)
            await session.execute(same_training.values(examples=len(examples), report=json.dumps(report)))
        return Trained(row, report, examples)


def _parsed(stored: Sequence[CoupleExampleRow]) -> dict[str, Labelled]:
    return {
        row.rehearsal_id: Labelled(
            people_of(row), row.level, np.array(json.loads(row.features), dtype=float).reshape(-1, len(FEATURES))
        )
        for row in stored
    }
