"""Memory stays bounded however many heavy calls come at once. benchmarks/service_limits.py measures it."""

import asyncio
import base64
import socket
import threading
import time
from types import SimpleNamespace

import pytest

from eightcount.demo.routine import teacher_motion
from eightcount_api.errors import NotNowError
from eightcount_api.v1.ratings_pb2 import RatingFile
from eightcount_api.v1.ratings_pb2_grpc import RatingFileServiceStub
from eightcount_api.v1.reports_pb2 import MOTION_FORMAT_BVH, ExportTakeRequest
from eightcount_api.v1.reports_pb2_grpc import ReportServiceStub
from eightcount_api.v1.scoring_pb2 import LessonStage
from eightcount_gateway import rest
from eightcount_progress.classes import downloads
from eightcount_progress.ratings import files, reading
from eightcount_scoring import kept, replay
from eightcount_service.blobs import Blobs
from eightcount_service.turns import OneThread, Turns
from tests.services.cast import new_lesson, new_studio
from tests.services.gateway.world import new_world
from tests.services.stack import eventually
from tests.services.takes import import_take, reviewed


async def test_a_studios_backlog_lets_others_pass():
    turns, served = Turns(), []

    async def ask(studio):
        async with turns.of(studio):
            await asyncio.sleep(0)
            served.append(studio)

    await asyncio.gather(*map(ask, "aaaabbc"))
    assert "".join(served) == "abcabaa"


async def test_work_that_was_given_up_ends_before_the_next_starts():
    run, started, go_on, done = OneThread("test"), threading.Event(), threading.Event(), []

    def slow():
        started.set()
        go_on.wait()
        done.append("first")

    first, second, third = map(asyncio.create_task, (run(slow), run(done.append, "second"), run(done.append, "third")))
    await eventually(started.is_set)
    first.cancel()
    second.cancel()
    await asyncio.sleep(0.05)
    go_on.set()
    await third
    assert done == ["first", "third"]


async def test_what_is_kept_is_made_once_and_limited_in_bytes():
    store, made = kept.Kept(SimpleNamespace(repeat=lambda work, every_s: None), 10, len), []

    async def get(text):
        async def make():
            await asyncio.sleep(0)
            made.append(text)
            return text

        assert await store.get(text, make) == text

    await asyncio.gather(*map(get, ["six...", "four", "six...", "four"]))
    for text in ("a", "four", "six...", "larger than all", "larger than all"):
        await get(text)
    assert made == ["six...", "four", "a", "six...", "larger than all"]


async def test_calls_that_wait_for_their_turn_have_loaded_no_motion(stack, monkeypatch):
    await stack.start()
    async with new_world(stack, demo=True) as world:
        cast, teacher = world.cast, await world.client("teacher")
        lesson = await new_lesson(stack, cast)
        take = await reviewed(stack, cast, await import_take(stack, cast, lesson, teacher_motion()))
        get, loading, most = Blobs.get, set(), {}

        async def slow_get(blobs, key):
            loading.add(call := object())
            most[path] = max(most.get(path, 0), len(loading))
            await asyncio.sleep(0.05)
            loading.remove(call)
            return await get(blobs, key)

        monkeypatch.setattr(Blobs, "get", slow_get)
        paths = [f"lessons/{lesson.lesson_id}/{part}" for part in ("draft", "waveform", "stage")]
        paths += [f"takes/{take.take_id}/{part}" for part in ("replay", "key-poses", "motion", "export?format=trc")]
        for path in paths:
            replies = await asyncio.gather(*(teacher.get(f"/api/{path}") for _ in range(3)))
            assert {reply.status_code for reply in replies} == {200}, path
        assert most == dict.fromkeys(paths, 1)


async def test_a_file_of_ratings_is_saved_before_the_next_is_read(stack, monkeypatch):
    steps, read_file, mark_video = [], reading.read_file, files.mark_video

    def read(*given):
        steps.append("read")
        return read_file(*given)

    async def save_slowly(*given):
        await asyncio.sleep(0.1)
        steps.append("saved")
        return await mark_video(*given)

    monkeypatch.setattr(reading, "read_file", read)
    monkeypatch.setattr(files, "mark_video", save_slowly)
    await stack.start("studio", "progress")
    stub = stack.stub(RatingFileServiceStub, (await new_studio(stack)).teacher)
    await asyncio.gather(*(stub.ImportRatingFile(RatingFile(content=b"Video,Timing\nsolo,4")) for _ in range(2)))
    assert steps == ["read", "saved", "read", "saved"]


async def test_a_slow_call_waits_until_its_sign_in_has_read_an_earlier_reply(stack, monkeypatch):
    monkeypatch.setattr(rest, "SLOW_CALLS_AT_ONCE", 1)
    answered_s = []

    def large_stage(*_):
        answered_s.append(time.monotonic())
        return LessonStage(teacher="x" * 20 * 10**6)

    monkeypatch.setattr(replay, "_lesson_stage", large_stage)
    await stack.start("gateway", "studio", "video", "scoring")
    async with new_world(stack) as world:
        path = f"/api/lessons/{(await new_lesson(stack, world.cast)).lesson_id}/stage"
        teacher, owner = await world.client("teacher"), await world.client("owner")
        with socket.create_connection(("127.0.0.1", stack.settings.http_port)) as deaf:
            head = f"GET {path} HTTP/1.1\r\nhost: x\r\nauthorization: {teacher.headers['authorization']}\r\n\r\n"
            deaf.sendall(head.encode())
            await eventually(lambda: answered_s)
            waiting = asyncio.create_task(teacher.get(path))
            assert (await owner.get(path)).status_code == (await teacher.get("/api/me")).status_code == 200
            await asyncio.sleep(0.5)
            assert len(answered_s) == 2
        assert (await waiting).status_code == 200


async def test_the_room_for_a_file_is_not_room_for_other_json(stack):
    await stack.start("gateway", "studio")
    async with new_world(stack) as world:
        owner, sheet = await world.client("owner"), b"Name,Date of birth\nA,1990-03-24" + b"\n" * 10**6
        bodies = {"content": base64.b64encode(sheet).decode()}, {"columns": [1] * 500_000}, {"sheet": [[[]]] * 200_000}
        replies = [await owner.post("/api/roster/preview", json=body) for body in bodies]
        assert [reply.status_code for reply in replies] == [200, 413, 413]


async def test_a_take_with_too_many_frames_for_bvh_is_refused_before_it_is_solved(stack, monkeypatch):
    monkeypatch.setattr(downloads, "MAX_BVH_FRAMES", 100)
    await stack.start("studio", "progress", "video")
    cast = await new_studio(stack, demo=True)
    take = await import_take(stack, cast, await new_lesson(stack, cast), teacher_motion())
    request = ExportTakeRequest(take_id=take.take_id, format=MOTION_FORMAT_BVH)
    with pytest.raises(NotNowError, match=r"over 100 frames.*\.npz"):
        await stack.stub(ReportServiceStub, cast.teacher).ExportTake(request)
