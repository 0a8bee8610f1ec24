"""Names that the studio service keeps. What has been erased meanwhile has none."""

from contextlib import suppress

from eightcount_api.errors import NotFoundError
from eightcount_api.v1.lessons_pb2 import LessonRequest
from eightcount_api.v1.lessons_pb2_grpc import LessonServiceStub
from eightcount_api.v1.members_pb2 import MemberRequest
from eightcount_progress.studio import Studio


async def member_name(studio: Studio, member_id: str) -> str:
    with suppress(NotFoundError):
        return str((await studio.members.GetMember(MemberRequest(member_id=member_id))).name)
    return ""


async def lesson_title(lessons: LessonServiceStub, lesson_id: str) -> str:
    with suppress(NotFoundError):
        return str((await lessons.GetLesson(LessonRequest(lesson_id=lesson_id))).title)
    return ""
