from fractions import Fraction

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eightcount.errors import BadInputError
from eightcount.vision.decode import FrameClock, open_video
from eightcount.vision.frame import Frame
from tests.vision.films import quarter_colours, quarters, write_video


def frames_of(path):
    with open_video(path) as video:
        return list(video.frames())


def times_of(path):
    return np.array([frame.time_s for frame in frames_of(path)])


def assert_shows(frame, picture):
    assert frame.size_px == picture.shape[1::-1]
    assert np.abs(quarter_colours(frame.rgb()) - quarter_colours(picture)).max() <= 5


def moving(count):
    return [np.roll(quarters(), shift, axis=1) for shift in range(count)]


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_a_display_matrix_turns_and_mirrors_the_picture(tmp_path, turns, mirrored):
    path = write_video(
        tmp_path / "take.mov",
        [quarters()] * 3,
        prepare=lambda stream: stream.set_display_rotation(90 * turns, hflip=mirrored),
    )
    shown = np.rot90(quarters(), turns)
    assert_shows(frames_of(path)[-1], shown[:, ::-1] if mirrored else shown)


def tagged(colour_space, colour_range):
    def prepare(stream):
        stream.codec_context.colorspace, stream.codec_context.color_range = colour_space, colour_range

    return {
        "prepare": prepare,
        "dst_colorspace": {1: "itu709", 6: "itu601", 9: "bt2020"}[colour_space],
        "dst_color_range": colour_range,
    }


HEVC_10_BIT = {
    "codec": "libx265",
    "pixels": "yuv420p10le",
    "options": {"x265-params": "log-level=none:pools=none:crf=10"},
}


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("601.mp4", tagged(6, 1)),
        ("709.mp4", tagged(1, 1)),
        ("709-full.mp4", tagged(1, 2)),
        ("444.mp4", {"pixels": "yuv444p"}),
        ("10-bit.mov", HEVC_10_BIT | tagged(9, 1)),
        ("10-bit-full.mov", HEVC_10_BIT | tagged(1, 2)),
        ("webcam.avi", {"codec": "mjpeg", "pixels": "yuvj422p", "dst_color_range": 2}),
        ("browser.webm", {"codec": "libvpx-vp9"} | tagged(1, 2)),
        ("screen.mov", {"codec": "png", "pixels": "rgb24"}),
    ],
)
def test_colours_come_out_as_they_went_in(tmp_path, name, settings):
    assert_shows(frames_of(write_video(tmp_path / name, [quarters()] * 3, **settings))[0], quarters())


@pytest.mark.parametrize("pixels", ["yuyv422", "nv12", "bgra", "yuv420p"])
def test_a_live_cameras_picture_makes_a_frame(pixels):
    picture = av.VideoFrame.from_ndarray(quarters(), "rgb24").reformat(format=pixels)
    assert_shows(Frame(picture, 12.5), quarters())


def test_an_odd_size_is_kept(tmp_path):
    assert_shows(
        frames_of(write_video(tmp_path / "odd.webm", [quarters(65, 47)] * 3, codec="libvpx-vp9"))[0], quarters(65, 47)
    )


