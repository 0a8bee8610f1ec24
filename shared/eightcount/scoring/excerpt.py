"""Scores one segment of a running take with the review's own steps, and what the segments before it showed."""

from collections import deque
from dataclasses import dataclass, replace
from threading import Lock

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.motion import Motion
from eightcount.motion.unseen import seen_median
from eightcount.scoring import wording
from eightcount.scoring.alignment import STEP, Alignment, best_rotation, shift_costs, side_merits
from eightcount.scoring.attendance import Activity, State, take_attendance
from eightcount.scoring.body import FPS, MIN_DURATION_S, Body, body_of, frames_of
from eightcount.scoring.comparison import Comparison, Played
from eightcount.scoring.counts import Counts, seen_mean
from eightcount.scoring.lateness import REACH_COUNTS, segment_shifts
from eightcount.scoring.learned.scorer import Scorer
from eightcount.scoring.measures import RECALLED_SEGMENTS
from eightcount.scoring.pair import Pair
from eightcount.scoring.review import Criterion, Segment
from eightcount.scoring.smoothing import BLOCK_FRAMES
from eightcount.scoring.take import Reference, listed_segments, score_segments
from eightcount.scoring.tolerances import tolerances_for
from eightcount.vectors import nearest_rotation

# Music before a segment: room for an early dancer, and for the filters to settle.
LEAD_S = 0.75
MIN_LEAD_S = 0.45
# Once the mirror image is ahead or behind by this much merit in all, the question is closed until the steps go wrong.
SETTLED_MIRROR_LEAD = 0.8
# Until a dancer has shown better, and in a different dance, this stands in for how well they usually match.
MIN_USUAL_MATCH = 0.5


@dataclass(frozen=True, slots=True, eq=False)
class _Danced:
    """What one segment showed of the dancer."""

    mirrored: bool
    rotation: FloatArray
    lateness_s: float
    match: float
    noise: FloatArray  # (2, 12), of the bones and of their tips


