"""All that scoring works out from the teacher alone."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.motion import Motion
from eightcount.music.grid import CountGrid
from eightcount.scoring.body import MIN_DURATION_S, Body, body_of
from eightcount.scoring.counts import CountRanges, Counts
from eightcount.scoring.learned.networks import ENCODER, Networks
from eightcount.scoring.learned.segments import TeacherSegments

DEFAULT_BPM = 120


@dataclass(frozen=True, eq=False)
class Reference:
    """Keep one per lesson. Threads may share it: at worst, two work out the same value."""

    teacher: Motion
    grid: CountGrid | None
    freestyle: CountRanges = ()  # counts that are not scored
    _embedded: list[tuple[Networks, FloatArray]] = field(default_factory=list, repr=False)

    @classmethod
    def of(cls, teacher: Motion, grid: CountGrid | None, freestyle: CountRanges = ()) -> "Reference":
        return cls(teacher, grid, freestyle)

    @cached_property
    def usable(self) -> bool:
        """Whether there is enough of the teacher for `body` and `counts`."""
        return bool(self.teacher.seen.any()) and self.teacher.duration_s >= MIN_DURATION_S

    @cached_property
    def body(self) -> Body:
        """Without the freestyle, so that it has no say in lining the two dancers up either."""
        times_s, joints_m = self.teacher.times_s, self.teacher.joints_m.copy()
        for first, last in self.freestyle:
            joints_m[(self.counted_by.time_s(first) < times_s) & (times_s < self.counted_by.time_s(last + 1))] = np.nan
        return body_of(replace(self.teacher, joints_m=joints_m))

    @cached_property
    def counted_by(self) -> CountGrid:
        return self.grid or CountGrid.steady(DEFAULT_BPM, self.teacher.times_s[0], self.teacher.times_s[-1])

    @cached_property
    def counts(self) -> Counts:
        return replace(Counts.over(self.body, self.counted_by), freestyle=self.freestyle)

    @cached_property
    def segments(self) -> TeacherSegments:
        return TeacherSegments.of(self.body, self.counts)

    def embeddings(self, student_m: FloatArray, networks: Networks) -> tuple[FloatArray, FloatArray]:
        """The student's and the teacher's, in one call. The teacher's are kept for the networks that ran last."""
        for known_by, teacher in self._embedded[:]:
            if known_by is networks:
                return networks.run(ENCODER, {"segments": student_m})["embeddings"], teacher
        both = networks.run(ENCODER, {"segments": np.concatenate([student_m, self.segments.bones_m])})["embeddings"]
        student, teacher = np.split(both, 2)
        self._embedded[:] = [(networks, teacher)]
        return student, teacher
