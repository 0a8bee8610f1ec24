"""Classes, homework, and what teachers say of a take."""

from eightcount_progress.classes.assignments import Assignments
from eightcount_progress.classes.downloads import Downloads
from eightcount_progress.classes.notes import Notes
from eightcount_progress.classes.overview import Overview
from eightcount_progress.classes.roll import Roll
from eightcount_progress.classes.term import Term
from eightcount_service.runtime import Runtime


class Reports(Overview, Term, Downloads):
    """ReportService."""


async def start(runtime: Runtime) -> None:
    runtime.serve("ClassService", Roll(runtime))
    runtime.serve("AssignmentService", Assignments(runtime))
    runtime.serve("NoteService", Notes(runtime))
    runtime.serve("ReportService", Reports(runtime))
