"""Chooses a review's one tip: for a weak criterion, not always the same, and the kind that has helped this dancer."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from eightcount.coaching.library import Tip, tip_library
from eightcount.scoring.counts import COUNTS_PER_SEGMENT
from eightcount.scoring.review import Advice, Criterion, Finding, Review

# A dancer changes, so tips from longer ago than this have no say.
REMEMBERED = 200
CLOSE_POINTS = 0.5
# What an untried tip is hoped to bring. The hope fades as it is tried, and what it really brought takes over.
HOPE_POINTS = 0.4
# A tip after a slowed or partial take has no measured effect, but should still not be repeated for ever.
UNMEASURED_WEIGHT = 0.25


@dataclass(frozen=True, slots=True)
class Given:
    tip_id: str
    criterion: Criterion
    change: float | None  # in that criterion's score by the next whole take, if there was one


def advise(review: Review, history: Sequence[Given] = (), studio_tips: Sequence[Tip] = ()) -> Advice | None:
    """A drill for a finding or, with none, a challenge. `history` is oldest first. None when nothing was scored."""
    scores = {criterion: score for criterion, score in review.scores.items() if score is not None}
    if not scores:
        return None
    worst_findings: dict[Criterion, Finding] = {}
    for finding in review.findings:
        if finding.criterion in scores:
            worst_findings.setdefault(finding.criterion, finding)
    candidates = list(worst_findings) or sorted(scores, key=scores.__getitem__)
    weakest = min(scores[each] for each in candidates)
    close = [each for each in candidates if scores[each] <= weakest + CLOSE_POINTS]
    criterion = min(close, key=lambda each: sum(given.criterion == each for given in history))
    return _best_tip(criterion, worst_findings.get(criterion), history, studio_tips)


def _best_tip(criterion: Criterion, finding: Finding | None, history: Sequence[Given], own: Sequence[Tip]) -> Advice:
    def suitable(tips: Sequence[Tip]) -> list[Tip]:
        return [tip for tip in tips if tip.criterion == criterion and tip.suits(finding)]

    built_in = suitable(tip_library())
    # All else being equal, the teacher's words come first, and a fault at another place gets another drill.
    first = (finding.counts[0] - 1) // COUNTS_PER_SEGMENT % len(built_in) if finding else 0
    tips = [*suitable(own), *built_in[first:], *built_in[:first]]
    # A low score is partly bad luck, and tends to rise after any tip. So an untried tip starts from the usual change.
    changes = [given.change for given in history if given.criterion == criterion and given.change is not None]
    usual = sum(changes) / (len(changes) + 1)
    return max(tips, key=lambda tip: _promise(tip, history, usual)).advice_for(finding)


def _promise(tip: Tip, history: Sequence[Given], usual: float) -> float:
    """An upper confidence bound on the points that the tip brings."""
    changes = [given.change for given in history if given.tip_id == tip.id]
    measured = [change for change in changes if change is not None]
    tries = len(measured) + UNMEASURED_WEIGHT * (len(changes) - len(measured))
    return (usual + sum(measured)) / (len(measured) + 1) + HOPE_POINTS / math.sqrt(tries + 1)
