"""From synthetic video files to a trend: the real edge agent, networks, services, NATS and gRPC.

The films play in real time, so a busy machine may miss part of a walk or a take. It is then tried again, as people do.
"""

import asyncio
import json
from dataclasses import replace

import numpy as np
import pytest

from eightcount.demo import faults
from eightcount.demo.puppet import HEIGHT_M
from eightcount.demo.routine import BEAT_S, BPM, FIRST_COUNT_S, FPS, routine_at
from eightcount.motion.files import write_npz
from eightcount.motion.skeleton import Joint
from eightcount.rig.camera_files import read_rig
from eightcount_cli.main import main
from eightcount_edge.hosted.screens import how_to_join
from tests.edge import known_signs, studio
from tests.edge.process import connected
from tests.services.cast import new_lesson, new_studio, sign_in
from tests.services.screen import RefusedError, Screen
from tests.services.stack import eventually

TRIES = 8
LESSON_S = 8 * BEAT_S
# A lap of the student's film: the lesson while the rig starts, then the sign, in time to dance in the next lap.
MUSIC_AT_S, JOINS_AT_S, LAP_S = 0.6, 5.6, 14


def lesson_motion():
    times_s = np.arange(round(LESSON_S * FPS) + 1) / FPS
    return replace(routine_at(FIRST_COUNT_S + times_s), times_s=times_s)


def student_lap_m():
    """Every move is too small."""
    times_s = np.arange(LAP_S * FPS) / FPS
    dancing_m = faults.smaller(routine_at(FIRST_COUNT_S + times_s - MUSIC_AT_S), 0.6).joints_m
    joining_m = studio.posing(studio.joining(studio.SOLO_SIGN), times_s - JOINS_AT_S)
    share = np.interp(times_s, (JOINS_AT_S - 0.6, JOINS_AT_S), (0, 1))[:, None, None]
    lap_m = share * joining_m + (1 - share) * dancing_m
    return lap_m + np.interp(times_s, (LAP_S - 0.6, LAP_S), (0, 1))[:, None, None] * (lap_m[0] - lap_m)


async def command_line(*arguments):
    assert await asyncio.to_thread(main, list(map(str, arguments))) == 0


async def once_ready(request):
    """A rig refuses until its cameras and its clock are ready."""

    async def accepted():
        try:
            return await request()
        except RefusedError as refusal:
            if refusal.status not in (409, 503):
                raise

    return await eventually(accepted, 120)


async def calibrate(teacher, rig_id):
    async def walk():
        route = f"/api/rigs/{rig_id}/calibrations"
        started = await once_ready(lambda: teacher.call("POST", route, json={"height_m": HEIGHT_M}))

        async def ended():
            await asyncio.sleep(0.5)
            calibration = await teacher.call("GET", f"/api/calibrations/{started['calibration_id']}")
            return calibration if calibration["state"] != "walking" else None

        return await eventually(ended, 240)

    for _ in range(TRIES):
        if (calibration := await walk())["state"] == "solved":
            return calibration
    pytest.fail(calibration["verdict"])


async def next_music_s(screen, lap_m):
    """When the film's student next begins the lesson, on the shared clock, judged by their live hands."""
    poses = [await asyncio.wait_for(screen.poses.get(), 240)]
    while poses[-1].time_s < poses[0].time_s + LAP_S / 2 or not screen.poses.empty():
        poses.append(await asyncio.wait_for(screen.poses.get(), 240))
    wrists, times_s = [Joint.L_WRIST, Joint.R_WRIST], np.array([pose.time_s for pose in poses])
    heights_m = np.array([pose.joints[wrists, 1] for pose in poses])
    frames = np.round((times_s - times_s[0]) * FPS).astype(int)
    misses = [
        np.nanmean((np.roll(lap_m, -at, 0)[frames % len(lap_m)][:, wrists, 1] - heights_m) ** 2)
        for at in range(len(lap_m))
    ]
    music_s = times_s[0] - np.argmin(misses) / FPS + MUSIC_AT_S
    return music_s + LAP_S * np.ceil((screen.now_s() + 1 - music_s) / LAP_S)


