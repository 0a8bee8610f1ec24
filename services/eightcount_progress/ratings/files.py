"""RatingFileService: imports, and downloads."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from google.protobuf.empty_pb2 import Empty
from sqlalchemy import select

from eightcount.errors import BadInputError
from eightcount_api.errors import InvalidError
from eightcount_api.ids import is_id
from eightcount_api.v1 import ratings_pb2 as pb
from eightcount_api.v1.common_pb2 import File
from eightcount_api.validation import validate
from eightcount_progress import store
from eightcount_progress.ratings.evaluation_set import evaluation_set
from eightcount_progress.ratings.marks import mark_take, mark_video, marks_of, to_stored
from eightcount_progress.ratings.scheme import SHEET_COLUMNS, names_for, save_scheme, scheme_of, settled
from eightcount_progress.studio import Studio
from eightcount_progress.tables.ratings import VideoRatingRow
from eightcount_progress.tables.takes import RatingRow, TakeRow
from eightcount_service.identity import Caller
from eightcount_service.runtime import Runtime
from eightcount_service.turns import Turns, off_the_loop

if TYPE_CHECKING:
    from eightcount_progress.ratings.reading import Labels

# A transaction holds up the studio's takes while it lasts.
_RATED_AT_ONCE = 50


class Files(store.Servicer):
    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime)
        # A line of their own, since each motion in a set takes a turn to download.
        self._set_turns = Turns()

    async def import_rating_file(self, request: pb.RatingFile, caller: Caller) -> pb.RatingImport:
        # Saving is within the turn too: beside the next file's reading it would crawl, and none would finish in time.
        async with self.runtime.turns.of(caller.studio_id):
            return await self._import(request, caller)

    async def _import(self, request: pb.RatingFile, caller: Caller) -> pb.RatingImport:
        from eightcount_progress.ratings.reading import read_file

        source = request.file_name or "The file"
        async with self.database.reading() as session:
            present = await scheme_of(session, caller.studio_id)
        try:
            read = await off_the_loop(read_file, source, request.content, present, caller.member_id)
        except BadInputError as error:
            raise InvalidError(str(error).encode(errors="replace").decode()) from None
        if not isinstance(read, pb.RatingScheme):
            return await self._import_labels(source, read, caller)
        try:
            validate(read)
            scheme = settled(read)
        except InvalidError as error:
            raise InvalidError(f"{source}: {error}") from None
        async with self.database.writing(caller.studio_id) as session:
            await save_scheme(session, caller.studio_id, scheme)
        return pb.RatingImport(scheme=scheme)

    async def download_ratings(self, request: Empty, caller: Caller) -> File:
        from eightcount.spreadsheet import XLSX_TYPE, xlsx_bytes

        of_takes = select(RatingRow, TakeRow.lesson_id).join(TakeRow, TakeRow.take_id == RatingRow.take_id)
        of_takes = of_takes.where(RatingRow.studio_id == caller.studio_id).order_by(RatingRow.rated_at)
        of_videos = select(VideoRatingRow).filter_by(studio_id=caller.studio_id).order_by(VideoRatingRow.rated_at)
        async with self.database.reading() as session:
            scheme, takes = await scheme_of(session, caller.studio_id), (await session.execute(of_takes)).all()
            videos = (await session.scalars(of_videos)).all()
        member_ids = {row.teacher_id for row in videos}.union(*((row.teacher_id, row.dancer_id) for row, _ in takes))
        named = await Studio(self.runtime, caller.studio_id).names(member_ids, (lesson_id for _, lesson_id in takes))
        names = {member_id: member.name for member_id, member in named.members.items()}
        titles = {lesson_id: lesson.title for lesson_id, lesson in named.lessons.items()}
        ratings = [
            *(
                (row, row.scores, row.take_id, names.get(row.dancer_id), titles.get(lesson_id))
                for row, lesson_id in takes
            ),
            *((row, None, row.video, None, None) for row in videos),
        ]
        async with self.runtime.turns.of(caller.studio_id):
            content = await off_the_loop(xlsx_bytes, {"Ratings": _sheet(scheme, ratings, names)})
        return File(content=content, media_type=XLSX_TYPE, file_name="ratings.xlsx")

    async def download_evaluation_set(self, request: Empty, caller: Caller) -> File:
        async with self._set_turns.of(caller.studio_id):
            content = await evaluation_set(self.runtime, caller)
        return File(content=content, media_type="application/zip", file_name="rated-takes.zip")

    async def _import_labels(self, source: str, labels: "Labels", caller: Caller) -> pb.RatingImport:
        """The file has been read to its end by now. Importing it again after a crash changes nothing else."""
        result, subjects, unknown_takes = pb.RatingImport(), list(labels.marks), 0
        for start in range(0, len(subjects), _RATED_AT_ONCE):
            async with self.database.writing(caller.studio_id, caller.member_id) as session:
                for subject in subjects[start : start + _RATED_AT_ONCE]:
                    marks, take = labels.marks[subject], await session.get(TakeRow, subject)
                    if not is_id(subject):
                        result.replaced += await mark_video(session, subject, caller, marks)
                    elif take and take.studio_id == caller.studio_id and take.motion_number is not None:
                        result.replaced += await mark_take(session, take, caller.member_id, marks)
                    else:
                        unknown_takes += 1
                        continue
                    result.marks += len(marks)
        result.notes.extend(_notes(labels, unknown_takes))
        if not result.marks:
            raise InvalidError(" ".join([f"{source}: it has no ratings to import.", *result.notes]))
        return result


def _notes(labels: "Labels", unknown_takes: int) -> Iterator[str]:
    if names := ", ".join(f"“{name:.60}”" for name in list(labels.unknown_criteria)[:30]):
        yield f"Left out, as not among the studio's criteria: {names}. Add them, and import again."
    if labels.other_teachers_rows:
        yield (
            f"Rows left out as other teachers': {labels.other_teachers_rows}. "
            "To import them as your own, delete the column “Teacher ID”."
        )
    if unknown_takes:
        yield f"Takes left out, as this studio does not have them: {unknown_takes}."


def _sheet(scheme: pb.RatingScheme, ratings: Sequence[Any], names: dict[str, str]) -> Iterator[list[Any]]:
    """A row for each teacher, take or video, segment and scale, with the values as they were given."""
    stored = [row.marks or to_stored(marks_of(None, scores)) for row, scores, *_ in ratings]
    criteria = names_for(scheme, (key for entries in stored for entry in entries for key in entry["values"]))
    yield [*SHEET_COLUMNS, *criteria.values()]
    for (row, _, *subject), entries in zip(ratings, stored, strict=True):
        who = names.get(row.teacher_id), row.teacher_id, row.rated_at.replace(tzinfo=None)
        for entry in entries:
            part = (entry["start"], entry["end"]) if entry["end"] else (None, None)
            yield [*subject, *who, *part, entry["low"], entry["high"], *map(entry["values"].get, criteria)]
