"""Squares a restored studio's takes with their blobs, which were copied a little later, and starts their work again."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount_api.subjects import Event
from eightcount_api.v1 import progress_pb2 as pb
from eightcount_progress import files, store
from eightcount_progress.tables.takes import TakeRow
from eightcount_service.database import Database
from eightcount_service.journal import Change, Later
from eightcount_service.tables import now

_AT_ONCE = 500


@dataclass
class RestoredTakes:
    database: Database
    session: AsyncSession
    later: Later
    keys: set[str]  # of the studio's blobs. Videos that must not come back are taken out
    keeping_video: Mapping[str, bool]  # by dancer
    reviewed: dict[str, bool] = field(default_factory=dict)  # by the id of each take that stays
    without_motion: int = 0

    async def resume(self, studio_id: str) -> None:
        take_ids = (await self.session.scalars(select(TakeRow.take_id).filter_by(studio_id=studio_id))).all()
        for start in range(0, len(take_ids), _AT_ONCE):
            some = select(TakeRow).where(TakeRow.take_id.in_(take_ids[start : start + _AT_ONCE]))
            for take in (await self.session.scalars(some)).all():
                # The chunks of a whole floor are in no backup.
                if take.rehearsal_id or self.later.has(Change.TAKE_DELETED, studio_id, take.take_id):
                    await store.remove(self.database, self.session, [take])
                    continue
                self.reviewed[take.take_id] = take.reviewed_revision is not None
                await self._resume(take)
                self._check_video(take)
            await self.session.flush()

    async def _resume(self, take: TakeRow) -> None:
        if take.motion_number is not None and files.motion_key(take, take.motion_number) not in self.keys:
            if take.settled:
                self.without_motion += 1
            else:
                # A newer motion replaced it before it was copied. The backup has the chunks that it was made from.
                take.motion_number, take.changes, take.due_at = None, take.changes + 1, now()
        elif take.state == pb.TAKE_STATE_RECORDED:
            await self.database.announce(self.session, take.studio_id, Event.TAKE_RECORDED, take.take_id)
        elif take.state == pb.TAKE_STATE_CAPTURING and take.source == pb.TAKE_SOURCE_PHONE:
            if files.video_key(take) not in self.keys and files.motion_key(take, files.ONLY_MOTION) in self.keys:
                # It was tracked, and its video deleted, before that was copied.
                await store.record(self.database, self.session, take, files.ONLY_MOTION)
                await store.settle(self.session, take)
            else:
                await self.database.announce(self.session, take.studio_id, Event.TAKE_UPLOADED, take.take_id)

    def _check_video(self, take: TakeRow) -> None:
        key = files.video_key(take)
        take.video_kept = take.video_kept and key in self.keys and self.keeping_video.get(take.dancer_id, False)
        if take.settled and not take.video_kept:
            self.keys.discard(key)
