"""Decoding a live stream that FFmpeg has opened."""

import errno
import time
from collections.abc import Generator, Iterator
from contextlib import suppress
from typing import Any

import av
from av.container import InputContainer

from eightcount.vision.frame import Frame
from eightcount_edge.cameras.source import SILENT_S, CaptureClock

_POLL_S = 0.003
_STALE_S = 0.5


def live_frames(container: InputContainer) -> Generator[Frame]:
    """Always ends by raising: a camera has no last frame."""
    if not container.streams.video:
        raise OSError(errno.ENODATA, "it sends no video")
    stream = container.streams.video[0]
    # Each further thread holds a frame back.
    stream.codec_context.thread_count = 1
    clock, skipping = CaptureClock(), False
    for packet in _packets(container, stream):
        arrival_s = time.monotonic()
        stamp_s = None if packet.dts is None or packet.time_base is None else float(packet.dts * packet.time_base)
        time_s = clock.capture_time_s(stamp_s, arrival_s)
        # Decoding a backlog would only keep us behind. It can resume at a key frame.
        skipping = arrival_s - time_s > _STALE_S or (skipping and not packet.is_keyframe)
        if skipping:
            continue
        # A damaged picture is common just after a camera starts, and the next one is whole.
        with suppress(av.InvalidDataError):
            for picture in packet.decode():
                yield Frame(picture, time_s)
    raise OSError(errno.ENODEV, "it ended the stream")


def _packets(container: InputContainer, stream: av.VideoStream) -> Iterator["av.Packet[Any]"]:
    """Polls a device that was opened not to block."""
    heard_s = time.monotonic()
    while time.monotonic() - heard_s < SILENT_S:
        try:
            for packet in container.demux(stream):
                # A driver hands over a corrupt picture as an empty packet, which would flush the decoder for good.
                if packet.size:
                    yield packet
                    heard_s = time.monotonic()
        except BlockingIOError:
            time.sleep(_POLL_S)
        else:
            return
    raise OSError(errno.ETIMEDOUT, "it stopped sending pictures")
