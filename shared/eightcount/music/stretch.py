"""Changes the speed of music. A browser can do it too, but then misreports which part of the music is sounding."""

from collections.abc import Iterator

import av
import numpy as np

from eightcount.arrays import FloatArray
from eightcount.music.audio import Audio
from eightcount.music.spectrogram import padded_span

_STEP_S = 0.001
_SMOOTHING_STEPS = 13
# More than the 46 ms window that FFmpeg's atempo overlaps.
_MAX_LEAD_STEPS = 50


def slowed(audio: Audio, speed: float) -> Audio:
    """With its pitch kept, and what sounded at time t at t / speed. `speed` is from 0.5 to 1.5."""
    samples = np.concatenate(list(_stretched(audio, speed)))
    # atempo brings onsets early by a part of its window that depends on the music, so that part is measured.
    edges = np.arange(0, audio.duration_s + 2 * _STEP_S, _STEP_S) * audio.rate
    wanted, made = _attacks(audio.samples, edges), _attacks(samples, edges / speed)
    lead_steps = _MAX_LEAD_STEPS - int(np.correlate(np.pad(made, _MAX_LEAD_STEPS), wanted).argmax())
    lead = round(lead_steps * _STEP_S * audio.rate / speed)
    return Audio(padded_span(samples, -lead, round(len(audio.samples) / speed) - lead), audio.rate)


def _attacks(samples: FloatArray, edges: FloatArray) -> FloatArray:
    """How much louder the sound gets from each step to the next. `edges` are the steps' first samples."""
    energy = np.add.reduceat(np.square(samples), np.minimum(edges, len(samples) - 1).astype(int))
    loudness = np.sqrt(np.convolve(energy, np.hanning(_SMOOTHING_STEPS)))
    return np.asarray(np.diff(loudness).clip(min=0))


def _stretched(audio: Audio, speed: float) -> Iterator[FloatArray]:
    graph = av.filter.Graph()
    source = graph.add_abuffer(sample_rate=audio.rate, format="flt", layout="mono")
    graph.link_nodes(source, graph.add("atempo", str(speed)), graph.add("abuffersink")).configure()
    # Silence at the end pushes the last window out.
    frame = av.AudioFrame.from_ndarray(
        np.pad(audio.samples, (0, audio.rate // 4)).astype(np.float32, copy=False)[None], "flt", "mono"
    )
    frame.sample_rate, frame.pts = audio.rate, 0
    graph.push(frame)
    graph.push(None)
    while True:
        try:
            yield graph.pull().to_ndarray()[0]
        except av.EOFError:
            return
