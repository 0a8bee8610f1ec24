"""A studio whose reviewed takes are written straight into the tables. Their scores are made up."""

import json
from datetime import timedelta

from eightcount.scoring.learned.scorer import DEFAULT_SCORER
from eightcount_api.catalog import calls
from eightcount_api.ids import new_id
from eightcount_api.v1 import progress_pb2
from eightcount_api.v1.options_pb2 import Role
from eightcount_progress.store import owned_like
from eightcount_progress.tables.takes import ReviewRow, TakeRow
from eightcount_service.identity import Caller
from eightcount_service.tables import now
from tests.services.cast import new_studio, set_consent

CALLS = {call.name: call for call in calls().values()}


class School:
    @classmethod
    async def open(cls, stack, *services):
        await stack.start("studio", "progress", *services)
        school = cls()
        school.stack, school.cast, school.lesson_id = stack, await new_studio(stack, demo=True), new_id()
        school.database, school.minutes = stack.runtimes["progress"].database, 0
        return school

    async def ask(self, method, who=None, /, **fields):
        return await self.stack.peers.call(CALLS[method], CALLS[method].request(**fields), who or self.cast.teacher)

    async def dancer(self, name="Dancer", *, training=True):
        member = await self.ask("AddMember", name=name, role=Role.ROLE_STUDENT, minor=False)
        dancer = Caller(Role.ROLE_STUDENT, self.cast.studio_id, member.member_id)
        await set_consent(self.stack, dancer, dancer, recording=True, training=training)
        return dancer

    async def take(self, dancer, timing=7.0, *, by_segment=(), **columns):
        """Its id. Each is newer than the last. `by_segment` is its timing in counts 1-4, 5-8 and so on."""
        self.minutes += 1
        take = TakeRow(
            take_id=new_id(),
            studio_id=self.cast.studio_id,
            dancer_id=dancer.member_id,
            source=progress_pb2.TAKE_SOURCE_PHONE,
            state=progress_pb2.TAKE_STATE_REVIEWED,
            started_at=now() - timedelta(days=1, minutes=-self.minutes),
            motion_number=0,
            reviewed_revision=0,
            settled=True,
            timing=timing,
            overall=timing,
            **{"lesson_id": self.lesson_id, "scorer_version": DEFAULT_SCORER.version} | columns,
        )
        segments = [{"counts": [4 * at + 1, 4 * at + 4], "scores": {"timing": it}} for at, it in enumerate(by_segment)]
        summary = {"weights": [1] * len(segments), "shortfalls": {"timing": [it and 10 - it for it in by_segment]}}
        review = {"segments": segments, "offset_s": 1.5}
        async with self.database.writing(take.studio_id) as session:
            session.add(take)
            session.add(ReviewRow(**owned_like(take), review=json.dumps(review), summary=json.dumps(summary)))
        return take.take_id

    async def mark(self, subject, criterion, value, who=None, *, part=(0, 0), scale=(1, 10)):
        """`subject` is a take's id, or a video's shorter name."""
        mark = dict(zip(("start", "end", "low", "high"), part + scale, strict=True), criterion=criterion, value=value)
        await self.ask("SaveMark", who, **{"take_id" if len(subject) == 32 else "video": subject}, mark=mark)

    async def marks(self, subject, who=None):
        if len(subject) == 32:
            takes = (await self.ask("GetRatingQueue", who, rated=True)).takes
            marks = [mark for take in takes if take.take_id == subject for mark in take.marks]
        else:
            marks = (await self.ask("GetVideoMarks", who, video=subject)).marks
        return {(it.criterion, it.start, it.end): (it.value, it.low, it.high) for it in marks}

    async def for_fit(self):
        return (await self.ask("ListRatedTakes", self.cast.service)).takes
