"""A simulated rig on real NATS, through outages, crashes and damage."""

import asyncio
import errno
import shutil
import time
from types import SimpleNamespace

import numpy as np
import pytest

from eightcount.demo.routine import teacher_motion
from eightcount.motion.motion import Motion
from eightcount_api.conversions import unpack_joints
from eightcount_api.ids import new_id
from eightcount_api.v1.bus_pb2 import Chunk
from eightcount_edge.hosted import clock, spool, takes
from eightcount_edge.hosted.simulated import LEAD_IN_S, SimulatedFloor, looped_routine
from tests.edge.desk import SHARED_AHEAD_S, joined, shared_now_s
from tests.services.stack import eventually, files_holding

BEGAN_S = time.monotonic()


def timekeeper(ahead_s=0.0):
    """A floor whose clock is this far off, and whose dancers stand at x = the true time, in units of 10 s."""

    def dancer(_, times_s):
        return Motion.from_joints(times_s, np.tile((times_s - ahead_s - BEGAN_S)[:, None, None] / 10, (1, 33, 3)))

    return SimulatedFloor(dancer, lambda: time.monotonic() + ahead_s)


def clock_error_s(times_s, joints_m):
    return np.abs(times_s - SHARED_AHEAD_S - BEGAN_S - 10 * joints_m[:, 0, 0]).max()


def waiting(desk, take_id):
    return sorted((desk.folder / "spool" / take_id).glob("*.chunk"))


async def test_under_jittery_delay_poses_and_chunks_are_on_the_shared_clock(desk):
    desk.jitter()
    await desk.start(timekeeper(ahead_s=7.3))
    screen_id, before_s = new_id(), shared_now_s()
    take_id = await desk.record(screen_id)
    after_s = shared_now_s()
    await desk.chunks(take_id, 6)
    stopping_s = shared_now_s()
    times_s, joints_m = joined(await desk.finish(take_id))
    assert clock_error_s(times_s, joints_m) < 0.01
    assert np.diff(times_s) == pytest.approx(1 / 30, abs=1e-4)
    assert before_s - 0.01 < times_s[0] < after_s + 0.045
    assert times_s[-1] > stopping_s - 0.045
    pose = desk.poses[screen_id][-1]
    assert clock_error_s(pose.time_s, unpack_joints(pose.joints, 1)[0]) < 0.012
    await eventually(lambda: not files_holding(desk.folder, take_id))


async def test_a_rig_publishes_only_while_it_is_watched(desk):
    await desk.start(SimulatedFloor())
    assert (await desk.health()).simulated
    assert not desk.poses
    screen_id, teacher_id = new_id(), new_id()
    watching = (
        desk.keep_watching(screen_id),
        desk.keep_watching(new_id()),
        desk.keep_watching(teacher_id, everyone=True),
    )
    await eventually(lambda: len({pose.body for pose in desk.poses[teacher_id]}) == 2 and desk.poses[screen_id])
    for task in watching:
        task.cancel()
    await asyncio.sleep(2.5)
    await desk.health()
    desk.poses.clear()
    await desk.health()
    assert not desk.poses


async def test_screens_record_at_once_and_repeated_commands_change_nothing(desk):
    await desk.start(SimulatedFloor())
    first, second = await asyncio.gather(desk.record(), desk.record())
    again = {"record": {"take_id": first, "screen_id": new_id()}}
    await asyncio.gather(desk.command(**again), desk.command(**again))
    chunks = await desk.finish(first)
    assert not (await desk.command(**again)).refusal
    assert (await desk.health()).recording_take_ids == [second]
    assert await desk.finish(first) == chunks
    await desk.chunks(second, len(chunks) + 2)
    await desk.finish(second)


