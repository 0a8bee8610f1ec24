"""What a clip draws: plain arrays for one stretch of a rehearsal, which can travel to whoever makes the video."""

import io
from dataclasses import asdict, dataclass
from typing import Self

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.resample import MAX_GAP_S, resample, resample_motion
from eightcount.motion.skeleton import Joint
from eightcount.together.groups.limbs import LIMBS, POINTS, points_of
from eightcount.together.groups.synchrony import Figure, Synchrony

FPS = 30
_SHOULDER_HEIGHT_M = 1.4


@dataclass(frozen=True, slots=True, eq=False)
class ClipScene:
    """Frames are FPS apart from `start_s`, on the counts' clock. NaN is unseen. It holds no names."""

    start_s: float
    points_m: FloatArray  # (dancers, frames, 14, 3) on the stage, with the floor at 0
    picture: FloatArray  # (dancers, frames, 14, 2) as shares of their video's width and height
    heat: FloatArray  # (dancers, frames, 13), with the sensitivity applied
    counts: FloatArray  # (counts, 2) each one's time and number

    @property
    def times_s(self) -> FloatArray:
        return self.start_s + np.arange(self.heat.shape[1]) / FPS

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        np.savez_compressed(file, **asdict(self))
        return file.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        with np.load(io.BytesIO(content)) as arrays:
            return cls(float(arrays["start_s"]), *(arrays[name] for name in ("points_m", "picture", "heat", "counts")))


def clip_scene(synchrony: Synchrony, start_s: float, end_s: float) -> ClipScene:
    times_s = start_s + np.arange(max(round((end_s - start_s) * FPS), 1)) / FPS

    def series(figure: Figure, values: FloatArray | None, *shape: int) -> FloatArray:
        if values is None:
            return np.full((len(times_s), *shape), np.nan)
        return resample(figure.motion.times_s, values, times_s, max_gap_s=MAX_GAP_S)

    figures = synchrony.figures
    pictures = [series(each, each.points_px, len(POINTS), 2) / (each.picture_px or 1) for each in figures]
    heat = np.array([series(each, each.heat, len(LIMBS)) for each in figures], np.float32)
    counts = [
        (np.interp(number, np.add(each.counts, (0, 1)), (each.start_s, each.end_s)), number)
        for each in synchrony.segments
        for number in range(each.counts[0], each.counts[1] + 1)
    ]
    return ClipScene(
        start_s,
        np.array([_standing_m(each, times_s) for each in figures], np.float32),
        np.array(pictures, np.float32),
        heat.clip(0, 1) ** synchrony.sensitivity,
        np.reshape(counts, (-1, 2)),
    )


def _standing_m(figure: Figure, times_s: FloatArray) -> FloatArray:
    """With the floor at 0, whether or not the feet were seen."""
    heights_m = figure.motion.joints_m[..., 1]
    feet_m, shoulders_m = np.fmin.reduce(heights_m[:, Joint.L_ANKLE :], axis=1), heights_m[:, Joint.L_SHOULDER]
    floor_m = feet_m if np.isfinite(feet_m).any() else shoulders_m - _SHOULDER_HEIGHT_M
    level_m = np.nanpercentile(floor_m, 25) if np.isfinite(floor_m).any() else 0
    return points_of(resample_motion(figure.motion, times_s).joints_m - np.array([0, level_m, 0]))
