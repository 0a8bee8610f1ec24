"""How near a scorer comes to the sizes of faults, in dances that it was not trained on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from eightcount.arrays import BoolArray, FloatArray, IntArray
from eightcount.fitting.agreement import agreement_of
from eightcount.scoring.counts import seen_mean
from eightcount.scoring.learned.leeway import Leeway
from eightcount.scoring.review import Criterion
from eightcount_training.examples import Examples
from eightcount_training.takes import CRITERIA, Take

Figures = dict[str, float | None]


@dataclass(frozen=True, slots=True, eq=False)
class Exam:
    """Takes with one fault each."""

    examples: Examples
    faulted: IntArray  # (takes,) the criterion's column
    single_view: BoolArray

    @classmethod
    def of(cls, takes: Sequence[tuple[Criterion, Take]]) -> "Exam":
        return cls(
            Examples.of(take for _, take in takes),
            np.array([CRITERIA.index(criterion) for criterion, _ in takes]),
            np.array([take.student.single_view for _, take in takes]),
        )

    def corrected(self, head_scores: FloatArray) -> FloatArray:
        """As a review would have them."""
        starts = np.flatnonzero(np.diff(self.examples.take)) + 1
        takes = zip(np.split(self.examples.leeway, starts), np.split(head_scores, starts), strict=True)
        return np.concatenate([Leeway(*leeway.swapaxes(0, 1)).corrected(scores) for leeway, scores in takes])

    def figures(self, scores: FloatArray) -> Figures:
        """From (segments, 6) scores. A criterion's quadratic weighted kappa is over the takes with its own fault."""
        labels = self._per_take(self.examples.labels)
        scores = self._per_take(scores + 0 * self.examples.labels)
        own = self.faulted[:, None] == np.arange(len(CRITERIA))

        def kappas(kept: BoolArray) -> list[float | None]:
            columns = zip(np.where(own & kept[:, None], scores, np.nan).T, labels.T, strict=True)
            return [agreement_of(*column).qwk for column in columns]

        each = kappas(own.any(axis=1))
        return {
            "mean_qwk": _mean(each),
            **dict(zip(CRITERIA, each, strict=True)),
            "one_camera": _mean(kappas(self.single_view)),
            "two_cameras": _mean(kappas(~self.single_view)),
            "points_lost_for_no_fault": _mean(10 - scores[labels.round() == 10]),
            "share_scored": _mean(np.isfinite(scores[own])),
        }

    def _per_take(self, per_segment: FloatArray) -> FloatArray:
        weights = self.examples.weights[:, None]
        rows = (self.examples.take == take for take in range(len(self.faulted)))
        return np.array([seen_mean(per_segment[each], axis=0, weights=weights[each]) for each in rows])


def summary(results: Mapping[str, Any]) -> str:
    """A training run's results, as text."""
    lines = [
        "On unseen dancers and genres. The labels are synthetic: none of this is agreement with teachers.",
        f"Reconstruction: {results['reconstruction_mae_m']} m ({results['linear_path_mae_m']} m by the linear path "
        f"alone), through a code {results['code_share_of_input']} of the input's size",
        f"Swap error: {results['swap_error']}",
    ]
    for exam, scorers in results["fault_sizes"].items():
        lines += ["", f"Quadratic weighted kappa over ten fault sizes, with {exam}", table(scorers)]
    return "\n".join(lines)


def table(scorers: Mapping[str, Figures]) -> str:
    """One column a scorer."""
    names = list(next(iter(scorers.values())))
    rows = [["", *scorers], *([name, *(str(each[name]) for each in scorers.values())] for name in names)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _mean(values: Sequence[float | None] | np.ndarray) -> float | None:
    mean = float(seen_mean(np.array(values, float)))
    return round(mean, 3) if np.isfinite(mean) else None
