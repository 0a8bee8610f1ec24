"""Previews a roster, and imports it. Both make the same plan, and the import makes it again inside its transaction."""

import asyncio
from collections import Counter
from dataclasses import dataclass

from sqlalchemy import update
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount.errors import BadInputError
from eightcount_api.errors import InvalidError, NotNowError, RefusalError
from eightcount_api.v1 import roster_pb2 as pb
from eightcount_api.v1.classes_pb2 import EnrolRequest, ListClassesRequest
from eightcount_api.v1.classes_pb2_grpc import ClassServiceStub
from eightcount_api.v1.options_pb2 import Role
from eightcount_service.identity import Caller
from eightcount_service.runtime import Runtime
from eightcount_service.tables import now
from eightcount_service.turns import off_the_loop
from eightcount_studio.enrolment.census import people_of
from eightcount_studio.enrolment.columns import Table, read_table
from eightcount_studio.enrolment.entries import Entry, column_problem, read_entries
from eightcount_studio.enrolment.matching import Matching
from eightcount_studio.people import audit, members, plans, roster
from eightcount_studio.tables.people import GuardianshipRow, MemberRow

_IDS_AT_ONCE = 200
_MAX_NEW_CLASSES = 200


@dataclass(slots=True)
class _Reading:
    plan: pb.RosterPlan
    entries: list[Entry]
    classes: dict[str, set[str]]


class Imports:
    _runtime: Runtime

    async def preview_roster(self, request: pb.RosterFile, caller: Caller) -> pb.RosterPlan:
        reading = await self._read(request, caller)
        async with self._runtime.database.reading() as session:
            await _match(session, caller, reading)
        return reading.plan

    async def import_roster(self, request: pb.RosterFile, caller: Caller) -> pb.RosterPlan:
        reading = await self._read(request, caller)
        async with self._runtime.database.writing(caller.studio_id, caller.member_id) as session:
            matching = await _match(session, caller, reading)
            if reading.plan.problems:
                raise NotNowError(f"Nothing was imported. {' '.join(reading.plan.problems)}")
            await _write(session, caller, matching)
        try:
            await self._enrol(caller, matching.joining)
        except RefusalError as refusal:
            done = "The members were imported, but not all are in their classes. Import the same file again to finish."
            raise type(refusal)(f"{done} {refusal}") from None
        return reading.plan

    async def _read(self, request: pb.RosterFile, caller: Caller) -> _Reading:
        async with self._runtime.turns.of(caller.studio_id):
            reading = await off_the_loop(_parse, request)
        token, more = "", any(entry.row.classes for entry in reading.entries)
        while more:
            asking = ListClassesRequest(page_size=_IDS_AT_ONCE, page_token=token)
            page = await self._runtime.peers.stub(ClassServiceStub, caller).ListClasses(asking)
            reading.classes |= {each.name: set(each.dancer_ids) for each in page.classes}
            more = bool(token := page.next_page_token)
        return reading

    async def _enrol(self, caller: Caller, joining: dict[str, list[str]]) -> None:
        classes = self._runtime.peers.stub(ClassServiceStub, caller)
        for name, ids in joining.items():
            for start in range(0, len(ids), _IDS_AT_ONCE):
                await classes.EnrolDancers(EnrolRequest(class_name=name, dancer_ids=ids[start : start + _IDS_AT_ONCE]))


def _parse(request: pb.RosterFile) -> _Reading:
    try:
        table = read_table(request)
    except BadInputError as error:
        raise InvalidError(str(error)) from None
    plan = pb.RosterPlan(sheets=table.sheets, sheet=table.sheet, header_line=table.header[0], headings=_headings(table))
    if problem := column_problem(table.columns):
        plan.problems.append(problem)
        return _Reading(plan, [], {})
    entries, question = read_entries(table, request, now().date())
    if not entries:
        plan.problems.append("There are no rows below the header. Choose another sheet or file.")
    if question:
        plan.date_question.CopyFrom(question)
    return _Reading(plan, entries, {})


def _headings(table: Table) -> list[pb.RosterHeading]:
    return [
        pb.RosterHeading(
            text=text[:80],
            example=next((cells[at][:80] for _, cells in table.lines if any(cells[at : at + 1])), ""),
            column=pb.RosterColumn.Value(f"ROSTER_COLUMN_{column.upper()}"),
        )
        for at, (text, column) in enumerate(zip(table.header[1], table.columns, strict=True))
    ]


async def _match(session: AsyncSession, caller: Caller, reading: _Reading) -> Matching:
    """Fills in the plan."""
    plan, matching = reading.plan, Matching((await people_of(session, caller.studio_id)).values(), reading.classes)
    await asyncio.to_thread(matching.place_all, reading.entries)
    plan.rows.extend(entry.row for entry in reading.entries)
    added = Counter(person.role for person in matching.added)
    plan.new_students, plan.new_guardians = added[Role.ROLE_STUDENT], added[Role.ROLE_GUARDIAN]
    plan.new_teachers = added[Role.ROLE_TEACHER]
    plan.new_classes.extend(name for name in matching.joining if name not in reading.classes)
    usage = await plans.usage_of(session, await roster.studio_of(session, caller.studio_id))
    plan.free_seats = max(usage.plan.seats - usage.seats, 0)
    if wrong := [row for row in plan.rows if row.outcome == pb.ROW_OUTCOME_PROBLEM]:
        rows = "One row has a problem, on" if len(wrong) == 1 else f"{len(wrong)} rows have a problem, the first on"
        plan.problems.append(f"{rows} line {wrong[0].line}: {wrong[0].notes[0]}")
    if plan.new_students > plan.free_seats:
        seats = f"The new students need {plan.new_students:,} seats, and the plan has {plan.free_seats:,} free."
        plan.problems.append(f"{seats} Leave some rows out, remove students who have left, or ask for a larger plan.")
    if len(plan.new_classes) > _MAX_NEW_CLASSES:
        plan.problems.append(f"It would make over {_MAX_NEW_CLASSES} classes. Check which column holds the class.")
    return matching


async def _write(session: AsyncSession, caller: Caller, matching: Matching) -> None:
    common = {"studio_id": caller.studio_id, "created_at": now()}
    for person in set(matching.addressed).difference(matching.added):
        await session.execute(update(MemberRow).filter_by(member_id=person.member_id).values(email=person.email))
        await audit.record(session, caller, "changed a member's address", person.member_id)
    for person in matching.added:
        details = {name: getattr(person, name) for name in ("member_id", "name", "email", "role", "minor")}
        await members.enrol(session, caller, MemberRow(**details, **common))
    for child, guardian in matching.ties:
        session.add(
            GuardianshipRow(child_id=child.member_id, guardian_id=guardian.member_id, studio_id=caller.studio_id)
        )
        await audit.record(session, caller, "linked a guardian", child.member_id)
    await audit.record(session, caller, "imported a roster")
    await plans.warn_owners(session, caller.studio_id)
