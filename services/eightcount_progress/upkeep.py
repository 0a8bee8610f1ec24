"""Erasure and retention of takes, which also reach the rigs, the spool stream and the blobs."""

from datetime import datetime

from google.protobuf.empty_pb2 import Empty
from sqlalchemy import ColumnElement, Select, select

from eightcount_api.conversions import time_of
from eightcount_api.subjects import ANY, RigSubjects
from eightcount_api.v1 import upkeep_pb2 as pb
from eightcount_progress import files, store
from eightcount_progress.moves.descriptors import drop_unwanted_descriptors
from eightcount_progress.rehearsals.files import tidy_studio
from eightcount_progress.rehearsals.upkeep import expire_videos
from eightcount_progress.rigs import chase_rigs
from eightcount_progress.studio import Studio
from eightcount_progress.tables.takes import TakeRow
from eightcount_service import streams
from eightcount_service.identity import Caller
from eightcount_service.runtime import Runtime
from eightcount_service.upkeep import Upkeep

_TAKES_AT_ONCE = 100


class TakeUpkeep(Upkeep):
    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime.database, runtime.blobs)
        self._runtime = runtime

    async def erase(self, request: pb.EraseRequest, caller: Caller) -> pb.EraseResponse:
        """What a rig has to forget names no member, so every erasure in a studio waits for the same rigs."""
        await self.bar(caller.studio_id, request.member_id)
        theirs = [TakeRow.dancer_id == request.member_id] if request.member_id else []
        while True:
            async with self.database.locking(caller.studio_id) as session:
                if not (takes := (await session.scalars(_some_takes(caller.studio_id, *theirs))).all()):
                    break
                await store.remove(self.database, session, takes)
        await tidy_studio(self._runtime, caller.studio_id)
        waiting_rig_ids = await chase_rigs(self._runtime, caller.studio_id)
        await super().erase(request, caller)
        if not request.member_id:
            await streams.wipe_subject(self._runtime.link, RigSubjects(caller.studio_id, ANY).chunk(ANY))
        return pb.EraseResponse(waiting_rig_ids=waiting_rig_ids)

    async def expire(self, request: pb.ExpireRequest, caller: Caller) -> Empty:
        studio_id = caller.studio_id
        await self._drop(studio_id, TakeRow.started_at < time_of(request.takes_before), only_video=False)
        await self._expire_videos(studio_id, time_of(request.videos_before))
        await expire_videos(self._runtime, studio_id, time_of(request.videos_before))
        await drop_unwanted_descriptors(self._runtime, studio_id)
        return await super().expire(request, caller)

    async def _expire_videos(self, studio_id: str, before: datetime) -> None:
        await self._drop(studio_id, TakeRow.video_kept & (TakeRow.ended_at < before), only_video=True)
        async with self.database.reading() as session:
            query = select(TakeRow.dancer_id).distinct().filter_by(studio_id=studio_id, video_kept=True)
            dancer_ids = (await session.scalars(query)).all()
        for dancer_id in dancer_ids:
            consent = await Studio(self._runtime, studio_id).consent(dancer_id)
            if not (consent.recording and consent.keeping_video):
                await self._drop(studio_id, TakeRow.video_kept & (TakeRow.dancer_id == dancer_id), only_video=True)

    async def _drop(self, studio_id: str, condition: ColumnElement[bool], *, only_video: bool) -> None:
        while True:
            async with self.database.writing(studio_id) as session:
                if not (takes := (await session.scalars(_some_takes(studio_id, condition))).all()):
                    return
                tidyings = [await files.plan_tidying(session, take) for take in takes]
                if only_video:
                    for take in takes:
                        take.video_kept = False
                else:
                    await store.remove(self.database, session, takes)
            for tidying in tidyings:
                await files.tidy(self._runtime, tidying)


def _some_takes(studio_id: str, *conditions: ColumnElement[bool]) -> Select[TakeRow]:
    return select(TakeRow).where(TakeRow.studio_id == studio_id, *conditions).limit(_TAKES_AT_ONCE)
