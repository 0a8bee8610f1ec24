"""Reading a file's sound, and packing a piece of it for a web page."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path

import av
import numpy as np

from eightcount.arrays import FloatArray
from eightcount.limits import check_duration
from eightcount.media import open_media
from eightcount.music.spectrogram import band_levels

ENCODED_MEDIA_TYPE = "audio/mpeg"

_RATE = 22_050
_SILENT_PEAK = 3e-4  # -70 dB, above the dither of a muted 16-bit track
_TIMESTAMP_JITTER_S = 0.015


@dataclass(frozen=True, eq=False)
class Audio:
    """Mono float32 sound. Sample 0 is time 0 on the file's clock."""

    samples: FloatArray
    rate: int

    @property
    def duration_s(self) -> float:
        return len(self.samples) / self.rate

    @cached_property
    def levels(self) -> FloatArray:
        """The (frames, bands) spectrogram that aligning and beat finding share."""
        return band_levels(self.samples, self.rate)


def read_audio(path: Path) -> Audio | None:
    """The sound of a video or sound file; None where it has none, or only silence."""
    with open_media(path) as media:
        # Recent phones add a spatial track, which FFmpeg cannot decode.
        stream = next((stream for stream in media.container.streams.audio if stream.codec_context), None)
        if stream is None:
            return None
        pcm = bytearray()
        for time_s, piece in _unbroken_pieces(media.decode(stream), media.zero_s):
            check_duration(path, time_s)
            start = round(time_s * _RATE)
            if start < 0:
                start, piece = 0, piece[-start:]
            first_byte = start * piece.itemsize
            pcm += bytes(max(0, first_byte - len(pcm)))
            pcm[first_byte : first_byte + piece.nbytes] = np.nan_to_num(piece, posinf=0, neginf=0).tobytes()
    samples = np.frombuffer(pcm, np.float32)
    is_silent = max(samples.max(initial=0), -samples.min(initial=0)) < _SILENT_PEAK
    return None if is_silent else Audio(samples, _RATE)


def _unbroken_pieces(frames: Iterable[av.AudioFrame], zero_s: float) -> Iterator[tuple[float, FloatArray]]:
    """Resampled pieces, each with its start. A jump in the timestamps, or another format, starts a new run."""
    run_start_s = next_s = -np.inf

    def run_of(frame: av.AudioFrame) -> tuple[float, str, str, int]:
        nonlocal run_start_s, next_s, run_format
        time_s = max(next_s, 0) if frame.time is None else frame.time - zero_s
        frame_format = frame.format.name, frame.layout.name, frame.sample_rate
        if abs(time_s - next_s) > _TIMESTAMP_JITTER_S or frame_format != run_format:
            run_start_s, next_s, run_format = time_s, time_s, frame_format
        next_s += frame.samples / frame.sample_rate
        return run_start_s, *frame_format

    run_format = None
    for (time_s, *_), run in groupby(frames, run_of):
        for piece in _resampled(run):
            samples = piece.to_ndarray()[0]
            yield time_s, samples
            time_s += len(samples) / _RATE


def _resampled(frames: Iterable[av.AudioFrame]) -> Iterator[av.AudioFrame]:
    resampler = av.AudioResampler("flt", "mono", _RATE, frame_size=_RATE)
    for frame in frames:
        frame.pts = None
        yield from resampler.resample(frame)
    yield from resampler.resample(None)


def encode_audio(audio: Audio, start_s: float, end_s: float) -> bytes:
    """An MP3 whose time 0 is `start_s`, silent where the span lies outside the recording.

    Its header states the encoder's delay, which players skip, and its constant bit rate lets them seek exactly.
    """
    start = round(start_s * audio.rate)
    end = max(start + 1, round(end_s * audio.rate))
    file = io.BytesIO()
    with av.open(file, "w", format="mp3") as container:
        stream = container.add_stream("libmp3lame", rate=44_100, layout="mono", options={"compression_level": "7"})
        assert isinstance(stream, av.AudioStream)
        stream.bit_rate = 56_000
        for first in range(start, end, audio.rate):
            index = np.arange(first, min(first + audio.rate, end))
            piece = audio.samples.take(index, mode="clip") * ((index >= 0) & (index < len(audio.samples)))
            frame = av.AudioFrame.from_ndarray(piece.clip(-1, 1).astype(np.float32)[None], "flt", "mono")
            frame.sample_rate, frame.pts = audio.rate, first - start
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return file.getvalue()
