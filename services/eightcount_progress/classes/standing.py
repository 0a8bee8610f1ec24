"""Who has done their homework."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from sqlalchemy import and_, or_, select
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount_api.v1 import classes_pb2 as pb
from eightcount_api.v1.names_pb2 import Names
from eightcount_api.v1.progress_pb2 import TAKE_SOURCE_PHONE, TAKE_STATE_FAILED, TAKE_STATE_OPEN
from eightcount_progress import series
from eightcount_progress.tables.classes import AssignmentRow, EnrolmentRow
from eightcount_progress.tables.takes import TakeRow
from eightcount_service.tables import now

SHOWN_AFTER_DUE = timedelta(days=30)
DONE = (pb.HOMEWORK_STATE_DONE, pb.HOMEWORK_STATE_DONE_LATE)
DANCED = TakeRow.state.not_in((TAKE_STATE_OPEN, TAKE_STATE_FAILED))
# A video that waits for its review was still handed in, and a teacher's score accepts any take.
_HANDED_IN = or_(
    series.COMPARABLE,
    TakeRow.teacher_overall.is_not(None),
    and_(TakeRow.source == TAKE_SOURCE_PHONE, TakeRow.reviewed_revision.is_(None)),
)

Standings = dict[tuple[str, str], pb.Homework]


async def standings(session: AsyncSession, assignments: Sequence[AssignmentRow], dancer_id: str = "") -> Standings:
    """By assignment and dancer, for everyone in the class or for one. A newcomer is spared what was already due."""
    pairs = select(AssignmentRow.assignment_id, EnrolmentRow.dancer_id).where(
        AssignmentRow.assignment_id.in_(each.assignment_id for each in assignments),
        or_(EnrolmentRow.joined_at < AssignmentRow.due_at, EnrolmentRow.joined_at <= AssignmentRow.made_at),
        *([EnrolmentRow.dancer_id == dancer_id] if dancer_id else []),
    )
    pairs = pairs.join(EnrolmentRow, EnrolmentRow.class_id == AssignmentRow.class_id)
    counts_for_it = and_(
        TakeRow.studio_id == AssignmentRow.studio_id,
        TakeRow.dancer_id == EnrolmentRow.dancer_id,
        TakeRow.lesson_id == AssignmentRow.lesson_id,
        TakeRow.started_at >= AssignmentRow.starts_at,
        DANCED,
    )
    columns = TakeRow.take_id, TakeRow.started_at, TakeRow.teacher_overall, series.OVERALL.label("overall")
    query = pairs.outerjoin(TakeRow, counts_for_it).add_columns(*columns, _HANDED_IN.label("handed_in"))
    takes: dict[tuple[str, str], list[Any]] = defaultdict(list)
    for row in await session.execute(query):
        takes[row.assignment_id, row.dancer_id] += [row] if row.take_id else []
    by_id = {each.assignment_id: each for each in assignments}
    return {pair: _standing(by_id[pair[0]], theirs) for pair, theirs in takes.items()}


def _standing(assignment: AssignmentRow, takes: list[Any]) -> pb.Homework:
    if handed_in := [take for take in takes if take.handed_in]:
        in_time = [take for take in handed_in if take.started_at < assignment.due_at]
        # A later take of the same lesson, next term say, is not this homework.
        counted = in_time or [min(handed_in, key=lambda take: take.started_at)]
        best = max(counted, key=lambda take: (bool(take.teacher_overall), take.overall or 0, take.started_at))
        state = pb.HOMEWORK_STATE_DONE if in_time else pb.HOMEWORK_STATE_DONE_LATE
        return pb.Homework(
            state=state, take_id=best.take_id, overall=best.overall, by_teacher=bool(best.teacher_overall)
        )
    if assignment.due_at <= now():
        return pb.Homework(state=pb.HOMEWORK_STATE_OVERDUE)
    return pb.Homework(state=pb.HOMEWORK_STATE_STARTED if takes else pb.HOMEWORK_STATE_TO_DO)


def to_assignment(row: AssignmentRow, lesson_title: str) -> pb.Assignment:
    shown = ("assignment_id", "class_id", "lesson_id", "due_on", "due_at", "note")
    return pb.Assignment(**{name: getattr(row, name) for name in shown}, lesson_title=lesson_title)


def can_be_danced(lesson_id: str, names: Names) -> bool:
    return bool((lesson := names.lessons[lesson_id]).title) and not lesson.archived


async def homework_of(
    session: AsyncSession, studio_id: str, dancer_id: str, *conditions: Any
) -> list[tuple[AssignmentRow, pb.Homework]]:
    """From all the dancer's classes, soonest due first."""
    classes = select(EnrolmentRow.class_id).filter_by(studio_id=studio_id, dancer_id=dancer_id)
    query = select(AssignmentRow).where(AssignmentRow.class_id.in_(classes), *conditions)
    rows = (await session.scalars(query.order_by(AssignmentRow.due_at, AssignmentRow.made_at))).all()
    found = await standings(session, rows, dancer_id)
    return [(row, found[pair]) for row in rows if (pair := (row.assignment_id, dancer_id)) in found]


def titled(row: AssignmentRow, homework: pb.Homework, names: Names) -> pb.Homework:
    homework.assignment.CopyFrom(to_assignment(row, names.lessons[row.lesson_id].title))
    return homework
