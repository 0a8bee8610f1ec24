"""Reading a studio's lessons."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from google.protobuf.json_format import ParseDict
from sqlalchemy import and_, select
from sqlalchemy.ext.asyncio import AsyncSession
from sqlalchemy.orm import defer

from eightcount_api.errors import InvalidError, NotFoundError
from eightcount_api.v1 import lessons_pb2 as pb
from eightcount_api.v1.common_pb2 import CountGrid, Download
from eightcount_service.identity import Caller
from eightcount_service.paging import page
from eightcount_service.runtime import Runtime
from eightcount_service.turns import off_the_loop
from eightcount_studio.lessons.drafts import Draft
from eightcount_studio.lessons.files import (
    COUNTS,
    MOTION,
    MUSIC,
    SLOW_MUSIC,
    SOUND,
    VIDEOS,
    check_owner,
    file_key,
    submission_folder,
)
from eightcount_studio.steps import steps_versions
from eightcount_studio.tables.lessons import LessonRow, LessonVersionRow

_OfVersion = pb.LessonRequest | pb.LessonVideoRequest


class LessonLibrary:
    """Students and guardians see only lessons that have a version."""

    def __init__(self, runtime: Runtime) -> None:
        self.runtime, self.database = runtime, runtime.database

    async def get_lesson(self, request: pb.LessonRequest, caller: Caller) -> pb.Lesson:
        async with self.database.reading() as session:
            lesson = await find_lesson(session, request.lesson_id, caller)
            is_any = request.version or lesson.version or request.draft
            shown = _to_lesson(lesson, await _asked_for(session, lesson, request, caller) if is_any else None, caller)
            if shown.version:
                shown.steps_version = (await steps_versions(session, [lesson.lesson_id]))[
                    lesson.lesson_id, shown.version
                ]
            return shown

    async def list_lessons(self, request: pb.ListLessonsRequest, caller: Caller) -> pb.LessonPage:
        query = select(LessonRow).where(LessonRow.studio_id == caller.studio_id)
        query = query.where(LessonRow.archived == (request.archived and caller.sees_everyone))
        if not caller.sees_everyone:
            query = query.where(LessonRow.version > 0)
        async with self.database.reading() as session:
            lessons, token = await page(
                session, query, request, LessonRow.created_at, LessonRow.lesson_id, newest_first=True
            )
            newest = and_(
                LessonRow.lesson_id == LessonVersionRow.lesson_id, LessonRow.version == LessonVersionRow.version
            )
            listed = LessonRow.lesson_id.in_([lesson.lesson_id for lesson in lessons])
            light = select(LessonVersionRow).options(defer(LessonVersionRow.draft), defer(LessonVersionRow.beats_s))
            found = await session.scalars(light.join(LessonRow, newest).where(listed))
            versions = {version.lesson_id: version for version in found}
        shown = [_to_lesson(lesson, versions.get(lesson.lesson_id), caller, whole=False) for lesson in lessons]
        return pb.LessonPage(lessons=shown, next_page_token=token)

    async def get_lesson_material(self, request: pb.LessonRequest, caller: Caller) -> pb.LessonMaterial:
        lesson, version = await self._ready(request, caller)
        return pb.LessonMaterial(
            lesson=_to_lesson(lesson, version, caller),
            motion_key=file_key(version, version.motion_name or MOTION),
            sound_key=file_key(version, SOUND) if version.has_music else "",
            music_key=file_key(version, MUSIC) if version.has_music else "",
        )

    async def download_lesson_motion(self, request: pb.LessonRequest, caller: Caller) -> Download:
        _, version = await self._ready(request, caller)
        return Download(
            key=file_key(version, version.motion_name or MOTION),
            media_type="application/octet-stream",
            file_name=MOTION,
        )

    async def download_lesson_counts(self, request: pb.LessonRequest, caller: Caller) -> Download:
        _, version = await self._ready(request, caller)
        if not version.beats_s:
            raise NotFoundError("This lesson has no counts. Submit it with music, a tempo or a counts file.")
        return Download(key=file_key(version, version.counts_name or COUNTS), media_type="text/plain", file_name=COUNTS)

    async def download_lesson_music(self, request: pb.LessonRequest, caller: Caller) -> Download:
        version = await self._with_music(request, caller)
        return Download(key=file_key(version, MUSIC), media_type="audio/mpeg", file_name=MUSIC)

    async def download_lesson_video(self, request: pb.LessonVideoRequest, caller: Caller) -> Download:
        _, version = await self._ready(request, caller)
        if all(video.viewpoint != request.viewpoint for video in _videos_of(version)):
            raise NotFoundError("This lesson has no video from that side.")
        name = VIDEOS[request.viewpoint]
        return Download(key=file_key(version, name), media_type="video/mp4", file_name=name)

    async def download_slow_music(self, request: pb.SlowMusicRequest, caller: Caller) -> Download:
        if not (name := SLOW_MUSIC.get(request.speed)):
            raise InvalidError(f"`speed` must be one of {', '.join(map(str, SLOW_MUSIC))}.")
        version = await self._with_music(pb.LessonRequest(lesson_id=request.lesson_id, version=request.version), caller)
        key = file_key(version, name)
        if not await self._is_stored(key):
            # It goes on if the caller gives up, so that the next try finds the file.
            await asyncio.shield(self._store_slowed(version, request.speed, key))
        return Download(key=key, media_type="audio/mpeg", file_name=name)

    async def _store_slowed(self, version: LessonVersionRow, speed: float, key: str) -> None:
        blobs = self.runtime.blobs
        async with self.runtime.turns.of(version.studio_id):
            # A class that asks together waits for one file.
            if await self._is_stored(key):
                return
            async with blobs.local_copy(file_key(version, MUSIC)) as sound:
                await blobs.put(key, await off_the_loop(_slowed_mp3, sound, speed))
        await check_owner(self.runtime, version)

    async def _is_stored(self, key: str) -> bool:
        with suppress(NotFoundError):
            return await self.runtime.blobs.size(key) > 0
        return False

    async def _with_music(self, request: pb.LessonRequest, caller: Caller) -> LessonVersionRow:
        _, version = await self._ready(request, caller)
        if not version.has_music:
            raise NotFoundError("This lesson has no music.")
        return version

    async def _ready(self, request: _OfVersion, caller: Caller) -> tuple[LessonRow, LessonVersionRow]:
        async with self.database.reading() as session:
            lesson = await find_lesson(session, request.lesson_id, caller)
            return lesson, await _asked_for(session, lesson, request, caller)

    @asynccontextmanager
    async def _changing(self, lesson_id: str, caller: Caller) -> AsyncIterator[tuple[AsyncSession, LessonRow]]:
        """NotFoundError from the moment that the erasure of its teacher begins."""
        async with self.database.reading() as session:
            teacher_id = (await find_lesson(session, lesson_id, caller)).teacher_id
        async with self.database.writing(caller.studio_id, teacher_id, caller.member_id) as session:
            yield session, await find_lesson(session, lesson_id, caller)

    async def _delete_unused(self, lesson_id: str, caller: Caller) -> None:
        """The files of submissions that failed, or whose draft was discarded or replaced."""
        # In a transaction, so that a draft that is being published is seen as the one or the other.
        async with self._changing(lesson_id, caller) as (session, lesson):
            used = set(await session.scalars(select(LessonVersionRow.submission).filter_by(lesson_id=lesson_id)))
        if lesson.draft:
            used.add(Draft.model_validate(lesson.draft).submission)
        if lesson.queued_at or lesson.people:
            used.add(lesson.submission)
        for submission in set(range(1, lesson.submission + 1)) - used:
            await self.runtime.blobs.delete_folder(submission_folder(lesson, submission))


async def find_lesson(session: AsyncSession, lesson_id: str, caller: Caller) -> LessonRow:
    lesson = await session.get(LessonRow, lesson_id)
    if lesson is None or lesson.studio_id != caller.studio_id or not (lesson.version or caller.sees_everyone):
        raise NotFoundError("There is no such lesson.")
    return lesson


async def draft_of(session: AsyncSession, lesson: LessonRow) -> Draft:
    """With nothing unpublished, it is the newest version."""
    if lesson.draft:
        return Draft.model_validate(lesson.draft)
    return Draft.of(await _find_version(session, lesson, lesson.version))


async def _asked_for(session: AsyncSession, lesson: LessonRow, request: _OfVersion, caller: Caller) -> LessonVersionRow:
    if not request.draft:
        return await _find_version(session, lesson, request.version or lesson.version)
    if not caller.sees_everyone:
        raise NotFoundError("Only owners and teachers see a draft.")
    return (await draft_of(session, lesson)).recording(lesson)


async def _find_version(session: AsyncSession, lesson: LessonRow, number: int) -> LessonVersionRow:
    if version := await session.get(LessonVersionRow, (lesson.lesson_id, number)):
        return version
    raise NotFoundError(f"This lesson has no version {number}." if number else "This lesson is not ready yet.")


def _slowed_mp3(sound: Path, speed: float) -> bytes:
    from eightcount.music.audio import PLAYBACK_RATE, playback_mp3, read_music
    from eightcount.music.stretch import slowed

    return playback_mp3(slowed(read_music(sound, PLAYBACK_RATE), speed))


def _videos_of(version: LessonVersionRow) -> list[pb.LessonVideo]:
    return [ParseDict(video, pb.LessonVideo()) for video in version.videos or []]


def _to_lesson(lesson: LessonRow, version: LessonVersionRow | None, caller: Caller, *, whole: bool = True) -> pb.Lesson:
    shown = pb.Lesson(
        lesson_id=lesson.lesson_id,
        title=lesson.title,
        teacher_id=lesson.teacher_id,
        state=_state(lesson),
        archived=lesson.archived,
    )
    shown.created_at.FromDatetime(lesson.created_at)
    if caller.sees_everyone:
        shown.preparing, shown.failure = lesson.queued_at is not None, lesson.failure
        shown.has_draft, shown.needs_person = lesson.draft is not None, lesson.people is not None
        if lesson.queued_at:
            ParseDict(lesson.preparation or {"step": pb.PREPARATION_STEP_WAITING}, shown.preparation)
        if whole and lesson.people:
            shown.people.extend(person.jpeg for person in ParseDict(lesson.people, pb.PeopleInView()).people)
    if version:
        shown.version, shown.has_music = version.version, version.has_music
        shown.start_s, shown.end_s = version.start_s, version.end_s
        shown.videos.extend(_videos_of(version))
        if whole:
            ParseDict(version.markings or {}, shown.markings).SetInParent()
        if whole and version.beats_s:
            shown.counts.CopyFrom(CountGrid(beats_s=version.beats_s, first_count=version.first_count))
    return shown


def _state(lesson: LessonRow) -> pb.LessonState.ValueType:
    if lesson.version:
        return pb.LESSON_STATE_READY
    if lesson.queued_at:
        return pb.LESSON_STATE_PREPARING
    return pb.LESSON_STATE_FAILED if lesson.failure and not lesson.draft else pb.LESSON_STATE_DRAFT
