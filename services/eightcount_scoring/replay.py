"""What the review screen shows of a take, and the dance screen of a lesson, by the HTML report's own functions."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

from google.protobuf.empty_pb2 import Empty

from eightcount.motion.files.npz import motion_from_npz_bytes
from eightcount.motion.motion import Motion
from eightcount.scoring.review import Advice, Criterion, Review
from eightcount_api.conversions import review_of, timeline_of
from eightcount_api.errors import NotFoundError, NotNowError, UnavailableError
from eightcount_api.v1 import progress_pb2
from eightcount_api.v1.advice_pb2_grpc import AdviceServiceStub
from eightcount_api.v1.lessons_pb2 import Lesson, LessonMaterial, LessonRequest
from eightcount_api.v1.lessons_pb2_grpc import LessonServiceStub
from eightcount_api.v1.members_pb2 import MemberRequest
from eightcount_api.v1.members_pb2_grpc import MemberServiceStub
from eightcount_api.v1.moves_pb2_grpc import MoveServiceStub
from eightcount_api.v1.progress_pb2_grpc import ProgressServiceStub, TakeServiceStub, TakeWorkServiceStub
from eightcount_api.v1.scoring_pb2 import LessonStage, Replay
from eightcount_scoring.history import history_of
from eightcount_scoring.moves.told import moves_in_lesson_of, told_by_move
from eightcount_scoring.references import References
from eightcount_scoring.tunes import Tunes
from eightcount_service.identity import Caller
from eightcount_service.runtime import Runtime
from eightcount_service.turns import OneThread, Turns

_Payload = Callable[..., dict[str, Any]]


class Replays:
    def __init__(self, runtime: Runtime, references: References, tunes: Tunes) -> None:
        self._peers, self._blobs, self._references = runtime.peers, runtime.blobs, references
        self._tunes = tunes
        # A line of their own, so that no dancer waits for a group's analysis.
        self._turns, self._off_the_loop = Turns(), OneThread("replays")

    async def get_replay(self, request: progress_pb2.TakeRequest, caller: Caller) -> Replay:
        from eightcount.report.payload import review_payload

        take, service = await self._reviewed_take(request, caller), Caller.service(caller.studio_id)
        dancer = await self._peers.stub(MemberServiceStub, service).GetMember(MemberRequest(member_id=take.dancer_id))
        material = await self._references.material(caller.studio_id, take.lesson_id, take.lesson_version)
        review = replace(review_of(take.review), advice=await self._advice(request, caller))
        history = await history_of(take, self._peers.stub(ProgressServiceStub, caller))
        found = await moves_in_lesson_of(take, self._peers.stub(MoveServiceStub, service))
        names: dict[str, Any] = {"teacher_name": material.lesson.title, "student_name": dancer.name}

        def payload(*shown: Any) -> dict[str, Any]:
            return told_by_move(review_payload(*shown, **names, history=history, music=None), review, found)

        return await self._replay(take, review, material, service, payload)

    async def get_blind_replay(self, request: progress_pb2.TakeRequest, caller: Caller) -> Replay:
        from eightcount.report.payload import blind_payload

        take, service = await self._reviewed_take(request, caller), Caller.service(caller.studio_id)
        material = await self._references.material(caller.studio_id, take.lesson_id, take.lesson_version)
        return await self._replay(take, review_of(take.review), material, service, blind_payload)

    async def get_sample_stage(self, request: Empty, caller: Caller) -> LessonStage:
        return await self._off_the_loop(_sample_stage)

    async def get_lesson_stage(self, request: LessonRequest, caller: Caller) -> LessonStage:
        # Asked as the caller, so that the studio service decides who may see it.
        await self._peers.stub(LessonServiceStub, caller).GetLesson(request)
        material = await self._peers.stub(LessonServiceStub, Caller.service(caller.studio_id)).GetLessonMaterial(
            request
        )
        async with self._turns.of(caller.studio_id):
            return await self._off_the_loop(_lesson_stage, material.lesson, await self._blobs.get(material.motion_key))

    async def _reviewed_take(self, request: progress_pb2.TakeRequest, caller: Caller) -> progress_pb2.Take:
        # Asked as the caller, so that progress decides who may see it.
        take: progress_pb2.Take = await self._peers.stub(TakeServiceStub, caller).GetTake(request)
        if not take.review:
            raise NotNowError(take.failure or "This take has no review yet. Try again in a moment.")
        return take

    async def _replay(
        self, take: progress_pb2.Take, review: Review, material: LessonMaterial, service: Caller, payload: _Payload
    ) -> Replay:
        request = progress_pb2.TakeRequest(take_id=take.take_id)
        work = await self._peers.stub(TakeWorkServiceStub, service).GetTakeWork(request)
        async with self._turns.of(service.studio_id):
            teacher = (await self._references.of(service.studio_id, take)).teacher
            motion = await self._blobs.get(work.motion_key)
            shown = await self._off_the_loop(lambda: payload(review, teacher, _student(review, work, motion)))
            await self._tunes.add_to(shown["replay"], material.sound_key)
            return Replay(payload=await self._off_the_loop(json.dumps, shown))

    async def _advice(self, request: progress_pb2.TakeRequest, caller: Caller) -> Advice | None:
        with suppress(NotFoundError, UnavailableError):
            advice = await self._peers.stub(AdviceServiceStub, caller).GetAdvice(request)
            return Advice(Criterion(advice.criterion), advice.text, advice.tip)
        return None


def _lesson_stage(lesson: Lesson, motion: bytes) -> LessonStage:
    from eightcount.report.payload import teacher_payload

    return LessonStage(**teacher_payload(motion_from_npz_bytes(motion), lesson.start_s, lesson.end_s))


@cache
def _sample_stage() -> LessonStage:
    from eightcount.demo.routine import COUNTS, count_grid, teacher_motion
    from eightcount.report.payload import teacher_payload

    grid = count_grid()
    return LessonStage(**teacher_payload(teacher_motion(), grid.time_s(1), grid.time_s(COUNTS + 1)))


def _student(review: Review, work: progress_pb2.TakeWork, motion: bytes) -> Motion:
    student = motion_from_npz_bytes(motion)
    if work.take.source == progress_pb2.TAKE_SOURCE_RIG or work.timeline.marks:
        # The replay multiplies the student's times by the review's speed.
        student = timeline_of(work.timeline).in_music_time(student)
        return replace(student, times_s=student.times_s / review.speed)
    return student