class _Excerpt(Reference):
    """A few seconds of the teacher, with one segment's counts."""

    @classmethod
    def around(cls, whole: Reference, rows: range, frames: range) -> "_Excerpt":
        """It has the segment, and as many of the student's `frames` as the teacher does."""
        body, counts = whole.body, whole.counts
        edges = body.first_frame + counts.edges[rows.start : rows.stop + 1]
        # Whole steps apart, so that being on time is among the shifts that are tried.
        start = max(frames.start + min(int(edges[0]) - frames.start, 0) // STEP * STEP, body.first_frame)
        stop = min(max(frames.stop, int(edges[-1])), body.first_frame + len(body))
        excerpt, edges_s = cls(whole.teacher, whole.grid), counts.edges_s[rows.start : rows.stop + 1]
        # These two are cached properties, which are found here before they are worked out.
        vars(excerpt).update(
            body=body.during(range(start, stop)),
            counts=Counts(counts.first + rows.start, edges_s, edges - start, counts.freestyle),
        )
        return excerpt


class ExcerptScorer:
    """For one take. Threads take turns, and the scores are best when the segments come in order."""

    def __init__(self, reference: Reference, scorer: Scorer) -> None:
        self._reference, self._scorer = reference, scorer
        self._turn = Lock()
        self._danced: deque[_Danced] = deque(maxlen=RECALLED_SEGMENTS)
        self._readings: FloatArray | None = None
        self._activity: Activity | None = None
        self._mirror_lead = 0.0

    def score(self, segment: int, student: Motion, played: Played) -> Segment:
        """The student is in music time, from LEAD_S before the segment."""
        counts = self._reference.counts
        rows = counts.rows(range(segment, segment + 1))
        if student.duration_s < MIN_DURATION_S or not student.seen.any():
            state = State.NOT_RECORDED if student.seen.any() or not len(student.times_s) else State.UNSEEN
            reason = wording.SEGMENT_NOT_SCORED[state]
            return Segment(counts.numbers(rows), *counts.span_s(rows), dict.fromkeys(Criterion), None, reason)
        frames = frames_of(student)
        if (in_blocks := frames[len(frames) % BLOCK_FRAMES :]).start < (counts.edges_s[rows.start] - MIN_LEAD_S) * FPS:
            frames = in_blocks
        excerpt, body = _Excerpt.around(self._reference, rows, frames), body_of(student, frames)
        with self._turn:
            comparison, shown = self._compare(excerpt, rows, student, body, played)
            scored = score_segments(excerpt, comparison, self._scorer)
            self._readings = scored.measures.readings
            if np.isfinite(scored.measures.lateness_s.raw[0]):
                self._danced.append(shown)
            if comparison.attendance.where(State.OTHER_STEPS).any():
                self._mirror_lead /= 4
        return listed_segments(excerpt.counts, comparison.attendance, scored.scores, scored.measures)[0]

    def _compare(
        self, excerpt: Reference, rows: range, student: Motion, body: Body, played: Played
    ) -> tuple[Comparison, _Danced]:
        counts = excerpt.counts
        noise = np.array([body.bone_noise, body.tip_noise])
        # A few seconds give only a rough idea of the noise.
        bone_noise, tip_noise = seen_median(np.array([noise, *(each.noise for each in self._danced)]))
        body = replace(body, bone_noise=bone_noise, tip_noise=tip_noise, played_s=played.spans_s)
        alignment, rotation = self._align(replace(excerpt.body, played_s=played.spans_s), body, counts)

        tolerances = tolerances_for(alignment, min(excerpt.teacher.fps, student.fps))
        self._activity = self._activity or Activity.of(self._reference.body, self._reference.counts, tolerances)
        shifts = segment_shifts(alignment, counts)
        pair = Pair.of(alignment, counts, shifts)
        usual_match = max([MIN_USUAL_MATCH, *(each.match for each in self._danced)])
        attendance = take_attendance(
            pair, tolerances, free_offset=False, activity=self._activity.during(rows), usual_match=usual_match
        )
        lateness_s = (shifts - alignment.on_time_shift) / FPS
        comparison = Comparison(
            student, played.speed, alignment, tolerances, pair, attendance, lateness_s, self._readings
        )
        return comparison, _Danced(
            alignment.mirrored, rotation, float(lateness_s[0]), float(seen_mean(attendance.match)), noise
        )

    def _align(self, teacher: Body, student: Body, counts: Counts) -> tuple[Alignment, FloatArray]:
        """Also returns the rotation that this excerpt alone would have been given."""
        on_time = teacher.first_frame - student.first_frame
        shifts = np.array([on_time, on_time])
        if abs(self._mirror_lead) < SETTLED_MIRROR_LEAD:
            steps = int(REACH_COUNTS * counts.count_s * FPS) // STEP
            tried = (round(on_time / STEP) + np.arange(-steps, steps + 1)) * STEP
            cost = shift_costs((tried - on_time) / FPS, [0.0], counts.count_s)[0]
            merits = side_merits(teacher, student, tried, cost, free=False)
            shifts, (straight, mirror) = tried[merits.argmax(axis=1)], merits.max(axis=1)
            # Steps that match neither way say nothing about the side.
            self._mirror_lead += float((mirror - straight) * max(straight, mirror, 0))
        mirrored = self._mirror_lead > 0
        student, shift = student.mirrored() if mirrored else student, int(shifts[int(mirrored)])
        earlier = [each for each in self._danced if each.mirrored == mirrored]
        if earlier:
            shift = on_time + round(FPS * earlier[-1].lateness_s)
        own = best_rotation(teacher, student, shift, earlier[-1].rotation if earlier else None)
        # Turning each segment by itself would hide a dancer who leans, or faces the wrong way.
        rotation = nearest_rotation(sum((each.rotation for each in earlier), own))
        return Alignment.of(teacher, student, rotation, 0.0, shift, np.nan, mirrored=mirrored), own
