"""RehearsalService."""

from google.protobuf.empty_pb2 import Empty
from google.protobuf.json_format import MessageToDict
from sqlalchemy import func, select

from eightcount.together.groups.sensitivity import MIN_SENSITIVITY
from eightcount_api.errors import InvalidError, NotFoundError, NotNowError
from eightcount_api.ids import new_id
from eightcount_api.subjects import Event
from eightcount_api.tracks import check_dancing
from eightcount_api.v1 import rehearsals_pb2 as pb
from eightcount_api.v1.common_pb2 import Download, UploadSlot
from eightcount_progress import files, store
from eightcount_progress.rehearsals import store as rehearsals
from eightcount_progress.rehearsals import waiting
from eightcount_progress.rehearsals.departures import drop_ratings
from eightcount_progress.rehearsals.files import files_of, tidy_studio
from eightcount_progress.rehearsals.matching import NO_SUCH_LEADER, Matching
from eightcount_progress.rehearsals.ratings import Ratings
from eightcount_progress.rehearsals.work import RehearsalWork
from eightcount_progress.studio import Studio
from eightcount_progress.tables.rehearsals import DancerRow, RehearsalRow
from eightcount_progress.tables.takes import TakeRow
from eightcount_service.identity import Caller
from eightcount_service.paging import page
from eightcount_service.tables import now

MAX_UNFINISHED = 20
MAX_UPLOAD_BYTES = {pb.REHEARSAL_SOURCE_VIDEO: 2 * 10**9, pb.REHEARSAL_SOURCE_FILES: 250 * 10**6}
_UNFINISHED = pb.REHEARSAL_STATE_OPEN, pb.REHEARSAL_STATE_TRACKING, pb.REHEARSAL_STATE_MATCHING


