"""Follows a running take, and publishes each segment's provisional score.

A replica claims a take by holding its event unacknowledged, so another takes over if this one dies.
"""

import asyncio
import json
import time
from collections import deque
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import asdict, replace

from nats.aio.msg import Msg
from prometheus_client import Histogram

from eightcount.scoring.criteria import overall_score
from eightcount.scoring.live import KEPT_POSES, LiveScorer, SegmentJob
from eightcount_api import subjects
from eightcount_api.conversions import level_of, timeline_of, unpack_joints
from eightcount_api.errors import UnavailableError
from eightcount_api.v1 import bus_pb2, common_pb2, progress_pb2
from eightcount_api.v1.progress_pb2_grpc import TakeWorkServiceStub
from eightcount_api.validation import read_pose
from eightcount_scoring.fits import Fits
from eightcount_scoring.references import References
from eightcount_service.consumer import Delivery
from eightcount_service.nats_accounts import NatsAccounts
from eightcount_service.runtime import Runtime

# Each pose that woke the event loop would take the GIL from a segment.
_POSES_EVERY_S = 0.025
_LOOK_EVERY_S = 1.0
# The timeline comes by core NATS, which may drop it.
_ASK_EVERY_S = 20.0

SCORE_SECONDS = Histogram("eightcount_live_score_seconds", "From a segment's last pose to its score")


class LiveTakes:
    def __init__(self, runtime: Runtime, references: References, fits: Fits, threads: Executor) -> None:
        self._runtime, self._references, self._fits, self._threads = runtime, references, fits, threads
        self._pose_link = runtime.open_link(NatsAccounts(runtime.settings).service_credential(), rest_s=_POSES_EVERY_S)

    async def follow(self, delivery: Delivery) -> None:
        link, studio_id, take_id = self._runtime.link, delivery.studio_id, delivery.item_id
        work = await self._ask(delivery)
        if work.take.state != progress_pb2.TAKE_STATE_OPEN:
            return
        reference = await self._references.of(studio_id, work.take)
        scorer = replace(await self._fits.scorer_of(studio_id), level=level_of(work.take.level))
        take = _RunningTake(LiveScorer(reference, scorer))
        poses = subjects.RigSubjects(studio_id, work.take.rig_id).pose(work.screen_id)
        async with (
            self._pose_link.listening(poses, take.hear_pose),
            link.listening(subjects.timeline(studio_id, take_id), take.hear_timeline),
        ):
            asked_s = 0.0
            while not take.is_over:
                if self._runtime.stopping.is_set():
                    raise UnavailableError("Another replica will carry on.")
                if time.time() - asked_s > _ASK_EVERY_S:
                    asked_s = time.time()
                    with suppress(UnavailableError):
                        take.catch_up(await self._ask(delivery))
                for job in await take.next_jobs():
                    await self._publish(job, subjects.live_score(studio_id, take_id))

    async def _ask(self, delivery: Delivery) -> progress_pb2.TakeWork:
        progress = self._runtime.peers.stub(TakeWorkServiceStub, delivery.caller)
        return await progress.GetTakeWork(progress_pb2.TakeRequest(take_id=delivery.item_id))

    async def _publish(self, job: SegmentJob, subject: str) -> None:
        # Without the networks there is no score, and never another scorer's.
        with suppress(UnavailableError):
            live = await asyncio.get_running_loop().run_in_executor(self._threads, job.run)
            segment = json.dumps(asdict(live.segment), allow_nan=False)
            score = bus_pb2.LiveScore(
                segment=segment,
                overall=overall_score(live.segment.scores),
                end_s=live.end_s,
                last_pose_s=live.last_pose_s,
            )
            await self._runtime.link.tell(subject, score.SerializeToString())
            SCORE_SECONDS.observe(time.time() - live.last_pose_s)


class _RunningTake:
    def __init__(self, scorer: LiveScorer) -> None:
        self._scorer = scorer
        # Unpacked together, which costs little more than one does.
        self._poses: deque[bus_pb2.Pose] = deque(maxlen=KEPT_POSES)
        self._changed = asyncio.Event()
        self._marks = 0
        self._ended = False

    @property
    def is_over(self) -> bool:
        return self._ended and self._scorer.deadline_s > time.time() + _LOOK_EVERY_S

    async def hear_pose(self, message: Msg) -> None:
        if pose := read_pose(message.data):
            self._poses.append(pose)
            if pose.time_s >= self._scorer.awaited_s:
                self._changed.set()

    async def hear_timeline(self, message: Msg) -> None:
        self._use(common_pb2.Timeline.FromString(message.data))

    def catch_up(self, work: progress_pb2.TakeWork) -> None:
        self._use(work.timeline)
        self._ended |= work.take.state != progress_pb2.TAKE_STATE_OPEN

    async def next_jobs(self) -> list[SegmentJob]:
        """Waits a second at most."""
        with suppress(TimeoutError):
            async with asyncio.timeout(min(self._scorer.deadline_s - time.time(), _LOOK_EVERY_S)):
                await self._changed.wait()
        self._changed.clear()
        unpacked = unpack_joints(b"".join(pose.joints for pose in self._poses), len(self._poses))
        for joints_m, confidence in zip(*unpacked, strict=True):
            self._scorer.add(self._poses.popleft().time_s, joints_m, confidence)
        return self._scorer.due(time.time())

    def _use(self, timeline: common_pb2.Timeline) -> None:
        # Marks are only ever added, so a shorter timeline is an older one.
        if len(timeline.marks) >= self._marks and not self._ended:
            self._marks, self._ended = len(timeline.marks), timeline.HasField("end_s")
            self._scorer.set_timeline(timeline_of(timeline))
            self._changed.set()
