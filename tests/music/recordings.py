"""Sound files for tests."""

import wave

import av
import numpy as np

from benchmarks.music_sounds import RATE


def write_wav(path, audio, channels=1):
    with wave.open(str(path), "wb") as file:
        file.setparams((channels, 2, RATE, 0, "NONE", ""))
        file.writeframes((audio.samples.clip(-1, 1) * 32767).astype("<i2").repeat(channels).tobytes())
    return path


def write_film(path, sounds):
    """A black Matroska film that starts at 0, with each of `sounds` at the time that is its key."""
    with av.open(str(path), "w") as container:
        video = container.add_stream("mpeg4", rate=10, width=16, height=16)
        stream = container.add_stream("pcm_f32le", rate=RATE, layout="mono") if sounds else None
        container.mux(video.encode(av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), np.uint8))) + video.encode())
        for start_s, audio in sounds.items():
            frame = av.AudioFrame.from_ndarray(audio.samples[None], "flt", "mono")
            frame.sample_rate, frame.pts = RATE, round(start_s * RATE)
            container.mux(stream.encode(frame))
    return path
