"""Making a lesson: upload, submit, and the video worker's result."""

from collections.abc import Sequence
from contextlib import suppress

from google.protobuf.empty_pb2 import Empty
from google.protobuf.json_format import MessageToDict, ParseDict
from sqlalchemy import select, update
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount_api.errors import InvalidError, NotFoundError, NotNowError
from eightcount_api.ids import new_id
from eightcount_api.subjects import Event
from eightcount_api.v1 import lessons_pb2 as pb
from eightcount_api.v1 import progress_pb2
from eightcount_api.v1.common_pb2 import UploadSlot
from eightcount_api.v1.options_pb2 import Role
from eightcount_api.v1.progress_pb2_grpc import TakeServiceStub
from eightcount_service.identity import Caller
from eightcount_service.tables import now
from eightcount_studio.lessons import files
from eightcount_studio.lessons.drafts import Draft
from eightcount_studio.lessons.editor import LessonEditor
from eightcount_studio.lessons.library import find_lesson
from eightcount_studio.people import audit, plans
from eightcount_studio.tables.lessons import LessonRow, LessonUploadRow
from eightcount_studio.tables.people import MemberRow

_VIDEOS = (pb.LESSON_FILE_VIDEO, pb.LESSON_FILE_BACK_VIDEO)
_DANCE_FILES = (*_VIDEOS, pb.LESSON_FILE_MOTION)
_STILL_PREPARING = "This lesson is still being prepared. Wait until that has finished."


