"""NameService: what members and lessons are called."""

from sqlalchemy import select

from eightcount_api.v1 import names_pb2 as pb
from eightcount_api.v1.options_pb2 import Role
from eightcount_service.database import Database
from eightcount_service.identity import Caller
from eightcount_service.runtime import Runtime
from eightcount_studio.people import consent
from eightcount_studio.steps import steps_versions
from eightcount_studio.tables.lessons import LessonRow
from eightcount_studio.tables.people import MemberRow, StudioRow


class Names:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def get_names(self, request: pb.NamesRequest, caller: Caller) -> pb.Names:
        asked = MemberRow.studio_id == caller.studio_id, MemberRow.member_id.in_(request.member_ids)
        members = select(MemberRow.member_id, MemberRow.name, MemberRow.role, MemberRow.removed_at).where(*asked)
        lessons = select(LessonRow.lesson_id, LessonRow.title, LessonRow.archived, LessonRow.version).where(
            LessonRow.studio_id == caller.studio_id, LessonRow.lesson_id.in_(request.lesson_ids)
        )
        names = pb.Names()
        async with self._database.reading() as session:
            for member_id, name, role, removed_at in await session.execute(members):
                names.members[member_id].MergeFrom(
                    pb.MemberName(name=name, role=Role.ValueType(role), removed=bool(removed_at))
                )
            titles = (await session.execute(lessons)).all()
            steps = await steps_versions(session, [each.lesson_id for each in titles if each.version > 1])
            for lesson_id, title, archived, version in titles:
                first = steps.get((lesson_id, version), version)
                names.lessons[lesson_id].MergeFrom(pb.LessonName(title=title, archived=archived, steps_version=first))
            if request.with_consent:
                rows = (await session.scalars(select(MemberRow).where(*asked))).all()
                studio = await session.get(StudioRow, caller.studio_id)
                for member in await consent.described(session, rows):
                    named = names.members[member.member_id]
                    named.may_be_recorded = member.consent.recording
                    named.allows_training = member.consent.training and not member.removed
                    allows = member.consent.recording and member.consent.keeping_video and not member.removed
                    named.may_keep_video = allows and bool(studio and studio.video_days)
        return names


async def start(runtime: Runtime) -> None:
    runtime.serve("NameService", Names(runtime.database))
