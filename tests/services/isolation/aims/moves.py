from tests.services.isolation.requests import special
from tests.services.stack import eventually

SPAN = {"start_s": 2.7, "end_s": 4.9}


async def _worked_out(studio):
    """Or what is stored in the background would pass for an intruder's doing."""

    async def is_done():
        moves = await studio.ask(studio.teacher, "GetLessonMoves", lesson_id=studio.lesson.lesson_id)
        return not (moves.updating or (await studio.ask(studio.teacher, "ListThumbnails")).updating)

    await eventually(is_done)


@special("MarkLessonExample", "MarkTakeExample")
async def _span(studio):
    return {"span": SPAN}


@special("ListMoves", "RenameMove", "DeleteMove", "ListMoveExamples", "DeleteMoveExample", "GetTakeMoves")
async def _move_by_the_child(studio):
    name = f"Move {studio.tag}"
    example = await studio.ask(studio.teacher, "MarkTakeExample", take_id=studio.take.take_id, name=name, span=SPAN)
    return {"move_id": example.move_id, "example_id": example.example_id, "name": "Renamed"}


@special("ListThumbnails", "GetLessonMoves", "FindLessonsMoves", "GetMoveTrends")
async def _move_in_the_lesson(studio):
    lesson = {"lesson_id": studio.lesson.lesson_id}
    await studio.ask(studio.teacher, "MarkLessonExample", **lesson, name=f"Move {studio.tag}", span=SPAN)
    await _worked_out(studio)
    return {"lessons": [lesson | {"version": 1}], "wait_s": 8}
