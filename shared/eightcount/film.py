"""Pictures and sound to an MP4 file."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import av
import cv2
import numpy as np

from eightcount.arrays import ByteArray
from eightcount.music.audio import Audio


def write_film(path: Path, pictures: Iterable[ByteArray], fps: int, sound: Audio | None = None) -> None:
    """RGB pictures of one even width and height. The first picture and the first sample are both at time 0."""
    pictures = iter(pictures)
    first = next(pictures)
    with path.open("wb") as file, av.open(file, "w", format="mp4") as container:
        video = container.add_stream("libx264", rate=fps, options={"preset": "ultrafast", "crf": "24", "threads": "1"})
        assert isinstance(video, av.VideoStream)
        video.height, video.width = first.shape[:2]
        if sound is not None:
            audio = container.add_stream("aac", rate=sound.rate, layout="mono")
            assert isinstance(audio, av.AudioStream)
            samples = av.AudioFrame.from_ndarray(sound.samples.astype(np.float32)[None], "flt", "mono")
            samples.sample_rate, samples.pts = sound.rate, 0
            container.mux([*audio.encode(samples), *audio.encode(None)])
        for number, picture in enumerate(chain([first], pictures)):
            planes = np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2YUV_I420), dtype=np.uint8)
            frame = av.VideoFrame.from_numpy_buffer(planes, "yuv420p")
            frame.pts = number
            container.mux(video.encode(frame))
        container.mux(video.encode(None))


def shrunk(picture: ByteArray, long_side_px: int) -> ByteArray:
    """No longer than this, and of an even width and height, as encoders need."""
    scale = min(1, long_side_px / max(picture.shape))
    size_px = [max(2, 2 * round(side * scale / 2)) for side in picture.shape[1::-1]]
    return np.asarray(cv2.resize(picture, size_px, interpolation=cv2.INTER_AREA), np.uint8)
