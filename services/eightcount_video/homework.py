"""A phone's video to a take's motion."""

from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path
from typing import NamedTuple

from eightcount.errors import BadInputError
from eightcount.progress import Progress
from eightcount_api.errors import NotFoundError
from eightcount_api.v1 import progress_pb2 as pb
from eightcount_api.v1.lessons_pb2 import LessonMaterial, LessonRequest
from eightcount_api.v1.lessons_pb2_grpc import LessonServiceStub
from eightcount_api.v1.members_pb2 import MemberRequest
from eightcount_api.v1.members_pb2_grpc import MemberServiceStub
from eightcount_api.v1.progress_pb2_grpc import TakeWorkServiceStub
from eightcount_service.blobs import descriptors_key
from eightcount_service.consumer import Delivery
from eightcount_service.runtime import Runtime
from eightcount_video.workshop import Workshop, in_words


class _Tracked(NamedTuple):
    motion: bytes
    descriptors: bytes
    music_offsets_s: list[float]


class HomeworkJob:
    def __init__(self, runtime: Runtime, workshop: Workshop) -> None:
        self._runtime, self._workshop = runtime, workshop

    async def handle(self, delivery: Delivery) -> None:
        takes = self._runtime.peers.stub(TakeWorkServiceStub, delivery.caller)
        work = await takes.GetTakeWork(pb.TakeRequest(take_id=delivery.item_id))
        if not _is_untracked(work):
            return None
        try:
            motion, descriptors, offsets_s = await self._track(work, delivery)
        except BadInputError as error:
            return await self._fail(delivery, in_words(error, "Your video"))
        except NotFoundError:
            return await self._fail(delivery, "The video or its lesson has been deleted. Start the homework again.")
        files = {work.motion_key: motion} | ({descriptors_key(work.motion_key): descriptors} if descriptors else {})
        for key, content in files.items():
            await self._runtime.blobs.put(key, content)
        try:
            await takes.SaveMotion(pb.SaveMotionRequest(take_id=delivery.item_id, music_offsets_s=offsets_s))
        except NotFoundError:
            await self._workshop.discard(files, work.take.dancer_id, delivery.caller)

    async def give_up(self, delivery: Delivery) -> None:
        failure = "Your video could not be tracked. Export it again as MP4, and hand that in."
        await self._fail(delivery, failure, parked=True)

    async def _track(self, work: pb.TakeWork, delivery: Delivery) -> _Tracked:
        """Descriptors are made only where they can be of use: in free practice, or for an example of a move."""
        peers, take, material, describes = self._runtime.peers, work.take, LessonMaterial(), True
        if take.lesson_id:
            lesson = LessonRequest(lesson_id=take.lesson_id, version=take.lesson_version)
            material = await peers.stub(LessonServiceStub, delivery.caller).GetLessonMaterial(lesson)
            members = peers.stub(MemberServiceStub, delivery.caller)
            describes = (await members.GetMember(MemberRequest(member_id=take.dancer_id))).consent.training
        async with AsyncExitStack() as copies:

            async def fetch(key: str) -> Path:
                return await copies.enter_async_context(self._runtime.blobs.local_copy(key))

            motion, sound = [await fetch(key) if key else None for key in (material.motion_key, material.sound_key)]
            return await self._workshop.run(partial(_tracked, await fetch(work.video_key), motion, sound, describes))

    async def _fail(self, delivery: Delivery, failure: str, *, parked: bool = False) -> None:
        takes = self._runtime.peers.stub(TakeWorkServiceStub, delivery.caller)
        # Another replica may have finished it meanwhile, which also deletes the video.
        if _is_untracked(await takes.GetTakeWork(pb.TakeRequest(take_id=delivery.item_id))):
            await takes.FailTake(pb.FailTakeRequest(take_id=delivery.item_id, failure=failure, parked=parked))


def _is_untracked(work: pb.TakeWork) -> bool:
    """One that has failed is here because the operator has replayed it."""
    return work.take.state in (pb.TAKE_STATE_CAPTURING, pb.TAKE_STATE_FAILED) and not work.revision


def _tracked(
    video: Path, lesson_motion: Path | None, lesson_sound: Path | None, describes: bool, progress: Progress
) -> _Tracked:
    """The student's sound, which may hold their voice, is not kept."""
    from eightcount.capture.sources import Recording, read_sources
    from eightcount.coaching.coach import music_offsets_s
    from eightcount.coaching.viewpoint import facing_like
    from eightcount.motion.files.npz import npz_bytes, read_npz
    from eightcount.moves.filming import describe_video
    from eightcount.music.audio import read_audio

    [student] = read_sources([video], add_progress=lambda _: progress)
    motion = student.motion
    descriptors, offsets_s = b"", []
    if lesson_motion:
        teacher = Recording(read_npz(lesson_motion), read_audio(lesson_sound) if lesson_sound else None)
        motion, offsets_s = facing_like(teacher.motion, motion), music_offsets_s(teacher, student)
    elif not student.motion.seen.any():
        raise BadInputError(video, "nobody is in view", "Film your whole body, from head to feet, in good light")
    if describes and student.keypoints2d is not None:
        [footage] = describe_video(video, student.motion.times_s, [student.keypoints2d], student.audio, progress)
        descriptors = (footage if motion is student.motion else footage.mirrored()).to_bytes()
    return _Tracked(npz_bytes(motion), descriptors, offsets_s)
