"""Finding a studio's moves in its lessons and takes. A recogniser holds dancers' motion, so none is ever stored."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from async_lru import alru_cache

from eightcount.errors import BadInputError
from eightcount.moves.examples import UNKNOWN, Dance, Example, check_example
from eightcount.moves.finding import find_moves
from eightcount.moves.recogniser import RECOGNISER_VERSION, Recogniser, learn_moves
from eightcount.music.grid import CountGrid
from eightcount_api.conversions import count_grid_of
from eightcount_api.errors import NotFoundError
from eightcount_api.v1 import moves_pb2 as pb
from eightcount_api.v1.lessons_pb2 import LessonMaterial
from eightcount_api.v1.progress_pb2 import TakeRequest
from eightcount_scoring.kept import KEPT_S
from eightcount_scoring.moves.dances import Dances
from eightcount_scoring.moves.derived import PAGE_WAIT_S, Derivations, Version
from eightcount_scoring.moves.repertoire import Repertoire, Repertoires
from eightcount_scoring.moves.servicer import Servicer
from eightcount_scoring.moves.stretches import with_marks
from eightcount_scoring.tables.moves import ExampleRow, LessonMovesRow
from eightcount_service.database import digest
from eightcount_service.identity import Caller
from eightcount_service.runtime import Runtime
from eightcount_service.turns import off_the_loop

_KEPT_RECOGNISERS, _KEPT_TAKES = 16, 256
# What lies around the marks teaches the recogniser what is no move. More of a long take would only fill memory.
_AROUND_MARKS_S = 30


class Finder(Servicer):
    def __init__(self, runtime: Runtime, dances: Dances, repertoires: Repertoires) -> None:
        super().__init__(runtime, dances, repertoires)
        self._in_lessons = Derivations(runtime, dances, LessonMovesRow)
        self._recogniser = alru_cache(_KEPT_RECOGNISERS, ttl=KEPT_S)(self._learn)
        self._in_take = alru_cache(_KEPT_TAKES, ttl=KEPT_S)(self._find_in_take)
        for cached in (self._recogniser, self._in_take):
            runtime.exits.push_async_callback(cached.cache_close)

    async def get_lesson_moves(self, request: pb.LessonVersion, caller: Caller) -> pb.FoundMoves:
        lesson = await self.dances.lesson_for(caller, request.lesson_id, request.version)
        [found] = await self._of_lessons(caller.studio_id, [(lesson.lesson_id, lesson.version)], PAGE_WAIT_S)
        return found

    async def find_lessons_moves(self, request: pb.LessonVersions, caller: Caller) -> pb.LessonsMoves:
        versions = [(each.lesson_id, each.version) for each in request.lessons]
        found = enumerate(await self._of_lessons(caller.studio_id, versions, request.wait_s or PAGE_WAIT_S))
        return pb.LessonsMoves(
            found={n: it for n, it in found if it.updating or any(each.move_id for each in it.stretches)}
        )

    async def get_take_moves(self, request: TakeRequest, caller: Caller) -> pb.FoundMoves:
        work = await self.dances.take_for(caller, request.take_id)
        if not (repertoire := await self.repertoires.of(caller.studio_id)).examples:
            return pb.FoundMoves()
        found = await self._in_take(repertoire, request.take_id, work.revision)
        return _named(pb.FoundMoves(stretches=found.stretches), repertoire)

    async def _of_lessons(self, studio_id: str, versions: Sequence[Version], wait_s: float) -> list[pb.FoundMoves]:
        if not (repertoire := await self.repertoires.of(studio_id)).examples:
            return [pb.FoundMoves() for _ in versions]
        method, find = digest(RECOGNISER_VERSION + "".join(repertoire.example_ids)), self._find_in_lesson
        known = await self._in_lessons.of(studio_id, versions, method, partial(find, repertoire), wait_s)
        return [
            _named(pb.FoundMoves(stretches=pb.FoundMoves.FromString(message).stretches, updating=updating), repertoire)
            for message, updating in known
        ]

    async def _find_in_lesson(self, repertoire: Repertoire, material: LessonMaterial) -> pb.FoundMoves:
        lesson, dance = material.lesson, await self.dances.of_lesson(material)
        marks = [each for each in repertoire.examples if _source_of(each) == (lesson.lesson_id, lesson.version, "")]
        return await self._find(repertoire, dance, marks, count_grid_of(lesson.counts))

    async def _find_in_take(self, repertoire: Repertoire, take_id: str, revision: int) -> pb.FoundMoves:
        """`revision` is for the cache."""
        work = await self.dances.take_for(Caller.service(repertoire.studio_id), take_id)
        marks = [each for each in repertoire.examples if each.take_id == take_id]
        async with self.runtime.turns.of(repertoire.studio_id):
            return await self._find(repertoire, await self.dances.of_take(work), marks, None)

    async def _find(
        self, repertoire: Repertoire, dance: Dance, marks: Sequence[ExampleRow], grid: CountGrid | None
    ) -> pb.FoundMoves:
        if not (recogniser := await self._recogniser(repertoire)):
            return pb.FoundMoves()
        return with_marks(await off_the_loop(find_moves, recogniser, dance, grid), marks, grid)

    async def _learn(self, repertoire: Repertoire) -> Recogniser | None:
        by_source, examples = defaultdict(list), list[Example]()
        for row in repertoire.examples:
            by_source[_source_of(row)].append(row)
        for rows in by_source.values():
            try:
                dance = await self._danced_around(rows)
            except NotFoundError:
                await self.repertoires.drop(repertoire.studio_id, [row.example_id for row in rows])
            else:
                examples += [Example(row.move_id, dance, row.start_s, row.end_s) for row in rows]
        return await off_the_loop(_learned_from, examples)

    async def _danced_around(self, marks: Sequence[ExampleRow]) -> Dance:
        """They are all on one lesson or take."""
        studio_id, (lesson_id, version, take_id) = marks[0].studio_id, _source_of(marks[0])
        if take_id:
            dance = await self.dances.of_take(await self.dances.take_for(Caller.service(studio_id), take_id))
        else:
            dance = await self.dances.of_lesson(await self.dances.material(studio_id, lesson_id, version))
        start_s, end_s = min(each.start_s for each in marks), max(each.end_s for each in marks)
        return replace(dance, motion=dance.motion.between(start_s - _AROUND_MARKS_S, end_s + _AROUND_MARKS_S))


def _learned_from(examples: Sequence[Example]) -> Recogniser | None:
    """One that an earlier release accepted and this one does not is left out, so that the rest still work."""
    usable = []
    for example in examples:
        with suppress(BadInputError):
            check_example(example)
            usable.append(example)
    return learn_moves(usable) if usable else None


def _source_of(row: ExampleRow) -> tuple[str, int, str]:
    return row.lesson_id, row.lesson_version, row.take_id


def _named(found: pb.FoundMoves, repertoire: Repertoire) -> pb.FoundMoves:
    """A move that has been deleted since is unknown."""
    for each in found.stretches:
        if each.move_id not in repertoire.names:
            each.move_id, each.marked, each.mirrored = "", False, False
        each.name = repertoire.names.get(each.move_id, UNKNOWN)
    return found
