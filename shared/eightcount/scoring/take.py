"""Scores one take: align, take attendance, measure, then put it into scores and words."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.motion import Motion
from eightcount.motion.resample import MAX_GAP_S, resample
from eightcount.music.grid import CountGrid
from eightcount.scoring import caveats, wording
from eightcount.scoring.alignment import align
from eightcount.scoring.attendance import Attendance, State, take_attendance
from eightcount.scoring.body import FPS, MIN_DURATION_S, body_of
from eightcount.scoring.counts import COUNTS_PER_SEGMENT, Counts, seen_mean
from eightcount.scoring.criteria import overall_score, segment_scores
from eightcount.scoring.findings import find_faults
from eightcount.scoring.lateness import segment_shifts
from eightcount.scoring.measures import Measures, measure_take
from eightcount.scoring.outline import angle_score, area_score
from eightcount.scoring.pair import Pair
from eightcount.scoring.review import Criterion, NotScored, Outcome, Review, Segment
from eightcount.scoring.strength import find_strength
from eightcount.scoring.tolerances import tolerances_for

DEFAULT_BPM = 120
MIN_DANCED_COUNTS = 3


def score_take(
    teacher: Motion,
    student: Motion,
    *,
    grid: CountGrid | None = None,
    offset_s: float | None = None,
    music_offsets_s: Sequence[float] = (),
) -> Review:
    """`offset_s` is the student's clock minus the teacher's, when known.

    Otherwise the motion chooses among `music_offsets_s`, likeliest first, or with none finds the offset itself.
    """
    for motion, outcome in ((teacher, Outcome.NO_TEACHER), (student, Outcome.NO_DANCER)):
        if not motion.seen.any():
            return _unscored(outcome)
    if min(teacher.duration_s, student.duration_s) < MIN_DURATION_S:
        return _unscored(Outcome.TOO_SHORT)
    notes = [] if grid else [caveats.NO_BEAT]
    grid = grid or CountGrid.steady(DEFAULT_BPM, teacher.times_s[0], teacher.times_s[-1])
    offsets_s = music_offsets_s if offset_s is None else [offset_s]
    aligned_by: Literal["given", "music", "motion"] = "given" if offset_s is not None else "music"

    alignment = align(body_of(teacher), body_of(student), offsets_s, 60 / grid.bpm)
    counts = Counts.over(alignment.teacher, grid)
    if len(counts) < MIN_DANCED_COUNTS:
        return _unscored(Outcome.TOO_SHORT)
    tolerances = tolerances_for(alignment, min(teacher.fps, student.fps))
    shifts = segment_shifts(alignment, counts)
    pair = Pair.of(alignment, counts, shifts)
    attendance = take_attendance(pair, tolerances, free_offset=not offsets_s)
    if refusal := _refusal(counts, attendance):
        return refusal

    offset_s, lateness_s = alignment.offset_s, (shifts - alignment.on_time_shift) / FPS
    if not offsets_s:
        usual_s = float(np.median(lateness_s[counts.segment_of[attendance.where(State.DANCED)]]))
        aligned_by, offset_s, lateness_s = "motion", offset_s + usual_s, lateness_s - usual_s
        notes.append(caveats.ALIGNED_BY_MOTION)
    measures = measure_take(pair, attendance, lateness_s, tolerances)
    by_segment = segment_scores(measures, tolerances)
    # A segment weighs as much as was danced of it.
    weights = counts.segment_sums(attendance.where(State.DANCED, State.HELD, State.OTHER_STEPS))
    scores = {criterion: _rounded(seen_mean(each, weights=weights)) for criterion, each in by_segment.items()}
    findings = find_faults(counts, attendance, measures, mirrored=alignment.mirrored)
    return Review(
        outcome=Outcome.SCORED,
        scores=scores,
        overall=overall_score(scores),
        offset_s=round(offset_s, 3),
        aligned_by=aligned_by,
        mirrored=alignment.mirrored,
        turn_deg=round(alignment.turn_deg, 1),
        lateness_ms=_milliseconds(measures.lateness_s.typical),
        bpm=round(grid.bpm, 1),
        strength=find_strength(counts, by_segment, measures, findings),
        findings=findings,
        not_scored=tuple(caveats.criteria_not_scored(scores, alignment, tolerances)),
        notes=(*caveats.notes_on(alignment, counts, attendance), *notes),
        segments=_segments(counts, attendance, by_segment, measures),
        measures={
            **_outline_scores(teacher, student.mirrored() if alignment.mirrored else student, pair, attendance),
            **_take_measures(measures),
            "danced_share": _rounded(
                weights.sum() / np.sum(~attendance.where(State.NO_DANCE, State.TEACHER_UNSEEN)), 2
            ),
            "view_gap_deg": _rounded(alignment.view_gap_deg),
        },
    )


def _unscored(outcome: Outcome, reason: str | None = None) -> Review:
    not_scored = tuple(NotScored(criterion, reason or wording.OUTCOMES[outcome]) for criterion in Criterion)
    return Review(outcome, dict.fromkeys(Criterion), None, not_scored=not_scored)


def _refusal(counts: Counts, attendance: Attendance) -> Review | None:
    """The review of a take that has nothing to score."""
    danced, still, unseen = (attendance.where(state).sum() for state in (State.DANCED, State.STILL, State.UNSEEN))
    enough = danced >= MIN_DANCED_COUNTS and (counts.segment_sums(attendance.where(State.DANCED)) >= 2).any()
    if enough and attendance.same_dance:
        return None
    if attendance.where(State.TEACHER_UNSEEN).all():
        return _unscored(Outcome.NO_TEACHER)
    if attendance.where(State.TEACHER_UNSEEN, State.NO_DANCE).all():
        return _unscored(Outcome.STANDING_STILL, wording.TEACHER_STILL)
    moved = np.isfinite(attendance.match).sum()
    mostly_still = still > 2 * moved
    if not attendance.same_dance and (
        attendance.dances_elsewhere or (moved >= COUNTS_PER_SEGMENT and not mostly_still)
    ):
        return _unscored(Outcome.DIFFERENT_DANCE)
    if mostly_still:
        return _unscored(Outcome.STANDING_STILL)
    return _unscored(Outcome.NO_DANCER if unseen and not moved else Outcome.TOO_SHORT)


def _segments(
    counts: Counts, attendance: Attendance, scores: dict[Criterion, FloatArray], measures: Measures
) -> tuple[Segment, ...]:
    segments = []
    for index, lateness_s in enumerate(measures.lateness_s.raw):
        rows = counts.rows(range(index, index + 1))
        own = {criterion: _rounded(each[index]) for criterion, each in scores.items()}
        reason = wording.SEGMENT_NOT_SCORED[State(int(np.bincount(attendance.states[rows]).argmax()))]
        unscored = all(score is None for score in own.values())
        segments.append(
            Segment(
                counts.numbers(rows), *counts.span_s(rows), own, _milliseconds(lateness_s), reason if unscored else None
            )
        )
    return tuple(segments)


def _outline_scores(teacher: Motion, student: Motion, pair: Pair, attendance: Attendance) -> dict[str, float | None]:
    student_frames = pair.only(attendance.where(State.DANCED, State.HELD, State.OTHER_STEPS)).student_frames
    frames = np.flatnonzero(student_frames >= 0)[:: FPS // 10]
    moments = (
        (teacher, pair.teacher.first_frame + frames),
        (student, pair.student.first_frame + student_frames[frames]),
    )
    ours, theirs = (resample(each.times_s, each.joints_m, at / FPS, max_gap_s=MAX_GAP_S) for each, at in moments)
    return {"area_score": _rounded(area_score(ours, theirs)), "angle_score": _rounded(angle_score(ours, theirs))}


def _take_measures(measures: Measures) -> dict[str, float | None]:
    return {
        "match": _rounded(seen_mean(measures.match), 2),
        "shape_deg": _rounded(measures.angle_deg.typical),
        "size_percent": _rounded(100 * np.expm1(measures.size.typical)),
        "power_percent": _rounded(100 * np.expm1(measures.power.typical)),
        "sharpness_percent": _rounded(100 * np.expm1(measures.sharpness.typical)),
        "sway_deg": _rounded(measures.sway_deg.typical),
        "balance_cm": _rounded(100 * measures.balance_m.typical),
    }


def _rounded(value: FloatArray | float, digits: int = 1) -> float | None:
    return round(float(value), digits) + 0.0 if np.isfinite(value) else None


def _milliseconds(seconds: float) -> int | None:
    return wording.milliseconds(seconds) if np.isfinite(seconds) else None
