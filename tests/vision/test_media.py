import io

import av
import numpy as np
import pytest

from eightcount.errors import BadInputError
from eightcount.media import open_media
from tests.vision.films import quarters, write_video


def refusal(path):
    with pytest.raises(BadInputError) as caught, open_media(path):
        pass
    assert caught.value.source == str(path)
    return caught.value.cause


def test_a_missing_file_a_folder_and_an_empty_file_each_get_their_own_cause(tmp_path):
    (tmp_path / "empty.mp4").touch()
    assert refusal(tmp_path / "gone.mp4") == "there is no such file"
    assert refusal(tmp_path) == "it is not a file"
    assert refusal(tmp_path / "empty.mp4") == "the file is empty"


@pytest.mark.parametrize(
    "content", [b"Step, step, turn\n" * 100, np.random.default_rng(0).bytes(5000)], ids=["text", "noise"]
)
def test_other_bytes_are_not_a_video(tmp_path, content):
    (tmp_path / "take.mp4").write_bytes(content)
    assert "not a video" in refusal(tmp_path / "take.mp4")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.mp4", "ffconcat version 1.0\nfile other.ts\n"),
        ("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nother.ts\n#EXT-X-ENDLIST\n"),
    ],
)
def test_a_playlist_does_not_open_the_file_it_names(tmp_path, name, text):
    write_video(tmp_path / "other.ts", [quarters()] * 30)
    (tmp_path / name).write_text(text)
    with av.open(tmp_path / name) as unguarded:
        assert next(unguarded.decode(video=0)).width == 64
    assert "not a video" in refusal(tmp_path / name)


@pytest.mark.parametrize("name", ["concat:take.mp4", "take %d 10:30 été.MP4", "-", "take.txt"])
def test_a_name_is_only_a_name(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    path = write_video(tmp_path / "made.mp4", [quarters()] * 30).rename(name)
    with open_media(path) as media:
        assert media.duration_s == pytest.approx(1)


@pytest.mark.parametrize("mux", [None, {"live": "1"}], ids=["stated", "not stated"])
def test_fifteen_minutes_is_the_limit_whether_or_not_the_file_states_its_length(tmp_path, mux):
    def film(last_s):
        times_ms = np.linspace(0, 1000 * last_s, 200, dtype=int).tolist()
        return write_video(tmp_path / f"{last_s}.webm", [quarters()] * 200, codec="libvpx", times_ms=times_ms, mux=mux)

    with open_media(film(900)) as media:
        assert (media.container.duration is None) == bool(mux)
        assert media.duration_s == pytest.approx(900, abs=0.1)
    assert "15 minutes" in refusal(film(905))


def test_a_transport_stream_in_which_other_streams_begin_later_is_read_to_its_end(tmp_path):
    def part(frames, stream_count):
        file = io.BytesIO()
        with av.open(file, "w", format="mpegts") as container:
            streams = [container.add_stream("mpeg2video", rate=25, width=64, height=64) for _ in range(stream_count)]
            for number in frames:
                for stream in streams:
                    picture = av.VideoFrame.from_ndarray(np.full((64, 64, 3), number % 255, np.uint8), "rgb24")
                    picture.pts = number
                    container.mux(stream.encode(picture))
            for stream in streams:
                container.mux(stream.encode())
        return file.getvalue()

    path = tmp_path / "broadcast.ts"
    path.write_bytes(part(range(250), 1) + part(range(250, 275), 6) + part(range(275, 7500), 1))
    with open_media(path) as media:
        assert len(media.container.streams) == 1
        assert sum(1 for _ in media.decode(media.container.streams.video[0])) >= 7495
