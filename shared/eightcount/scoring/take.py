"""Scores one take: align, take attendance, measure, then put it into scores and words."""

from collections.abc import Sequence

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.motion import Motion
from eightcount.motion.resample import MAX_GAP_S, resample
from eightcount.music.grid import CountGrid
from eightcount.scoring import caveats, wording
from eightcount.scoring.attendance import Attendance, State
from eightcount.scoring.body import FPS, MIN_DURATION_S, body_of
from eightcount.scoring.comparison import Comparison, compare
from eightcount.scoring.counts import Counts, seen_mean
from eightcount.scoring.criteria import overall_score, segment_scores
from eightcount.scoring.findings import find_faults
from eightcount.scoring.measures import Measures, measure_take
from eightcount.scoring.outline import angle_score, area_score
from eightcount.scoring.refusal import MIN_DANCED_COUNTS, refusal, unscored
from eightcount.scoring.review import AlignedBy, Criterion, Outcome, Review, Segment
from eightcount.scoring.strength import find_strength

DEFAULT_BPM = 120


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
            return unscored(outcome)
    if min(teacher.duration_s, student.duration_s) < MIN_DURATION_S:
        return unscored(Outcome.TOO_SHORT)
    notes = [] if grid else [caveats.NO_BEAT]
    grid = grid or CountGrid.steady(DEFAULT_BPM, teacher.times_s[0], teacher.times_s[-1])
    body = body_of(teacher)
    counts = Counts.over(body, grid)
    if len(counts) < MIN_DANCED_COUNTS:
        return unscored(Outcome.TOO_SHORT)

    offsets_s = music_offsets_s if offset_s is None else [offset_s]
    comparison = compare(body, teacher.fps, student, counts, offsets_s)
    if refused := refusal(counts, comparison.attendance, offset_given=offset_s is not None):
        return refused
    aligned_by: AlignedBy = "given" if offset_s is not None else "music" if offsets_s else "motion"
    return _review(teacher, comparison, aligned_by, round(grid.bpm, 1), notes)


def _review(teacher: Motion, comparison: Comparison, aligned_by: AlignedBy, bpm: float, notes: list[str]) -> Review:
    alignment, attendance, tolerances = comparison.alignment, comparison.attendance, comparison.tolerances
    pair, counts = comparison.pair, comparison.pair.counts
    offset_s, lateness_s = alignment.offset_s, comparison.lateness_s
    if aligned_by == "motion":
        usual_s = float(np.median(lateness_s[counts.segment_of[attendance.where(State.DANCED)]]))
        offset_s, lateness_s = offset_s + usual_s, lateness_s - usual_s
        notes = [caveats.ALIGNED_BY_MOTION, *notes]
    measures = measure_take(pair, attendance, lateness_s, tolerances)
    by_segment = segment_scores(measures, tolerances)
    # A segment weighs as much as was danced of it.
    weights = counts.segment_sums(attendance.joined)
    scores = {criterion: _rounded(seen_mean(each, weights=weights)) for criterion, each in by_segment.items()}
    findings = find_faults(counts, attendance, measures, mirrored=alignment.mirrored)
    return Review(
        outcome=Outcome.SCORED,
        scores=scores,
        overall=overall_score(scores),
        speed=comparison.speed,
        offset_s=round(offset_s, 3),
        aligned_by=aligned_by,
        mirrored=alignment.mirrored,
        turn_deg=round(alignment.turn_deg, 1),
        lateness_ms=_milliseconds(measures.lateness_s.typical),
        bpm=bpm,
        strength=find_strength(counts, by_segment, measures, findings, clock_known=aligned_by != "motion"),
        findings=findings,
        not_scored=tuple(caveats.criteria_not_scored(scores, alignment, tolerances)),
        notes=(*caveats.notes_on(comparison), *notes),
        segments=_segments(counts, attendance, by_segment, measures),
        measures={
            **_outline_scores(teacher, comparison),
            **_take_measures(measures),
            "danced_share": round(attendance.danced_share, 2),
            "view_gap_deg": _rounded(alignment.view_gap_deg),
        },
    )


def _segments(
    counts: Counts, attendance: Attendance, scores: dict[Criterion, FloatArray], measures: Measures
) -> tuple[Segment, ...]:
    segments = []
    for index, lateness_s in enumerate(measures.lateness_s.raw):
        rows = counts.rows(range(index, index + 1))
        own = {criterion: _rounded(each[index]) for criterion, each in scores.items()}
        reason = wording.SEGMENT_NOT_SCORED[State(int(np.bincount(attendance.states[rows]).argmax()))]
        blank = all(score is None for score in own.values())
        segments.append(
            Segment(
                counts.numbers(rows), *counts.span_s(rows), own, _milliseconds(lateness_s), reason if blank else None
            )
        )
    return tuple(segments)


def _outline_scores(teacher: Motion, comparison: Comparison) -> dict[str, float | None]:
    pair, attendance = comparison.pair, comparison.attendance
    student = comparison.student.mirrored() if comparison.alignment.mirrored else comparison.student
    student_frames = pair.only(attendance.joined).student_frames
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
