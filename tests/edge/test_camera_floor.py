"""Synthetic films and the real networks, behind the service's commands."""

import asyncio

import cv2
import numpy as np
import pytest

from eightcount.rig.camera_files import lenses_json, rig_json
from eightcount.rig.cameras import Rig
from eightcount_api.conversions import pose_track_of, unpack_joints
from eightcount_api.ids import new_id
from eightcount_api.v1.bus_pb2 import HeadSamples
from eightcount_edge import walk
from eightcount_edge.cameras.choose import choose_cameras
from eightcount_edge.hosted import reel, screens
from eightcount_edge.hosted.camera_floor import CameraFloor
from eightcount_edge.hosted.screens import how_to_join
from eightcount_edge.hosted.shapes import Shape
from tests.edge import studio
from tests.edge.desk import SHARED_AHEAD_S, joined, shared_now_s
from tests.edge.known_signs import deal_first
from tests.edge.stand_ins import ScriptedCamera, repeating
from tests.rig.stage import make_rig
from tests.services.stack import eventually, files_holding


@pytest.fixture(scope="module")
def sign_films(tmp_path_factory):
    """A small child who makes a sign, and someone who only holds up a hand."""
    steps = studio.joining(studio.CLASS_SIGN)
    times_s = np.arange(round(sum(seconds for _, seconds in steps) * 30)) / 30
    child_m, asker_m = 0.75 * studio.posing(steps, times_s), studio.posing([(Shape.HAND, 1)], times_s)
    return studio.film(tmp_path_factory.mktemp("signs"), child_m - (0.7, 0, 0), asker_m + np.array((0.8, 0, 0)))


def filmed(folder, lenses=None):
    return CameraFloor(choose_cameras([str(folder)], loop=True), lenses)


async def start(desk, floor):
    await desk.start(floor)
    await eventually(lambda: not any(camera.fault for camera in floor.health().cameras))


async def use(desk, version, rig=studio.RIG):
    return (await desk.command(use_cameras={"calibration_version": version, "cameras": rig_json(rig)})).refusal


async def refusal_of_take(desk):
    return (await desk.command(record={"take_id": new_id(), "screen_id": new_id()})).refusal


def last_notice(desk, screen_id):
    return desk.notices[screen_id][-1].text if desk.notices[screen_id] else None


async def test_a_screen_gets_and_records_only_whoever_made_its_sign(desk, sign_films, monkeypatch):
    deal_first(monkeypatch.setattr, studio.SOLO_SIGN, studio.CLASS_SIGN)
    monkeypatch.setattr(screens, "LEASE_S", 60)
    await start(desk, filmed(sign_films))
    at_home, own, teacher = new_id(), new_id(), new_id()
    desk.keep_watching(at_home)
    await eventually(lambda: "not calibrated" in (last_notice(desk, at_home) or ""))
    assert "not calibrated" in await refusal_of_take(desk)
    desk.keep_watching(own)
    desk.keep_watching(teacher, everyone=True)
    assert not await use(desk, 1)
    take_id = await desk.record(own)
    await eventually(lambda: len(desk.poses[own]) > 60 and len({pose.body for pose in desk.poses[teacher]}) > 1, 200)
    assert not await use(desk, 2)
    assert (await desk.health()).calibration_version == 1
    _, joints_m = joined(await desk.finish(take_id))
    assert np.nanmax(joints_m[:, 23:25, 0]) < -0.3
    assert all(np.nanmean(unpack_joints(pose.joints, 1)[0][..., 0]) < -0.3 for pose in desk.poses[own])
    assert not desk.poses[at_home]
    assert {how_to_join(studio.CLASS_SIGN), ""} <= {notice.text for notice in desk.notices[own]}
    assert how_to_join(studio.SOLO_SIGN) in {notice.text for notice in desk.notices[at_home]}
    await eventually(lambda: desk.healths[-1].calibration_version == 2)


