"""The counts at which a class struggles."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from statistics import median
from typing import Any

from eightcount_api.v1 import reports_pb2 as pb

# A score is a struggle if it is low, or if it is not high and well under the dancer's usual one in that take.
_LOW, _HIGH, _DIP = 6, 8, 1.5
_LONGEST_LOOP_COUNTS = 8
_STRETCHES_SHOWN = 3

Counts = tuple[int, int]


@dataclass
class _Spot:
    """Some counts and a criterion. Dancers are numbered."""

    counts: Counts
    criterion: str
    scored: set[int] = field(default_factory=set)
    struggling: set[int] = field(default_factory=set)
    shortfall: float = 0  # under 10, summed over those who struggle

    @property
    def is_common(self) -> bool:
        return len(self.struggling) >= max(2, len(self.scored) / 2)

    @property
    def weight(self) -> tuple[int, float]:
        return len(self.struggling), self.shortfall

    def message(self) -> pb.Struggle:
        return pb.Struggle(
            first_count=self.counts[0],
            last_count=self.counts[1],
            criterion=self.criterion if self.struggling else "",
            struggling_count=len(self.struggling),
            scored_count=len(self.scored),
        )


def hard_counts(takes: Iterable[list[dict[str, Any]]]) -> pb.HardCounts:
    """From the segments of one review for each dancer."""
    spots: dict[Counts, dict[str, _Spot]] = defaultdict(dict)
    for dancer, segments in enumerate(takes):
        for criterion, scores in _by_criterion(segments).items():
            limit = max(_LOW, min(_HIGH, median(scores.values()) - _DIP))
            for counts, score in scores.items():
                spot = spots[counts].get(criterion) or spots[counts].setdefault(criterion, _Spot(counts, criterion))
                spot.scored.add(dancer)
                if score < limit:
                    spot.struggling.add(dancer)
                    spot.shortfall += 10 - score
    hardest = [max(spots[counts].values(), key=lambda spot: spot.weight) for counts in sorted(spots)]
    worst = sorted(_stretches(hardest), key=lambda spot: spot.weight, reverse=True)[:_STRETCHES_SHOWN]
    return pb.HardCounts(segments=map(_Spot.message, hardest), worst=map(_Spot.message, worst))


def _by_criterion(segments: list[dict[str, Any]]) -> dict[str, dict[Counts, float]]:
    scores: dict[str, dict[Counts, float]] = defaultdict(dict)
    for segment in segments:
        first, last = segment["counts"]
        for criterion, score in segment["scores"].items():
            if score is not None and first > 0:
                scores[criterion][first, last] = score
    return scores


def _stretches(spots: list[_Spot]) -> Iterator[_Spot]:
    """Neighbours with the same trouble become one loop, with the dancers of its harder half."""
    common = [spot for spot in spots if spot.is_common]
    while common:
        spot = common.pop(0)
        if common and (after := common[0]).criterion == spot.criterion:
            counts = spot.counts[0], after.counts[1]
            if after.counts[0] == spot.counts[1] + 1 and counts[1] - counts[0] < _LONGEST_LOOP_COUNTS:
                spot = replace(max(spot, common.pop(0), key=lambda each: each.weight), counts=counts)
        yield spot
