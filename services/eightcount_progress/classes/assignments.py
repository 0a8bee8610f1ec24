"""AssignmentService: giving homework, and what a dancer has to do."""

from google.protobuf.empty_pb2 import Empty
from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount_api.errors import InvalidError, NotFoundError
from eightcount_api.ids import new_id
from eightcount_api.v1 import classes_pb2 as pb
from eightcount_progress import store
from eightcount_progress.classes import days, notes, standing
from eightcount_progress.classes.roll import find_class
from eightcount_progress.studio import Studio
from eightcount_progress.tables.classes import AssignmentRow
from eightcount_service.identity import Caller
from eightcount_service.tables import now

_UNREAD_SHOWN = 20


class Assignments(store.Servicer):
    async def assign_lesson(self, request: pb.AssignRequest, caller: Caller) -> pb.Assignment:
        zone, due_on = days.zone_of(request.time_zone), days.day_of(request.due_on)
        lesson = await Studio(self.runtime, caller.studio_id).ready_lesson(request.lesson_id)
        same = {"class_id": request.class_id, "lesson_id": lesson.lesson_id, "due_on": due_on.isoformat()}
        async with self.database.writing(caller.studio_id) as session:
            await find_class(session, request.class_id, caller)
            if not (row := await session.scalar(select(AssignmentRow).filter_by(**same))):
                row = AssignmentRow(**same, assignment_id=new_id(), studio_id=caller.studio_id, made_at=now())
                row.starts_at = days.start_of(days.day_of(request.from_day), zone) if request.from_day else now()
            _fill(row, request)
            session.add(row)
        return standing.to_assignment(row, lesson.title)

    async def change_assignment(self, request: pb.ChangeAssignmentRequest, caller: Caller) -> pb.Assignment:
        async with self.database.writing(caller.studio_id) as session:
            _fill(row := await _find(session, request.assignment_id, caller), request)
        names = await Studio(self.runtime, caller.studio_id).names(lesson_ids=[row.lesson_id])
        return standing.to_assignment(row, names.lessons[row.lesson_id].title)

    async def delete_assignment(self, request: pb.AssignmentRequest, caller: Caller) -> Empty:
        async with self.database.writing(caller.studio_id) as session:
            await session.delete(await _find(session, request.assignment_id, caller))
        return Empty()

    async def get_agenda(self, request: pb.DancerRequest, caller: Caller) -> pb.Agenda:
        store.check_sees(caller, request.dancer_id)
        recent = AssignmentRow.due_at > now() - standing.SHOWN_AFTER_DUE
        unread = notes.comments_on(caller.studio_id, request.dancer_id).where(notes.unread(caller, request.dancer_id))
        async with self.database.reading() as session:
            homework = await standing.homework_of(session, caller.studio_id, request.dancer_id, recent)
            comments = (await session.execute(unread.limit(_UNREAD_SHOWN))).all()
        names = await Studio(self.runtime, caller.studio_id).names(
            (comment.teacher_id for comment, _ in comments),
            [*(row.lesson_id for row, _ in homework), *(lesson_id for _, lesson_id in comments)],
        )
        shown = [
            standing.titled(row, each, names) for row, each in homework if standing.can_be_danced(row.lesson_id, names)
        ]
        return pb.Agenda(
            homework=sorted(shown, key=lambda each: each.state in standing.DONE),
            unread=(notes.to_lesson_comment(*each, names) for each in comments),
        )


async def _find(session: AsyncSession, assignment_id: str, caller: Caller) -> AssignmentRow:
    row = await session.get(AssignmentRow, assignment_id)
    if row is None or row.studio_id != caller.studio_id:
        raise NotFoundError("There is no such homework. It may have been taken back.")
    return row


def _fill(row: AssignmentRow, request: pb.AssignRequest | pb.ChangeAssignmentRequest) -> None:
    due_on = days.day_of(request.due_on)
    row.due_on, row.due_at = due_on.isoformat(), days.end_of(due_on, days.zone_of(request.time_zone))
    row.note = request.note.strip()
    if row.due_at <= row.starts_at:
        raise InvalidError("That day ends before the homework starts. Choose a later one.")
