"""RehearsalWorkService: what the video worker and the scoring service ask of a rehearsal."""

from google.protobuf.empty_pb2 import Empty

from eightcount_api.v1 import rehearsals_pb2 as pb
from eightcount_api.v1.common_pb2 import CountGrid
from eightcount_progress import store
from eightcount_progress.rehearsals import store as rehearsals
from eightcount_progress.rehearsals import waiting
from eightcount_progress.rehearsals.files import files_of
from eightcount_progress.work import work_of
from eightcount_service.identity import Caller


class RehearsalWork(store.Servicer):
    async def get_rehearsal_work(self, request: pb.RehearsalRequest, caller: Caller) -> pb.RehearsalWork:
        row = await rehearsals.read(self.database, request.rehearsal_id, caller)
        counts = CountGrid(beats_s=row.beats_s, first_count=row.first_count)
        work = pb.RehearsalWork(rehearsal=await rehearsals.shown(self.runtime, row), counts=counts)
        if work.rehearsal.HasField("video"):
            film = files_of(row).kept_film
            work.video_key, work.sound_key = film.video, film.sound if row.has_sound else ""
        async with self.database.reading() as session:
            for dancer in work.rehearsal.dancers:
                work.takes.append(await work_of(session, await store.find(session, dancer.take_id, caller)))
        return work

    async def finish_tracking(self, request: pb.FinishTrackingRequest, caller: Caller) -> Empty:
        await waiting.finish_tracking(self.runtime, caller.studio_id, request.rehearsal_id, request.failure)
        return Empty()
