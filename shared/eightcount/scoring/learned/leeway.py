"""How far the head may move the measures' scores."""

from dataclasses import dataclass

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.scoring.criteria import TOO_BIG_WEIGHT, accuracy_cap
from eightcount.scoring.measures import Measure, Measures
from eightcount.scoring.review import Criterion
from eightcount.scoring.tolerances import Tolerances

MAX_CORRECTION = 4.0
SUSPICION_GAIN = 2.0


@dataclass(frozen=True, slots=True, eq=False)
class Leeway:
    """(segments, 6) each."""

    measured: FloatArray  # NaN is not scored
    suspected: FloatArray  # the points that the measures would take off if none of it were put down to noise
    ceiling: FloatArray

    @classmethod
    def of(cls, scores: FloatArray, measures: Measures, tolerances: Tolerances) -> "Leeway":
        def points(measure: Measure, above: float, below: float) -> FloatArray:
            amounts = np.array([measure.raw, measure.lasting]) / measure.scale.worst
            return np.asarray(9 * np.fmax.reduce(np.maximum(above * amounts, -below * amounts)))

        suspected = {
            Criterion.DYNAMICS: points(measures.power, 0, 1),
            Criterion.SHARPNESS: points(measures.sharpness, 0, 1),
            Criterion.SCALABILITY: points(measures.size, TOO_BIG_WEIGHT, 1),
            Criterion.TIMING: points(measures.lateness_s, 1, 1),
            Criterion.ACCURACY: points(measures.angle_deg, 1, 0),
            Criterion.STABILITY: points(measures.sway_deg, 1, 0),
        }
        ceiling = np.full(scores.shape, 10.0)
        ceiling[:, list(Criterion).index(Criterion.ACCURACY)] = np.fmin(accuracy_cap(measures, tolerances), 10)
        return cls(scores, np.nan_to_num(np.stack([suspected[each] for each in Criterion], axis=1)), ceiling)

    def corrected(self, head_scores: FloatArray) -> FloatArray:
        """The head cannot make up a fault of which the measures saw no sign, or score what they did not."""
        lowest = np.maximum(self.measured - np.minimum(SUSPICION_GAIN * self.suspected, MAX_CORRECTION), 1)
        return np.asarray(np.clip(head_scores, lowest, np.minimum(self.measured + MAX_CORRECTION, self.ceiling)))
