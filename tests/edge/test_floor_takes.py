"""A rig's take of everyone on its floor."""

import gc
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.capture import couple_identities
from eightcount.capture.live import LiveCapture
from eightcount.motion.motion import Motion
from eightcount.rig.folder import open_folder
from eightcount.vision.decode import open_video
from eightcount_api.conversions import motion_of
from eightcount_api.ids import new_id
from eightcount_edge.hosted import reel
from eightcount_edge.hosted.reel import FloorReel
from eightcount_edge.hosted.simulated import SimulatedFloor
from tests.edge import studio
from tests.edge.test_camera_floor import filmed, start, use
from tests.services.stack import eventually, files_holding


class Recorded:
    """A folder's videos through the live loop into a reel, frame by frame, however long that takes."""

    def __init__(self, folder):
        self._source, self._pieces = open_folder(folder), defaultdict(list)
        self.reel, self.time_s = FloorReel(self._source.rig, 0.0, print), 0.0

    async def capture(self, seconds):
        """From the videos' start, with a capture of its own."""
        rig, start_s = self._source.rig, self.time_s
        with ExitStack() as exits:
            capture = exits.enter_context(LiveCapture(rig))
            capture.floor_witnesses = [self.reel.add]
            videos = [exits.enter_context(open_video(path)).frames() for path in self._source.videos]
            for number, frames in enumerate(zip(*videos, strict=False), 1):
                if frames[0].time_s > seconds:
                    break
                frames = [replace(frame, time_s=start_s + frame.time_s) for frame in frames]
                capture.step(dict(zip(rig.names, frames, strict=True)))
                self.time_s = frames[0].time_s
                if number % 15 == 0:
                    self.reel.note(capture.in_view())
                if number % 120 == 0:
                    await self.cut(self.time_s - self.reel.margin_s)
        await self.cut(self.time_s)

    async def cut(self, until_s):
        for track, piece in (await self.reel.cut(until_s)).items():
            self._pieces[track].append(piece)

    def tracks(self):
        columns = ("times_s", "joints_m", "confidence")
        return [
            Motion(*(np.concatenate([getattr(piece, name) for piece in pieces]) for name in columns))
            for pieces in self._pieces.values()
        ]


async def test_people_keep_their_tracks_through_a_restart_and_are_let_go_when_they_leave(tmp_path, monkeypatch):
    monkeypatch.setattr(reel, "REFIND_S", 300)
    recorded = Recorded(studio.film(tmp_path, studio.hands_down(-0.7, 2.6), studio.hands_down(0.8, 2.6)))
    await recorded.capture(1.1)
    recorded.time_s, noted = 5.0, recorded.reel.likeness
    recorded.reel = FloorReel(studio.RIG, recorded.time_s, print)
    recorded.reel.seek(noted)
    await recorded.capture(2.6)
    tracks = sorted(recorded.tracks(), key=lambda track: np.nanmean(track.joints_m[..., 0]))
    assert len(tracks) == 2
    for track, x_m in zip(tracks, (-0.7, 0.8), strict=True):
        assert np.nanmax(abs(track.joints_m[:, 23:25, 0].mean(axis=1) - x_m)) < 0.15
        assert [track.between(*span_s).seen.any() for span_s in ((0, 1.1), (1.5, 4.9), (6, 8))] == [True, False, True]
    await recorded.reel.cut(10)
    assert not await recorded.reel.cut(13)
    gc.collect()
    assert not recorded.reel._trails
    assert not recorded.reel._tracks


async def test_the_rendered_couple_stay_themselves(data):
    folder = data / "video" / "rendered" / "couple"
    recorded = Recorded(folder)
    await recorded.capture(60)
    figures = couple_identities(recorded.tracks(), folder)
    assert sorted(each.person for each in figures) == [0, 1]
    assert all(each.frames_seen >= 0.7 and each.follows_other <= 0.02 and each.ends_as_self for each in figures)


async def test_real_cameras_record_everyone_though_nobody_has_made_a_sign(desk, class_films):
    await start(desk, filmed(class_films))
    command = {"take_id": new_id(), "screen_id": new_id()}
    assert "not calibrated" in (await desk.command(record_floor=command)).refusal
    await use(desk, 1)
    assert (await desk.command(record_floor=command)).calibration_version == 1

    async def sides():
        chunks = [chunk for chunk in await desk.chunks(command["take_id"]) if chunk.times_s]
        return {(chunk.track, np.nanmean(motion_of(chunk).joints_m[..., 0]) > 0) for chunk in chunks}

    async def both_are_recorded():
        return len({is_right for _, is_right in await sides()}) == 2

    await eventually(both_are_recorded, 200)
    await desk.finish(command["take_id"])
    assert len({track for track, _ in await sides()}) == len(await sides())
    assert not desk.notices[command["screen_id"]]


async def test_a_floor_take_outlasts_an_outage_and_a_crash_and_leaves_nothing_on_the_rig(desk):
    await desk.start(SimulatedFloor())
    take_id, teacher = new_id(), new_id()
    desk.keep_watching(teacher, everyone=True)
    await eventually(lambda: len({pose.body for pose in desk.poses[teacher]}) == 4)
    await desk.remove_stream()
    assert not (await desk.command(record_floor={"take_id": take_id, "screen_id": teacher})).refusal
    desk.poses.clear()
    await eventually(lambda: desk.agent.health().spooled_chunks > 4)
    await desk.crash()
    assert len({pose.body for pose in desk.poses[teacher]}) == 4
    await desk.add_stream()
    await desk.start(SimulatedFloor())
    await desk.chunks(take_id, 12)
    places_m = defaultdict(list)
    for chunk in await desk.finish(take_id):
        places_m[chunk.track] += list(motion_of(chunk).joints_m[:, 23:25, 0].mean(axis=1))
    found_m = sorted((min(each), max(each)) for each in places_m.values() if each)
    assert found_m == [pytest.approx((x_m, x_m), abs=0.3) for x_m in (-1.8, -0.6, 0.6, 1.8)]
    await eventually(lambda: not files_holding(desk.folder, take_id))
