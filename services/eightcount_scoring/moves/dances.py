"""Lessons and takes as the library's dances. Load one only in a turn."""

from contextlib import suppress
from dataclasses import replace

from eightcount.errors import BadInputError
from eightcount.motion.files.npz import motion_from_npz_bytes
from eightcount.moves.examples import Dance
from eightcount.moves.footage import Footage
from eightcount_api.errors import NotFoundError, NotNowError
from eightcount_api.v1 import progress_pb2
from eightcount_api.v1.lessons_pb2 import Lesson, LessonMaterial, LessonRequest
from eightcount_api.v1.lessons_pb2_grpc import LessonServiceStub
from eightcount_api.v1.progress_pb2_grpc import TakeWorkServiceStub
from eightcount_scoring.references import References
from eightcount_service.blobs import descriptors_key
from eightcount_service.identity import Caller
from eightcount_service.runtime import Runtime
from eightcount_service.turns import off_the_loop

_NO_SUCH_TAKE = "There is no such take. It may have been deleted."


class Dances:
    def __init__(self, runtime: Runtime, references: References) -> None:
        self._peers, self._blobs = runtime.peers, runtime.blobs
        self.material = references.material

    async def lesson_for(self, caller: Caller, lesson_id: str, version: int) -> Lesson:
        """Asked as the caller, so that the studio service decides who may see it."""
        request = LessonRequest(lesson_id=lesson_id, version=version)
        lesson: Lesson = await self._peers.stub(LessonServiceStub, caller).GetLesson(request)
        if not lesson.version:
            raise NotNowError("This lesson is not ready yet. Publish it first.")
        return lesson

    async def take_for(self, caller: Caller, take_id: str) -> progress_pb2.TakeWork:
        takes = self._peers.stub(TakeWorkServiceStub, Caller.service(caller.studio_id))
        work: progress_pb2.TakeWork = await takes.GetTakeWork(progress_pb2.TakeRequest(take_id=take_id))
        if not caller.may_see(caller.studio_id, work.take.dancer_id):
            raise NotFoundError(_NO_SUCH_TAKE)
        if not work.revision:
            raise NotNowError(work.take.failure or "This take has no motion yet. Try again once it is recorded.")
        return work

    async def of_lesson(self, material: LessonMaterial) -> Dance:
        return await self._load(material.motion_key)

    async def of_take(self, work: progress_pb2.TakeWork) -> Dance:
        """At the speed at which it was danced. A video's clock starts near 0, and a rig's is made to."""
        dance = await self._load(work.motion_key)
        if work.take.source != progress_pb2.TAKE_SOURCE_RIG or not len(times_s := dance.motion.times_s):
            return dance
        return Dance(replace(dance.motion, times_s=times_s - times_s[0]))

    async def _load(self, motion_key: str) -> Dance:
        motion, descriptors = await self._blobs.get(motion_key), None
        with suppress(NotFoundError):
            descriptors = await self._blobs.get(descriptors_key(motion_key))
        return await off_the_loop(_dance, motion, descriptors)


def _dance(motion: bytes, descriptors: bytes | None) -> Dance:
    footage = None
    # Another release's descriptors cannot be compared with today's, and the skeleton does without them.
    with suppress(BadInputError):
        footage = Footage.from_bytes(descriptors) if descriptors else None
    return Dance(motion_from_npz_bytes(motion), footage)
