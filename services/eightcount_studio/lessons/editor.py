"""Editing a lesson and publishing it. Nothing is tracked again, and the music and videos are not copied."""

import asyncio
import hashlib
from contextlib import AsyncExitStack
from pathlib import Path

from google.protobuf.json_format import MessageToDict

from eightcount.lessons.edit import counts_in
from eightcount.motion.files.npz import motion_from_npz_bytes, npz_bytes
from eightcount.motion.motion import Motion
from eightcount.music.labels import labels_text
from eightcount_api.errors import NotNowError
from eightcount_api.v1 import lessons_pb2 as pb
from eightcount_service.identity import Caller
from eightcount_studio.lessons import editing
from eightcount_studio.lessons.drafts import Draft, to_markings
from eightcount_studio.lessons.files import MOTION, SOUND, check_owner, file_key
from eightcount_studio.lessons.library import LessonLibrary, draft_of, find_lesson
from eightcount_studio.people import audit
from eightcount_studio.tables.lessons import LessonRow, LessonVersionRow

_CHANGED = "This lesson has been changed in another window meanwhile. Look at it as it is now, and try again."


class LessonEditor(LessonLibrary):
    async def get_lesson_draft(self, request: pb.DraftRequest, caller: Caller) -> pb.LessonDraft:
        lesson, draft, motion = await self._open(request.lesson_id, caller)
        return await asyncio.to_thread(editing.described, lesson, draft, motion)

    async def edit_lesson_draft(self, request: pb.EditDraftRequest, caller: Caller) -> pb.LessonDraft:
        read, draft, motion = await self._open(request.lesson_id, caller)
        _check_revision(read, request)
        async with AsyncExitStack() as copies:
            sound = await self._sound(read, draft, copies) if request.bpm else None
            draft.edit = await asyncio.to_thread(editing.applied, request, draft.edit, motion, sound)
        if request.HasField("shows_video"):
            draft.shows_video = request.shows_video
        async with self._changing(request.lesson_id, caller) as (session, lesson):
            if lesson.revision != read.revision:
                raise NotNowError(_CHANGED)
            newest = await session.get(LessonVersionRow, (lesson.lesson_id, lesson.version))
            lesson.draft = None if newest and Draft.of(newest) == draft else draft.model_dump()
            lesson.revision += 1
        return await asyncio.to_thread(editing.described, lesson, draft, motion)

    async def discard_lesson_draft(self, request: pb.DraftRequest, caller: Caller) -> pb.Lesson:
        async with self._changing(request.lesson_id, caller) as (_, lesson):
            if not lesson.people:
                lesson.draft, lesson.revision = None, lesson.revision + 1
            lesson.people, lesson.failure = None, ""
        await self._delete_unused(request.lesson_id, caller)
        return await self.get_lesson(pb.LessonRequest(lesson_id=request.lesson_id), caller)

    async def publish_lesson(self, request: pb.PublishRequest, caller: Caller) -> pb.Lesson:
        """With nothing unpublished it makes no version, so it can be repeated."""
        read, draft, motion = await self._open(request.lesson_id, caller)
        _check_revision(read, request)
        if read.draft:
            version, contents = await asyncio.to_thread(_version_and_files, read, draft, motion)
            for name, content in contents.items():
                await self.runtime.blobs.put(file_key(version, name), content)
            await check_owner(self.runtime, version)
            async with self._changing(request.lesson_id, caller) as (session, lesson):
                if lesson.revision != read.revision:
                    raise NotNowError(_CHANGED)
                if lesson.draft:
                    version.version = lesson.version = lesson.version + 1
                    lesson.draft, lesson.failure = None, ""
                    session.add(version)
                    await audit.record(session, caller, "published a lesson", lesson.teacher_id)
        return await self.get_lesson(pb.LessonRequest(lesson_id=request.lesson_id), caller)

    async def get_lesson_waveform(self, request: pb.DraftRequest, caller: Caller) -> pb.Waveform:
        lesson, draft, motion = await self._open(request.lesson_id, caller)
        async with AsyncExitStack() as copies:
            sound = await self._sound(lesson, draft, copies)
            return await asyncio.to_thread(editing.waveform, draft.edit, motion, sound)

    async def _open(self, lesson_id: str, caller: Caller) -> tuple[LessonRow, Draft, Motion]:
        async with self.database.reading() as session:
            lesson = await find_lesson(session, lesson_id, caller)
            draft = await draft_of(session, lesson)
        stored = await self.runtime.blobs.get(file_key(draft.recording(lesson), MOTION))
        return lesson, draft, await asyncio.to_thread(motion_from_npz_bytes, stored)

    async def _sound(self, lesson: LessonRow, draft: Draft, copies: AsyncExitStack) -> Path | None:
        key = file_key(draft.recording(lesson), SOUND)
        return await copies.enter_async_context(self.runtime.blobs.local_copy(key)) if draft.has_music else None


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
