"""Naming moves: marking examples, renaming and deleting."""

import json
import unicodedata
from collections.abc import Awaitable, Callable, Mapping
from functools import partial

import numpy as np
from google.protobuf.empty_pb2 import Empty
from google.protobuf.json_format import MessageToDict
from sqlalchemy import delete, select
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount.errors import BadInputError
from eightcount.moves.examples import MAX_EXAMPLES, MAX_MOVES, UNKNOWN, Dance, Example, check_example
from eightcount_api.conversions import count_grid_of, time_of
from eightcount_api.errors import InvalidError, NotFoundError, NotNowError
from eightcount_api.ids import new_id
from eightcount_api.v1 import moves_pb2 as pb
from eightcount_api.v1.lessons_pb2 import CountRange, Lesson, TimeSpan
from eightcount_api.v1.names_pb2 import NamesRequest
from eightcount_api.v1.names_pb2_grpc import NameServiceStub
from eightcount_scoring.moves.figures import figures_at
from eightcount_scoring.moves.repertoire import Repertoire, names_of_moves
from eightcount_scoring.moves.servicer import Servicer
from eightcount_scoring.tables.moves import ExampleRow, MoveRow
from eightcount_service.identity import Caller
from eightcount_service.tables import now
from eightcount_service.turns import off_the_loop

_FIGURES = 4
_SAME_WITHIN_S = 0.1
_NO_SUCH_MOVE = "There is no such move. It may have been deleted."


class Marking(Servicer):
    async def list_moves(self, request: Empty, caller: Caller) -> pb.NamedMoves:
        repertoire = await self.repertoires.of(caller.studio_id)
        moves = (_to_move(move_id, repertoire) for move_id in repertoire.names)
        return pb.NamedMoves(moves=sorted(moves, key=lambda move: move.name.casefold()))

    async def rename_move(self, request: pb.RenameMoveRequest, caller: Caller) -> pb.NamedMove:
        name = _tidied(request.name)
        async with self.database.writing(caller.studio_id) as session:
            move = await _find_move(session, request.move_id, caller)
            if _move_called(name, await names_of_moves(session, caller.studio_id)) not in (None, move.move_id):
                raise NotNowError("Another move has that name. Choose a different one.")
            move.name = name
        return _to_move(move.move_id, await self.repertoires.of(caller.studio_id))

    async def delete_move(self, request: pb.MoveRequest, caller: Caller) -> Empty:
        async with self.database.writing(caller.studio_id) as session:
            await session.delete(await _find_move(session, request.move_id, caller))
            await session.execute(delete(ExampleRow).filter_by(move_id=request.move_id))
        return Empty()

    async def mark_lesson_example(self, request: pb.LessonExampleRequest, caller: Caller) -> pb.MoveExample:
        lesson = await self.dances.lesson_for(caller, request.lesson_id, request.version)
        row = ExampleRow(dancer_id=lesson.teacher_id, lesson_id=lesson.lesson_id, lesson_version=lesson.version)
        row.take_id, (row.start_s, row.end_s) = "", _span_s(request, lesson)
        if request.HasField("counts"):
            row.first_count, row.last_count = request.counts.first_count, request.counts.last_count
        material = await self.dances.material(caller.studio_id, lesson.lesson_id, lesson.version)
        return await self._mark(row, request.name, partial(self.dances.of_lesson, material), caller)

    async def mark_take_example(self, request: pb.TakeExampleRequest, caller: Caller) -> pb.MoveExample:
        work = await self.dances.take_for(caller, request.take_id)
        if not await self.repertoires.allowing_training(caller.studio_id, [work.take.dancer_id]):
            raise NotNowError("This dancer's consent does not allow training. Mark the move in a lesson instead.")
        if work.take.partial:
            raise NotNowError("Part of this take has not come from the rig yet. Mark it once it has.")
        row = ExampleRow(dancer_id=work.take.dancer_id, lesson_id="", lesson_version=0, take_id=request.take_id)
        row.take_started_at = time_of(work.take.started_at)
        row.start_s, row.end_s = request.span.start_s, request.span.end_s
        return await self._mark(row, request.name, partial(self.dances.of_take, work), caller)

    async def list_move_examples(self, request: pb.MoveRequest, caller: Caller) -> pb.MoveExamples:
        repertoire = await self.repertoires.of(caller.studio_id)
        if request.move_id not in repertoire.names:
            raise NotFoundError(_NO_SUCH_MOVE)
        rows = [row for row in repertoire.examples if row.move_id == request.move_id]
        asked = NamesRequest(
            member_ids={row.dancer_id for row in rows}, lesson_ids={row.lesson_id for row in rows if row.lesson_id}
        )
        names = await self.runtime.peers.stub(NameServiceStub, Caller.service(caller.studio_id)).GetNames(asked)
        examples = [_to_example(row) for row in rows]
        for each in examples:
            each.source_name = (
                names.members[each.dancer_id].name if each.take_id else names.lessons[each.lesson_id].title
            )
        return pb.MoveExamples(examples=examples)

    async def delete_move_example(self, request: pb.MoveExampleRequest, caller: Caller) -> Empty:
        async with self.database.writing(caller.studio_id) as session:
            row = await session.get(ExampleRow, request.example_id)
            if row is None or row.studio_id != caller.studio_id:
                raise NotFoundError("There is no such example. It may have been deleted.")
            await session.delete(row)
        return Empty()

    async def _mark(
        self, row: ExampleRow, given_name: str, load: Callable[[], Awaitable[Dance]], caller: Caller
    ) -> pb.MoveExample:
        name = _tidied(given_name)
        async with self.runtime.turns.of(caller.studio_id):
            row.figures = await off_the_loop(_checked_figures, Example(name, await load(), row.start_s, row.end_s))
        row.example_id, row.studio_id, row.marked_at = new_id(), caller.studio_id, now()
        async with self.database.writing(caller.studio_id, row.dancer_id) as session:
            others = (await session.scalars(select(ExampleRow).filter_by(studio_id=caller.studio_id))).all()
            if earlier := next((each for each in others if _is_same_stretch(each, row)), None):
                await session.delete(earlier)
            elif len(others) >= MAX_EXAMPLES:
                raise NotNowError(f"A studio can have {MAX_EXAMPLES} examples. Remove some first.")
            row.move_id = await _move_for(session, caller.studio_id, name)
            session.add(row)
        return _to_example(row)


