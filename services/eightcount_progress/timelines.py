"""A rig take's timeline: merging what its screen reports, and ending it when the screen does not."""

from dataclasses import asdict

from sqlalchemy.ext.asyncio import AsyncSession

from eightcount.limits import MAX_DURATION_S
from eightcount.timing.timeline import MAX_MARKS, Mark, Timeline
from eightcount_api.errors import InvalidError
from eightcount_progress import deadlines
from eightcount_progress.store import owned_like
from eightcount_progress.tables.takes import TakeRow, TimelineRow
from eightcount_service.tables import now

# Far more than any two servers' clocks differ by, and far less than a screen that uses its own clock is out by.
_CLOCK_SLACK_S = 120
NO_MUSIC = "The music never played, so there is nothing to review. Start another take."


async def load_timeline(session: AsyncSession, take: TakeRow) -> Timeline:
    row = await session.get(TimelineRow, take.take_id)
    return Timeline([Mark(**mark) for mark in row.marks], row.end_s) if row else Timeline([])


async def save_timeline(session: AsyncSession, take: TakeRow, timeline: Timeline) -> None:
    marks = [asdict(mark) for mark in timeline.marks]
    await session.merge(TimelineRow(**owned_like(take), marks=marks, end_s=timeline.end_s))


def merged(take: TakeRow, known: Timeline, reported: Timeline) -> Timeline:
    _check_times(take, reported)
    by_clock = {mark.clock_s: mark for mark in (*known.marks, *reported.marks)}
    if len(by_clock) > MAX_MARKS:
        raise InvalidError(f"A take holds at most {MAX_MARKS:,} marks. Finish it, and start another.")
    marks = [by_clock[clock_s] for clock_s in sorted(by_clock)]
    end_s = known.end_s if known.end_s is not None and not take.end_guessed else reported.end_s
    if end_s is not None:
        return _ended(take, marks, end_s)
    return guess_end(take, Timeline(marks)) if take.end_guessed else Timeline(marks)


def guess_end(take: TakeRow, timeline: Timeline) -> Timeline:
    return _ended(take, list(timeline.marks), _quiet_from_s(take, timeline))


def gives_up_s(take: TakeRow, timeline: Timeline) -> float:
    """When a screen that says nothing more is taken to have gone."""
    return min(_quiet_from_s(take, timeline) + deadlines.PATIENCE.total_seconds(), _latest_s(take))


def lacks_music(take: TakeRow, timeline: Timeline) -> bool:
    return bool(take.lesson_id) and not timeline.plays


def danced_s(take: TakeRow, timeline: Timeline) -> tuple[float, float]:
    """The start and end of a take that has ended."""
    assert timeline.end_s is not None
    return timeline.marks[0].clock_s if timeline.plays else take.started_at.timestamp(), timeline.end_s


def _quiet_from_s(take: TakeRow, timeline: Timeline) -> float:
    if take.music_end_s is None:
        return _latest_s(take)
    if not timeline.marks:
        return take.started_at.timestamp()
    last = timeline.marks[-1]
    return last.clock_s + (max(take.music_end_s - last.music_s, 0) / last.speed if last.speed else 0)


def _latest_s(take: TakeRow) -> float:
    # Music that played after the rig was stopped would count in place of a pass that was recorded.
    stopped_s = take.ended_at.timestamp() if take.ended_at and take.end_guessed else float("inf")
    return min(take.started_at.timestamp() + MAX_DURATION_S, stopped_s)


def _ended(take: TakeRow, marks: list[Mark], end_s: float) -> Timeline:
    end_s = min(end_s, _latest_s(take))
    return Timeline([mark for mark in marks if mark.clock_s <= end_s], end_s)


def _check_times(take: TakeRow, timeline: Timeline) -> None:
    times_s = [mark.clock_s for mark in timeline.marks] + ([] if timeline.end_s is None else [timeline.end_s])
    started_s = take.started_at.timestamp()
    latest_s = max(started_s + MAX_DURATION_S, now().timestamp())
    if not all(started_s - _CLOCK_SLACK_S <= time_s <= latest_s + _CLOCK_SLACK_S for time_s in times_s):
        raise InvalidError("The timeline's times are far from this take's. Give them in seconds on the shared clock.")
