"""Scores one take: align, take attendance, measure, then put it into scores and words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.motion import Motion
from eightcount.motion.resample import MAX_GAP_S, resample
from eightcount.music.grid import CountGrid
from eightcount.scoring import caveats, wording
from eightcount.scoring.attendance import Attendance, State
from eightcount.scoring.body import FPS, MIN_DURATION_S
from eightcount.scoring.comparison import Comparison, Played, compare
from eightcount.scoring.counts import Counts, seen_mean
from eightcount.scoring.criteria import overall_score
from eightcount.scoring.findings import find_faults
from eightcount.scoring.learned.measured import Measured
from eightcount.scoring.learned.networks import HEAD
from eightcount.scoring.learned.reference import Reference
from eightcount.scoring.learned.scorer import DEFAULT_SCORER, Evidence, Scorer
from eightcount.scoring.levels import Level
from eightcount.scoring.measures import Measures
from eightcount.scoring.outline import angle_score, area_score
from eightcount.scoring.refusal import MIN_DANCED_COUNTS, refusal, unscored
from eightcount.scoring.review import AlignedBy, Criterion, Outcome, Review, Segment
from eightcount.scoring.strength import find_strength

__all__ = ["Assessment", "Reference", "ScoredSegments", "assess", "score_against", "score_segments", "score_take"]


@dataclass(frozen=True, slots=True, eq=False)
class ScoredSegments:
    """Scores are (segments,) per criterion. NaN is not scored."""

    measures: Measures
    evidence: Evidence
    measured: dict[Criterion, FloatArray]  # by the measures alone
    unfitted: dict[Criterion, FloatArray]  # corrected by the head
    scores: dict[Criterion, FloatArray]  # and by the studio's fit, then judged at the dancer's level


@dataclass(frozen=True, slots=True, eq=False)
class Assessment:
    review: Review
    segments: ScoredSegments | None = None  # None when the take was not scored

    @property
    def evidence(self) -> Evidence | None:
        return self.segments.evidence if self.segments else None

    @property
    def segment_scores(self) -> dict[Criterion, FloatArray] | None:
        """Before any studio's fit: what a `Fit` is given."""
        return self.segments.unfitted if self.segments else None


def score_take(
    teacher: Motion,
    student: Motion,
    *,
    grid: CountGrid | None = None,
    offset_s: float | None = None,
    music_offsets_s: Sequence[float] = (),
    scorer: Scorer = DEFAULT_SCORER,
) -> Review:
    """`offset_s` is the student's clock minus the teacher's, when known.

    Otherwise the motion chooses among `music_offsets_s`, likeliest first, or with none finds the offset itself.
    """
    reference = Reference.of(teacher, grid)
    return score_against(reference, student, offset_s=offset_s, music_offsets_s=music_offsets_s, scorer=scorer)


def score_against(
    reference: Reference,
    student: Motion,
    *,
    offset_s: float | None = None,
    music_offsets_s: Sequence[float] = (),
    scorer: Scorer = DEFAULT_SCORER,
) -> Review:
    """`score_take`, for a teacher who is scored against more than once."""
    return assess(reference, student, offset_s=offset_s, music_offsets_s=music_offsets_s, scorer=scorer).review


def assess(
    reference: Reference,
    student: Motion,
    *,
    offset_s: float | None = None,
    music_offsets_s: Sequence[float] = (),
    scorer: Scorer = DEFAULT_SCORER,
    played: Played | None = None,
) -> Assessment:
    """`score_against`, with what the review rests on."""
    refused = _too_little(reference, student)
    if not refused:
        offsets_s = music_offsets_s if offset_s is None else [offset_s]
        comparison = compare(reference.body, reference.teacher.fps, student, reference.counts, offsets_s, played)
        refused = refusal(reference.counts, comparison.attendance, offset_given=offset_s is not None)
    if refused:
        return Assessment(replace(refused, scorer_version=scorer.version, level=scorer.level))
    aligned_by: AlignedBy = "given" if offset_s is not None else "music" if offsets_s else "motion"
    if aligned_by == "motion":
        comparison = _about_usual_lateness(comparison)
    segments = score_segments(reference, comparison, scorer)
    return Assessment(_review(reference, comparison, segments, aligned_by, scorer), segments)


