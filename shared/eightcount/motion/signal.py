"""Samples made ready to be read at any instant."""

from dataclasses import dataclass

import cv2
import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.resample import MAX_GAP_S, resample

RATE_HZ = 60
# Interpolating between two noisy frames averages their noise, which would draw every lag to half a frame.
# Smoothing over about a frame first takes that reward away.
_SMOOTHING_S = 0.025


@dataclass(frozen=True, slots=True, eq=False)
class Signal:
    """Values at RATE_HZ from `start_s`."""

    start_s: float
    values: FloatArray

    @classmethod
    def smooth(cls, times_s: FloatArray, values: FloatArray) -> "Signal":
        """NaN in and beside long gaps."""
        grid_s = np.arange(times_s[0], times_s[-1] + 1 / RATE_HZ, 1 / RATE_HZ)
        even = resample(times_s, values, grid_s, max_gap_s=MAX_GAP_S).reshape(len(grid_s), -1)
        smooth = cv2.GaussianBlur(even, (1, 9), 0, sigmaY=_SMOOTHING_S * RATE_HZ, borderType=cv2.BORDER_REPLICATE)
        return cls(float(times_s[0]), np.asarray(smooth, dtype=float).reshape(-1, *values.shape[1:]))

    @property
    def end_s(self) -> float:
        return self.start_s + (len(self.values) - 1) / RATE_HZ

    def at(self, times_s: FloatArray) -> FloatArray:
        """NaN outside the recording."""
        place = (times_s - self.start_s) * RATE_HZ
        before = np.floor(place).astype(int)
        share = np.where((place >= 0) & (place <= len(self.values) - 1), place - before, np.nan)
        earlier, later = (self.values.take(row, axis=0, mode="clip") for row in (before, before + 1))
        return np.asarray(earlier + (later - earlier) * share.reshape(-1, *[1] * (self.values.ndim - 1)))

    def rate_at(self, times_s: FloatArray) -> FloatArray:
        return (self.at(times_s + 0.5 / RATE_HZ) - self.at(times_s - 0.5 / RATE_HZ)) * RATE_HZ
