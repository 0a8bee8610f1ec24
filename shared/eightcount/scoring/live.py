"""Provisional scores while a take runs: which segment is due when, and a job that scores it."""

import math
from bisect import bisect_right
from collections import deque
from dataclasses import dataclass, replace

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.motion import Motion
from eightcount.motion.skeleton import JOINT_COUNT
from eightcount.scoring.comparison import Played
from eightcount.scoring.excerpt import LEAD_S, ExcerptScorer
from eightcount.scoring.learned.scorer import DEFAULT_SCORER, Scorer
from eightcount.scoring.review import Segment
from eightcount.scoring.take import Reference
from eightcount.timing.passes import SEAM_S, TAIL_S, Piece
from eightcount.timing.timeline import Timeline

# Real time past a segment's end: the first pose from then on is the last it needs. It never waits beyond TAIL_S.
WAIT_S = 0.33
# The slowest segment, at half speed and 60 poses a second.
KEPT_POSES = 1024
# A segment this long past is skipped, as when a scorer takes over in mid-take.
STALE_S = 10.0
MIN_PLAYED_SHARE = 0.6
# Segments never end this close together, so it is the same one, moved by a later mark.
_SAME_END_S = 0.15

_Pose = tuple[float, FloatArray, FloatArray]


@dataclass(frozen=True, slots=True)
class LiveSegment:
    segment: Segment
    end_s: float  # on the shared clock: when the segment's music ended,
    last_pose_s: float  # and the last pose it needed; if that never came, when the wait for it ran out


@dataclass(frozen=True, slots=True, eq=False)
class _Planned:
    segment: int
    piece: Piece  # the music around it
    end_s: float


@dataclass(frozen=True, slots=True, eq=False)
class SegmentJob:
    """Run it once, on any thread. Nothing that is added to its `LiveScorer` afterwards changes it."""

    _planned: _Planned
    _poses: tuple[_Pose, ...]
    _excerpts: ExcerptScorer
    _single_view: bool

    def run(self) -> LiveSegment:
        piece, end_s = self._planned.piece, self._planned.end_s
        start_s = piece.play.clock_at(piece.start_s)
        poses = {pose[0]: pose for pose in self._poses if start_s <= pose[0] <= end_s + TAIL_S}
        last_pose_s = min((time_s for time_s in poses if time_s >= end_s + WAIT_S), default=end_s + TAIL_S)
        times_s = sorted(time_s for time_s in poses if time_s <= last_pose_s)
        joints_m = np.array([poses[time_s][1] for time_s in times_s], float).reshape(-1, JOINT_COUNT, 3)
        confidence = np.array([poses[time_s][2] for time_s in times_s], float).reshape(-1, JOINT_COUNT)
        joints_m[~np.isfinite(joints_m)] = np.nan
        student = piece.of(Motion(np.array(times_s), joints_m, confidence, self._single_view))
        # The piece ends with the segment, but only the end of the play is a break in the music.
        span_s = replace(piece, end_s=piece.play.end_s).danced_s
        segment = self._excerpts.score(self._planned.segment, student, Played([span_s], piece.play.speed_at(end_s)))
        return LiveSegment(segment, end_s, last_pose_s)


class LiveScorer:
    """One running take. Use it from one thread, and run its jobs on others. All times are on the shared clock.

    Every play of most of a segment is scored, so a loop is scored on each pass.
    Making one works out `reference.counts` unless that has been done, which is too slow for an event loop.
    """

    def __init__(self, reference: Reference, scorer: Scorer = DEFAULT_SCORER, *, single_view: bool = False) -> None:
        scorable = reference.usable and len(reference.counts)
        self._edges_s: list[float] = (
            reference.counts.edges_s[reference.counts.segment_edges].tolist() if scorable else []
        )
        self._excerpts = ExcerptScorer(reference, scorer)
        self._single_view = single_view
        self._poses: deque[_Pose] = deque(maxlen=KEPT_POSES)
        self._timeline = Timeline(())
        self._began_s = math.inf  # when the music first played
        self._done_s = -math.inf  # the end of the last segment that was handed out
        self._next: _Planned | None = None

    def add(self, time_s: float, joints_m: FloatArray, confidence: FloatArray) -> None:
        """(33, 3) and (33,), NaN and 0 where unseen. Poses may repeat, or come out of order."""
        if joints_m.shape != (JOINT_COUNT, 3) or confidence.shape != (JOINT_COUNT,):
            raise ValueError(f"a pose has {JOINT_COUNT} joints, not {joints_m.shape} and {confidence.shape}")
        self._poses.append((time_s, joints_m.astype(np.float32), confidence.astype(np.float32)))

    def set_timeline(self, timeline: Timeline) -> None:
        """The whole timeline so far."""
        marks = timeline.marks
        self._began_s = next((mark.clock_s for mark in marks if mark.speed), math.inf)
        recent = bisect_right(marks, self._done_s - STALE_S, key=lambda mark: mark.clock_s)
        self._timeline = replace(timeline, marks=marks[max(recent - 1, 0) :])
        self._next = self._plan()

    @property
    def awaited_s(self) -> float:
        """No earlier pose makes a segment due."""
        return self._next.end_s + WAIT_S if self._next else math.inf

    @property
    def deadline_s(self) -> float:
        """When to call `due` if no pose comes first. Infinite while no segment is on its way."""
        return self._next.end_s + TAIL_S if self._next else math.inf

    def due(self, now_s: float) -> list[SegmentJob]:
        """Each segment that can be scored now, once. Call it for poses from `awaited_s` on, and at `deadline_s`."""
        jobs = []
        while (planned := self._next) and now_s >= planned.end_s:
            arrived = bool(self._poses) and self._poses[-1][0] >= self.awaited_s
            if not arrived and now_s < self.deadline_s:
                break
            if now_s < planned.end_s + STALE_S:
                jobs.append(SegmentJob(planned, tuple(self._poses), self._excerpts, self._single_view))
            self._done_s = max(planned.end_s, now_s - STALE_S)
            self._next = self._plan()
        return jobs

    def _plan(self) -> _Planned | None:
        after_s = self._done_s + _SAME_END_S
        for play in self._timeline.plays:
            if play.clocks_s[-1] <= after_s:
                continue
            reached_s = float(play.music_at(np.array(max(after_s, play.clocks_s[0]))))
            for segment in range(max(bisect_right(self._edges_s, reached_s) - 1, 0), len(self._edges_s) - 1):
                first_s, last_s = self._edges_s[segment : segment + 2]
                start_s, end_s = max(first_s, play.start_s), min(last_s, play.end_s)
                if first_s >= play.end_s:
                    break
                if (
                    end_s - start_s > MIN_PLAYED_SHARE * (last_s - first_s)
                    and (ends_s := play.clock_at(end_s)) > after_s
                ):
                    seam_s = SEAM_S if play.clocks_s[0] > self._began_s else 0
                    from_s = max(first_s - LEAD_S, play.start_s + seam_s)
                    return _Planned(segment, Piece(play, from_s, end_s, tail_s=TAIL_S * play.speed_at(ends_s)), ends_s)
        return None