async def test_the_default_dancer_starts_the_routine_after_the_lead_in(desk):
    await desk.start(floor := SimulatedFloor())
    take_id = await desk.record(screen_id := new_id())
    music_began_s = floor.take_started_s[screen_id] + LEAD_IN_S + SHARED_AHEAD_S
    await desk.chunks(take_id, 14)
    times_s, joints_m = joined(await desk.finish(take_id))
    assert joints_m == pytest.approx(looped_routine(times_s - music_began_s, times_s).joints_m, abs=0.05)
    live_m = unpack_joints((pose := desk.poses[screen_id][-1]).joints, 1)[0]
    assert live_m[0] == pytest.approx(joints_m[np.abs(times_s - pose.time_s).argmin()], abs=0.05)
    teacher = teacher_motion()
    missed_m = np.linalg.norm(looped_routine(teacher.times_s, teacher.times_s).joints_m - teacher.joints_m, axis=-1)
    assert 0.01 < missed_m.mean() < 0.08


async def test_a_take_goes_on_through_an_outage_and_no_stale_pose_follows_it(desk):
    await desk.start(timekeeper())
    take_id = await desk.record(screen_id := new_id())
    await desk.chunks(take_id)
    desk.stack.nats.kill()
    await eventually(lambda: len(waiting(desk, take_id)) > 3)
    desk.poses.clear()
    back_s = shared_now_s()
    desk.stack.nats.start()
    await eventually(lambda: desk.poses[screen_id])
    assert desk.poses[screen_id][0].time_s > back_s - 0.2
    times_s, _ = joined(await desk.finish(take_id))
    assert np.diff(times_s) == pytest.approx(1 / 30, abs=1e-4)


@pytest.mark.parametrize(("ahead_s", "clocks"), [(0, 1), (-500, 2)], ids=["restart", "reboot"])
async def test_a_crash_in_an_outage_loses_nothing_spooled_and_times_are_corrected(desk, ahead_s, clocks):
    await desk.start(timekeeper())
    take_id = await desk.record()
    await desk.chunks(take_id, 2)
    desk.stack.nats.kill()
    await eventually(lambda: len(waiting(desk, take_id)) > 1)
    await desk.crash()
    spooled = len(waiting(desk, take_id))
    desk.launch(timekeeper(ahead_s))
    await eventually(lambda: len(waiting(desk, take_id)) > spooled + 1)
    desk.stack.nats.start()
    assert (await desk.health()).recording_take_ids == [take_id]
    chunks = await desk.finish(take_id)
    assert len({chunk.clock_id for chunk in chunks}) == clocks
    assert all(chunk.times_s for chunk in chunks[:-1])
    assert clock_error_s(*joined(chunks)) < 0.01


async def test_round_trips_made_after_a_chunk_outlast_a_reboot(desk):
    await desk.start(timekeeper())
    take_id = await desk.record()
    await desk.crash()
    await desk.remove_stream()
    desk.tells_time = False
    desk.launch(timekeeper(-500))
    await eventually(lambda: len(waiting(desk, take_id)) > 1)
    await desk.command(stop={"take_id": take_id})
    desk.tells_time = True
    await eventually(lambda: (desk.folder / "clocks.json").read_text().count("sent_s") > 1.5 * clock.BURST)
    await desk.crash()
    await desk.add_stream()
    await desk.start(timekeeper(900))
    assert clock_error_s(*joined(await desk.whole(take_id))) < 0.01


async def test_a_clean_stop_sends_what_was_danced_and_the_next_run_ends_the_take(desk):
    await desk.start(timekeeper())
    take_id = await desk.record()
    await desk.chunks(take_id)
    stopping_s = shared_now_s()
    await desk.stop()
    await desk.start(timekeeper())
    times_s, _ = joined(await desk.finish(take_id))
    assert np.abs(times_s - stopping_s).min() < 0.04


@pytest.mark.parametrize("crashes", [False, True])
async def test_a_take_that_nobody_stops_ends_at_the_limit(desk, monkeypatch, crashes):
    monkeypatch.setattr(takes, "MAX_DURATION_S", 1.5)
    await desk.start(timekeeper())
    take_id = await desk.record()
    if crashes:
        await desk.chunks(take_id)
        await desk.crash()
        await asyncio.sleep(1.5)
        await desk.start(timekeeper())
    times_s, _ = joined(await desk.whole(take_id))
    assert crashes or len(times_s) in (45, 46)
    assert not (await desk.health()).recording_take_ids


