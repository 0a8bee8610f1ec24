"""ClassService: classes, who is in them, and levels."""

import unicodedata
from collections.abc import Collection, Sequence

from google.protobuf.empty_pb2 import Empty
from sqlalchemy import delete, select
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount_api.errors import InvalidError, NotFoundError, NotNowError
from eightcount_api.ids import new_id
from eightcount_api.v1 import classes_pb2 as pb
from eightcount_api.v1.common_pb2 import LEVEL_UNSPECIFIED, Level
from eightcount_api.v1.options_pb2 import Role
from eightcount_progress import store
from eightcount_progress.studio import Studio
from eightcount_progress.tables.classes import AssignmentRow, ClassRow, DancerLevelRow, EnrolmentRow
from eightcount_service.identity import Caller
from eightcount_service.paging import page
from eightcount_service.tables import now

MAX_DANCERS, MAX_CLASSES = 200, 1000


class Roll(store.Servicer):
    async def create_class(self, request: pb.CreateClassRequest, caller: Caller) -> pb.Class:
        await self._check_dancers(caller, request.dancer_ids)
        async with self.database.writing(caller.studio_id, *request.dancer_ids) as session:
            row = await _new_class(session, caller, request.name, request.level)
            await _enrol(session, row, request.dancer_ids)
        return (await self._described(caller, [row]))[0]

    async def enrol_dancers(self, request: pb.EnrolRequest, caller: Caller) -> pb.Class:
        await self._check_dancers(caller, request.dancer_ids)
        async with self.database.writing(caller.studio_id, *request.dancer_ids) as session:
            row = (await _by_name(session, caller)).get(_folded(request.class_name))
            row = row or await _new_class(session, caller, request.class_name, LEVEL_UNSPECIFIED)
            await _enrol(session, row, request.dancer_ids)
        return (await self._described(caller, [row]))[0]

    async def list_classes(self, request: pb.ListClassesRequest, caller: Caller) -> pb.Classes:
        query = select(ClassRow).filter_by(studio_id=caller.studio_id)
        if request.dancer_id:
            theirs = select(EnrolmentRow.class_id).filter_by(dancer_id=request.dancer_id)
            query = query.where(ClassRow.class_id.in_(theirs))
        async with self.database.reading() as session:
            rows, token = await page(session, query, request, ClassRow.made_at, ClassRow.class_id)
        return pb.Classes(classes=await self._described(caller, rows), next_page_token=token)

    async def change_class(self, request: pb.ChangeClassRequest, caller: Caller) -> pb.Class:
        await self._check_dancers(caller, request.joining_ids)
        async with self.database.writing(caller.studio_id, *request.joining_ids) as session:
            row = await find_class(session, request.class_id, caller)
            if request.HasField("name"):
                row.name = _free_name(request.name, await _by_name(session, caller), row)
            row.level = request.level or row.level
            leaving = delete(EnrolmentRow).where(EnrolmentRow.dancer_id.in_(request.leaving_ids))
            await session.execute(leaving.filter_by(class_id=row.class_id))
            await _enrol(session, row, request.joining_ids)
        return (await self._described(caller, [row]))[0]

    async def delete_class(self, request: pb.ClassRequest, caller: Caller) -> Empty:
        async with self.database.writing(caller.studio_id) as session:
            await find_class(session, request.class_id, caller)
            for table in (AssignmentRow, EnrolmentRow, ClassRow):
                await session.execute(delete(table).filter_by(class_id=request.class_id))
        return Empty()

    async def get_dancer_level(self, request: pb.DancerRequest, caller: Caller) -> pb.DancerLevel:
        await self._check_dancers(caller, [request.dancer_id])
        async with self.database.reading() as session:
            own = await session.get(DancerLevelRow, request.dancer_id)
        return pb.DancerLevel(dancer_id=request.dancer_id, level=own.level if own else LEVEL_UNSPECIFIED)

    async def set_dancer_level(self, request: pb.DancerLevel, caller: Caller) -> pb.DancerLevel:
        await self._check_dancers(caller, [request.dancer_id])
        async with self.database.writing(caller.studio_id, request.dancer_id) as session:
            await session.execute(delete(DancerLevelRow).filter_by(dancer_id=request.dancer_id))
            if request.level:
                session.add(
                    DancerLevelRow(dancer_id=request.dancer_id, studio_id=caller.studio_id, level=request.level)
                )
        return request

    async def _check_dancers(self, caller: Caller, dancer_ids: Collection[str]) -> None:
        members = (await Studio(self.runtime, caller.studio_id).names(dancer_ids)).members
        if set(dancer_ids) - set(members):
            raise NotFoundError(store.NO_SUCH_DANCER)
        if any(member.role == Role.ROLE_GUARDIAN for member in members.values()):
            raise InvalidError("A guardian does not dance here. Choose their child, or add them as a student.")

    async def _described(self, caller: Caller, rows: Sequence[ClassRow]) -> list[pb.Class]:
        classes = {row.class_id: pb.Class(class_id=row.class_id, name=row.name, level=row.level) for row in rows}
        query = select(EnrolmentRow.class_id, EnrolmentRow.dancer_id).where(EnrolmentRow.class_id.in_(classes))
        async with self.database.reading() as session:
            enrolments = (await session.execute(query.order_by(EnrolmentRow.joined_at))).all()
        members = (await Studio(self.runtime, caller.studio_id).names(each.dancer_id for each in enrolments)).members
        for class_id, dancer_id in enrolments:
            if dancer_id in members and not members[dancer_id].removed:
                classes[class_id].dancer_ids.append(dancer_id)
        return list(classes.values())


async def find_class(session: AsyncSession, class_id: str, caller: Caller) -> ClassRow:
    row = await session.get(ClassRow, class_id)
    if row is None or row.studio_id != caller.studio_id:
        raise NotFoundError("There is no such class. It may have been deleted.")
    return row


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


async def _by_name(session: AsyncSession, caller: Caller) -> dict[str, ClassRow]:
    rows = await session.scalars(select(ClassRow).filter_by(studio_id=caller.studio_id))
    return {_folded(row.name): row for row in rows}


def _free_name(name: str, classes: dict[str, ClassRow], renamed: ClassRow | None = None) -> str:
    if not name.strip():
        raise InvalidError("A class needs a name.")
    if classes.get(_folded(name), renamed) is not renamed:
        raise NotNowError("Another class has that name. Add its day or its level, say.")
    return " ".join(name.split())


async def _new_class(session: AsyncSession, caller: Caller, name: str, level: Level.ValueType) -> ClassRow:
    if len(classes := await _by_name(session, caller)) >= MAX_CLASSES:
        raise NotNowError(f"A studio has at most {MAX_CLASSES:,} classes. Delete one that has ended.")
    row = ClassRow(class_id=new_id(), studio_id=caller.studio_id, name=_free_name(name, classes), level=level)
    row.made_at = now()
    session.add(row)
    return row


async def _enrol(session: AsyncSession, row: ClassRow, dancer_ids: Collection[str]) -> None:
    enrolled = set(await session.scalars(select(EnrolmentRow.dancer_id).filter_by(class_id=row.class_id)))
    if len(enrolled | set(dancer_ids)) > MAX_DANCERS:
        raise NotNowError(f"A class has at most {MAX_DANCERS} dancers. Make another for the rest.")
    session.add_all(
        EnrolmentRow(class_id=row.class_id, dancer_id=dancer_id, studio_id=row.studio_id, joined_at=now())
        for dancer_id in set(dancer_ids) - enrolled
    )
