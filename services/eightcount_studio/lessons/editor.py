"""Editing a lesson and publishing it. Nothing is tracked again, and the music and videos are not copied."""

import hashlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from google.protobuf.json_format import MessageToDict

from eightcount.lessons.edit import counts_in
from eightcount.motion.files.npz import motion_from_npz_bytes, npz_bytes
from eightcount.motion.motion import Motion
from eightcount.music.labels import labels_text
from eightcount_api.errors import NotNowError
from eightcount_api.v1 import lessons_pb2 as pb
from eightcount_service.identity import Caller
from eightcount_service.turns import off_the_loop
from eightcount_studio.lessons import editing
from eightcount_studio.lessons.drafts import Draft, to_markings
from eightcount_studio.lessons.files import MOTION, SOUND, check_owner, file_key
from eightcount_studio.lessons.library import LessonLibrary, draft_of, find_lesson
from eightcount_studio.people import audit
from eightcount_studio.tables.lessons import LessonRow, LessonVersionRow

_CHANGED = "This lesson has been changed in another window meanwhile. Look at it as it is now, and try again."


class LessonEditor(LessonLibrary):
    async def get_lesson_draft(self, request: pb.DraftRequest, caller: Caller) -> pb.LessonDraft:
        async with self._opened(request.lesson_id, caller) as (lesson, draft, motion):
            return await off_the_loop(editing.described, lesson, draft, motion)

    async def edit_lesson_draft(self, request: pb.EditDraftRequest, caller: Caller) -> pb.LessonDraft:
        async with self._opened(request.lesson_id, caller) as (read, draft, motion):
            _check_revision(read, request)
            async with self.runtime.blobs.local_copy_if_any(_sound_key(read, draft) if request.bpm else "") as sound:
                draft.edit = await off_the_loop(editing.applied, request, draft.edit, motion, sound)
            if request.HasField("shows_video"):
                draft.shows_video = request.shows_video
            async with self._changing(request.lesson_id, caller) as (session, lesson):
                if lesson.revision != read.revision:
                    raise NotNowError(_CHANGED)
                newest = await session.get(LessonVersionRow, (lesson.lesson_id, lesson.version))
                lesson.draft = None if newest and Draft.of(newest) == draft else draft.model_dump()
                lesson.revision += 1
            return await off_the_loop(editing.described, lesson, draft, motion)

    async def discard_lesson_draft(self, request: pb.DraftRequest, caller: Caller) -> pb.Lesson:
        async with self._changing(request.lesson_id, caller) as (_, lesson):
            if not lesson.people:
                lesson.draft, lesson.revision = None, lesson.revision + 1
            lesson.people, lesson.failure = None, ""
        await self._delete_unused(request.lesson_id, caller)
        return await self.get_lesson(pb.LessonRequest(lesson_id=request.lesson_id), caller)

    async def publish_lesson(self, request: pb.PublishRequest, caller: Caller) -> pb.Lesson:
        """With nothing unpublished it makes no version, so it can be repeated."""
        async with self._opened(request.lesson_id, caller) as (read, draft, motion):
            _check_revision(read, request)
            if read.draft:
                await self._publish(read, draft, motion, caller)
        return await self.get_lesson(pb.LessonRequest(lesson_id=request.lesson_id), caller)

    async def get_lesson_waveform(self, request: pb.DraftRequest, caller: Caller) -> pb.Waveform:
        async with (
            self._opened(request.lesson_id, caller) as (lesson, draft, motion),
            self.runtime.blobs.local_copy_if_any(_sound_key(lesson, draft)) as sound,
        ):
            return await off_the_loop(editing.waveform, draft.edit, motion, sound)

    @asynccontextmanager
    async def _opened(self, lesson_id: str, caller: Caller) -> AsyncIterator[tuple[LessonRow, Draft, Motion]]:
        async with self.runtime.turns.of(caller.studio_id):
            async with self.database.reading() as session:
                lesson = await find_lesson(session, lesson_id, caller)
                draft = await draft_of(session, lesson)
            key = file_key(draft.recording(lesson), MOTION)
            yield lesson, draft, await off_the_loop(motion_from_npz_bytes, await self.runtime.blobs.get(key))

    async def _publish(self, read: LessonRow, draft: Draft, motion: Motion, caller: Caller) -> None:
        version, contents = await off_the_loop(_version_and_files, read, draft, motion)
        for name, content in contents.items():
            await self.runtime.blobs.put(file_key(version, name), content)
        await check_owner(self.runtime, version)
        async with self._changing(read.lesson_id, caller) as (session, lesson):
            if lesson.revision != read.revision:
                raise NotNowError(_CHANGED)
            if lesson.draft:
                version.version = lesson.version = lesson.version + 1
                lesson.draft, lesson.failure = None, ""
                session.add(version)
                await audit.record(session, caller, "published a lesson", lesson.teacher_id)


def _sound_key(lesson: LessonRow, draft: Draft) -> str:
    return file_key(draft.recording(lesson), SOUND) if draft.has_music else ""


def _check_revision(lesson: LessonRow, request: pb.EditDraftRequest | pb.PublishRequest) -> None:
    if request.HasField("revision") and request.revision != lesson.revision:
        raise NotNowError(_CHANGED)


def _version_and_files(lesson: LessonRow, draft: Draft, motion: Motion) -> tuple[LessonVersionRow, dict[str, bytes]]:
    """The files are named by what they hold, so that versions share them and none is ever changed."""
    reference, contents = draft.edit.reference(motion), {}
    if not counts_in(reference):
        raise NotNowError("No count falls within the dance. Put the 1 where the dance begins.")
    version = draft.version(lesson, reference.teacher.times_s[[0, -1]].tolist())
    version.markings = MessageToDict(to_markings(draft.edit.markings(reference)))
    if draft.edit.is_trimmed:
        first = motion.times_s.searchsorted(version.start_s)
        version.motion_name = f"motion-{first}-{first + len(reference.teacher.times_s)}.npz"
        contents[version.motion_name] = npz_bytes(reference.teacher)
    if reference.grid:
        labels = labels_text(reference.grid).encode()
        version.counts_name = f"counts-{hashlib.sha256(labels).hexdigest()[:16]}.txt"
        contents[version.counts_name] = labels
    return version, contents
