"""A submitted lesson's files to a version of it."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from pathlib import Path

from eightcount.errors import BadInputError
from eightcount.progress import Progress
from eightcount_api.errors import NotFoundError, RefusalError
from eightcount_api.v1 import lessons_pb2 as pb
from eightcount_api.v1.lessons_pb2_grpc import LessonServiceStub
from eightcount_api.v1.progress_pb2 import TakeRequest
from eightcount_api.v1.progress_pb2_grpc import TakeWorkServiceStub
from eightcount_service.blobs import descriptors_key
from eightcount_service.consumer import Delivery
from eightcount_service.identity import Caller
from eightcount_service.runtime import Runtime
from eightcount_video.sources import LessonSources, Prepared
from eightcount_video.workshop import Workshop, in_words, named_like

_KINDS = {
    pb.LESSON_FILE_VIDEO: "video",
    pb.LESSON_FILE_BACK_VIDEO: "back video",
    pb.LESSON_FILE_MOTION: "motion",
    pb.LESSON_FILE_MUSIC: "music",
    pb.LESSON_FILE_COUNTS: "counts",
}
_REPORT_EVERY_S = 0.5


class LessonJob:
    def __init__(self, runtime: Runtime, workshop: Workshop) -> None:
        self._runtime, self._workshop = runtime, workshop

    async def handle(self, delivery: Delivery) -> None:
        lessons = self._runtime.peers.stub(LessonServiceStub, delivery.caller)
        work = await lessons.GetLessonWork(pb.LessonRequest(lesson_id=delivery.item_id))
        outcome = pb.FinishLessonRequest(lesson_id=delivery.item_id, submission=work.submission)
        sources = LessonSources(
            work.bpm or None, asks=work.asks, chosen=work.chosen if work.HasField("chosen") else None
        )
        report = pb.ReportProgressRequest(lesson_id=delivery.item_id, submission=work.submission)
        reporting = asyncio.create_task(_report(lessons.ReportLessonProgress, report, sources))
        try:
            async with AsyncExitStack() as copies:
                await self._gather(sources, work, delivery.caller, copies)
                prepared = await self._workshop.run(lambda progress: _prepare(sources, progress))
                if isinstance(prepared, Prepared):
                    await self._store(prepared, work)
                    outcome.prepared.CopyFrom(prepared.facts)
                else:
                    outcome.several.CopyFrom(prepared)
        except BadInputError as error:
            outcome.failure = in_words(error, sources.names.get(error.source, "The lesson"))
        except NotFoundError:
            outcome.failure = "The lesson's upload or take has been deleted. Upload or record it again."
        finally:
            reporting.cancel()
        try:
            await lessons.FinishLesson(outcome)
        except NotFoundError:
            await self._workshop.discard(_keys(work), work.teacher_id, delivery.caller)

    async def give_up(self, delivery: Delivery) -> None:
        lessons = self._runtime.peers.stub(LessonServiceStub, delivery.caller)
        work = await lessons.GetLessonWork(pb.LessonRequest(lesson_id=delivery.item_id))
        failure = (
            "The lesson could not be prepared. Export its files again, as MP4 or MP3 for example, and upload those."
        )
        await lessons.FinishLesson(
            pb.FinishLessonRequest(lesson_id=delivery.item_id, submission=work.submission, failure=failure)
        )

    async def _gather(
        self, sources: LessonSources, work: pb.LessonWork, caller: Caller, copies: AsyncExitStack
    ) -> None:
        async def fetch(kind: str, key: str, name: str) -> None:
            path: Path = await copies.enter_async_context(self._runtime.blobs.local_copy(key))
            if kind == "motion":
                path = named_like(path, name)
            sources.paths[kind], sources.names[str(path)] = path, name

        if work.take_id:
            takes = self._runtime.peers.stub(TakeWorkServiceStub, caller)
            recorded = await takes.GetTakeWork(TakeRequest(take_id=work.take_id))
            sources.timeline = recorded.timeline
            await fetch("take", recorded.motion_key, "The take")
            if recorded.take.lesson_id and all(upload.kind != pb.LESSON_FILE_MUSIC for upload in work.uploads):
                # It was danced to another lesson's music, or to an earlier version's.
                played = pb.LessonRequest(lesson_id=recorded.take.lesson_id, version=recorded.take.lesson_version)
                material = await self._runtime.peers.stub(LessonServiceStub, caller).GetLessonMaterial(played)
                sources.played_counts = material.lesson.counts
                if material.sound_key:
                    await fetch("music", material.sound_key, "The music")
                    await fetch("playback", material.music_key, "The music")
        for upload in work.uploads:
            await fetch(_KINDS[upload.kind], upload.key, upload.file_name or f"The {_KINDS[upload.kind]} file")

    async def _store(self, prepared: Prepared, work: pb.LessonWork) -> None:
        videos = map(prepared.videos.get, (pb.VIEWPOINT_FRONT, pb.VIEWPOINT_BACK))
        contents: tuple[bytes | Path | None, ...] = (
            prepared.motion,
            prepared.sound,
            prepared.music,
            prepared.counts,
            *videos,
            prepared.descriptors,
        )
        for key, content in zip(_keys(work), contents, strict=True):
            if content:
                await self._runtime.blobs.put(key, content)


def _keys(work: pb.LessonWork) -> tuple[str, ...]:
    videos = work.front_video_key, work.back_video_key
    return work.motion_key, work.sound_key, work.music_key, work.counts_key, *videos, descriptors_key(work.motion_key)


async def _report(
    send: Callable[[pb.ReportProgressRequest], Awaitable[object]],
    request: pb.ReportProgressRequest,
    sources: LessonSources,
) -> None:
    while True:
        await asyncio.sleep(_REPORT_EVERY_S)
        if (preparation := pb.Preparation(step=sources.step, share=round(sources.share, 2))) != request.preparation:
            request.preparation.CopyFrom(preparation)
            with suppress(RefusalError):
                await send(request)


def _prepare(sources: LessonSources, progress: Progress) -> Prepared | pb.PeopleInView:
    # Loaded in the thread, and only once there is work.
    from eightcount_video.preparing import prepare

    return prepare(sources, progress)
