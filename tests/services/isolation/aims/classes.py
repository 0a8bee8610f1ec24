"""Classes, homework and teachers' notes."""

from datetime import date, timedelta

from eightcount_api.ids import new_id
from eightcount_api.v1.reports_pb2 import MOTION_FORMAT_TRC
from tests.services.isolation.requests import special

DAYS = {"due_on": str(date.today() + timedelta(days=7)), "time_zone": "Europe/London", "from_day": "", "note": "Words"}


@special("GetNames")
async def _ids(studio):
    return {"member_ids": [studio.cast.child.member_id], "lesson_ids": []}


@special("CreateClass", "EnrolDancers")
async def _dancers(studio):
    return {"name": new_id()[:9], "class_name": "Words", "dancer_ids": [studio.cast.child.member_id]}


@special("ListClasses", "DeleteClass", "GetClassOverview", "AssignLesson")
async def _class(studio):
    made = await studio.ask(studio.teacher, "CreateClass", name=new_id()[:9], dancer_ids=[studio.cast.child.member_id])
    return DAYS | {"class_id": made.class_id}


@special("ChangeClass")
async def _newcomer(studio):
    joining = {"name": new_id()[:9], "joining_ids": [studio.cast.classmate.member_id], "leaving_ids": []}
    return await _class(studio) | joining


@special("ChangeAssignment", "DeleteAssignment", "GetAgenda")
async def _assignment(studio):
    fields = await _class(studio)
    made = await studio.ask(studio.teacher, "AssignLesson", lesson_id=studio.lesson.lesson_id, **fields)
    return fields | {"assignment_id": made.assignment_id}


@special("GetNotes", "MarkNotesRead", "ChangeComment", "DeleteComment")
async def _comment(studio):
    comment = await studio.ask(studio.teacher, "AddComment", take_id=studio.take.take_id, text=f"Words {studio.tag}")
    return {"comment_id": comment.comment_id}


@special("GetTermReport", "DownloadScores")
async def _term(studio):
    return await _class(studio) | {"from_day": str(date.today() - timedelta(days=30)), "to_day": DAYS["due_on"]}


@special("ExportTake")
async def _format(studio):
    return {"format": MOTION_FORMAT_TRC}


@special("ScoreAsTeacher")
async def _score(studio):
    return {"overall": 9}
