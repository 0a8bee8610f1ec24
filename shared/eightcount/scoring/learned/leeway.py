"""How far the head may move the measures' scores."""

from dataclasses import dataclass

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.unseen import seen_median
from eightcount.scoring.criteria import TOO_BIG_WEIGHT, accuracy_cap
from eightcount.scoring.measures import Measure, Measures
from eightcount.scoring.review import Criterion
from eightcount.scoring.tolerances import Tolerances

MAX_CORRECTION = 6.0
# Noise hardly fakes a fault of size, timing or shape, and the head takes one of a kind it has not met for style.
MAX_GIVEN_BACK = dict.fromkeys(Criterion, 4.0) | dict.fromkeys(
    (Criterion.SCALABILITY, Criterion.TIMING, Criterion.ACCURACY), 0.5
)
# The head may take off this many times the points that the measures would, were none of it put down to noise.
SUSPICION_GAIN = 2.0
# Less than this is rounding.
MIN_SUSPICION = 0.25
# Between these angles from the teacher, noise and style begin to mislead the measures. The head may then give points
# back and, with this many segments to go by, find a loss of power or snap of which they saw nothing.
MISLEADING_DEG, ENOUGH_SEGMENTS = (2, 6), (1, 4)
# An expected score is always a little short of 10. So small a loss is forgiven, and less of a larger one.
# The slope is gentle because a steep one would magnify every waver of the head's.
DOUBT_POINTS, CERTAIN_POINTS = 0.5, 4.0

_SCALES = dict(zip(Criterion, ("power", "sharpness", "size", "lateness_s", "angle_deg", "sway_deg"), strict=True))


@dataclass(frozen=True, slots=True, eq=False)
class Leeway:
    """(segments, 6) each. NaN is not scored."""

    measured: FloatArray
    lowest: FloatArray
    highest: FloatArray
    scatter: FloatArray  # how far one segment's score strays from its take's through tracking alone

    @classmethod
    def of(cls, scores: FloatArray, measures: Measures, tolerances: Tolerances) -> "Leeway":
        misled = np.interp(np.nan_to_num(measures.angle_deg.raw), MISLEADING_DEG, (0, 1))

        def points(measure: Measure, above: float, below: float) -> FloatArray:
            amounts = np.array([misled * measure.raw, measure.lasting]) / measure.scale.worst
            return np.asarray(9 * SUSPICION_GAIN * np.fmax.reduce(np.maximum(above * amounts, -below * amounts)))

        hidden = misled * np.interp(np.isfinite(measures.power.raw).sum(), ENOUGH_SEGMENTS, (0, MAX_CORRECTION))
        suspected = {
            Criterion.DYNAMICS: points(measures.power, 0, 1) + hidden,
            Criterion.SHARPNESS: points(measures.sharpness, 0, 1) + hidden,
            Criterion.SCALABILITY: points(measures.size, TOO_BIG_WEIGHT, 1),
            Criterion.TIMING: points(measures.lateness_s, 1, 1),
            Criterion.ACCURACY: points(measures.angle_deg, 1, 0),
            Criterion.STABILITY: points(measures.sway_deg, 1, 0),
        }
        down = np.nan_to_num(np.stack([suspected[each] for each in Criterion], axis=1))
        # The head was trained on good views, and would take a poor one's errors for the dancer's.
        down = np.clip(down - MIN_SUSPICION, 0, 0 if tolerances.poor_view else MAX_CORRECTION)
        highest = np.minimum(scores + misled[:, None] * [MAX_GIVEN_BACK[each] for each in Criterion], 10)
        accuracy = highest[:, list(Criterion).index(Criterion.ACCURACY)]
        accuracy[:] = np.minimum(accuracy, np.fmin(accuracy_cap(measures, tolerances), 10))
        # A lurch is too slow for noise to fake, and the head, which knows stability as wobble, would excuse it.
        stability = highest[:, list(Criterion).index(Criterion.STABILITY)]
        stability[:] = np.minimum(stability, tolerances.balance_m.score(measures.balance_m.lasting) + DOUBT_POINTS)
        scales = [getattr(tolerances, _SCALES[each]) for each in Criterion]
        scatter = 0 * scores + [9 * scale.scatter / scale.worst for scale in scales]
        return cls(scores, np.maximum(scores - down, 1), highest, scatter)

    def corrected(self, head_scores: FloatArray) -> FloatArray:
        """The head cannot fault a take that is the teacher's own, or score what the measures did not."""
        corrections = head_scores - self.measured
        # As with the measures, a segment differs from its take only beyond its noise. The measures have a vote too.
        usual = seen_median(np.vstack([corrections, np.zeros(len(Criterion))]))
        corrections -= np.clip(corrections - usual, -self.scatter, self.scatter)
        lost = np.interp(10 - self.measured - corrections, (DOUBT_POINTS, CERTAIN_POINTS, 9), (0, CERTAIN_POINTS, 9))
        return np.asarray(np.clip(10 - lost, self.lowest, self.highest))
