"""Each lesson's teacher, ready to be scored against."""

import asyncio
from functools import partial
from weakref import WeakValueDictionary

from eightcount.motion.files.npz import motion_from_npz_bytes
from eightcount.scoring.take import Reference
from eightcount_api.conversions import count_grid_of
from eightcount_api.v1.lessons_pb2 import Lesson, LessonMaterial, LessonRequest
from eightcount_api.v1.lessons_pb2_grpc import LessonServiceStub
from eightcount_api.v1.progress_pb2 import Take
from eightcount_scoring.kept import Kept
from eightcount_service.identity import Caller
from eightcount_service.runtime import Runtime

_KEPT_BYTES = 400 * 10**6
# What scoring works out from the teacher and keeps, whatever their frame rate.
_BYTES_A_SECOND = 70_000


class References:
    """The teacher's embeddings are kept with the reference, so they are worked out once a lesson."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._kept = Kept(runtime, _KEPT_BYTES, _bytes_of)
        # One that running takes still hold serves again, or there would be two of every busy lesson.
        self._in_use = WeakValueDictionary[tuple[str, str, int], Reference]()

    async def of(self, studio_id: str, take: Take) -> Reference:
        key = studio_id, take.lesson_id, take.lesson_version
        return await self._kept.get(key, partial(self._load, *key))

    async def material(self, studio_id: str, lesson_id: str, version: int) -> LessonMaterial:
        lessons = self._runtime.peers.stub(LessonServiceStub, Caller.service(studio_id))
        return await lessons.GetLessonMaterial(LessonRequest(lesson_id=lesson_id, version=version))

    async def _load(self, studio_id: str, lesson_id: str, version: int) -> Reference:
        material = await self.material(studio_id, lesson_id, version)
        if (reference := self._in_use.get(key := (studio_id, lesson_id, version))) is None:
            motion = await self._runtime.blobs.get(material.motion_key)
            self._in_use[key] = reference = await asyncio.to_thread(_reference, motion, material.lesson)
        return reference


def _bytes_of(reference: Reference) -> float:
    teacher = reference.teacher
    return teacher.joints_m.nbytes + teacher.confidence.nbytes + _BYTES_A_SECOND * teacher.duration_s


def _reference(motion: bytes, lesson: Lesson) -> Reference:
    freestyle = tuple((each.first_count, each.last_count) for each in lesson.markings.freestyle)
    reference = Reference.of(motion_from_npz_bytes(motion), count_grid_of(lesson.counts), freestyle)
    if reference.usable:
        # Worked out now, since a live take asks for it on the event loop.
        _ = reference.counts
    return reference
