"""A comparison as the measures score it, and as the networks are given it. Training takes the same steps."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.scoring.comparison import Comparison
from eightcount.scoring.criteria import segment_scores
from eightcount.scoring.learned.features import head_features, named_features, segment_features
from eightcount.scoring.learned.leeway import Leeway
from eightcount.scoring.learned.overlay import Overlay
from eightcount.scoring.learned.pace import pace_patterns
from eightcount.scoring.learned.reference import Reference
from eightcount.scoring.measures import Measures, measure_take
from eightcount.scoring.pair import Pair
from eightcount.scoring.review import Criterion


@dataclass(frozen=True, eq=False)
class Measured:
    reference: Reference
    comparison: Comparison
    pair: Pair  # without the counts that the student did not join
    overlay: Overlay
    measures: Measures
    scores: FloatArray  # (segments, 6); NaN is not scored
    named: dict[str, FloatArray]
    weights: FloatArray  # a segment weighs as much as was danced of it

    @classmethod
    def of(cls, reference: Reference, comparison: Comparison) -> "Measured":
        pair, attendance, tolerances = comparison.pair, comparison.attendance, comparison.tolerances
        measures = measure_take(pair, attendance, comparison.lateness_s, tolerances, comparison.earlier)
        by_criterion = segment_scores(measures, tolerances)
        scores = np.stack([by_criterion[criterion] for criterion in Criterion], axis=1)
        pair = pair.only(attendance.joined)
        overlay = Overlay.of(pair, reference.segments)
        named, weights = named_features(pair, overlay, measures), pair.counts.segment_sums(attendance.joined)
        return cls(reference, comparison, pair, overlay, measures, scores, named, weights)

    @cached_property
    def student_m(self) -> FloatArray:
        return self.reference.segments.of_student(*self.overlay.bones_m)

    def head_features(self) -> FloatArray:
        own = segment_features(self.overlay, self.measures, self.scores, self.named)
        pace = pace_patterns(self.reference.segments.bones_m, self.student_m, np.isfinite(self.overlay.bones_m[0]))
        return head_features(self.pair, self.scores, np.column_stack([own, pace]))

    def leeway(self) -> Leeway:
        return Leeway.of(self.scores, self.measures, self.comparison.tolerances)
