"""What would otherwise stay for ever: abandoned uploads, and submissions whose event NATS has lost."""

from datetime import timedelta

from sqlalchemy import delete, exists, select, update

from eightcount_api.subjects import Event
from eightcount_service.runtime import Runtime
from eightcount_service.tables import now
from eightcount_studio.lessons.files import delete_upload
from eightcount_studio.tables.lessons import LessonRow, LessonUploadRow

_UPLOADS_KEPT = timedelta(days=1)
_LONGEST_WAIT = timedelta(hours=1)


async def sweep(runtime: Runtime) -> None:
    await _delete_old_uploads(runtime)
    await _queue_again(runtime)


async def _delete_old_uploads(runtime: Runtime) -> None:
    old = LessonUploadRow.asked_at < now() - _UPLOADS_KEPT
    awaited = exists().where(
        LessonRow.lesson_id == LessonUploadRow.lesson_id,
        LessonRow.submission == LessonUploadRow.submission,
        LessonRow.queued_at.is_not(None),
    )
    async with runtime.database.reading() as session:
        uploads = (await session.scalars(select(LessonUploadRow).where(old, ~awaited))).all()
    for upload in uploads:
        await delete_upload(runtime.blobs, upload)
        async with runtime.database.locking(upload.studio_id) as session:
            same = {"lesson_id": upload.lesson_id, "submission": upload.submission, "kind": upload.kind}
            await session.execute(delete(LessonUploadRow).filter_by(**same).where(old))
            # With the video gone, nobody can be chosen from it.
            asking = update(LessonRow).filter_by(lesson_id=upload.lesson_id, submission=upload.submission)
            await session.execute(asking.values(people=None))


async def _queue_again(runtime: Runtime) -> None:
    overdue = LessonRow.queued_at < now() - _LONGEST_WAIT
    async with runtime.database.reading() as session:
        lessons = (await session.scalars(select(LessonRow).where(overdue))).all()
    for lesson in lessons:
        async with runtime.database.locking(lesson.studio_id) as session:
            change = update(LessonRow).filter_by(lesson_id=lesson.lesson_id).where(overdue).values(queued_at=now())
            if await session.scalar(change.returning(LessonRow.lesson_id)):
                await runtime.database.announce(session, lesson.studio_id, Event.LESSON_SUBMITTED, lesson.lesson_id)
