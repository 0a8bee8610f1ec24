"""Opening a video or sound file."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.stream import Stream

from eightcount.errors import BadInputError
from eightcount.limits import check_duration

# FFmpeg picks a demuxer by content, and some (concat, hls, image2) open whatever the file names. These do not.
_SELF_CONTAINED_FORMATS = (
    "mov,matroska,avi,mpegts,mpeg,asf,flv,ogg,gif,dv,mxf,nut,ivf,yuv4mpegpipe,"
    "mp3,aac,wav,w64,flac,aiff,caf,au,ac3,amr,wv"
)
_EXPORT_AGAIN = "Export it again, as MP4 or MP3 for example"


@dataclass(frozen=True, slots=True)
class Media:
    """An open file. A frame of any stream plays at `frame.time - zero_s` on the file's clock."""

    container: InputContainer
    zero_s: float
    duration_s: float

    def decode(self, stream: Stream) -> Iterator[Any]:
        """The stream's frames. As a player does, this passes over damage and ends where a file is cut short."""
        for packet in _packets(self.container, stream):
            with suppress(av.FFmpegError):
                yield from packet.decode()


@contextmanager
def open_media(path: Path) -> Iterator[Media]:
    """Opens one local file and nothing it refers to. Refuses one that is missing, unreadable or too long."""
    with _open(path) as container:
        zero_s = (container.start_time or 0) / av.time_base
        duration_s = container.duration / av.time_base if container.duration else _measure_duration_s(path, zero_s)
        check_duration(path, duration_s)
        yield Media(container, zero_s, duration_s)


def _open(path: Path) -> InputContainer:
    try:
        if not path.is_file():
            raise BadInputError(
                path, "it is not a file" if path.exists() else "there is no such file", "Check the path"
            )
        if path.stat().st_size == 0:
            raise BadInputError(path, "the file is empty", "Copy or record it again")
        return av.open(
            f"file:{path}",
            container_options={"format_whitelist": _SELF_CONTAINED_FORMATS, "protocol_whitelist": "file"},
            metadata_errors="replace",
        )
    except PermissionError as error:
        raise BadInputError(path, "you may not read it", "Check its permissions") from error
    except (av.FFmpegError, OSError) as error:
        raise BadInputError(path, "it is not a video or sound file, or it is damaged", _EXPORT_AGAIN) from error


def _measure_duration_s(path: Path, zero_s: float) -> float:
    """For browser recordings, which state none. Reads packets without decoding them, and stops at the limit."""
    duration_s = 0.0
    with _open(path) as container:
        for packet in _packets(container):
            if packet.pts is not None and packet.time_base is not None:
                duration_s = max(duration_s, float(packet.pts * packet.time_base) - zero_s)
                check_duration(path, duration_s)
    return duration_s


def _packets(container: InputContainer, *streams: Stream) -> Iterator["av.Packet[Any]"]:
    # PyAV ends with IndexError, after the last packet, where a stream began in mid-file, as MPEG-TS allows.
    with suppress(av.FFmpegError, IndexError):
        yield from container.demux(*streams)
