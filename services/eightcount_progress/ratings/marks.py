"""Marks, and storing them. A teacher has one row for each take or video, which holds all their marks for it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount_api.errors import InvalidError
from eightcount_api.ids import new_id
from eightcount_api.v1 import ratings_pb2 as pb
from eightcount_progress import store
from eightcount_progress.tables.ratings import VideoRatingRow
from eightcount_progress.tables.takes import RatingRow, TakeRow
from eightcount_service.identity import Caller
from eightcount_service.tables import now

MAX_MARKS = 3000


class Place(NamedTuple):
    criterion: str
    start: float = 0  # a take's counts or a video's seconds
    end: float = 0


class Mark(NamedTuple):
    value: float
    low: float = 1
    high: float = 10


Marks = dict[Place, Mark]
Part = tuple[float, float]
WHOLE: Part = (0, 0)
# By criterion, from 1 to 10 as the model scores.
Points = dict[Part, dict[str, float]]
# One entry for each part and scale: `start`, `end`, `low`, `high`, and `values` by criterion.
Stored = list[dict[str, Any]]


def marks_of(stored: Stored | None, scores: Mapping[str, float] | None = None) -> Marks:
    """A rating that was stored before there were marks has only `scores`."""
    if stored is None:
        return {Place(criterion): Mark(score) for criterion, score in (scores or {}).items()}
    return {
        Place(criterion, entry["start"], entry["end"]): Mark(value, entry["low"], entry["high"])
        for entry in stored
        for criterion, value in entry["values"].items()
    }


def points_of(stored: Stored) -> Points:
    points: Points = {}
    for entry in stored:
        low, span = entry["low"], entry["high"] - entry["low"]
        scaled = {criterion: 1 + 9 * ((value - low) / span) for criterion, value in entry["values"].items()}
        points.setdefault((entry["start"], entry["end"]), {}).update(scaled)
    return points


def to_stored(marks: Marks) -> Stored:
    entries: dict[tuple[float, ...], dict[str, float]] = {}
    for place, mark in marks.items():
        entries.setdefault((place.start, place.end, mark.low, mark.high), {})[place.criterion] = mark.value
    return [
        {"start": start, "end": end, "low": low, "high": high, "values": values}
        for (start, end, low, high), values in sorted(entries.items())
    ]


def to_messages(marks: Marks) -> list[pb.RatingMark]:
    return [pb.RatingMark(**place._asdict(), **mark._asdict()) for place, mark in marks.items()]


def check_part(start: float, end: float, *, in_counts: bool) -> str:
    """What is wrong with it, if anything."""
    if not (start or end):
        return ""
    if in_counts:
        is_good = 1 <= start <= end and start % 1 == end % 1 == 0
        return "" if is_good else "a segment of a take must go from one whole count to the same or a later one"
    return "" if start < end else "a segment of a video must end after it starts"


async def mark_take(session: AsyncSession, take: TakeRow, teacher_id: str, changes: Mapping[Place, Mark | None]) -> int:
    """None takes a mark back. Gives how many different ones were replaced."""
    row = await session.scalar(select(RatingRow).filter_by(take_id=take.take_id, teacher_id=teacher_id))
    earlier = marks_of(row.marks, row.scores) if row else {}
    row = row or RatingRow(**store.owned_like(take), rating_id=new_id(), teacher_id=teacher_id)
    marks = _changed(earlier, changes)
    whole = points_of(to_stored(marks)).get(WHOLE, {})
    row.scores = {name: round(points, 9) for name, points in whole.items() if name in store.CRITERIA}
    await _keep(session, row, marks)
    return _replaced(earlier, changes)


async def mark_video(session: AsyncSession, video: str, caller: Caller, changes: Mapping[Place, Mark | None]) -> int:
    """As `mark_take`."""
    row = await video_rating(session, video, caller)
    earlier = marks_of(row.marks) if row else {}
    row = row or VideoRatingRow(
        rating_id=new_id(), studio_id=caller.studio_id, video=video, teacher_id=caller.member_id
    )
    await _keep(session, row, _changed(earlier, changes))
    return _replaced(earlier, changes)


async def set_scores(session: AsyncSession, take: TakeRow, teacher_id: str, scores: Mapping[str, float]) -> None:
    """In place of this teacher's marks for the whole take on the six criteria. Their other marks stay."""
    changes = {Place(name): Mark(scores[name]) if name in scores else None for name in store.CRITERIA}
    await mark_take(session, take, teacher_id, changes)


async def video_rating(session: AsyncSession, video: str, caller: Caller) -> VideoRatingRow | None:
    own = select(VideoRatingRow).filter_by(studio_id=caller.studio_id, video=video, teacher_id=caller.member_id)
    return await session.scalar(own)


def _changed(earlier: Marks, changes: Mapping[Place, Mark | None]) -> Marks:
    marks = {place: mark for place, mark in {**earlier, **changes}.items() if mark}
    if len(marks) > MAX_MARKS:
        raise InvalidError(f"One take or video can have {MAX_MARKS:,} marks of yours. Take some back first.")
    return marks


def _replaced(earlier: Marks, changes: Mapping[Place, Mark | None]) -> int:
    return sum(earlier.get(place, mark) != mark for place, mark in changes.items())


async def _keep(session: AsyncSession, row: RatingRow | VideoRatingRow, marks: Marks) -> None:
    if marks:
        row.marks, row.rated_at = to_stored(marks), now()
        session.add(row)
    elif row in session:
        await session.delete(row)