async def dance(screen, teacher, rig_id, lesson_id, lap_m):
    await asyncio.wait_for(screen.poses.get(), 240)
    for _ in range(TRIES):
        music_s = await next_music_s(teacher, lap_m)
        take_id = (await once_ready(lambda: screen.start(rig_id, lesson_id)))["take_id"]
        await asyncio.sleep(music_s - screen.now_s())
        await screen.mark(take_id, 0, clock_s=music_s)
        await asyncio.sleep(music_s + LESSON_S + 0.3 - screen.now_s())
        await screen.finish(take_id, music_s + LESSON_S + 0.3)
        if (take := await screen.outcome(take_id))["whole"]:
            return take
    pytest.fail(f"No take was seen whole: {take}")


def notices(screen):
    news = [screen.news.get_nowait() for _ in range(screen.news.qsize())]
    return [each["detail"] for each in news if each["type"] == "notice"]


@pytest.mark.timeout(1200)
async def test_films_become_a_calibration_a_review_a_tip_and_a_trend(stack, tmp_path):
    walk_films = studio.film(tmp_path / "walk", studio.walking(np.arange(studio.WALK_S * FPS) / FPS))
    dance_films = studio.film(tmp_path / "dance", lap_m := student_lap_m())
    await stack.start()
    cast, url, state = await new_studio(stack), stack.settings.public_url, tmp_path / "rig"
    lesson_id = (await new_lesson(stack, cast, lesson_motion())).lesson_id

    async with Screen(url, (await sign_in(stack, cast.teacher)).token) as teacher:
        added = await teacher.call("POST", "/api/rigs", json={"name": "Films"})
        rig_id = added["rig"]["rig_id"]
        await command_line("edge", "pair", url, added["code"], "--state", state)
        await teacher.watch(rig_id, everyone=True)
        async with connected(state, walk_films):
            calibration = await calibrate(teacher, rig_id)
            assert (await asyncio.wait_for(teacher.poses.get(), 120)).joints[:, 3].any()
        assert any(text.startswith("Walk ") for text in notices(teacher))
    cameras = read_rig(tmp_path / "cameras.json", json.dumps(calibration["cameras"]).encode())
    assert studio.turn_between_cameras_rad(cameras) < 0.15

    async with (
        Screen(url, (await sign_in(stack, cast.teacher)).token) as teacher,
        Screen(url, (await sign_in(stack, cast.child)).token) as child,
        connected(state, dance_films, module=known_signs.__name__),
    ):
        await teacher.watch(rig_id, everyone=True)
        await child.watch(rig_id)
        take = await dance(child, teacher, rig_id, lesson_id, lap_m)
        assert how_to_join(studio.SOLO_SIGN) in notices(child)
        route = f"/api/takes/{take['take_id']}"
        (tmp_path / "student.npz").write_bytes(await child.call("GET", f"{route}/motion"))
        advice = await once_ready(lambda: child.call("GET", f"{route}/advice"))
        [trend] = (await child.call("GET", f"/api/members/{cast.child.member_id}/trends"))["trends"]

    review = take["review"]
    assert (take["calibration_version"], take["partial"]) == (calibration["version"], False)
    assert abs(review["lateness_ms"]) < 150
    assert "scalability" in {finding["criterion"] for finding in review["findings"]}
    assert advice["text"]
    assert review["scores"][advice["criterion"]] < 8
    assert [(each["take_id"], each["overall"]) for each in trend["takes"]] == [(take["take_id"], review["overall"])]

    write_npz(tmp_path / "teacher.npz", lesson_motion())
    files = tmp_path / "teacher.npz", tmp_path / "student.npz"
    await command_line("score", *files, "--bpm", BPM, "--offset", 0, "--json", tmp_path / "review.json")
    by_hand = json.loads((tmp_path / "review.json").read_text())
    for key in ("scores", "overall", "lateness_ms", "segments", "findings"):
        assert review[key] == by_hand[key]
