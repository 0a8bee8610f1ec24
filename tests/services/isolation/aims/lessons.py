from eightcount.demo.tune import recorded_music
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