def _span_s(request: pb.LessonExampleRequest, lesson: Lesson) -> tuple[float, float]:
    if request.HasField("counts") == request.HasField("span"):
        raise InvalidError("Give either `counts` or `span`.")
    if request.HasField("span"):
        return request.span.start_s, request.span.end_s
    if not (grid := count_grid_of(lesson.counts)):
        raise InvalidError("This lesson has no counts. Mark the move in seconds.")
    return grid.time_s(request.counts.first_count), grid.time_s(request.counts.last_count + 1)


def _checked_figures(example: Example) -> str:
    if example.end_s <= example.start_s:
        raise InvalidError("The example does not end after it starts. Correct its start and end.")
    try:
        check_example(example)
    except BadInputError as error:
        raise InvalidError(str(error)) from None
    times_s = np.linspace(example.start_s, example.end_s, _FIGURES, endpoint=False)
    return json.dumps([MessageToDict(figure) for figure in figures_at(example.dance.motion, times_s.tolist())])


def _is_same_stretch(one: ExampleRow, other: ExampleRow) -> bool:
    one_source, other_source = ((each.lesson_id, each.lesson_version, each.take_id) for each in (one, other))
    apart_s = max(abs(one.start_s - other.start_s), abs(one.end_s - other.end_s))
    return one_source == other_source and apart_s < _SAME_WITHIN_S


def _tidied(name: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if name.casefold() == UNKNOWN:
        raise InvalidError(f'"{UNKNOWN}" stands for whatever has no name. Choose another.')
    return name


def _move_called(name: str, names: Mapping[str, str]) -> str | None:
    return next((move_id for move_id, each in names.items() if each.casefold() == name.casefold()), None)


async def _move_for(session: AsyncSession, studio_id: str, name: str) -> str:
    names = await names_of_moves(session, studio_id)
    if move_id := _move_called(name, names):
        return move_id
    if len(names) >= MAX_MOVES:
        raise NotNowError(f"A studio can name {MAX_MOVES} moves. Delete one first.")
    session.add(move := MoveRow(move_id=new_id(), studio_id=studio_id, name=name))
    return move.move_id


async def _find_move(session: AsyncSession, move_id: str, caller: Caller) -> MoveRow:
    move = await session.get(MoveRow, move_id)
    if move is None or move.studio_id != caller.studio_id:
        raise NotFoundError(_NO_SUCH_MOVE)
    return move


def _to_move(move_id: str, repertoire: Repertoire) -> pb.NamedMove:
    """Everyone sees it, so it is never shown by a student's dancing."""
    rows = [row for row in repertoire.examples if row.move_id == move_id]
    shown = next((_to_example(row) for row in rows if row.lesson_id), None)
    return pb.NamedMove(move_id=move_id, name=repertoire.names.get(move_id, ""), example_count=len(rows), shown=shown)


def _to_example(row: ExampleRow) -> pb.MoveExample:
    return pb.MoveExample(
        **{name: getattr(row, name) for name in ("example_id", "move_id", "lesson_id", "lesson_version", "take_id")},
        dancer_id=row.dancer_id if row.take_id else "",
        span=TimeSpan(start_s=row.start_s, end_s=row.end_s),
        counts=CountRange(first_count=row.first_count, last_count=row.last_count or 0) if row.first_count else None,
        figures=json.loads(row.figures),
    )
