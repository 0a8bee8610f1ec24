"""A review, told move by move."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from eightcount.moves.spans import Span
from eightcount.scoring.criteria import overall_score
from eightcount.scoring.review import Criterion, Finding, Review, Scores, Segment

# A segment that only brushes a move says nothing about it.
MIN_SHARE = 0.5


@dataclass(frozen=True, slots=True)
class MoveReview:
    name: str
    spans: tuple[Span, ...]
    scores: Scores
    overall: float | None
    findings: tuple[Finding, ...]  # worst first


def review_by_move(review: Review, spans: Sequence[Span]) -> list[MoveReview]:
    """`spans` are the lesson's. Moves come in the order in which they are first danced."""
    named: dict[str, list[Span]] = {}
    for span in sorted(spans, key=lambda span: span.start_s):
        if span.name is not None:
            named.setdefault(span.name, []).append(span)
    reviews = []
    for name, own in named.items():
        shared_s = [_shared_s(segment.start_s, segment.end_s, own) for segment in review.segments]
        scores = {criterion: _mean_score(review.segments, shared_s, criterion) for criterion in Criterion}
        findings = tuple(finding for finding in review.findings if _shared_s(finding.start_s, finding.end_s, own))
        reviews.append(MoveReview(name, tuple(own), scores, overall_score(scores), findings))
    return reviews


def move_during(start_s: float, end_s: float, spans: Sequence[Span]) -> str | None:
    """The move that fills at least half of this time, if any."""
    filled_s: dict[str, float] = defaultdict(float)
    for span in spans:
        if span.name is not None:
            filled_s[span.name] += _overlap_s(start_s, end_s, span)
    name = max(filled_s, key=filled_s.__getitem__, default=None)
    return name if name is not None and filled_s[name] >= MIN_SHARE * (end_s - start_s) > 0 else None


def _overlap_s(start_s: float, end_s: float, span: Span) -> float:
    return max(0.0, min(end_s, span.end_s) - max(start_s, span.start_s))


def _shared_s(start_s: float, end_s: float, spans: Sequence[Span]) -> float:
    """The time in common with the spans, leaving out those that share under half of the shorter of the two."""
    overlaps = ((_overlap_s(start_s, end_s, span), span.end_s - span.start_s) for span in spans)
    return sum(shared_s for shared_s, own_s in overlaps if shared_s >= MIN_SHARE * min(own_s, end_s - start_s) - 1e-6)


def _mean_score(segments: Sequence[Segment], weights: Sequence[float], criterion: Criterion) -> float | None:
    scored = [
        (score, weight)
        for segment, weight in zip(segments, weights, strict=True)
        if weight and (score := segment.scores[criterion]) is not None
    ]
    return round(fmean(*zip(*scored, strict=True)), 1) if scored else None
