"""Scores as a spreadsheet, and a take as a motion file."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from sqlalchemy import ColumnElement, select

from eightcount.errors import BadInputError
from eightcount.export import motion_bytes
from eightcount.motion.files.npz import motion_from_npz_bytes
from eightcount.spreadsheet import XLSX_TYPE, Value, xlsx_bytes
from eightcount_api.errors import ForbiddenError, NotFoundError, NotNowError
from eightcount_api.v1 import reports_pb2 as pb
from eightcount_api.v1.common_pb2 import File, Level
from eightcount_api.v1.names_pb2 import Names
from eightcount_api.v1.progress_pb2 import TAKE_SOURCE_RIG, TakeSource
from eightcount_progress import files, series, store
from eightcount_progress.classes import days
from eightcount_progress.classes.roll import find_class
from eightcount_progress.studio import Studio
from eightcount_progress.tables.classes import EnrolmentRow
from eightcount_progress.tables.takes import TakeRow
from eightcount_progress.takes import file_stem, in_music_time
from eightcount_progress.timelines import load_timeline
from eightcount_service.identity import Caller
from eightcount_service.turns import off_the_loop

MAX_SHEET_ROWS = 100_000
# Each takes 12 kB of memory to write.
MAX_BVH_FRAMES = 55_000
# A reply may be 64 MiB.
_MAX_FILE_BYTES = 60 * 10**6


class Downloads(store.Servicer):
    async def download_scores(self, request: pb.ScoresRequest, caller: Caller) -> File:
        async with self.runtime.turns.of(caller.studio_id):
            return File(content=await self._sheet(request, caller), media_type=XLSX_TYPE, file_name="scores.xlsx")

    async def _sheet(self, request: pb.ScoresRequest, caller: Caller) -> bytes:
        zone = days.zone_of(request.time_zone)
        query = series.scored_takes().add_columns(TakeRow.scored_by_id, TakeRow.overall.label("models_overall"))
        query = query.where(series.OVERALL.is_not(None), *_chosen(request, caller, zone))
        async with self.database.reading() as session:
            if request.class_id:
                await find_class(session, request.class_id, caller)
            takes = (await session.execute(query.order_by(TakeRow.started_at).limit(MAX_SHEET_ROWS + 1))).all()
        if len(takes) > MAX_SHEET_ROWS:
            raise NotNowError(f"A sheet holds at most {MAX_SHEET_ROWS:,} takes. Choose a class, or fewer days.")
        member_ids = [request.dancer_id, *(each for take in takes for each in (take.dancer_id, take.scored_by_id))]
        names = await Studio(self.runtime, caller.studio_id).names(member_ids, (take.lesson_id for take in takes))
        if request.dancer_id and request.dancer_id not in names.members:
            raise NotFoundError(store.NO_SUCH_DANCER)
        return await off_the_loop(xlsx_bytes, {"Scores": _rows(takes, names, zone)})

    async def export_take(self, request: pb.ExportTakeRequest, caller: Caller) -> File:
        async with self.database.reading() as session:
            take = await store.find(session, request.take_id, caller)
            timeline = await load_timeline(session, take)
        if take.motion_number is None:
            raise NotNowError("This take has no motion yet. Try again once it is recorded.")
        name = f"{file_stem(take)}.{_word(pb.MotionFormat.Name(request.format)).lower()}"

        def convert(stored: bytes) -> bytes:
            npz = in_music_time(stored, timeline) if take.source == TAKE_SOURCE_RIG else stored
            return motion_bytes(Path(name), motion_from_npz_bytes(npz), max_bvh_frames=MAX_BVH_FRAMES)

        try:
            async with self.runtime.turns.of(caller.studio_id):
                content = await off_the_loop(convert, await self.blobs.get(files.motion_key(take, take.motion_number)))
        except BadInputError as error:
            raise NotNowError(str(error)) from None
        if len(content) > _MAX_FILE_BYTES:
            raise NotNowError(
                "This take is too long to export here. Download its motion, which `eightcount pose` converts."
            )
        return File(content=content, media_type="application/octet-stream", file_name=name)


def _chosen(request: pb.ScoresRequest, caller: Caller, zone: ZoneInfo) -> Iterator[ColumnElement[bool]]:
    yield from store.visible_takes(caller, request.dancer_id)
    if request.class_id:
        if not caller.teaches:
            raise ForbiddenError("Only staff see a class's scores. Leave out the class to get your own.")
        yield TakeRow.dancer_id.in_(select(EnrolmentRow.dancer_id).filter_by(class_id=request.class_id))
    if request.from_day:
        yield TakeRow.started_at >= days.start_of(days.day_of(request.from_day), zone)
    if request.to_day:
        yield TakeRow.started_at < days.end_of(days.day_of(request.to_day), zone)


def _rows(takes: Sequence[Any], names: Names, zone: ZoneInfo) -> Iterator[Sequence[Value]]:
    about = "Dancer", "Lesson", "Steps version", f"Started ({zone.key})", "Source", "Level", "Whole, at full speed"
    yield *about, "Overall", *map(str.capitalize, store.CRITERIA), "Scored by", "Model's overall", "Scorer version"
    for take in takes:
        scores = store.scores_of(take)
        yield (
            names.members[take.dancer_id].name,
            names.lessons[take.lesson_id].title,
            take.steps_version,
            take.started_at.astimezone(zone).replace(tzinfo=None),
            _word(TakeSource.Name(take.source)),
            _word(Level.Name(take.level)),
            "Yes" if take.whole else "No",
            take.overall,
            *map(scores.get, store.CRITERIA),
            (names.members[take.scored_by_id or ""].name or "A teacher") if take.teacher_overall else "Model",
            take.models_overall,
            take.scorer_version,
        )


def _word(enum_name: str) -> str:
    return enum_name.rpartition("_")[2].capitalize()
