import threading
import time

import numpy as np
import pytest

from eightcount.errors import BadInputError
from eightcount.vision.decode import open_video
from eightcount_edge.cameras import feed
from eightcount_edge.cameras.bank import CameraBank
from eightcount_edge.cameras.picture import shows_nothing
from tests.edge.stand_ins import ScriptedCamera, filming, frame_of, repeating, room, take_until, with_noise

pytestmark = pytest.mark.usefixtures("impatient")


@pytest.fixture
def hang():
    """A script that never returns while the test runs."""
    over = threading.Event()

    def hang():
        yield from filming(frames=3)
        over.wait()

    yield hang
    over.set()


def count(taken, camera):
    return sum(camera in frames for frames in taken)


def test_a_slow_reader_gets_the_newest_frame_and_drops_are_counted():
    made = []

    def script():
        for frame in filming(frames=10):
            made.append(frame)
            yield frame

    with CameraBank([ScriptedCamera("door", script)]) as bank:
        while bank.statuses()[0].dropped < 9:
            time.sleep(0.01)
        assert bank.next_frames() == {"door": made[-1]}
        assert bank.next_frames() == {}
        assert bank.statuses()[0].dropped == 9


def test_a_frozen_camera_is_named_and_reopened_and_its_repeats_are_withheld():
    thaw = threading.Event()
    frozen = ScriptedCamera("door", lambda: filming() if thaw.is_set() else repeating(room()))
    with CameraBank([frozen, ScriptedCamera("window")]) as bank:
        taken = take_until(bank, lambda door, _: door.reopened >= 2)
        assert str(bank.statuses()[0].fault).startswith("door: its picture is frozen")
        assert count(taken, "door") == 1
        assert count(taken, "window") > 5
        thaw.set()
        take_until(bank, lambda door, _: door.fault is None and door.fps > 0)


def test_an_unplugged_camera_is_retried_until_it_is_back_while_the_other_goes_on():
    def unplugged():
        raise BadInputError("door", "it is not plugged in", "Check its cable")

    door = ScriptedCamera("door", unplugged, unplugged, unplugged, unplugged, filming)
    with CameraBank([door, ScriptedCamera("window")]) as bank:
        take_until(bank, lambda door, _: door.fault)
        taken = take_until(bank, lambda door, _: door.fault is None)
        assert count(taken, "window") > 0
        assert [status.reopened for status in bank.statuses()] == [4, 0]


def test_a_blocked_camera_is_left_behind_and_opened_again(hang):
    with CameraBank([ScriptedCamera("door", hang, filming), ScriptedCamera("window")]) as bank:
        taken = take_until(bank, lambda door, _: door.fault)
        assert count(taken, "window") > count(taken, "door")
        take_until(bank, lambda door, _: door.fault is None and door.reopened == 1)


def test_a_camera_that_always_blocks_costs_few_threads_and_shutdown_still_finishes(hang, monkeypatch):
    monkeypatch.setattr(feed, "MAX_STUCK_READERS", 1)
    door = ScriptedCamera("door", hang)
    with CameraBank([door]) as bank:
        take_until(bank, lambda door: door.reopened == 1 and not door.fault)
        take_until(bank, lambda door: door.fault)
        for _ in range(3):
            bank.next_frames()
        assert "stopped answering" in bank.statuses()[0].fault.cause
    assert door.openings == 2


@pytest.mark.parametrize("script", [filming, repeating])
def test_a_covered_lens_is_called_that_and_not_frozen(script):
    with CameraBank([ScriptedCamera("door", lambda: script(np.zeros_like(room())))]) as bank:
        take_until(bank, lambda door: door.fault)
        for _ in range(12):
            bank.next_frames()
        (door,) = bank.statuses()
    assert "lens is covered" in door.fault.cause
    assert door.reopened == 0


def test_a_finger_shows_nothing_but_a_dim_room_does_not():
    rows, columns = np.mgrid[:180, :320]
    glow = np.exp(-((rows - 60) ** 2 + (columns - 100) ** 2) / 120**2)[..., None] * (220, 60, 30)
    assert shows_nothing(frame_of(with_noise(glow, 0, levels=6)).thumbnail())
    assert not shows_nothing(frame_of(with_noise(room() * 0.25, 0)).thumbnail())


def test_no_real_room_is_taken_for_a_covered_lens(data):
    paths = [path for path in sorted((data / "video").rglob("*.mp4")) if "awkward" not in path.parts]
    assert paths
    for path in paths:
        with open_video(path) as video:
            frame = next(video.frames_from(video.media.duration_s / 2))
        assert not shows_nothing(frame.thumbnail()), path


def test_a_frame_whose_time_does_not_advance_is_dropped_and_counted():
    def script():
        first, second, third = filming(frames=3)
        yield from (second, first, third)

    with CameraBank([ScriptedCamera("door", script)]) as bank:
        times_s = [frames["door"].time_s for frames in take_until(bank, lambda _: bank.ended) if frames]
        assert times_s == sorted(times_s)
        assert len(times_s) + bank.statuses()[0].dropped == 3
        assert len(times_s) < 3


def test_a_webcam_that_starts_black_is_given_time():
    def warming_up():
        yield from filming(np.zeros_like(room()), frames=10)
        yield from filming()

    with CameraBank([ScriptedCamera("door", warming_up)]) as bank:
        assert bank.wait_until_open()[0].fault is None
