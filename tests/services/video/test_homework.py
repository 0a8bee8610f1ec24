import asyncio
import json

import numpy as np
import pytest

from eightcount.motion.files.npz import motion_from_npz_bytes
from eightcount.music.audio import Audio, read_audio, wav_bytes
from eightcount.scoring.take import Reference, score_against
from eightcount_api.conversions import count_grid_of
from eightcount_api.v1 import progress_pb2 as pb
from eightcount_api.v1.lessons_pb2_grpc import LessonServiceStub
from eightcount_cli.main import main
from eightcount_service import consumer
from eightcount_service.blobs import member_folder
from eightcount_video import homework
from tests.services.cast import new_lesson, new_studio
from tests.services.stack import eventually
from tests.services.video.making import Draft, captured, hand_in


@pytest.fixture
async def cast(stack):
    await stack.start("studio", "progress", "video")
    return await new_studio(stack)


@pytest.fixture(params=["synthetic", "real"])
def pair(request):
    if request.param == "real":
        folder = request.getfixturevalue("data") / "video/pair-upper-body"
        return folder / "a.mp4", folder / "b.mp4"
    folder = request.getfixturevalue("films")
    return folder / "teacher.mp4", folder / "student.mp4"


async def test_what_is_stored_of_two_videos_gets_the_commands_review(pair, stack, cast, tmp_path):
    draft = await Draft.of(stack, cast.teacher)
    lesson = await draft.prepare(video=pair[0])
    work = await captured(stack, cast, await hand_in(stack, cast.child, lesson.lesson_id, pair[1]))
    material = await stack.stub(LessonServiceStub, cast.service).GetLessonMaterial(draft.request)
    teacher, student = [motion_from_npz_bytes(await stack.blobs.get(each.motion_key)) for each in (material, work)]
    reference = Reference.of(teacher, count_grid_of(material.lesson.counts))
    review = score_against(reference, student, music_offsets_s=work.music_offsets_s).to_json()

    await asyncio.to_thread(main, ["score", *map(str, pair), "--json", str(tmp_path / "review.json")])
    expected = json.loads((tmp_path / "review.json").read_text())
    assert (expected["outcome"], expected["aligned_by"]) == ("scored", "music")
    assert json.loads(json.dumps(review)) == expected | {"advice": None}

    async def only_the_motion_is_kept():
        return list(await stack.blobs.sizes(member_folder(cast.studio_id, cast.child.member_id))) == [work.motion_key]

    await eventually(only_the_motion_is_kept)


@pytest.mark.parametrize("samples", [100, 22_050, 200_001])
def test_a_lessons_sound_is_read_back_unchanged(tmp_path, samples):
    sound = Audio(np.random.default_rng(0).normal(size=samples).astype(np.float32), 22_050)
    (tmp_path / "sound").write_bytes(wav_bytes(sound))
    np.testing.assert_array_equal(read_audio(tmp_path / "sound").samples, sound.samples)


async def test_a_take_that_cannot_be_tracked_fails_in_plain_words(stack, cast, monkeypatch):
    lesson = await new_lesson(stack, cast)
    take = (await captured(stack, cast, await hand_in(stack, cast.child, lesson.lesson_id, b"my essay"))).take
    assert take.state == pb.TAKE_STATE_FAILED
    assert take.failure.startswith("Your video: it is not a video or sound file")

    monkeypatch.setattr(consumer, "RETRY_S", 0.01)
    monkeypatch.setattr(homework, "_motion_and_offsets", lambda *_: 1 / 0)
    take = (await captured(stack, cast, await hand_in(stack, cast.child, lesson.lesson_id, b"video"))).take
    assert take.failure.startswith("Your video could not be tracked.")
