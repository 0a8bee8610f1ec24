"""A class's one page."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import timedelta
from typing import Any

from pydantic_core import from_json
from sqlalchemy import func, select
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount_api.v1 import reports_pb2 as pb
from eightcount_api.v1.classes_pb2 import ClassRequest
from eightcount_api.v1.names_pb2 import Names
from eightcount_api.v1.progress_pb2 import TAKE_STATE_FAILED, TAKE_STATE_REVIEWED, Trend
from eightcount_progress import series, store
from eightcount_progress.classes import attention, standing
from eightcount_progress.classes.change import change_in
from eightcount_progress.classes.roll import find_class
from eightcount_progress.classes.struggles import hard_counts
from eightcount_progress.studio import Studio
from eightcount_progress.tables.classes import AssignmentRow, DancerLevelRow, EnrolmentRow
from eightcount_progress.tables.takes import ReviewRow, TakeRow
from eightcount_service.identity import Caller
from eightcount_service.tables import now

_WEEK, _RECENT = timedelta(days=7), timedelta(days=60)
_TAKES_READ_EACH, _TAKES_IN_A_TREND = 30, 8
_HOMEWORK_SHOWN, _LESSONS_SHOWN, _REVIEWS_READ_EACH = 12, 3, 40

# Given the bare column, SQLite might choose the index of states, and read every take of the studio.
_JUDGED = (TakeRow.state + 0).in_((TAKE_STATE_REVIEWED, TAKE_STATE_FAILED))

TakesByDancer = dict[str, list[Any]]


class Overview(store.Servicer):
    async def get_class_overview(self, request: ClassRequest, caller: Caller) -> pb.ClassOverview:
        async with self.database.reading() as session:
            row = await find_class(session, request.class_id, caller)
            dancers = (await session.execute(_dancers(row.studio_id, row.class_id))).all()
            takes = await _recent_takes(session, row.studio_id, [each.dancer_id for each in dancers])
            assignments = (await session.scalars(_assignments(row.class_id))).all()
            standings = await standing.standings(session, assignments)
        lesson_ids = [each.lesson_id for rows in (assignments, *takes.values()) for each in rows]
        names = await Studio(self.runtime, row.studio_id).names(takes, lesson_ids, with_consent=True)
        takes = {
            key: theirs for key, theirs in takes.items() if key in names.members and not names.members[key].removed
        }
        overview = pb.ClassOverview(class_id=row.class_id, name=row.name, level=row.level)
        for each in assignments:
            if standing.can_be_danced(each.lesson_id, names):
                theirs = {key: standings[pair] for key in takes if (pair := (each.assignment_id, key)) in standings}
                title = names.lessons[each.lesson_id].title
                overview.homework.add(assignment=standing.to_assignment(each, title), dancers=theirs)
        async with self.database.reading() as session:
            for latest in _lessons_in_hand(takes, {each.lesson_id for each in assignments}, names):
                overview.hard_counts.append(await _hard_counts(session, latest, names))
        scores = _latest_scores(takes)
        shown = (_dancer(it, takes[it.dancer_id], scores, overview, names) for it in dancers if it.dancer_id in takes)
        overview.dancers.extend(sorted(shown, key=lambda each: (-len(each.concerns), each.name.casefold())))
        return overview


def _dancers(studio_id: str, class_id: str) -> Any:
    theirs = TakeRow.studio_id == studio_id, TakeRow.dancer_id == EnrolmentRow.dancer_id, standing.DANCED
    last = select(TakeRow.started_at).where(*theirs).order_by(TakeRow.started_at.desc()).limit(1)
    this_week = select(func.count()).where(*theirs, TakeRow.started_at > now() - _WEEK)
    return (
        select(EnrolmentRow.dancer_id, EnrolmentRow.joined_at, DancerLevelRow.level)
        .add_columns(last.label("practised_at"), this_week.label("week_take_count"))
        .add_columns(last.with_only_columns(TakeRow.take_id).label("last_take_id"))
        .outerjoin(DancerLevelRow, DancerLevelRow.dancer_id == EnrolmentRow.dancer_id)
        .where(EnrolmentRow.class_id == class_id)
    )


def _assignments(class_id: str) -> Any:
    query = select(AssignmentRow).filter_by(class_id=class_id)
    query = query.where(AssignmentRow.due_at > now() - standing.SHOWN_AFTER_DUE)
    return query.order_by(AssignmentRow.due_at.desc(), AssignmentRow.made_at.desc()).limit(_HOMEWORK_SHOWN)


async def _recent_takes(session: AsyncSession, studio_id: str, dancer_ids: Sequence[str]) -> TakesByDancer:
    """Those that are reviewed or have failed, newest first."""
    place = func.row_number().over(partition_by=TakeRow.dancer_id, order_by=TakeRow.started_at.desc())
    recent = series.scored_takes().add_columns(place.label("place"))
    recent = recent.where(TakeRow.studio_id == studio_id, TakeRow.dancer_id.in_(dancer_ids))
    recent = recent.where(TakeRow.started_at > now() - _RECENT, _JUDGED)
    numbered = recent.subquery()
    takes: TakesByDancer = {dancer_id: [] for dancer_id in dancer_ids}
    query = select(numbered).where(numbered.c.place <= _TAKES_READ_EACH).order_by(numbered.c.place)
    for take in await session.execute(query):
        takes[take.dancer_id].append(take)
    return takes


def _latest_scores(takes: TakesByDancer) -> dict[series.Key, dict[str, float]]:
    """By series and dancer."""
    scores: dict[series.Key, dict[str, float]] = defaultdict(dict)
    for dancer_id, theirs in takes.items():
        for take in series.comparable(theirs):
            scores[series.key_of(take)].setdefault(dancer_id, take.overall)
    return scores


def _dancer(
    row: Any, takes: list[Any], scores: dict[series.Key, dict[str, float]], overview: pb.ClassOverview, names: Names
) -> pb.ClassDancer:
    member = names.members[row.dancer_id]
    shown = {name: getattr(row, name) for name in ("dancer_id", "practised_at", "week_take_count", "last_take_id")}
    dancer, classmates = pb.ClassDancer(**shown, name=member.name, own_level=row.level), []
    if every_series := series.by_series(series.comparable(takes)):
        run = every_series[0][:_TAKES_IN_A_TREND][::-1]
        trend = Trend(series=series.to_series(run[0]), takes=map(series.to_scores, run))
        change, title = change_in([take.overall for take in run]), names.lessons[run[0].lesson_id].title
        dancer.MergeFrom(pb.ClassDancer(trend=trend, trend_lesson_title=title, change=change))
        classmates = [score for key, score in scores[series.key_of(run[0])].items() if key != row.dancer_id]
    if member.may_be_recorded:
        dancer.concerns.extend(list(attention.concerns(dancer, row.joined_at, takes, classmates, overview.homework)))
    else:
        dancer.concerns.append(attention.NO_CONSENT)
    return dancer


def _lessons_in_hand(takes: TakesByDancer, assigned_ids: Collection[str], names: Names) -> list[list[Any]]:
    """Each dancer's latest take of a version that is homework, or that a third of the class has danced."""
    versions: dict[tuple[str, int], dict[str, Any]] = defaultdict(dict)
    for dancer_id, theirs in takes.items():
        for take in series.comparable(theirs):
            if standing.can_be_danced(take.lesson_id, names):
                versions[take.lesson_id, take.steps_version].setdefault(dancer_id, take)
    shared = [
        sorted(latest.values(), key=lambda take: take.started_at, reverse=True)
        for (lesson_id, _), latest in versions.items()
        if len(latest) >= max(2, 0 if lesson_id in assigned_ids else len(takes) / 3)
    ]
    shared.sort(key=lambda latest: (latest[0].lesson_id in assigned_ids, latest[0].started_at), reverse=True)
    return [latest[:_REVIEWS_READ_EACH] for latest in shared[:_LESSONS_SHOWN]]


async def _hard_counts(session: AsyncSession, takes: Sequence[Any], names: Names) -> pb.HardCounts:
    """Read from the reviews themselves, so that takes from before there were classes count too."""
    reviews = await session.scalars(select(ReviewRow.review).where(ReviewRow.take_id.in_(it.take_id for it in takes)))
    found, lesson = (
        hard_counts(from_json(review).get("segments", []) for review in reviews),
        names.lessons[takes[0].lesson_id],
    )
    found.lesson_id, found.lesson_title, found.dancer_count = takes[0].lesson_id, lesson.title, len(takes)
    found.steps_version, found.outdated = takes[0].steps_version, takes[0].steps_version != lesson.steps_version
    return found
