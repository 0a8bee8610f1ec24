"""Where the counts fall."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eightcount.arrays import FloatArray


@dataclass(frozen=True, eq=False)
class CountGrid:
    """Beat times, and which beat is count 1. Beats before it are the lead-in: counts 0, -1 and so on."""

    beats_s: FloatArray  # at least two, strictly increasing
    first_count: int = 0  # index into beats_s

    @classmethod
    def steady(cls, bpm: float, start_s: float, end_s: float) -> "CountGrid":
        """Count 1 at `start_s`, and beats at least until `end_s`."""
        beats = max(2, int(np.ceil((end_s - start_s) * bpm / 60)) + 1)
        return cls(start_s + np.arange(beats) * 60 / bpm)

    @cached_property
    def bpm(self) -> float:
        return float(60 / np.median(np.diff(self.beats_s)))

    def time_s(self, count: float) -> float:
        """When a count starts. Beyond the known beats, the tempo carries on."""
        index = count - 1 + self.first_count
        inside = min(max(index, 0), len(self.beats_s) - 1)
        return float(np.interp(inside, np.arange(len(self.beats_s)), self.beats_s) + (index - inside) * 60 / self.bpm)

    def count_at(self, time_s: float) -> float:
        """The inverse of `time_s`: 1.5 is half-way through count 1."""
        inside_s = min(max(time_s, self.beats_s[0]), self.beats_s[-1])
        index = np.interp(inside_s, self.beats_s, np.arange(len(self.beats_s))) + (time_s - inside_s) * self.bpm / 60
        return float(index + 1 - self.first_count)

    def covering(self, start_s: float, end_s: float) -> "CountGrid":
        """The same counts, with the beats that carry on to both ends of this span."""
        before = max(0, int((self.beats_s[0] - start_s) * self.bpm / 60 + 1e-6))
        after = max(0, int((end_s - self.beats_s[-1]) * self.bpm / 60 + 1e-6))
        beat_s = 60 / self.bpm
        earlier_s = self.beats_s[0] - beat_s * np.arange(before, 0, -1)
        later_s = self.beats_s[-1] + beat_s * np.arange(1, after + 1)
        return CountGrid(np.concatenate([earlier_s, self.beats_s, later_s]), self.first_count + before)

    def counted_from(self, time_s: float) -> "CountGrid":
        """With count 1 on the beat nearest to this time."""
        one_s = self.time_s(round(self.count_at(time_s)))
        beats_s = self.covering(one_s, one_s).beats_s
        return CountGrid(beats_s, int(np.abs(beats_s - one_s).argmin()))

    def doubled(self) -> "CountGrid":
        beats = np.arange(len(self.beats_s))
        return CountGrid(np.interp(np.arange(2 * len(beats) - 1) / 2, beats, self.beats_s), 2 * self.first_count)

    def halved(self) -> "CountGrid":
        """Count 1 stays."""
        beats_s = self.covering(self.beats_s[0], self.time_s(3)).beats_s
        return CountGrid(beats_s[self.first_count % 2 :: 2], self.first_count // 2)

    def shifted(self, by_s: float) -> "CountGrid":
        return CountGrid(self.beats_s + by_s, self.first_count)
