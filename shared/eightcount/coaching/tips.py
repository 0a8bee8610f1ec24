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


def advise(
    review: Review, history: Sequence[Given] = (), studio_tips: Sequence[Tip] = (), library: Sequence[Tip] | None = None
) -> Advice | None:
    """A drill for a finding or, with none, a challenge. `history` is oldest first.

    `library` is the built-in tips as a studio has edited them. None when nothing was scored, or no tip suits.
    """
    library = tip_library() if library is None else library
    scores = {criterion: score for criterion, score in review.scores.items() if score is not None}
    faults: list[tuple[Criterion, Finding | None]] = [
        (it.criterion, it) for it in review.findings if it.criterion in scores
    ]
    candidates: dict[Criterion, Finding | None] = {}
    for criterion, finding in faults or [(each, None) for each in sorted(scores, key=scores.__getitem__)]:
        if criterion not in candidates and _suitable([*studio_tips, *library], criterion, finding):
            candidates[criterion] = finding
    if not candidates:
        return None
    weakest = min(scores[each] for each in candidates)
    close = [each for each in candidates if scores[each] <= weakest + CLOSE_POINTS]
    criterion = min(close, key=lambda each: sum(given.criterion == each for given in history))
    own, built_in = (_suitable(tips, criterion, candidates[criterion]) for tips in (studio_tips, library))
    return _best_tip(criterion, candidates[criterion], history, own, built_in)


def _suitable(tips: Sequence[Tip], criterion: Criterion, finding: Finding | None) -> list[Tip]:
    return [tip for tip in tips if tip.criterion == criterion and tip.suits(finding)]


def _best_tip(
    criterion: Criterion, finding: Finding | None, history: Sequence[Given], own: list[Tip], built_in: list[Tip]
) -> Advice:
    # All else being equal, the teacher's words come first, and a fault at another place gets another drill.
    first = (finding.counts[0] - 1) // COUNTS_PER_SEGMENT % len(built_in) if finding and built_in else 0
    tips = [*own, *built_in[first:], *built_in[:first]]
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
