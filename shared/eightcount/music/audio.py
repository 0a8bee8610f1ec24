"""Reading a file's sound, and packing a piece of it for a web page."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import av
import numpy as np

from eightcount.arrays import FloatArray
from eightcount.errors import BadInputError
from eightcount.limits import check_duration
from eightcount.media import open_media
from eightcount.music.spectrogram import band_levels, padded_span

ENCODED_MEDIA_TYPE = "audio/mpeg"

# Sound is measured at the lower rate. A studio's speakers need the cymbals too, up to 16 kHz.
_RATE, PLAYBACK_RATE = 22_050, 32_000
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

    def starting_at(self, time_s: float) -> "Audio":
        """The same sound on a clock whose zero is at this time, which may be before the recording."""
        first = round(time_s * self.rate)
        return Audio(np.pad(self.samples[max(first, 0) :], (max(-first, 0), 0)), self.rate)

    @cached_property
    def levels(self) -> FloatArray:
        """The (frames, bands) spectrogram that aligning and beat finding share."""
        return band_levels(self.samples, self.rate)


def read_audio(path: Path, rate: int = _RATE) -> Audio | None:
    """The sound of a video or sound file; None where it has none, or only silence."""
    with open_media(path) as media:
        # Recent phones add a spatial track, which FFmpeg cannot decode.
        stream = next((stream for stream in media.container.streams.audio if stream.codec_context), None)
        if stream is None:
            return None
        try:
            samples = _joined(path, _pieces(media.decode(stream), media.zero_s, rate), rate)
        except av.FFmpegError as error:
            raise BadInputError(path, "its sound cannot be mixed to one channel", "Export it in stereo") from error
    is_silent = max(samples.max(initial=0), -samples.min(initial=0)) < _SILENT_PEAK
    return None if is_silent else Audio(samples, rate)


def read_music(path: Path, rate: int = _RATE) -> Audio:
    """For a file that was given as the music, and so must have some."""
    if (music := read_audio(path, rate)) is None:
        raise BadInputError(path, "it has no sound", "Use a file with the music in it")
    return music


def _joined(path: Path, pieces: Iterable[tuple[float, FloatArray]], rate: int) -> FloatArray:
    """Each piece at its own time, with silence between. The buffer grows in place, so the sound is held only once."""
    pcm = bytearray()
    for time_s, piece in pieces:
        check_duration(path, time_s)
        start = round(time_s * rate)
        piece = np.nan_to_num(piece[max(-start, 0) :], posinf=0, neginf=0)
        first_byte = max(start, 0) * piece.itemsize
        pcm += bytes(max(0, first_byte - len(pcm)))
        pcm[first_byte : first_byte + piece.nbytes] = piece.tobytes()
    return np.frombuffer(pcm, np.float32)


def _pieces(frames: Iterable[av.AudioFrame], zero_s: float, rate: int) -> Iterator[tuple[float, FloatArray]]:
    """Mono pieces at this rate, each with the time at which it starts."""
    for (time_s, _), run in groupby(_runs(frames, zero_s), itemgetter(0)):
        for piece in _resampled((frame for _, frame in run), rate):
            yield time_s, piece.to_ndarray()[0].astype(np.float32, copy=False)
            time_s += piece.samples / rate


def _runs(frames: Iterable[av.AudioFrame], zero_s: float) -> Iterator[tuple[tuple[float, str], av.AudioFrame]]:
    """Each frame with its run's start and format. A jump in the timestamps, or another format, starts a new run."""
    run, next_s = (0.0, ""), 0.0
    for frame in frames:
        time_s = next_s if frame.time is None else frame.time - zero_s
        frame_format = f"{frame.format.name} {frame.layout.name} {frame.sample_rate}"
        if abs(time_s - next_s) > _TIMESTAMP_JITTER_S or frame_format != run[1]:
            run, next_s = (time_s, frame_format), time_s
        next_s += frame.samples / frame.sample_rate
        yield run, frame


def _resampled(frames: Iterable[av.AudioFrame], rate: int) -> Iterator[av.AudioFrame]:
    resampler = av.AudioResampler("flt", "mono", rate, frame_size=rate)
    for frame in frames:
        frame.pts = None
        yield from resampler.resample(frame)
    yield from resampler.resample(None)


def wav_bytes(audio: Audio) -> bytes:
    """What `read_audio` reads back unchanged."""
    file = io.BytesIO()
    with av.open(file, "w", format="wav") as container:
        stream = container.add_stream("pcm_f32le", rate=audio.rate, layout="mono")
        assert isinstance(stream, av.AudioStream)
        frame = av.AudioFrame.from_ndarray(audio.samples.astype(np.float32, copy=False)[None], "flt", "mono")
        frame.sample_rate = audio.rate
        container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return file.getvalue()


def playback_mp3(audio: Audio) -> bytes:
    """All of a sound that was read at PLAYBACK_RATE, to be danced to."""
    return encode_audio(audio, 0, audio.duration_s, bits_per_s=96_000)


def encode_audio(audio: Audio, start_s: float, end_s: float, *, bits_per_s: int = 56_000) -> bytes:
    """An MP3 whose time 0 is `start_s`, silent where the span lies outside the recording.

    Its header states the encoder's delay, which players skip, and its constant bit rate lets them seek exactly.
    """
    start = round(start_s * audio.rate)
    end = max(start + 1, round(end_s * audio.rate))
    file = io.BytesIO()
    with av.open(file, "w", format="mp3") as container:
        stream = container.add_stream("libmp3lame", rate=44_100, layout="mono", options={"compression_level": "7"})
        assert isinstance(stream, av.AudioStream)
        stream.bit_rate = bits_per_s
        for first in range(start, end, audio.rate):
            piece = padded_span(audio.samples, first, min(first + audio.rate, end))
            frame = av.AudioFrame.from_ndarray(piece.clip(-1, 1).astype(np.float32)[None], "flt", "mono")
            frame.sample_rate, frame.pts = audio.rate, first - start
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return file.getvalue()
