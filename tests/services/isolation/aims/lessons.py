from eightcount.demo.routine import teacher_motion
from eightcount.demo.tune import recorded_music
from eightcount.motion.files.npz import npz_bytes
from eightcount.music.audio import wav_bytes
from eightcount_api.v1.lessons_pb2 import VIEWPOINT_FRONT
from tests.services.isolation.requests import _submitted_lesson, special


@special("DownloadLessonMusic", "DownloadSlowMusic", "DownloadLessonVideo")
async def _lesson_with_media(studio):
    lesson = {"lesson_id": (await _submitted_lesson(studio))["lesson_id"]}
    work = await studio.ask(studio.service, "GetLessonWork", **lesson)
    await studio.world.stack.blobs.put(work.music_key, wav_bytes(recorded_music(0, 2, seed=0)))
    await studio.world.stack.blobs.put(work.front_video_key, b"a video")
    prepared = {"has_music": True, "videos": [{"viewpoint": VIEWPOINT_FRONT}]}
    await studio.ask(studio.service, "FinishLesson", **lesson, submission=1, prepared=prepared)
    return lesson | {"speed": 0.5, "viewpoint": VIEWPOINT_FRONT}


@special("ReportLessonProgress")
async def _waiting_lesson(studio):
    return await _submitted_lesson(studio) | {"preparation": {"share": 0.5}}


@special("ChoosePerson")
async def _lesson_with_several_people(studio):
    submitted = await _submitted_lesson(studio)
    lesson, several = {"lesson_id": submitted["lesson_id"]}, {"people": [{"place": {"x": 0.5}, "jpeg": b"picture"}]}
    await studio.ask(studio.service, "FinishLesson", **lesson, submission=1, several=several)
    return lesson


@special("EditLessonDraft", "DiscardLessonDraft", "PublishLesson")
async def _edited_lesson(studio):
    lesson = {"lesson_id": (await _submitted_lesson(studio))["lesson_id"]}
    work = await studio.ask(studio.service, "GetLessonWork", **lesson)
    await studio.world.stack.blobs.put(work.motion_key, npz_bytes(teacher_motion().between(0, 4)))
    await studio.ask(studio.service, "FinishLesson", **lesson, submission=1, prepared={"end_s": 4})
    await studio.ask(studio.teacher, "EditLessonDraft", **lesson, shift_s=0.1)
    return lesson | {"shift_s": 0.1}
