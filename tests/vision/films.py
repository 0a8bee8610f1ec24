"""Small video files for tests."""

from fractions import Fraction

import av
import numpy as np

QUICK = {"preset": "ultrafast", "g": "15"}
RED, GREEN, BLUE, GREY = (200, 40, 40), (40, 200, 40), (40, 40, 200), (120, 120, 120)


def quarters(width=64, height=48):
    """Red and green above, blue and grey below: a picture that shows any turn, mirroring or wrong colour matrix."""
    y, x = np.mgrid[:height, :width]
    return np.array([[RED, GREEN], [BLUE, GREY]], np.uint8)[2 * y // height, 2 * x // width]


def quarter_colours(rgb):
    height, width = rgb.shape[:2]
    return rgb[np.ix_([height // 4, 3 * height // 4], [width // 4, 3 * width // 4])].astype(int)


def write_video(
    path,
    pictures,
    *,
    codec="libx264",
    pixels="yuv420p",
    fps=30,
    times_ms=None,
    options=None,
    mux=None,
    prepare=None,
    **conversion,
):
    """`prepare` may change the stream before the first picture, and `conversion` goes to `VideoFrame.reformat`."""
    with av.open(path, "w", container_options=mux) as container:
        stream = container.add_stream(codec, rate=fps, options=options or {})
        stream.pix_fmt, stream.thread_count = pixels, 1
        if times_ms is not None:
            stream.codec_context.time_base = Fraction(1, 1000)
        for number, picture in enumerate(pictures):
            if number == 0:
                stream.height, stream.width = picture.shape[:2]
                if prepare:
                    prepare(stream)
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24").reformat(
                format=pixels, threads=1, **conversion
            )
            frame.pts = number if times_ms is None else times_ms[number]
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path