class Rehearsals(Matching, Ratings, RehearsalWork):
    async def create_rehearsal(self, request: pb.CreateRehearsalRequest, caller: Caller) -> pb.Rehearsal:
        row = RehearsalRow(rehearsal_id=new_id(), studio_id=caller.studio_id, teacher_id=caller.member_id)
        row.title, row.source = request.title.strip(), request.source
        if request.source == pb.REHEARSAL_SOURCE_TAKES:
            await self._add_with_takes(row, request, caller)
        elif request.take_ids or request.leader_id:
            raise InvalidError("Only separate takes have `take_ids` and `leader_id`. Name the leader when matching.")
        else:
            await self._add_empty(row, request, caller)
        return await rehearsals.shown(self.runtime, row)

    async def upload_rehearsal_file(self, request: pb.RehearsalUpload, caller: Caller) -> UploadSlot:
        row = await self._with_uploads(request.rehearsal_id, caller)
        if row.state != pb.REHEARSAL_STATE_OPEN:
            raise NotNowError("This rehearsal has been submitted. Start another for a new file.")
        if row.source == pb.REHEARSAL_SOURCE_VIDEO and request.number != 1:
            raise InvalidError("A rehearsal has one video. Upload it as file 1.")
        max_bytes = MAX_UPLOAD_BYTES[pb.RehearsalSource.ValueType(row.source)]
        return UploadSlot(key=files_of(row).upload(request.number), max_bytes=max_bytes)

    async def submit_rehearsal(self, request: pb.SubmitRehearsalRequest, caller: Caller) -> pb.Rehearsal:
        row = await self._with_uploads(request.rehearsal_id, caller)
        if row.state == pb.REHEARSAL_STATE_OPEN:
            await self._check_uploads(row, request)
            await self.blobs.put(files_of(row).submission, request.SerializeToString())
            async with self.database.writing(caller.studio_id) as session:
                row = await rehearsals.find(session, request.rehearsal_id, caller)
                if row.state == pb.REHEARSAL_STATE_OPEN:
                    waiting.start_tracking(row, pb.RehearsalSource.ValueType(row.source))
                    await self.database.announce(session, row.studio_id, Event.REHEARSAL_SUBMITTED, row.rehearsal_id)
        return await rehearsals.shown(self.runtime, row)

    async def get_rehearsal(self, request: pb.RehearsalRequest, caller: Caller) -> pb.Rehearsal:
        return await rehearsals.shown(self.runtime, await rehearsals.read(self.database, request.rehearsal_id, caller))

    async def list_rehearsals(self, request: pb.ListRehearsalsRequest, caller: Caller) -> pb.RehearsalPage:
        query = select(RehearsalRow).filter_by(studio_id=caller.studio_id)
        if request.lesson_id:
            query = query.filter_by(lesson_id=request.lesson_id)
        if request.couples:
            query = query.filter_by(dancer_count=2)
        if request.dancer_id:
            theirs = select(DancerRow.rehearsal_id).filter_by(dancer_id=request.dancer_id)
            query = query.where(RehearsalRow.rehearsal_id.in_(theirs))
        async with self.database.reading() as session:
            keys = RehearsalRow.danced_at, RehearsalRow.rehearsal_id
            rows, token = await page(session, query, request, *keys, newest_first=True)
        found, _ = await rehearsals.listed(self.runtime, caller.studio_id, rows)
        return pb.RehearsalPage(rehearsals=found, next_page_token=token)

    async def change_rehearsal(self, request: pb.ChangeRehearsalRequest, caller: Caller) -> pb.Rehearsal:
        if any(each.first_count > each.last_count for each in request.differing.ranges):
            raise InvalidError("A range of counts ends before it starts. Give its first count first.")
        if 0 < request.sensitivity < round(MIN_SENSITIVITY, 2):
            raise InvalidError("`sensitivity` must be from 1/3 to 3, or 0 for the standard one.")
        async with self.database.writing(caller.studio_id) as session:
            row = await rehearsals.find(session, request.rehearsal_id, caller)
            dancers = (await rehearsals.dancers_of(session, [row]))[row.rehearsal_id]
            if request.leader_id not in ("", *(dancer.dancer_id for dancer in dancers)):
                raise InvalidError(NO_SUCH_LEADER)
            if request.HasField("title"):
                row.title = request.title.strip()
            if request.HasField("leader_id"):
                row.leader_id = request.leader_id or None
            if request.HasField("sensitivity"):
                row.sensitivity = request.sensitivity or None
            if request.HasField("differing"):
                ranges = request.differing.ranges
                row.differing = [MessageToDict(each, preserving_proto_field_name=True) for each in ranges]
            if _recount(row, request):
                await drop_ratings(session, row)
        return await rehearsals.shown(self.runtime, row)

    async def delete_rehearsal(self, request: pb.DeleteRehearsalRequest, caller: Caller) -> Empty:
        async with self.database.writing(caller.studio_id) as session:
            row = await rehearsals.find(session, request.rehearsal_id, caller)
            tidyings = await rehearsals.remove(self.database, session, row, with_takes=request.with_takes)
        for tidying in tidyings:
            await files.tidy(self.runtime, tidying)
        await tidy_studio(self.runtime, caller.studio_id)
        return Empty()

    async def download_rehearsal_video(self, request: pb.RehearsalRequest, caller: Caller) -> Download:
        row = await rehearsals.read(self.database, request.rehearsal_id, caller)
        if not (await rehearsals.shown(self.runtime, row)).HasField("video"):
            raise NotFoundError("No video of this rehearsal is kept.")
        name = f"rehearsal-{row.danced_at:%Y-%m-%d-%H%M%S}.mp4"
        return Download(key=files_of(row).kept_film.video, media_type="video/mp4", file_name=name)

    async def _add_empty(self, row: RehearsalRow, request: pb.CreateRehearsalRequest, caller: Caller) -> None:
        if request.lesson_id:
            lesson = await Studio(self.runtime, caller.studio_id).ready_lesson(request.lesson_id)
            row.lesson_id, row.lesson_version = lesson.lesson_id, lesson.version
        else:
            row.bpm = request.bpm or None
        row.state, row.danced_at, row.due_at = pb.REHEARSAL_STATE_OPEN, now(), now() + waiting.WAIT
        unfinished = RehearsalRow.studio_id == caller.studio_id, RehearsalRow.state.in_(_UNFINISHED)
        async with self.database.writing(caller.studio_id, caller.member_id) as session:
            if (await session.scalar(select(func.count()).where(*unfinished)) or 0) >= MAX_UNFINISHED:
                raise NotNowError(f"{MAX_UNFINISHED} rehearsals are still unfinished. Match or delete one first.")
            session.add(row)

    async def _add_with_takes(self, row: RehearsalRow, request: pb.CreateRehearsalRequest, caller: Caller) -> None:
        async with self.database.writing(caller.studio_id, caller.member_id) as session:
            takes = [await store.find(session, take_id, caller) for take_id in request.take_ids]
            _check_takes(takes, request)
            newest = max(takes, key=lambda take: take.lesson_version)
            row.lesson_id, row.lesson_version = newest.lesson_id, newest.lesson_version
            row.danced_at, row.leader_id = max(take.started_at for take in takes), request.leader_id or None
            session.add(row)
            rehearsals.add_dancers(session, row, takes)

    async def _with_uploads(self, rehearsal_id: str, caller: Caller) -> RehearsalRow:
        row = await rehearsals.read(self.database, rehearsal_id, caller)
        if row.source not in MAX_UPLOAD_BYTES:
            raise NotNowError("This rehearsal takes no files. Start one from a video or from motion files.")
        return row

    async def _check_uploads(self, row: RehearsalRow, request: pb.SubmitRehearsalRequest) -> None:
        count = 1 if row.source == pb.REHEARSAL_SOURCE_VIDEO else len(request.file_names)
        if not count:
            raise InvalidError("`file_names` is missing. Name each motion file, in the order of their numbers.")
        arrived = await self.blobs.sizes(files_of(row).uploads)
        for number in range(1, count + 1):
            if files_of(row).upload(number) not in arrived:
                raise NotNowError(f"File {number} has not arrived. Upload it, then submit the rehearsal.")


