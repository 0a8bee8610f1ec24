import errno
import shutil
from itertools import islice
from types import SimpleNamespace

import av
import numpy as np
import pytest
from av.container import Flags
from hypothesis import given
from hypothesis import strategies as st

from eightcount.errors import BadInputError
from eightcount.film import write_film
from eightcount_edge.cameras import devices
from eightcount_edge.cameras.devices import list_devices
from eightcount_edge.cameras.source import CaptureClock
from eightcount_edge.cameras.stream import live_frames
from eightcount_edge.cameras.usb import UsbCamera
from tests.edge.stand_ins import room, with_noise


@pytest.fixture
def clip(tmp_path):
    write_film(tmp_path / "clip.mp4", (with_noise(room(), seed) for seed in range(5)), 30)
    return str(tmp_path / "clip.mp4")


@pytest.fixture
def driver(monkeypatch, clip):
    """Stands in for the device: fails with each of `errors` in turn, then plays a clip."""
    state, real_open = SimpleNamespace(errors=[], calls=[], containers=[]), av.open

    def fake_open(address, format, container_options, timeout):
        state.calls.append((format, address, container_options))
        if state.errors:
            av.error.err_check(-state.errors.pop(0))
        state.containers.append(real_open(clip, container_options=container_options))
        return state.containers[-1]

    monkeypatch.setattr(av, "open", fake_open)
    return state


def nodes_by_name():
    return {device.name: device.address.rpartition("/")[2] for device in list_devices()}


def test_a_camera_with_a_serial_number_keeps_its_name_in_any_port_and_order(plug_in):
    plug_in(0, "HD Webcam", port=1, serial="_A1")
    plug_in(2, "HD Webcam", port=2, serial="_B2")
    before = nodes_by_name()
    shutil.rmtree(devices.LINUX_ROOT)
    plug_in(2, "HD Webcam", port=3, serial="_A1")
    plug_in(0, "HD Webcam", port=1, serial="_B2")
    assert sorted(before.values()) == ["video0", "video2"]
    assert nodes_by_name() == {name: {"video0": "video2", "video2": "video0"}[node] for name, node in before.items()}


def test_twins_without_serial_numbers_go_by_their_ports_even_when_one_is_unplugged(plug_in):
    plug_in(0, "USB Camera", port=1)
    plug_in(2, "USB Camera", port=2)
    first, second = sorted(nodes_by_name(), key=nodes_by_name().get)
    shutil.rmtree(devices.LINUX_ROOT)
    plug_in(0, "USB Camera", port=2)
    (left,) = list_devices()
    assert second in left.names
    with pytest.raises(BadInputError, match="not plugged in"):
        next(UsbCamera(first).frames())


@pytest.mark.parametrize(
    ("code", "words"),
    [
        (errno.ENOSPC, "no bandwidth left.*hub.*--size"),
        (errno.EBUSY, "another program"),
        (errno.EACCES, "`video` group"),
        (errno.ENODEV, "not plugged in"),
        (errno.EPROTO, "Protocol error"),
    ],
)
def test_each_error_of_the_driver_is_named_with_its_remedy(plug_in, driver, code, words):
    plug_in(0, "HD Webcam", port=1)
    driver.errors = [code]
    with pytest.raises(BadInputError, match=f"^hd-webcam-.*{words}"):
        next(UsbCamera(list_devices()[0].name).frames())


def test_a_camera_without_mjpeg_is_opened_uncompressed_and_never_to_block(plug_in, driver):
    plug_in(0, "HD Webcam", port=1)
    driver.errors = [errno.EINVAL]
    frames = UsbCamera(list_devices()[0].name).frames()
    assert next(frames).size_px == (320, 180)
    assert [options.get("input_format") for _, _, options in driver.calls] == ["mjpeg", None]
    assert driver.containers[0].flags & Flags.non_block.value
    with pytest.raises(BadInputError, match="not plugged in"):
        list(frames)


def test_on_windows_twins_are_opened_by_device_path_and_microphones_are_left_out(monkeypatch, driver):
    paths = [rf"@device_pnp_\\?\usb#vid_046d&pid_0825&mi_00#{port}#{{65e8773d}}\global" for port in ("6&1a", "6&2b")]
    found = [av.DeviceInfo(path, "Webcam C270", False, ["video"]) for path in paths]
    found.append(av.DeviceInfo("@device_cm_wave", "Microphone", False, ["audio"]))
    monkeypatch.setattr(av, "enumerate_input_devices", {"dshow": found}.get)
    monkeypatch.setattr("sys.platform", "win32")
    for device in list_devices():
        next(UsbCamera(device.name).frames())
    assert sorted(call[:2] for call in driver.calls) == [("dshow", f"video={path}") for path in paths]


@pytest.mark.usefixtures("impatient")
def test_a_polled_device_survives_waits_and_corrupt_pictures_and_then_times_out(clip):
    with av.open(clip) as container:
        waiting = [each for packet in islice(container.demux(), 5) for each in (None, av.Packet(), packet)]

        def demux(_):
            while waiting and (packet := waiting.pop(0)) is not None:
                yield packet
            av.error.err_check(-errno.EAGAIN)

        frames = live_frames(SimpleNamespace(streams=container.streams, demux=demux))
        assert len(list(islice(frames, 5))) == 5
        with pytest.raises(TimeoutError):
            next(frames)


@given(st.lists(st.floats(0, 0.2), min_size=1, max_size=100), st.floats(-1e6, 1e6))
def test_delays_in_delivery_do_not_move_capture_times(jitters_s, camera_epoch_s):
    clock, true_s = CaptureClock(), 500 + np.arange(len(jitters_s) + 1) / 30
    times_s = [
        clock.capture_time_s(time_s + camera_epoch_s, time_s + 0.04 + jitter_s)
        for time_s, jitter_s in zip(true_s, [0, *jitters_s], strict=True)
    ]
    assert times_s == pytest.approx(true_s + 0.04, abs=1e-6)


def test_a_camera_clock_that_drifts_or_restarts_is_followed():
    clock = CaptureClock()
    for time_s in np.arange(0, 600, 1 / 30):
        assert abs(clock.capture_time_s(time_s % 400 * 0.999, time_s) - time_s) < 0.006
