"""Where a lesson's files are kept. Each submission has its own, which the versions edited from it share."""

from eightcount_api.errors import NotFoundError
from eightcount_api.v1 import lessons_pb2 as pb
from eightcount_service.blobs import Blobs, member_folder
from eightcount_service.runtime import Runtime
from eightcount_studio.tables.lessons import LessonRow, LessonUploadRow, LessonVersionRow

MOTION, SOUND, MUSIC, COUNTS = "motion.npz", "sound.wav", "music.mp3", "counts.txt"
# By speed. Each is made when it is first asked for.
SLOW_MUSIC = {0.5: "music-50.mp3", 0.75: "music-75.mp3", 1.25: "music-125.mp3", 1.5: "music-150.mp3"}
VIDEOS = {pb.VIEWPOINT_FRONT: "front.mp4", pb.VIEWPOINT_BACK: "back.mp4"}
MAX_UPLOAD_BYTES = {
    pb.LESSON_FILE_VIDEO: 2 * 10**9,
    pb.LESSON_FILE_BACK_VIDEO: 2 * 10**9,
    pb.LESSON_FILE_MOTION: 250 * 10**6,
    pb.LESSON_FILE_MUSIC: 250 * 10**6,
    pb.LESSON_FILE_COUNTS: 10**6,
}


def submission_folder(row: LessonRow | LessonVersionRow | LessonUploadRow, submission: int | None = None) -> str:
    return f"{member_folder(row.studio_id, row.teacher_id)}/lessons/{row.lesson_id}/{submission or row.submission}"


def file_key(row: LessonRow | LessonVersionRow, name: str) -> str:
    return f"{submission_folder(row)}/{name}"


def upload_key(upload: LessonUploadRow) -> str:
    return f"{_upload_folder(upload)}/upload"


async def check_owner(runtime: Runtime, row: LessonVersionRow) -> None:
    """After writing a file. An erasure may have been through its folder already."""
    try:
        async with runtime.database.writing(row.studio_id, row.teacher_id):
            pass
    except NotFoundError:
        await runtime.blobs.delete_folder(member_folder(row.studio_id, row.teacher_id))
        raise


async def delete_upload(blobs: Blobs, upload: LessonUploadRow) -> None:
    await blobs.delete_folder(_upload_folder(upload))


def _upload_folder(upload: LessonUploadRow) -> str:
    # One of its own, which also holds what a broken upload leaves half written.
    return f"{submission_folder(upload)}/upload-{upload.kind}"