async def test_a_take_that_a_newer_release_opened_is_left_as_it_is(desk):
    await desk.start(SimulatedFloor())
    await desk.remove_stream()
    folder = desk.folder / "spool" / await desk.record()
    await eventually(lambda: waiting(desk, folder.name))
    await desk.crash()
    await desk.add_stream()
    (folder / "opened.json").write_text('{"version": 2}')
    before = {path: path.read_bytes() for path in folder.iterdir()}
    await desk.start(SimulatedFloor())
    assert await desk.finish(await desk.record())
    assert "newer Eightcount" in (await desk.health()).alerts[0]
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


async def test_damaged_files_become_gaps_and_a_newer_format_holds_up_only_its_own_take(desk):
    await desk.start(timekeeper())
    await desk.remove_stream()
    damaged, newer = await desk.record(), await desk.record()
    await eventually(lambda: len(waiting(desk, damaged)) > 3 and waiting(desk, newer))
    await desk.crash()
    first, second, *_ = waiting(desk, damaged)
    first.write_bytes(b"")
    second.write_bytes(second.read_bytes()[:500] + b"rot!" + second.read_bytes()[504:])
    (desk.folder / "spool" / damaged / "opened.json").write_text("{")
    (desk.folder / "spool" / "notes.txt").write_text("not ours")
    waiting(desk, newer)[0].write_bytes(b"eightcount spool 2\n")
    await desk.add_stream()
    await desk.start(timekeeper())
    assert [bool(chunk.times_s) for chunk in (await desk.whole(damaged))[:4]] == [False, False, True, True]
    assert "newer Eightcount" in (await desk.health()).alerts[0]
    assert waiting(desk, newer)[0].name == "0000.chunk"


async def test_forgetting_leaves_nothing_of_a_take_and_the_others_as_they_were(desk):
    await desk.start(timekeeper())
    await desk.remove_stream()
    forgotten, kept = await desk.record(), await desk.record()
    await eventually(lambda: waiting(desk, forgotten))
    for _ in range(2):
        assert not (await desk.command(forget={"id": forgotten})).refusal
        assert not files_holding(desk.folder / "spool" / forgotten, forgotten)
        await desk.command(record={"take_id": forgotten, "screen_id": new_id()})
    await desk.add_stream()
    await desk.finish(kept)
    assert not await desk.stored(Chunk, desk.rig.chunk(forgotten))
    await desk.stop()
    assert not files_holding(desk.folder, forgotten)


async def test_a_disk_that_fills_refuses_new_takes_and_delays_a_running_one(desk, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    await desk.start(timekeeper())
    take_id = await desk.record()
    with monkeypatch.context() as patch:
        patch.setattr(spool, "replace_file", full)
        patch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
        assert "full" in (await desk.command(record={"take_id": new_id(), "screen_id": new_id()})).refusal
        await eventually(lambda: any("No space left" in "".join(health.alerts) for health in desk.healths))
    times_s, _ = joined(await desk.finish(take_id))
    assert np.diff(times_s) == pytest.approx(1 / 30, abs=1e-4)


async def test_what_cannot_be_done_is_refused_with_its_cause(desk):
    desk.tells_time = False
    desk.launch(SimulatedFloor())
    for command, cause in [
        ({"record": {"take_id": new_id(), "screen_id": new_id()}}, "clock"),
        ({"record": {"take_id": "../..", "screen_id": new_id()}}, "not an id"),
        ({"forget": {"id": "../.."}}, "lacks an id"),
        ({"forget": {}}, "lacks an id"),
        ({"preview": {"camera": "door"}}, "simulated"),
        ({"use_cameras": {"calibration_version": 1, "cameras": "{"}}, "not JSON"),
        ({}, "does not know"),
    ]:
        assert cause in (await desk.command(**command)).refusal
