"""A rehearsal's video or motion files to its tracks."""

from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path

from google.protobuf.empty_pb2 import Empty

from eightcount.errors import BadInputError
from eightcount_api.errors import NotFoundError
from eightcount_api.v1 import rehearsals_pb2 as pb
from eightcount_api.v1.lessons_pb2 import LessonRequest
from eightcount_api.v1.lessons_pb2_grpc import LessonServiceStub
from eightcount_api.v1.rehearsals_pb2_grpc import RehearsalServiceStub, RehearsalWorkServiceStub
from eightcount_api.v1.studios_pb2_grpc import StudioServiceStub
from eightcount_service.consumer import Delivery
from eightcount_service.rehearsal_files import RehearsalFiles
from eightcount_service.runtime import Runtime
from eightcount_video.tracks import Found, read_files, track_video
from eightcount_video.workshop import Workshop, in_words, named_like


class RehearsalJob:
    def __init__(self, runtime: Runtime, workshop: Workshop) -> None:
        self._peers, self._blobs, self._workshop = runtime.peers, runtime.blobs, workshop

    async def handle(self, delivery: Delivery) -> None:
        request, failure = pb.RehearsalRequest(rehearsal_id=delivery.item_id), ""
        rehearsal = await self._peers.stub(RehearsalServiceStub, delivery.caller).GetRehearsal(request)
        if rehearsal.state != pb.REHEARSAL_STATE_TRACKING:
            return
        files, names = RehearsalFiles(delivery.studio_id, delivery.item_id), dict[str, str]()
        try:
            async with AsyncExitStack() as copies:
                if rehearsal.source == pb.REHEARSAL_SOURCE_VIDEO:
                    found = await self._from_video(rehearsal, files, delivery, copies)
                else:
                    found = await self._from_files(files, names, copies)
                await self._store(found, files)
        except BadInputError as error:
            usual = "The video" if rehearsal.source == pb.REHEARSAL_SOURCE_VIDEO else "The files"
            failure = in_words(error, names.get(error.source, usual))
        except NotFoundError:
            failure = "Its upload or its lesson has been deleted. Start the rehearsal again."
        await self._finish(delivery, failure)

    async def give_up(self, delivery: Delivery) -> None:
        await self._finish(
            delivery, "Its dancers could not be tracked. Export it again, a video as MP4, and send that."
        )

    async def _from_video(
        self, rehearsal: pb.Rehearsal, files: RehearsalFiles, delivery: Delivery, copies: AsyncExitStack
    ) -> Found:
        video, music = await copies.enter_async_context(self._blobs.local_copy(files.upload(1))), None
        if rehearsal.lesson_id:
            lesson = LessonRequest(lesson_id=rehearsal.lesson_id, version=rehearsal.lesson_version)
            material = await self._peers.stub(LessonServiceStub, delivery.caller).GetLessonMaterial(lesson)
            music = await copies.enter_async_context(self._blobs.local_copy_if_any(material.sound_key))
        studio = await self._peers.stub(StudioServiceStub, delivery.caller).GetStudio(Empty())
        return await self._workshop.run(
            partial(track_video, video, music, rehearsal.bpm or None, studio.video_days > 0)
        )

    async def _from_files(self, files: RehearsalFiles, names: dict[str, str], copies: AsyncExitStack) -> Found:
        submission = pb.SubmitRehearsalRequest.FromString(await self._blobs.get(files.submission))
        for number, name in enumerate(submission.file_names, start=1):
            path = await copies.enter_async_context(self._blobs.local_copy(files.upload(number)))
            names[str(named_like(path, name))] = name or f"File {number}"
        return await self._workshop.run(partial(read_files, names))

    async def _store(self, found: Found, files: RehearsalFiles) -> None:
        blobs: dict[str, bytes | Path | None] = {files.track(n): npz for n, npz in enumerate(found.motions, start=1)}
        blobs |= {files.descriptors(n): npz for n, npz in enumerate(found.descriptors, start=1)}
        blobs |= {files.waiting_film.video: found.video, files.waiting_film.sound: found.sound}
        for key, content in (blobs | {files.tracks: found.facts.SerializeToString()}).items():
            if content:
                await self._blobs.put(key, content)

    async def _finish(self, delivery: Delivery, failure: str) -> None:
        request = pb.FinishTrackingRequest(rehearsal_id=delivery.item_id, failure=failure)
        await self._peers.stub(RehearsalWorkServiceStub, delivery.caller).FinishTracking(request)