@pytest.mark.parametrize("turns", [0, 1])
def test_wide_pixels_are_made_square(tmp_path, turns):
    def prepare(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(3, 2)
        stream.set_display_rotation(90 * turns)

    path = write_video(tmp_path / "camcorder.mp4", [quarters()] * 3, prepare=prepare)
    assert_shows(frames_of(path)[0], np.rot90(quarters(96, 48), turns))


def test_a_change_of_size_and_a_restarted_clock_leave_one_size_and_one_clock(tmp_path):
    halves = [write_video(tmp_path / f"{width}.ts", [quarters(width, width * 3 // 4)] * 30) for width in (64, 128)]
    (tmp_path / "joined.ts").write_bytes(b"".join(half.read_bytes() for half in halves))
    frames = frames_of(tmp_path / "joined.ts")
    assert [frame.time_s for frame in frames] == pytest.approx(np.arange(60) / 30, abs=1e-3)
    assert frames[-1].picture.width == 128
    assert_shows(frames[-1], quarters())


def test_uneven_timestamps_are_kept(tmp_path):
    times_ms = [0, 33, 66, 150, 167, 184, 500, 533]
    assert times_of(write_video(tmp_path / "take.mp4", moving(8), times_ms=times_ms)) * 1000 == pytest.approx(times_ms)


@pytest.mark.parametrize(
    ("name", "codec"), [("a.avi", "libx264"), ("b.avi", "mpeg4"), ("c.mkv", "libx264"), ("d.ts", "libx264")]
)
def test_frames_stored_out_of_order_come_evenly_spaced(tmp_path, name, codec):
    times_s = times_of(write_video(tmp_path / name, moving(20), codec=codec, fps=25, options={"bf": "2"}))
    assert times_s - times_s[0] == pytest.approx(np.arange(20) / 25, abs=1e-3)
    assert 0 <= times_s[0] < 0.1


@given(st.lists(st.none() | st.floats(0, 2) | st.sampled_from([0.0, 0.5]), min_size=2))
def test_times_increase_whatever_the_stamps(stamps_s):
    clock = FrameClock(1 / 30)
    assert (np.diff([clock.tick(stamp_s) for stamp_s in stamps_s]) > 0).all()


def test_a_repeated_stamp_does_not_delay_the_frames_after_it():
    clock = FrameClock(0.04)
    assert [clock.tick(stamp_s) for stamp_s in (0, 0.04, 0.04, 0.12, 0.1, 0.2)] == pytest.approx(
        [0, 0.04, 0.06, 0.12, 0.14, 0.2]
    )


@pytest.mark.parametrize(
    ("name", "mux"), [("take.mp4", {"movflags": "faststart"}), ("take.mkv", None), ("take.avi", None)]
)
def test_a_file_cut_short_gives_the_frames_it_has(tmp_path, name, mux):
    noise = np.random.default_rng(0).integers(0, 255, (40, 96, 128, 3), np.uint8)
    path = write_video(tmp_path / name, noise, mux=mux)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert 10 < len(frames_of(path)) < 30


def test_frames_after_a_seek_carry_the_times_they_have_without_one(tmp_path):
    path = write_video(tmp_path / "take.mp4", moving(60), options={"g": "20", "sc_threshold": "0"})
    with open_video(path) as video:
        assert [frame.time_s for frame in video.frames_from(1.0)] == times_of(path)[20:].tolist()


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("photo.png", {"codec": "png", "pixels": "rgb24"}),
        ("photo.gif", {"codec": "gif", "pixels": "rgb8"}),
        ("photo.mp4", {}),
    ],
)
def test_a_still_picture_is_not_a_video(tmp_path, name, settings):
    with pytest.raises(BadInputError, match="not a video"):
        frames_of(write_video(tmp_path / name, [quarters()], **settings))


def test_a_song_with_cover_art_has_no_video(tmp_path):
    with av.open(tmp_path / "song.flac", "w") as container:
        sound = container.add_stream("flac", rate=8000, layout="mono")
        cover = container.add_stream("png", width=64, height=48, pix_fmt="rgb24")
        cover.disposition = av.stream.Disposition.attached_pic
        samples = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.int16), "s16", "mono")
        samples.sample_rate = 8000
        container.mux([*cover.encode(av.VideoFrame.from_ndarray(quarters(), "rgb24")), *cover.encode(None)])
        container.mux([*sound.encode(samples), *sound.encode(None)])
    with av.open(tmp_path / "song.flac") as container:
        assert container.streams.video
    with pytest.raises(BadInputError, match="no video"):
        frames_of(tmp_path / "song.flac")


def test_4k_is_the_limit_either_way_up(tmp_path):
    assert len(frames_of(write_video(tmp_path / "tall.mp4", [quarters(16, 4096)] * 2))) == 2
    with (
        pytest.raises(BadInputError, match=r"5120x16 .* limit of 4K"),
        open_video(write_video(tmp_path / "wide.mp4", [quarters(5120, 16)] * 2)),
    ):
        pass


@pytest.mark.parametrize(
    ("name", "count", "size_px"),
    [
        ("awkward/rotated-h264.mp4", 39, (352, 640)),
        ("awkward/vfr.mp4", 153, (640, 352)),
        ("awkward/no-duration.webm", 185, (640, 480)),
        ("vr-headset/throw.gif", 45, (320, 352)),
    ],
)
def test_real_awkward_files_are_read_to_the_end(data, name, count, size_px):
    frames = frames_of(data / "video" / name)
    assert (len(frames), frames[0].size_px) == (count, size_px)
