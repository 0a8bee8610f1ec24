"""Rated takes beside what the model made of them, for the fit and for the reports."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount_progress.ratings.marks import WHOLE, Part, Points, points_of
from eightcount_progress.store import CRITERIA
from eightcount_progress.tables.takes import RatingRow, ReviewRow, TakeRow

_REVIEWS_AT_ONCE = 50


@dataclass(slots=True)
class RatedTake:
    take_id: str
    dancer_id: str
    scorer_version: str
    is_scored: bool
    scores: dict[str, float]  # the model's
    ratings: list[tuple[str | None, Points]] = field(default_factory=list)  # an erased teacher is None
    segments: list[dict[str, Any]] | None = None  # its review's, once `add_segments` has read them

    def mean_points(self, part: Part) -> dict[str, float]:
        """Over the teachers."""
        given = [points[part] for _, points in self.ratings if part in points]
        return {name: fmean(each[name] for each in given if name in each) for name in set().union(*given)}

    def model_points(self, part: Part) -> dict[str, float]:
        """Only of the criteria that were scored there."""
        if part == WHOLE:
            return self.scores
        return {name: fmean(scores.values()) for name in self.scores if (scores := self._covered(part, name))}

    def for_fit(self, summary: str) -> tuple[dict[str, float], str]:
        """The teachers' mean points by criterion, and the summary of just what those rate.

        A criterion that nobody rated on the whole take is left unscored outside its rated segments, so that a mark for
        one eight is set against the faults of that eight.
        """
        scores = {criterion: mean for criterion, mean in self.mean_points(WHOLE).items() if criterion in CRITERIA}
        by_segment: dict[str, dict[int, list[float]]] = {}
        for part in {part for _, points in self.ratings for part in points} - {WHOLE}:
            for criterion, mean in self.mean_points(part).items():
                for at in () if criterion in scores else self._covered(part, criterion):
                    by_segment.setdefault(criterion, {}).setdefault(at, []).append(mean)
        if not (by_segment and summary):
            return scores, summary
        parts = json.loads(summary)
        for criterion, given in by_segment.items():
            if total := sum(parts["weights"][at] for at in given):
                mean = sum(parts["weights"][at] * sum(each) / len(each) for at, each in given.items()) / total
                scores[criterion] = round(mean, 6)
                shortfalls = enumerate(parts["shortfalls"][criterion])
                parts["shortfalls"][criterion] = [each if at in given else None for at, each in shortfalls]
        return scores, json.dumps(parts)

    def _covered(self, part: Part, criterion: str) -> dict[int, float]:
        """The model's score on the criterion, by each scored segment that starts within it."""
        return {
            at: score
            for at, segment in enumerate(self.segments or ())
            if part[0] <= segment["counts"][0] <= part[1] and (score := segment["scores"].get(criterion))
        }


async def rated_takes(session: AsyncSession, studio_id: str, most_ratings: int | None = None) -> list[RatedTake]:
    """The take that was rated last comes first."""
    of_take = (getattr(TakeRow, name) for name in ("take_id", "dancer_id", "scorer_version", "overall", *CRITERIA))
    query = select(RatingRow.teacher_id, RatingRow.marks, RatingRow.scores, *of_take).select_from(RatingRow)
    query = query.join(TakeRow, TakeRow.take_id == RatingRow.take_id).where(RatingRow.studio_id == studio_id)
    takes: dict[str, RatedTake] = {}
    rows = await session.execute(query.order_by(RatingRow.rated_at.desc()).limit(most_ratings))
    for teacher_id, marks, scores, take_id, dancer_id, version, overall, *model in rows:
        if take_id not in takes:
            by_criterion = {name: score for name, score in zip(CRITERIA, model, strict=True) if score is not None}
            takes[take_id] = RatedTake(take_id, dancer_id, version, overall is not None, by_criterion)
        takes[take_id].ratings.append((teacher_id, points_of(marks) if marks else {WHOLE: scores}))
    return list(takes.values())


async def add_segments(session: AsyncSession, takes: Sequence[RatedTake], most: int) -> None:
    """To the first `most` of those that were rated by segment."""
    wanted = [take for take in takes if any(end for _, points in take.ratings for _, end in points)][:most]
    for start in range(0, len(wanted), _REVIEWS_AT_ONCE):
        batch = {take.take_id: take for take in wanted[start : start + _REVIEWS_AT_ONCE]}
        reviews = select(ReviewRow.take_id, ReviewRow.review).where(ReviewRow.take_id.in_(batch))
        for take_id, review in await session.execute(reviews):
            batch[take_id].segments = json.loads(review).get("segments", [])
