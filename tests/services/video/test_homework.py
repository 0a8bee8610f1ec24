import asyncio
import json

import numpy as np
import pytest

from eightcount.music.audio import Audio, read_audio, wav_bytes
from eightcount_api.v1 import progress_pb2 as pb
from eightcount_api.v1.upkeep_pb2 import ReplayParkedRequest
from eightcount_api.v1.upkeep_pb2_grpc import ParkedServiceStub
from eightcount_cli.main import main
from eightcount_service import consumer
from eightcount_service.blobs import member_folder
from eightcount_video import homework
from tests.services.cast import OPERATOR, new_lesson, new_studio, sign_in
from tests.services.screen import Screen
from tests.services.stack import eventually
from tests.services.takes import get_take
from tests.services.video.making import captured, hand_in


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


async def test_two_videos_uploaded_through_the_api_get_the_commands_review(pair, stack, cast, tmp_path):
    await stack.start("scoring", "gateway")
    teacher, child = [
        Screen(stack.settings.public_url, (await sign_in(stack, each)).token) for each in (cast.teacher, cast.child)
    ]

    async def once(route, state):
        found = await teacher.call("GET", route)
        assert not found["failure"]
        return found if found["state"] == state else await asyncio.sleep(0.3)

    async with teacher.http, child.http:
        lesson_id = (await teacher.call("POST", "/api/lessons", json={"title": "Routine"}))["lesson_id"]
        await teacher.call("PUT", f"/api/lessons/{lesson_id}/files/video", content=pair[0].read_bytes())
        await teacher.call("POST", f"/api/lessons/{lesson_id}/submit")
        await eventually(lambda: once(f"/api/lessons/{lesson_id}", "ready"), 200)
        route = f"/api/takes/{(await child.call('POST', '/api/homework', json={'lesson_id': lesson_id}))['take_id']}"
        await child.call("PUT", f"{route}/video", content=pair[1].read_bytes())
        await child.call("POST", f"{route}/hand-in")
        take = await eventually(lambda: once(route, "reviewed"), 200)

    await asyncio.to_thread(main, ["score", *map(str, pair), "--json", str(tmp_path / "review.json")])
    expected = json.loads((tmp_path / "review.json").read_text())
    assert (expected["outcome"], expected["aligned_by"]) == ("scored", "music")
    assert take["review"] == expected | {"advice": None}

    async def only_the_motion_is_kept():
        keys = await stack.blobs.sizes(member_folder(cast.studio_id, cast.child.member_id))
        return [key.rpartition(".")[2] for key in keys] == ["npz"]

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
    monkeypatch.setattr(homework, "_tracked", lambda *_: 1 / 0)
    take = (await captured(stack, cast, await hand_in(stack, cast.child, lesson.lesson_id, b"video"))).take
    assert take.failure.startswith("Your video could not be tracked.")

    monkeypatch.setattr(homework, "_tracked", lambda *_: (b"a motion", b"", []))
    parked = stack.stub(ParkedServiceStub, OPERATOR, "video")

    async def replayed():
        return (await parked.ReplayParked(ReplayParkedRequest(all=True))).messages

    async def tracked():
        return (await get_take(stack, cast, take)).state == pb.TAKE_STATE_RECORDED

    await eventually(replayed)
    await eventually(tracked, 20)
