"""The one thing that went best, with the measurement behind it."""

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.scoring.counts import Counts, seen_mean
from eightcount.scoring.measures import Measure, Measures
from eightcount.scoring.review import Criterion, Finding, Strength
from eightcount.scoring.wording import centimetres, counts_text, milliseconds, percent

GOOD_SCORE = 7.5
# Between equal scores, the one that is hardest to get by accident.
PREFERRED = (
    Criterion.ACCURACY,
    Criterion.TIMING,
    Criterion.SCALABILITY,
    Criterion.SHARPNESS,
    Criterion.DYNAMICS,
    Criterion.STABILITY,
)


def find_strength(
    counts: Counts,
    scores: dict[Criterion, FloatArray],
    measures: Measures,
    findings: tuple[Finding, ...],
    *,
    clock_known: bool,
) -> Strength:
    """The best criterion of the take. Where none is good throughout, the best segment of any."""
    scored = [criterion for criterion in PREFERRED if np.isfinite(scores[criterion]).any()]
    if not clock_known:
        # Steady lateness would have gone unseen.
        scored.remove(Criterion.TIMING)
    faulted = {finding.criterion for finding in findings}
    best = max(scored, key=lambda each: round(float(seen_mean(scores[each]))) - 10 * (each in faulted))
    if best not in faulted and seen_mean(scores[best]) >= GOOD_SCORE:
        praise = _praise(best, measures, range(len(scores[best])))
        return Strength(best, f"{praise[0].upper()}{praise[1:]}.")
    best = max(scored, key=lambda each: np.nanmax(scores[each]))
    segment = int(np.nanargmax(scores[best]))
    segments = range(segment, segment + 1)
    where = counts_text(counts.numbers(counts.rows(segments)))
    return Strength(best, f"Your best moment was on {where}, where {_praise(best, measures, segments)}.")


def _praise(criterion: Criterion, measures: Measures, segments: range) -> str:
    def typical(measure: Measure) -> float:
        return Measure(measure.raw[segments], measure.lasting[segments], measure.scale).typical

    def share(measure: Measure) -> str:
        shortfall = percent(typical(measure))
        return "all" if shortfall >= 0 else f"{100 + shortfall}%"

    match criterion:
        case Criterion.ACCURACY:
            return f"your shapes were within {max(1, round(typical(measures.angle_deg)))}° of the teacher's on average"
        case Criterion.TIMING:
            apart_ms = milliseconds(float(seen_mean(np.abs(measures.lateness_s.raw[segments]))))
            return f"you kept within {max(10, apart_ms)} ms of the teacher on average"
        case Criterion.SCALABILITY:
            return f"your moves were {100 + percent(typical(measures.size))}% as big as the teacher's"
        case Criterion.SHARPNESS:
            return f"your starts and stops had {share(measures.sharpness)} of the teacher's snap"
        case Criterion.DYNAMICS:
            return f"your biggest moves had {share(measures.power)} of the teacher's punch"
        case Criterion.STABILITY:
            apart_cm = max(1, centimetres(typical(measures.balance_m)))
            return f"your weight stayed over your feet to within {apart_cm} cm of how the teacher's did"
