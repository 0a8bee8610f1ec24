"""NameService: what members and lessons are called."""

from sqlalchemy import select

from eightcount_api.v1 import names_pb2 as pb
from eightcount_service.database import Database
from eightcount_service.identity import Caller
from eightcount_service.runtime import Runtime
from eightcount_studio.tables.lessons import LessonRow
from eightcount_studio.tables.people import MemberRow


class Names:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def get_names(self, request: pb.NamesRequest, caller: Caller) -> pb.Names:
        members = select(MemberRow.member_id, MemberRow.name, MemberRow.role, MemberRow.removed_at).where(
            MemberRow.studio_id == caller.studio_id, MemberRow.member_id.in_(request.member_ids)
        )
        lessons = select(LessonRow.lesson_id, LessonRow.title, LessonRow.archived).where(
            LessonRow.studio_id == caller.studio_id, LessonRow.lesson_id.in_(request.lesson_ids)
        )
        async with self._database.reading() as session:
            people, titles = await session.execute(members), await session.execute(lessons)
        return pb.Names(
            members={
                it.member_id: pb.MemberName(name=it.name, role=it.role, removed=bool(it.removed_at)) for it in people
            },
            lessons={it.lesson_id: pb.LessonName(title=it.title, archived=it.archived) for it in titles},
        )


async def start(runtime: Runtime) -> None:
    runtime.serve("NameService", Names(runtime.database))
