"""A rehearsal as motions on one clock, with their counts: what groups and couples are analysed from."""

import asyncio
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.files.npz import motion_from_npz_bytes
from eightcount.motion.keypoints import keypoints_from_npz_bytes
from eightcount.motion.motion import Motion
from eightcount.music.grid import CountGrid
from eightcount_api.conversions import count_grid_of, review_of, timeline_of
from eightcount_api.errors import NotFoundError, NotNowError
from eightcount_api.tracks import MIN_DANCERS
from eightcount_api.v1 import rehearsals_pb2 as pb
from eightcount_api.v1.lessons_pb2 import LessonMaterial
from eightcount_api.v1.progress_pb2 import TAKE_STATE_RECORDED, TakeWork
from eightcount_api.v1.rehearsals_pb2_grpc import RehearsalWorkServiceStub
from eightcount_scoring.references import References
from eightcount_service.identity import Caller
from eightcount_service.runtime import Runtime
from eightcount_service.turns import off_the_loop

_WAITS_FOR_REVIEWS_S = (0.25, 0.5, 1, 1, 2, 2, 3, 5, 5, 10)
_PLACING = ("outcome", "scores", "overall", "speed", "offset_s", "aligned_by")
_NOT_THE_LESSON = "It could not be lined up with its lesson, so its counts are its own."
_LEFT_OUT = "The take of {} could not be lined up with the lesson, so it is left out."
_BY_MOTION = "The lesson's music was not heard in the take of {}, so a steady lead or lag of theirs does not show."
# Round the lesson, for a dancer who is early or late.
_MARGIN_S = 1.0

Result = TypeVar("Result")


@dataclass(frozen=True, slots=True, eq=False)
class Rehearsed:
    """With a lesson, the clock is its music's. Otherwise it is the video's, or starts with the first frame."""

    rehearsal: pb.Rehearsal
    key: bytes
    motions: tuple[Motion, ...]  # the dancers', then the lesson's teacher's where they lead
    keypoints: tuple[FloatArray | None, ...]  # in the kept video
    grid: CountGrid | None  # only a lesson's, the video's beats, or a stated tempo with its count 1
    one_is_known: bool  # a person has said where count 1 is
    freestyle: tuple[tuple[int, int], ...]  # the lesson's
    sound_key: str
    video_key: str
    video_start_s: float  # the time of its first frame
    notes: tuple[str, ...]

    @property
    def leader(self) -> int | None:
        ids = [dancer.dancer_id for dancer in self.rehearsal.dancers]
        if self.rehearsal.leader_id in ids:
            return ids.index(self.rehearsal.leader_id)
        return len(ids) if self.rehearsal.teacher_leads else None

    @property
    def same_room(self) -> bool:
        return self.rehearsal.source != pb.REHEARSAL_SOURCE_TAKES


def key_of(work: pb.RehearsalWork) -> bytes:
    """It changes whenever an analysis could."""
    return work.SerializeToString(deterministic=True)


class Rehearsals:
    """It asks as the service, so whoever calls it decides who may see the result."""

    def __init__(self, runtime: Runtime, references: References) -> None:
        self._peers, self._blobs, self._references = runtime.peers, runtime.blobs, references
        self._turns = runtime.turns

    async def work(self, studio_id: str, rehearsal_id: str, *, patient: bool = True) -> pb.RehearsalWork:
        """The takes' reviews say where in the lesson they are, so it waits a little for those."""
        progress = self._peers.stub(RehearsalWorkServiceStub, Caller.service(studio_id))
        for wait_s in (0, *_WAITS_FOR_REVIEWS_S * patient):
            await asyncio.sleep(wait_s)
            work: pb.RehearsalWork = await progress.GetRehearsalWork(pb.RehearsalRequest(rehearsal_id=rehearsal_id))
            if work.rehearsal.state != pb.REHEARSAL_STATE_READY:
                raise NotNowError(work.rehearsal.failure or "This rehearsal has no dancers yet. Match them first.")
            if len(work.takes) + work.rehearsal.teacher_leads < MIN_DANCERS:
                raise NotNowError("Only one dancer is left, since the others' takes were deleted. Record it again.")
            if not any(map(_awaits_review, work.takes)):
                for each in work.takes:
                    each.take.review = _placing_only(each.take.review)
                return work
        raise NotNowError("Its dancers are still being lined up with the lesson. Try again in a moment.")

    async def analysed(self, studio_id: str, work: pb.RehearsalWork, analyse: Callable[[Rehearsed], Result]) -> Result:
        async with self._turns.of(studio_id):
            return await off_the_loop(analyse, await self._motions(studio_id, work))

    async def _motions(self, studio_id: str, work: pb.RehearsalWork) -> Rehearsed:
        rehearsal, material = work.rehearsal, None
        keys = [take.motion_key for take in work.takes]
        if rehearsal.lesson_id:
            try:
                material = await self._references.material(studio_id, rehearsal.lesson_id, rehearsal.lesson_version)
            except NotFoundError:
                if rehearsal.teacher_leads:
                    raise NotNowError("Its lesson has been erased. Make one of the dancers the leader.") from None
        if material and rehearsal.teacher_leads:
            keys.append(material.motion_key)
        return await off_the_loop(_rehearsed, work, material, [await self._blobs.get(key) for key in keys])


