"""A dancer's term, for their guardian."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any

from sqlalchemy import select

from eightcount_api.errors import InvalidError, NotFoundError
from eightcount_api.v1 import reports_pb2 as pb
from eightcount_api.v1.names_pb2 import Names
from eightcount_progress import series, store
from eightcount_progress.classes import days, notes, standing
from eightcount_progress.classes.change import change_in
from eightcount_progress.studio import Studio
from eightcount_progress.tables.classes import AssignmentRow, ClassRow, CommentRow, EnrolmentRow
from eightcount_progress.tables.takes import TakeRow
from eightcount_service.identity import Caller

_MAX_DAYS = 731
_COMMENTS_SHOWN = 50
_QUALITIES = {
    "dynamics": "power and energy",
    "sharpness": "crisp starts and stops",
    "scalability": "making moves their full size",
    "timing": "staying on the beat",
    "accuracy": "matching the shapes",
    "stability": "balance and control",
}
# Criteria closer than this are not told apart.
_CLEAR_GAP = 0.5


class Term(store.Servicer):
    async def get_term_report(self, request: pb.TermRequest, caller: Caller) -> pb.TermReport:
        store.check_sees(caller, request.dancer_id)
        zone, first, last = days.zone_of(request.time_zone), days.day_of(request.from_day), days.day_of(request.to_day)
        if not 0 <= (last - first).days < _MAX_DAYS:
            raise InvalidError("A report's last day must follow its first, by two years at most. Choose other days.")
        start, end = days.start_of(first, zone), days.end_of(last, zone)
        whose = {"studio_id": caller.studio_id, "dancer_id": request.dancer_id}
        danced = series.scored_takes().filter_by(**whose).where(standing.DANCED, TakeRow.lesson_id != "")
        danced = danced.where(TakeRow.started_at >= start, TakeRow.started_at < end).order_by(TakeRow.started_at)
        said = notes.comments_on(**whose).where(CommentRow.written_at >= start, CommentRow.written_at < end)
        classes = select(ClassRow.name).where(ClassRow.class_id.in_(select(EnrolmentRow.class_id).filter_by(**whose)))
        due = AssignmentRow.due_on.between(first.isoformat(), last.isoformat())
        async with self.database.reading() as session:
            takes = (await session.execute(danced)).all()
            comments = (await session.execute(said.limit(_COMMENTS_SHOWN))).all()
            class_names = (await session.scalars(classes.order_by(ClassRow.made_at))).all()
            homework = await standing.homework_of(session, caller.studio_id, request.dancer_id, due)
        names = await Studio(self.runtime, caller.studio_id).names(
            [request.dancer_id, *(comment.teacher_id for comment, _ in comments)],
            [*(each.lesson_id for each in (*takes, *comments)), *(row.lesson_id for row, _ in homework)],
        )
        if request.dancer_id not in names.members:
            raise NotFoundError(store.NO_SUCH_DANCER)
        practised = {take.started_at.astimezone(zone).date() for take in takes}
        weeks = Counter((day - first).days // 7 for day in practised)
        report = pb.TermReport(
            dancer_name=names.members[request.dancer_id].name,
            class_names=class_names,
            take_count=len(takes),
            day_count=len(practised),
            lesson_count=len({take.lesson_id for take in takes}),
            days_by_week=(weeks[week] for week in range((last - first).days // 7 + 1)),
            homework=[standing.titled(row, each, names) for row, each in homework if row.lesson_id in names.lessons],
            lessons=_progress(takes, names),
            comments=(notes.to_lesson_comment(*each, names) for each in comments),
        )
        report.summary.extend(list(_summary(report)))
        return report


def _progress(takes: Sequence[Any], names: Names) -> Iterator[pb.LessonProgress]:
    """A lone take is left out if its lesson has already been shown."""
    shown = set()
    for run in sorted(series.by_series(series.comparable(takes)), key=len, reverse=True):
        if len(run) > 1 or run[0].lesson_id not in shown:
            shown.add(run[0].lesson_id)
            scores: dict[str, list[float]] = defaultdict(list)
            for take in run:
                for name, score in (store.scores_of(take) | {"overall": take.overall}).items():
                    scores[name].append(score)
            yield pb.LessonProgress(
                lesson_title=names.lessons[run[0].lesson_id].title,
                best=series.to_best(run),
                overall_scores=scores["overall"],
                changes={name: change for name, each in scores.items() if (change := change_in(each))},
            )


def _summary(report: pb.TermReport) -> Iterator[str]:
    if not report.take_count:
        yield "No practice was recorded between these days. Dancing in class does not show here."
        return
    lessons = _several(report.lesson_count, "lesson")
    yield f"{report.dancer_name} practised on {_several(report.day_count, 'day')}, and worked on {lessons}."
    if done := sum(each.state in standing.DONE for each in report.homework):
        every = done == len(report.homework)
        yield "All the homework was handed in." if every else f"{_several(done, 'piece')} of homework came in."
    changed = [(each.changes["overall"], each.lesson_title) for each in report.lessons if "overall" in each.changes]
    if risen := [(it.after - it.before, title) for it, title in changed if it.direction == pb.DIRECTION_UP]:
        yield f"The practice shows most in “{max(risen)[1]}”."
    yield from _about_criteria(report.lessons)


def _about_criteria(lessons: Sequence[pb.LessonProgress]) -> Iterator[str]:
    changes = {name: [each.changes[name] for each in lessons if name in each.changes] for name in _QUALITIES}
    latest = {name: fmean(it.after for it in each) for name, each in changes.items() if each}
    if not latest:
        return
    rises = {name: fmean(it.after - it.before for it in changes[name]) for name in latest}
    if rises[grown := max(rises, key=rises.__getitem__)] >= _CLEAR_GAP:
        yield f"The biggest step forward was in {_QUALITIES[grown]}."
    weakest, strongest = min(latest, key=latest.__getitem__), max(latest, key=latest.__getitem__)
    if latest[strongest] - latest[weakest] >= _CLEAR_GAP:
        yield f"Their strongest point is {_QUALITIES[strongest]}."
        yield f"A good thing to keep working on is {_QUALITIES[weakest]}."


def _several(count: int, thing: str) -> str:
    return f"one {thing}" if count == 1 else f"{count} {thing}s"
