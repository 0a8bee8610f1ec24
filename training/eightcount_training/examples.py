"""Takes, put through scoring as far as the networks' inputs."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, fields

import numpy as np

from eightcount.arrays import FloatArray, IntArray
from eightcount.scoring.comparison import compare
from eightcount.scoring.learned.measured import Measured
from eightcount.scoring.refusal import refusal
from eightcount_training.takes import Take


@dataclass(frozen=True, slots=True, eq=False)
class Examples:
    """One row a segment. Scores and labels are (segments, 6), NaN where the measures give no score."""

    student_m: FloatArray  # half precision, to fit in memory
    teacher_m: FloatArray
    features: FloatArray
    leeway: FloatArray  # (segments, 4, 6): the fields of `Leeway`
    labels: FloatArray
    weights: FloatArray  # (segments,)
    take: IntArray  # its place among the takes given; a take that was refused has no rows

    @property
    def measured(self) -> FloatArray:
        return self.leeway[:, 0]

    def __len__(self) -> int:
        return len(self.take)

    @classmethod
    def of(cls, takes: Iterable[Take]) -> "Examples":
        return cls.joined([part for number, take in enumerate(takes) if (part := _examples_of(take, number))])

    @classmethod
    def joined(cls, parts: Sequence["Examples"]) -> "Examples":
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))


def _examples_of(take: Take, number: int) -> Examples | None:
    reference = take.reference
    comparison = compare(reference.body, take.teacher.fps, take.student, reference.counts, [0.0])
    if refusal(reference.counts, comparison.attendance, offset_given=True):
        return None
    measured = Measured.of(reference, comparison)
    scores = measured.scores
    rows = np.minimum(np.arange(len(scores)), len(take.labels) - 1)
    return Examples(
        measured.student_m.astype(np.float16),
        reference.segments.bones_m.astype(np.float16),
        measured.head_features(),
        np.stack(astuple(measured.leeway()), axis=1),
        take.labels[rows] + 0 * scores,
        measured.weights,
        np.full(len(scores), number),
    )