def _check_takes(takes: list[TakeRow], request: pb.CreateRehearsalRequest) -> None:
    dancer_ids = {take.dancer_id for take in takes}
    if len(takes) < 1 + bool(request.leader_id):
        raise InvalidError("There is nobody to follow the leader. Choose more takes.")
    if len(dancer_ids) < len(takes):
        raise InvalidError("Two of these takes are by one dancer. Choose one for each.")
    if request.leader_id not in ("", *dancer_ids):
        raise InvalidError(NO_SUCH_LEADER)
    if any(take.reviewed_revision is None for take in takes):
        raise NotNowError("One of these takes has no review. Choose takes of a lesson that have been reviewed.")
    if len({take.lesson_id for take in takes} | {request.lesson_id} - {""}) > 1:
        raise InvalidError("These takes are not all of one lesson. Choose takes of the same one.")
    if len({take.steps_version or take.lesson_version for take in takes}) > 1:
        raise InvalidError("The lesson's steps were changed between these takes. Choose takes of the same steps.")
    check_dancing(len(takes), takes[0].music_end_s or 0)


def _recount(row: RehearsalRow, request: pb.ChangeRehearsalRequest) -> bool:
    """Whether its counts have moved. A teacher's tempo takes the place of the beats that were heard."""
    before = row.bpm, row.one_s
    if request.HasField("one_s"):
        row.one_s = request.one_s
    if request.HasField("bpm") and request.bpm != row.bpm:
        row.bpm, row.beats_s = request.bpm, []
    moved = before != (row.bpm, row.one_s)
    if moved and row.lesson_id:
        raise NotNowError("This rehearsal has its lesson's counts. Change them in the lesson.")
    return moved
