"""SynchronyService."""

import json
from contextlib import suppress
from typing import Any

from eightcount.together.groups.scene import clip_scene
from eightcount.together.groups.synchrony import COUNTS_PER_SEGMENT, Synchrony
from eightcount_api.errors import InvalidError, NotFoundError, NotNowError
from eightcount_api.v1 import synchrony_pb2 as pb
from eightcount_api.v1.rehearsals_pb2 import ListRehearsalsRequest, Rehearsal, RehearsalRequest
from eightcount_api.v1.rehearsals_pb2_grpc import RehearsalServiceStub
from eightcount_api.v1.scoring_pb2 import Replay
from eightcount_scoring.groups.analyses import TEACHER, Analyses, Analysis
from eightcount_scoring.groups.fits import Fits
from eightcount_scoring.tunes import Tunes
from eightcount_service.identity import Caller
from eightcount_service.runtime import Runtime
from eightcount_service.turns import off_the_loop

MAX_CLIP_COUNTS = 32
_USUAL_TIMELINES = 6


class Synchronies(Fits):
    def __init__(self, runtime: Runtime, analyses: Analyses, tunes: Tunes) -> None:
        super().__init__(runtime, analyses)
        self._tunes = tunes

    async def get_synchrony(self, request: RehearsalRequest, caller: Caller) -> pb.Synchrony:
        analysis = await self._analysis(request.rehearsal_id, caller)
        rehearsal, synchrony = analysis.rehearsed.rehearsal, analysis.synchrony
        reply = pb.Synchrony(result=json.dumps(await off_the_loop(synchrony.to_json)), dancers=rehearsal.dancers)
        if rehearsal.teacher_leads:
            reply.dancers.add(name=TEACHER)
        return reply

    async def get_group_replay(self, request: RehearsalRequest, caller: Caller) -> Replay:
        analysis = await self._analysis(request.rehearsal_id, caller)
        async with self.runtime.turns.of(caller.studio_id):
            payload = await off_the_loop(_payload, analysis)
            await self._tunes.add_to(payload["replay"], analysis.rehearsed.sound_key)
            return Replay(payload=await off_the_loop(json.dumps, payload))

    async def get_synchrony_timelines(self, request: pb.TimelinesRequest, caller: Caller) -> pb.SynchronyTimelines:
        wanted = ListRehearsalsRequest(lesson_id=request.lesson_id, dancer_id=request.dancer_id)
        wanted.page_size, wanted.page_token = request.page_size or _USUAL_TIMELINES, request.page_token
        page = await self.runtime.peers.stub(RehearsalServiceStub, caller).ListRehearsals(wanted)
        fit, reply = await self.fit_of(caller.studio_id), pb.SynchronyTimelines(next_page_token=page.next_page_token)
        for rehearsal in page.rehearsals:
            with suppress(NotFoundError, NotNowError):
                told = await self.analyses.standard(caller.studio_id, rehearsal.rehearsal_id, fit)
                reply.timelines.append(_timeline(rehearsal, told))
        return reply

    async def get_clip_work(self, request: pb.ClipRequest, caller: Caller) -> pb.ClipWork:
        if bool(request.moment) == bool(request.first_count):
            raise InvalidError("Give either a `moment` or a `first_count`.")
        analysis = await self._analysis(request.rehearsal_id, caller)
        rehearsed, synchrony = analysis.rehearsed, analysis.synchrony
        first, last = _clip_counts(request, synchrony)
        scene = await off_the_loop(clip_scene, synchrony, _time_s(synchrony, first), _time_s(synchrony, last + 1))
        return pb.ClipWork(
            scene=await off_the_loop(scene.to_bytes),
            sound_key=rehearsed.sound_key,
            video_key="" if request.avatars else rehearsed.video_key,
            video_start_s=rehearsed.video_start_s,
            file_name=f"rehearsal-{rehearsed.rehearsal.danced_at.ToDatetime():%Y-%m-%d}-counts-{first}-{last}.mp4",
        )

    async def _analysis(self, rehearsal_id: str, caller: Caller) -> Analysis:
        work = await self.analyses.rehearsals.work(caller.studio_id, rehearsal_id)
        return await self.analyses.whole(caller.studio_id, work, await self.fit_of(caller.studio_id))


def _payload(analysis: Analysis) -> dict[str, Any]:
    from eightcount.report.group import group_payload

    rehearsed = analysis.rehearsed
    payload = group_payload(analysis.synchrony, title=rehearsed.rehearsal.title)
    return payload | {"video_offset_s": -rehearsed.video_start_s if rehearsed.video_key else None}


def _timeline(rehearsal: Rehearsal, told: dict[str, Any]) -> pb.SynchronyTimeline:
    about = {name: getattr(rehearsal, name) for name in ("rehearsal_id", "title", "danced_at", "lesson_version")}
    timeline = pb.SynchronyTimeline(**about, dancers=len(rehearsal.dancers), similarity=told["similarity"])
    for each in told["segments"]:
        counts = dict(zip(("first_count", "last_count"), each["counts"], strict=True))
        timeline.segments.add(
            counts=counts, similarity=each["similarity"], spread_ms=each["spread_ms"], differing=each["meant_to_differ"]
        )
    return timeline


def _clip_counts(request: pb.ClipRequest, synchrony: Synchrony) -> tuple[int, int]:
    spotlights = synchrony.spotlights.best if request.moment == pb.CLIP_MOMENT_BEST else synchrony.spotlights.worst
    if not synchrony.segments or (request.moment and not spotlights):
        raise NotNowError(synchrony.not_scored or "Too few counts were scored to have that moment. Ask by counts.")
    if request.moment:
        return synchrony.segments[spotlights[0]].counts
    first, last = request.first_count, request.last_count or request.first_count + COUNTS_PER_SEGMENT - 1
    if not 0 <= last - first < MAX_CLIP_COUNTS:
        raise InvalidError(f"A clip has from 1 to {MAX_CLIP_COUNTS} counts. Give its first count, then its last.")
    earliest, latest = synchrony.segments[0].counts[0], synchrony.segments[-1].counts[1]
    if last < earliest or first > latest:
        raise InvalidError(f"This rehearsal has counts {earliest} to {latest}. Choose some of those.")
    return max(first, earliest), min(last, latest)


def _time_s(synchrony: Synchrony, count: int) -> float:
    segment = next(each for each in reversed(synchrony.segments) if each.counts[0] <= count)
    first, last = segment.counts
    return segment.start_s + (segment.end_s - segment.start_s) * (count - first) / (last + 1 - first)
