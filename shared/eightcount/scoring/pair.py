"""Teacher and student frame by frame, with the student's lateness taken out."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from eightcount.arrays import BoolArray, FloatArray, IntArray
from eightcount.scoring.alignment import Alignment
from eightcount.scoring.body import Body
from eightcount.scoring.counts import Counts
from eightcount.scoring.lateness import frames_at


@dataclass(frozen=True, slots=True, eq=False)
class Pair:
    teacher: Body
    student: Body
    counts: Counts
    student_frames: IntArray  # for each of the teacher's; negative where left out

    @classmethod
    def of(cls, alignment: Alignment, counts: Counts, segment_shifts: FloatArray) -> "Pair":
        frames = np.arange(len(alignment.teacher))
        shifts = counts.per_frame(np.round(segment_shifts).astype(int)[counts.segment_of], len(frames))
        kept = _played(alignment.teacher) & (frames >= counts.edges[0]) & (frames < counts.edges[-1])
        return cls(alignment.teacher, alignment.student, counts, np.where(kept, frames + shifts, -1))

    @property
    def played_share(self) -> FloatArray:
        """(counts,)"""
        return self.counts.count_means(_played(self.teacher).astype(float))

    def only(self, kept_counts: BoolArray) -> "Pair":
        kept = self.counts.per_frame(kept_counts, len(self.teacher))
        return replace(self, student_frames=np.where(kept, self.student_frames, -1))

    def both(self, quantity: Callable[[Body], FloatArray]) -> tuple[FloatArray, FloatArray]:
        """The teacher's values and the student's, on the teacher's frames, NaN in both wherever either is unseen.

        Each is worked out on the dancer's own frames, so a change of lateness does not look like a jolt.
        """
        teacher, student = quantity(self.teacher), frames_at(quantity(self.student), self.student_frames)
        hidden = teacher * student
        hidden *= 0
        student += hidden
        hidden += teacher
        return hidden, student


def _played(body: Body) -> BoolArray:
    played = np.zeros(len(body), bool)
    for frames in body.played_frames:
        played[frames] = True
    return played