class Lessons(LessonEditor):
    async def create_lesson(self, request: pb.CreateLessonRequest, caller: Caller) -> pb.Lesson:
        owners = {"studio_id": caller.studio_id, "teacher_id": caller.member_id}
        lesson = LessonRow(lesson_id=new_id(), title=request.title.strip(), created_at=now(), **owners)
        async with self.database.writing(caller.studio_id, caller.member_id) as session:
            await plans.check_room_for_lesson(session, caller.studio_id)
            session.add(lesson)
        return await self.get_lesson(pb.LessonRequest(lesson_id=lesson.lesson_id), caller)

    async def update_lesson(self, request: pb.UpdateLessonRequest, caller: Caller) -> pb.Lesson:
        if request.HasField("title") and not request.title.strip():
            raise InvalidError("`title` is blank.")
        async with self._changing(request.lesson_id, caller) as (_, lesson):
            lesson.title = request.title.strip() or lesson.title
            if request.HasField("archived"):
                lesson.archived = request.archived
        return await self.get_lesson(pb.LessonRequest(lesson_id=request.lesson_id), caller)

    async def upload_lesson_file(self, request: pb.LessonUpload, caller: Caller) -> UploadSlot:
        """Asking again gives the same place, until the lesson is submitted."""
        async with self._changing(request.lesson_id, caller) as (session, lesson):
            if lesson.queued_at:
                raise NotNowError(_STILL_PREPARING)
            await plans.check_room_for_lesson(session, caller.studio_id)
            upload = LessonUploadRow(
                lesson_id=lesson.lesson_id,
                submission=lesson.submission + 1,
                kind=request.kind,
                studio_id=lesson.studio_id,
                teacher_id=lesson.teacher_id,
                file_name=request.file_name.strip(),
                asked_at=now(),
            )
            await session.merge(upload)
        return UploadSlot(key=files.upload_key(upload), max_bytes=files.MAX_UPLOAD_BYTES[request.kind])

    async def submit_lesson(self, request: pb.SubmitLessonRequest, caller: Caller) -> pb.Lesson:
        async with self.database.reading() as session:
            lesson = await find_lesson(session, request.lesson_id, caller)
            uploads = await _uploads(session, lesson, lesson.submission + 1)
        if lesson.queued_at is None:
            dancer_id = await self._dancer_of(request.take_id, caller) if request.take_id else None
            wanted = [upload for upload in uploads if upload.kind not in request.without]
            kinds = _kinds_to_use(await self._arrived(wanted), from_take=bool(request.take_id))
            await self._queue(request, caller, lesson.submission + 1, kinds, dancer_id)
        elif (lesson.bpm, lesson.take_id, bool(lesson.as_draft)) != (request.bpm, request.take_id, request.draft):
            raise NotNowError(_STILL_PREPARING)
        return await self.get_lesson(pb.LessonRequest(lesson_id=request.lesson_id), caller)

    async def choose_person(self, request: pb.ChoosePersonRequest, caller: Caller) -> pb.Lesson:
        async with self._changing(request.lesson_id, caller) as (session, lesson):
            people = ParseDict(lesson.people or {}, pb.PeopleInView()).people
            if not people:
                raise NotNowError("Nobody has to be chosen now. If a video waited over a day, upload it again.")
            if request.person >= len(people):
                raise InvalidError(f"`person` must be from 0 to {len(people) - 1}.")
            lesson.chosen, lesson.people, lesson.queued_at = MessageToDict(people[request.person].place), None, now()
            await self.database.announce(session, lesson.studio_id, Event.LESSON_SUBMITTED, lesson.lesson_id)
        return await self.get_lesson(pb.LessonRequest(lesson_id=request.lesson_id), caller)

    async def get_lesson_work(self, request: pb.LessonRequest, caller: Caller) -> pb.LessonWork:
        async with self.database.reading() as session:
            lesson = await find_lesson(session, request.lesson_id, caller)
            uploads = await _uploads(session, lesson, lesson.submission)
        if lesson.queued_at is None:
            # The event has come again, perhaps because `finish_lesson` was cut short.
            await self._tidy(lesson, uploads, caller)
            raise NotFoundError("This lesson is not waiting to be prepared.")
        work = pb.LessonWork(
            submission=lesson.submission,
            teacher_id=lesson.teacher_id,
            take_id=lesson.take_id,
            bpm=lesson.bpm,
            motion_key=files.file_key(lesson, files.MOTION),
            sound_key=files.file_key(lesson, files.SOUND),
            music_key=files.file_key(lesson, files.MUSIC),
            counts_key=files.file_key(lesson, files.COUNTS),
            front_video_key=files.file_key(lesson, files.VIDEOS[pb.VIEWPOINT_FRONT]),
            back_video_key=files.file_key(lesson, files.VIDEOS[pb.VIEWPOINT_BACK]),
            asks=bool(lesson.as_draft),
            chosen=ParseDict(lesson.chosen, pb.Place()) if lesson.chosen else None,
        )
        for upload in uploads:
            if upload.submitted:
                work.uploads.add(kind=upload.kind, key=files.upload_key(upload), file_name=upload.file_name)
        return work

    async def report_lesson_progress(self, request: pb.ReportProgressRequest, caller: Caller) -> Empty:
        async with self._changing(request.lesson_id, caller) as (_, lesson):
            if lesson.queued_at and lesson.submission == request.submission:
                lesson.preparation = MessageToDict(request.preparation)
        return Empty()

    async def finish_lesson(self, request: pb.FinishLessonRequest, caller: Caller) -> Empty:
        async with self._changing(request.lesson_id, caller) as (session, lesson):
            # Another worker may ask its question after the teacher has answered it.
            is_stale = request.HasField("several") and lesson.chosen
            if lesson.queued_at is None or lesson.submission != request.submission or is_stale:
                return Empty()
            lesson.queued_at, lesson.failure, lesson.preparation = None, request.failure, None
            if request.HasField("several"):
                lesson.people = MessageToDict(request.several)
            elif request.HasField("prepared"):
                _take_in(session, lesson, request.prepared)
            uploads = await _uploads(session, lesson, lesson.submission)
        await self._tidy(lesson, uploads, caller)
        return Empty()

    async def _tidy(self, lesson: LessonRow, uploads: Sequence[LessonUploadRow], caller: Caller) -> None:
        for upload in () if lesson.people else uploads:
            await files.delete_upload(self.runtime.blobs, upload)
        await self._delete_unused(lesson.lesson_id, caller)

    async def _arrived(self, uploads: Sequence[LessonUploadRow]) -> list[LessonUploadRow]:
        arrived = []
        for upload in uploads:
            with suppress(NotFoundError):
                await self.runtime.blobs.size(files.upload_key(upload))
                arrived.append(upload)
        return arrived

    async def _dancer_of(self, take_id: str, caller: Caller) -> str:
        take = await self.runtime.peers.stub(TakeServiceStub, caller).GetTake(progress_pb2.TakeRequest(take_id=take_id))
        if take.source != progress_pb2.TAKE_SOURCE_RIG:
            raise InvalidError("That take was not recorded on a rig. Upload its video to the lesson instead.")
        if take.partial or take.state not in (progress_pb2.TAKE_STATE_RECORDED, progress_pb2.TAKE_STATE_REVIEWED):
            raise NotNowError("That take is not stored in full. Finish it and wait for the rig, or record it again.")
        return take.dancer_id

    async def _queue(
        self, request: pb.SubmitLessonRequest, caller: Caller, submission: int, kinds: list[int], dancer_id: str | None
    ) -> None:
        async with self._changing(request.lesson_id, caller) as (session, lesson):
            if lesson.submission >= submission:  # the same request, sent twice at once
                return
            if dancer_id:
                await _give(session, lesson, dancer_id)
            lesson.submission, lesson.queued_at, lesson.failure = submission, now(), ""
            lesson.bpm, lesson.take_id, lesson.as_draft = request.bpm, request.take_id, request.draft
            lesson.people = lesson.chosen = lesson.preparation = None
            chosen = update(LessonUploadRow).filter_by(lesson_id=lesson.lesson_id, submission=submission)
            await session.execute(chosen.where(LessonUploadRow.kind.in_(kinds)).values(submitted=True))
            await self.database.announce(session, lesson.studio_id, Event.LESSON_SUBMITTED, lesson.lesson_id)
            await audit.record(session, caller, "submitted a lesson", lesson.teacher_id)


