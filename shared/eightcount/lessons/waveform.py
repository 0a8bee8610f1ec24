"""What the editor draws under the counts."""

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.unseen import or_zero
from eightcount.music.audio import Audio
from eightcount.music.spectrogram import padded_span
from eightcount.scoring.body import FPS, Body
from eightcount.scoring.counts import seen_mean
from eightcount.vectors import length

PEAKS_PER_S = 90


def sound_peaks(audio: Audio, start_s: float, end_s: float) -> bytes:
    """The loudness of each step from `start_s` on. Sample peaks would hide the beat of music that is mastered loud."""
    edges = np.rint(_steps_s(start_s, end_s) * audio.rate).astype(int)
    samples = padded_span(audio.samples, edges[0], edges[-1] + audio.rate // PEAKS_PER_S)
    return _levels(np.sqrt(np.add.reduceat(np.square(samples), edges - edges[0])))


def movement_peaks(body: Body, start_s: float, end_s: float) -> bytes:
    """The same of the dancer's speed, for a lesson without music."""
    times_s = (body.first_frame + np.arange(len(body))) / FPS
    return _levels(np.interp(_steps_s(start_s, end_s), times_s, or_zero(speed_of(body))))


def speed_of(body: Body) -> FloatArray:
    """(frames,) the mean over the body, NaN where unseen."""
    return seen_mean(length(body.velocity))


def _steps_s(start_s: float, end_s: float) -> FloatArray:
    return np.arange(start_s, end_s, 1 / PEAKS_PER_S)


def _levels(values: FloatArray) -> bytes:
    """From 0 to 255. One bang must not flatten the rest."""
    return bytes((255 * np.minimum(values / max(float(np.quantile(values, 0.995)), 1e-9), 1)).astype(np.uint8))