def score_segments(reference: Reference, comparison: Comparison, scorer: Scorer = DEFAULT_SCORER) -> ScoredSegments:
    """The comparison must be with the reference's own `body` and `counts`. Runs the networks at most twice."""
    measured = Measured.of(reference, comparison)
    student: FloatArray = np.empty((len(measured.weights), 0))
    teacher = student
    corrected = measured.scores
    if scorer.networks:
        student, teacher = reference.embeddings(measured.student_m, scorer.networks)
        inputs = {"student": student, "teacher": teacher, "features": measured.head_features()}
        corrected = measured.leeway().corrected(scorer.networks.run(HEAD, inputs)["scores"])
    evidence = Evidence(measured.named, student, teacher, measured.weights)
    alone, unfitted = (dict(zip(Criterion, each.T, strict=True)) for each in (measured.scores, corrected))
    fitted = scorer.fit.corrected(unfitted, evidence) if scorer.fit else unfitted
    scores = {criterion: scorer.level.judged(each) for criterion, each in fitted.items()}
    return ScoredSegments(measured.measures, evidence, alone, unfitted, scores)


def _too_little(reference: Reference, student: Motion) -> Review | None:
    for motion, outcome in ((reference.teacher, Outcome.NO_TEACHER), (student, Outcome.NO_DANCER)):
        if not motion.seen.any():
            return unscored(outcome)
    if not reference.usable or student.duration_s < MIN_DURATION_S or len(reference.counts) < MIN_DANCED_COUNTS:
        return unscored(Outcome.TOO_SHORT)
    return None


def _about_usual_lateness(comparison: Comparison) -> Comparison:
    """With no shared clock, the student's usual lateness is part of the offset."""
    alignment, lateness_s = comparison.alignment, comparison.lateness_s
    danced = comparison.pair.counts.segment_of[comparison.attendance.where(State.DANCED)]
    usual_s = float(np.median(lateness_s[danced]))
    moved = replace(alignment, offset_s=alignment.offset_s + usual_s)
    return replace(comparison, alignment=moved, lateness_s=lateness_s - usual_s)


def _review(
    reference: Reference, comparison: Comparison, segments: ScoredSegments, aligned_by: AlignedBy, scorer: Scorer
) -> Review:
    alignment, attendance, tolerances = comparison.alignment, comparison.attendance, comparison.tolerances
    counts, measures, by_segment = reference.counts, segments.measures, segments.scores
    notes = [caveats.ALIGNED_BY_MOTION] * (aligned_by == "motion") + [caveats.NO_BEAT] * (not reference.grid)
    notes += [caveats.AT_LEVEL.format(scorer.level)] * (scorer.level is not Level.ADVANCED)
    weights = segments.evidence.weights
    scores = {criterion: _rounded(seen_mean(each, weights=weights)) for criterion, each in by_segment.items()}
    findings = find_faults(
        counts, attendance, measures, segments.measured, segments.unfitted, mirrored=alignment.mirrored
    )
    return Review(
        outcome=Outcome.SCORED,
        scores=scores,
        overall=overall_score(scores),
        speed=comparison.speed,
        offset_s=round(alignment.offset_s, 3),
        aligned_by=aligned_by,
        mirrored=alignment.mirrored,
        turn_deg=round(alignment.turn_deg, 1),
        lateness_ms=_milliseconds(measures.lateness_s.typical),
        bpm=round(reference.counted_by.bpm, 1),
        strength=find_strength(counts, by_segment, measures, findings, clock_known=aligned_by != "motion"),
        findings=findings,
        not_scored=tuple(caveats.criteria_not_scored(scores, alignment, tolerances)),
        notes=(*caveats.notes_on(comparison), *notes),
        segments=listed_segments(counts, attendance, by_segment, measures),
        measures={
            **_outline_scores(reference.teacher, comparison),
            **_take_measures(measures),
            "danced_share": round(attendance.danced_share, 2),
            "view_gap_deg": _rounded(alignment.view_gap_deg),
        },
        scorer_version=scorer.version,
        level=scorer.level,
    )


def listed_segments(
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