async def _uploads(session: AsyncSession, lesson: LessonRow, submission: int) -> Sequence[LessonUploadRow]:
    query = select(LessonUploadRow).filter_by(lesson_id=lesson.lesson_id, submission=submission)
    return (await session.scalars(query.order_by(LessonUploadRow.asked_at))).all()


def _kinds_to_use(uploads: list[LessonUploadRow], *, from_take: bool) -> list[int]:
    """The dance is the take's, or else that of the videos or the motion file, whichever came last."""
    dances = [upload.kind for upload in uploads if upload.kind in _DANCE_FILES]
    if not (dances or from_take):
        raise NotNowError("There is no dance to prepare. Upload a video or a motion file, or name a take.")
    used = [] if from_take else [kind for kind in dances if (kind in _VIDEOS) == (dances[-1] in _VIDEOS)]
    return [upload.kind for upload in uploads if upload.kind not in _DANCE_FILES] + used


async def _give(session: AsyncSession, lesson: LessonRow, dancer_id: str) -> None:
    """All of a lesson's versions are one member's, so that erasing them leaves no lesson in part."""
    dancer = await session.get(MemberRow, dancer_id)
    if dancer is None or dancer.role not in (Role.ROLE_OWNER, Role.ROLE_TEACHER):
        raise InvalidError("Only an owner's or a teacher's take can become a lesson.")
    if (lesson.version or lesson.draft) and lesson.teacher_id != dancer_id:
        raise InvalidError("That take is another teacher's than this lesson is. Start a new lesson for it.")
    lesson.teacher_id = dancer_id


def _take_in(session: AsyncSession, lesson: LessonRow, prepared: pb.PreparedLesson) -> None:
    """Either way, it replaces the draft."""
    # The others in the picture may be children, so showing it is left for the teacher to decide.
    draft = Draft.prepared(lesson.submission, prepared, shows_video=lesson.chosen is None)
    lesson.draft, lesson.revision = draft.model_dump() if lesson.as_draft else None, lesson.revision + 1
    if not lesson.as_draft:
        lesson.version += 1
        session.add(draft.version(lesson, draft.edit.recorded_s))