async def test_after_a_crash_the_take_finds_its_dancer_without_a_sign(desk, sign_films, tmp_path, monkeypatch):
    deal_first(monkeypatch.setattr, studio.CLASS_SIGN)
    monkeypatch.setattr(reel, "REFIND_S", 300)
    hands_down = studio.film(tmp_path / "films", 0.75 * studio.hands_down(-0.93, 2), studio.hands_down(0.8, 2))
    await start(desk, filmed(sign_films))
    await use(desk, 1)
    take_id = await desk.record(screen_id := new_id())
    await eventually((desk.folder / "spool" / take_id / "likeness").exists, 200)
    await use(desk, 2)
    await desk.crash()
    crashed_s = shared_now_s()
    await start(desk, filmed(hands_down))
    await eventually(lambda: sum(pose.time_s > crashed_s for pose in desk.poses[screen_id]) > 30, 200)
    assert (await desk.health()).calibration_version == 1
    times_s, joints_m = joined(await desk.finish(take_id))
    assert np.nanmax(joints_m[times_s > crashed_s, 23:25, 0]) < -0.3


async def test_a_walk_arrives_with_its_lenses_and_its_own_screens_head(desk, walk_films, monkeypatch):
    monkeypatch.setattr(walk, "LONGEST_S", 3.5)
    lenses = {camera.name: camera.lens for camera in studio.RIG.cameras}
    await start(desk, filmed(walk_films, lenses))
    calibration_id, walker, sent_s = new_id(), new_id(), shared_now_s()
    for _ in range(2):
        assert not (await desk.command(calibrate={"calibration_id": calibration_id, "screen_id": walker})).refusal
    for screen_id, y_m in ((walker, 1.5), (new_id(), 1.2)):
        samples = HeadSamples(screen_id=screen_id, samples=[{"time_s": sent_s + y_m, "y_m": y_m}])
        await desk.stack.link.tell(desk.rig.head, samples.SerializeToString())
    assert "being calibrated" in await refusal_of_take(desk)
    assert "already" in (await desk.command(calibrate={"calibration_id": new_id()})).refusal
    made = await desk.walk(calibration_id)
    assert (made.refusal, made.lenses) == ("", lenses_json(lenses))
    [head] = made.head
    assert (head.y_m, head.time_s + SHARED_AHEAD_S - sent_s) == pytest.approx((1.5, 1.5), abs=0.02)
    assert [track.camera for track in made.tracks] == ["door", "window"]
    assert all(pose_track_of(track).times_s[-1] > head.time_s for track in made.tracks)
    assert any(health.guidance for health in desk.healths)
    await eventually(lambda: last_notice(desk, walker) == "" and any(notice.text for notice in desk.notices[walker]))
    await eventually(lambda: not files_holding(desk.folder, calibration_id))


async def test_a_walk_that_is_cut_short_says_so_and_one_that_is_forgotten_leaves_nothing(desk):
    def floor():
        return CameraFloor([ScriptedCamera("door"), ScriptedCamera("window")])

    await start(desk, floor())
    forgotten, interrupted = new_id(), new_id()
    await desk.command(calibrate={"calibration_id": forgotten})
    await desk.command(forget={"id": forgotten})
    assert not (desk.folder / "spool" / forgotten).exists()
    assert not (await desk.command(calibrate={"calibration_id": interrupted})).refusal
    await desk.crash()
    await desk.start(floor())
    assert "restarted during the walk" in (await desk.walk(interrupted)).refusal


async def test_cameras_are_previewed_and_their_faults_and_misfits_refused(desk):
    covered = ScriptedCamera("cam1", lambda: repeating(np.zeros((180, 320, 3), np.uint8)))
    await desk.start(floor := CameraFloor([ScriptedCamera("cam0"), covered]))
    await eventually(lambda: ["covered" in camera.fault for camera in floor.health().cameras] == [False, True])
    assert "this rig has cam0, cam1" in await use(desk, 1)
    assert "another shape" in await use(desk, 1, make_rig(width_px=480, height_px=360))
    assert not await use(desk, 1, Rig(make_rig().cameras[::-1]))
    assert "covered" in await refusal_of_take(desk)
    assert "covered" in (await desk.command(calibrate={"calibration_id": new_id()})).refusal
    names = "cam0", "cam1", "attic"
    good, dark, unknown = await asyncio.gather(*(desk.command(preview={"camera": name}) for name in names))
    assert cv2.imdecode(np.frombuffer(good.jpeg, np.uint8), cv2.IMREAD_COLOR).shape == (180, 320, 3)
    assert ("covered" in dark.refusal, "cam0, cam1" in unknown.refusal) == (True, True)
    await desk.stop()
    assert not files_holding(desk.folder, good.jpeg[:200])