def _awaits_review(work: TakeWork) -> bool:
    return work.take.state == TAKE_STATE_RECORDED and bool(work.take.lesson_id) and not work.take.review


def _placing_only(review: str) -> str:
    """The rest is large, and would be kept with every key."""
    told = json.loads(review or "{}")
    return json.dumps({name: told[name] for name in _PLACING if name in told}) if told else ""


def _rehearsed(work: pb.RehearsalWork, material: LessonMaterial | None, stored: Sequence[bytes]) -> Rehearsed:
    rehearsal, recorded = work.rehearsal, map(motion_from_npz_bytes, stored)
    keypoints = tuple(keypoints_from_npz_bytes(npz) if work.video_key else None for npz in stored)
    video_key, speed, ahead_s, notes = work.video_key, 1.0, 0.0, list[str]()
    if rehearsal.source == pb.REHEARSAL_SOURCE_TAKES:
        motions = []
        span_s = (material.lesson.start_s - _MARGIN_S, material.lesson.end_s + _MARGIN_S) if material else (0, np.inf)
        for take, dancer in zip(work.takes, rehearsal.dancers, strict=True):
            motion, note = _danced_apart(take, next(recorded))
            motions.append(motion.between(*span_s))
            notes += [note.format(dancer.name)] if note else []
        motions += recorded  # the teacher's
    elif (timeline := timeline_of(work.takes[0].timeline)).plays:
        motions = [timeline.in_music_time(motion) for motion in recorded]
    else:
        motions = list(recorded)
        if material and (in_lesson := _place_in_lesson(work.takes)):
            speed, ahead_s = in_lesson
        else:
            material = None
            if rehearsal.source != pb.REHEARSAL_SOURCE_VIDEO:
                ahead_s = min(float(motion.times_s.min(initial=np.inf)) for motion in motions)
        motions = [replace(motion, times_s=motion.times_s * speed - ahead_s) for motion in motions]
    if rehearsal.lesson_id and not material:
        notes.append(_NOT_THE_LESSON)
    if speed != 1:
        # The video would run at another pace than the music.
        video_key, keypoints = "", (None,) * len(motions)
    freestyle = material.lesson.markings.freestyle if material else []
    return Rehearsed(
        rehearsal,
        key_of(work),
        tuple(motions),
        keypoints,
        grid=count_grid_of(material.lesson.counts) if material else _own_grid(work, motions),
        one_is_known=bool(material) or rehearsal.HasField("one_s"),
        freestyle=tuple((each.first_count, each.last_count) for each in freestyle),
        sound_key=material.sound_key if material else work.sound_key,
        video_key=video_key,
        video_start_s=rehearsal.video.start_s - ahead_s,
        notes=tuple(notes),
    )


def _danced_apart(work: TakeWork, motion: Motion) -> tuple[Motion, str]:
    """In music time, with a note on whoever danced it."""
    if work.timeline.marks:
        return timeline_of(work.timeline).in_music_time(motion), ""
    review = review_of(work.take.review)
    if review.offset_s is None or (review.overall is None and review.aligned_by != "music"):
        return motion.between(np.inf, np.inf), _LEFT_OUT
    in_music_time = replace(motion, times_s=motion.times_s * review.speed - review.offset_s)
    return in_music_time, _BY_MOTION if review.aligned_by == "motion" else ""


def _place_in_lesson(takes: Sequence[TakeWork]) -> tuple[float, float] | None:
    """One speed and one offset for all, which keeps the dancers' leads and lags. The music knows best."""
    reviews = [review_of(work.take.review) for work in takes if work.take.review]
    for way in ("music", "motion"):
        scored = (review for review in reviews if review.aligned_by == way and review.overall is not None)
        if places := sorted((review.speed, review.offset_s or 0.0) for review in scored):
            return places[(len(places) - 1) // 2]
        if takes[0].music_offsets_s:
            return 1.0, takes[0].music_offsets_s[0]
    return None


def _own_grid(work: pb.RehearsalWork, motions: Sequence[Motion]) -> CountGrid | None:
    rehearsal, heard = work.rehearsal, count_grid_of(work.counts)
    if not rehearsal.HasField("one_s"):
        return heard
    if heard:
        return heard.counted_from(rehearsal.one_s)
    end_s = max(float(motion.times_s.max(initial=0)) for motion in motions)
    return CountGrid.steady(rehearsal.bpm, rehearsal.one_s, end_s) if rehearsal.bpm else None
