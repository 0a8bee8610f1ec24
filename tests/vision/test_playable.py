import av
import cv2
import numpy as np
import pytest

from eightcount.vision.decode import open_video
from eightcount.vision.playable import write_playable


def shown(path):
    with open_video(path) as video:
        frames = list(video.frames())
        small = [cv2.resize(frame.rgb(), (48, 48), interpolation=cv2.INTER_AREA) for frame in frames[::8]]
        return np.array([frame.time_s for frame in frames]), np.array(small, float), frames[0].size_px


def film(path, *, codec="libx264", fps=10, frames=40, degrees=0, flipped=False, **options):
    """Synthetic: a bar that moves under a red corner."""
    with av.open(path, "w") as file:
        stream = file.add_stream(codec, rate=fps, options=options)
        stream.width, stream.height = 96, 64
        if degrees or flipped:
            stream.set_display_rotation(degrees, hflip=flipped)
        for number in range(frames):
            rgb = np.full((64, 96, 3), 60, np.uint8)
            rgb[:20, :30], rgb[40:, number : number + 9] = (220, 30, 30), 250
            file.mux(stream.encode(av.VideoFrame.from_ndarray(rgb, "rgb24")))
        file.mux(stream.encode(None))
    return path


def packets(path):
    with av.open(path) as file:
        return [(bytes(each), each.is_keyframe) for each in file.demux(video=0) if each.size]


@pytest.mark.parametrize(
    ("name", "how"),
    [
        ("a.mov", {"degrees": 90}),
        ("a.mov", {"degrees": -90, "flipped": True}),
        ("a.mp4", {"degrees": 180}),
        ("a.avi", {"codec": "mpeg4"}),
        ("a.mp4", {"g": "250"}),
    ],
)
def test_any_video_comes_out_upright_on_time_and_seekable(tmp_path, name, how):
    source, target = film(tmp_path / name, **how), tmp_path / "playable.mp4"
    start_s = write_playable(source, target)
    (wanted_s, wanted, size_px), (times_s, pictures, _) = shown(source), shown(target)
    assert times_s + start_s == pytest.approx(wanted_s, abs=1e-3)
    assert np.abs(pictures - wanted).mean() < 4
    with av.open(target) as file:
        [stream] = file.streams
        assert (stream.codec_context.name, stream.format.name) == ("h264", "yuv420p")
        assert (stream.width, stream.height) == size_px
    assert all(is_key for _, is_key in packets(target)[::10])
    assert target.read_bytes().index(b"moov") < target.read_bytes().index(b"mdat")


def test_a_video_that_is_fit_already_is_copied(tmp_path):
    source = film(tmp_path / "a.mov", g="10")
    write_playable(source, tmp_path / "b.mp4")
    assert packets(tmp_path / "b.mp4") == packets(source)
    assert shown(tmp_path / "b.mp4")[0] == pytest.approx(shown(source)[0])


def test_sixty_frames_a_second_become_thirty(tmp_path):
    write_playable(film(tmp_path / "a.mkv", fps=60), tmp_path / "b.mp4")
    assert np.diff(shown(tmp_path / "b.mp4")[0]) == pytest.approx(1 / 30, abs=0.002)
