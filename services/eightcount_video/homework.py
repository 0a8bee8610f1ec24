"""A phone's video to a take's motion."""

from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path

from eightcount.errors import BadInputError
from eightcount.progress import Progress
from eightcount_api.errors import NotFoundError
from eightcount_api.v1 import progress_pb2 as pb
from eightcount_api.v1.lessons_pb2 import LessonRequest
from eightcount_api.v1.lessons_pb2_grpc import LessonServiceStub
from eightcount_api.v1.progress_pb2_grpc import TakeWorkServiceStub
from eightcount_service.consumer import Delivery
from eightcount_service.runtime import Runtime
from eightcount_video.workshop import Workshop, in_words


class HomeworkJob:
    def __init__(self, runtime: Runtime, workshop: Workshop) -> None:
        self._runtime, self._workshop = runtime, workshop

    async def handle(self, delivery: Delivery) -> None:
        takes = self._runtime.peers.stub(TakeWorkServiceStub, delivery.caller)
        work = await takes.GetTakeWork(pb.TakeRequest(take_id=delivery.item_id))
        if not _is_untracked(work):
            return None
        try:
            motion, offsets_s = await self._track(work, delivery)
        except BadInputError as error:
            return await self._fail(delivery, in_words(error, "Your video"))
        except NotFoundError:
            return await self._fail(delivery, "The video or its lesson has been deleted. Start the homework again.")
        await self._runtime.blobs.put(work.motion_key, motion)
        try:
            await takes.SaveMotion(pb.SaveMotionRequest(take_id=delivery.item_id, music_offsets_s=offsets_s))
        except NotFoundError:
            await self._workshop.discard([work.motion_key], work.take.dancer_id, delivery.caller)

    async def give_up(self, delivery: Delivery) -> None:
        failure = "Your video could not be tracked. Export it again as MP4, and hand that in."
        await self._fail(delivery, failure, parked=True)

    async def _track(self, work: pb.TakeWork, delivery: Delivery) -> tuple[bytes, list[float]]:
        lesson = LessonRequest(lesson_id=work.take.lesson_id, version=work.take.lesson_version)
        material = await self._runtime.peers.stub(LessonServiceStub, delivery.caller).GetLessonMaterial(lesson)
        blobs = self._runtime.blobs
        async with AsyncExitStack() as copies:
            video = await copies.enter_async_context(blobs.local_copy(work.video_key))
            motion = await copies.enter_async_context(blobs.local_copy(material.motion_key))
            sound = (
                await copies.enter_async_context(blobs.local_copy(material.sound_key)) if material.sound_key else None
            )
            return await self._workshop.run(partial(_motion_and_offsets, video, motion, sound))

    async def _fail(self, delivery: Delivery, failure: str, *, parked: bool = False) -> None:
        takes = self._runtime.peers.stub(TakeWorkServiceStub, delivery.caller)
        # Another replica may have finished it meanwhile, which also deletes the video.
        if _is_untracked(await takes.GetTakeWork(pb.TakeRequest(take_id=delivery.item_id))):
            await takes.FailTake(pb.FailTakeRequest(take_id=delivery.item_id, failure=failure, parked=parked))


def _is_untracked(work: pb.TakeWork) -> bool:
    """One that has failed is here because the operator has replayed it."""
    return work.take.state in (pb.TAKE_STATE_CAPTURING, pb.TAKE_STATE_FAILED) and not work.revision


def _motion_and_offsets(
    video: Path, lesson_motion: Path, lesson_sound: Path | None, progress: Progress
) -> tuple[bytes, list[float]]:
    """Of the student's sound, which may hold their voice, only the offsets are kept."""
    from eightcount.capture.sources import Recording, read_sources
    from eightcount.coaching.coach import music_offsets_s
    from eightcount.motion.files.npz import npz_bytes, read_npz
    from eightcount.music.audio import read_audio

    [student] = read_sources([video], add_progress=lambda _: progress)
    teacher = Recording(read_npz(lesson_motion), read_audio(lesson_sound) if lesson_sound else None)
    return npz_bytes(student.motion), music_offsets_s(teacher, student)
