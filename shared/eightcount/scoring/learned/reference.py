"""All that scoring works out from the teacher alone."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.motion import Motion
from eightcount.music.grid import CountGrid
from eightcount.scoring.body import MIN_DURATION_S, Body, body_of
from eightcount.scoring.counts import Counts
from eightcount.scoring.learned.networks import ENCODER, Networks
from eightcount.scoring.learned.segments import TeacherSegments

DEFAULT_BPM = 120


@dataclass(frozen=True, eq=False)
class Reference:
    """Keep one per lesson. Threads may share it: at worst, two work out the same value."""

    teacher: Motion
    grid: CountGrid | None
    _embedded: list[tuple[Networks, FloatArray]] = field(default_factory=list, repr=False)

    @classmethod
    def of(cls, teacher: Motion, grid: CountGrid | None) -> "Reference":
        return cls(teacher, grid)

    @cached_property
    def usable(self) -> bool:
        """Whether there is enough of the teacher for `body` and `counts`."""
        return bool(self.teacher.seen.any()) and self.teacher.duration_s >= MIN_DURATION_S

    @cached_property
    def body(self) -> Body:
        return body_of(self.teacher)

    @cached_property
    def counted_by(self) -> CountGrid:
        return self.grid or CountGrid.steady(DEFAULT_BPM, self.teacher.times_s[0], self.teacher.times_s[-1])

    @cached_property
    def counts(self) -> Counts:
        return Counts.over(self.body, self.counted_by)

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
