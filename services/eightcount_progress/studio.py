"""What progress asks the studio service."""

from collections.abc import Iterable
from contextlib import suppress

from eightcount_api.errors import NotFoundError, NotNowError
from eightcount_api.v1.lessons_pb2 import LESSON_STATE_READY, Lesson, LessonRequest
from eightcount_api.v1.lessons_pb2_grpc import LessonServiceStub
from eightcount_api.v1.members_pb2 import Admission, Consent, MemberRequest
from eightcount_api.v1.members_pb2_grpc import MemberServiceStub
from eightcount_api.v1.names_pb2 import Names, NamesRequest
from eightcount_api.v1.names_pb2_grpc import NameServiceStub
from eightcount_api.v1.rigs_pb2 import Rig, RigRequest
from eightcount_api.v1.rigs_pb2_grpc import RigServiceStub
from eightcount_service.identity import Caller
from eightcount_service.runtime import Runtime

NO_CONSENT = "Consent to recording was withdrawn, so nothing of this take was kept. Give it again to record another."


class Studio:
    def __init__(self, runtime: Runtime, studio_id: str) -> None:
        self._peers, self._caller = runtime.peers, Caller.service(studio_id)
        self.members = self._peers.stub(MemberServiceStub, self._caller)

    async def admit(self, dancer_id: str) -> Admission:
        """For a new take. Afterwards only `consent` counts, since a suspension or a full plan never loses one."""
        return await self.members.AdmitDancer(MemberRequest(member_id=dancer_id))

    async def consent(self, dancer_id: str) -> Consent:
        """A member who has been removed consents to nothing."""
        try:
            member = await self.members.GetMember(MemberRequest(member_id=dancer_id))
        except NotFoundError:
            return Consent()
        return Consent() if member.removed else member.consent

    async def ready_lesson(self, lesson_id: str) -> Lesson:
        lesson = await self._peers.stub(LessonServiceStub, self._caller).GetLesson(LessonRequest(lesson_id=lesson_id))
        if lesson.state != LESSON_STATE_READY:
            raise NotNowError("This lesson is not ready yet. Choose another, or ask your teacher.")
        if lesson.archived:
            raise NotNowError("Your teacher has put this lesson away. Choose another.")
        return lesson

    async def lesson_as_danced(self, lesson_id: str, version: int) -> Lesson | None:
        """None without a lesson, or where it has been erased since."""
        if lesson_id:
            with suppress(NotFoundError):
                lessons = self._peers.stub(LessonServiceStub, self._caller)
                return await lessons.GetLesson(LessonRequest(lesson_id=lesson_id, version=version))
        return None

    async def names(
        self, member_ids: Iterable[str | None] = (), lesson_ids: Iterable[str] = (), *, with_consent: bool = False
    ) -> Names:
        request = NamesRequest(member_ids=filter(None, set(member_ids)), lesson_ids=filter(None, set(lesson_ids)))
        request.with_consent = with_consent
        return await self._peers.stub(NameServiceStub, self._caller).GetNames(request)

    async def rig(self, rig_id: str) -> Rig:
        return await self._peers.stub(RigServiceStub, self._caller).GetRig(RigRequest(rig_id=rig_id))
