"""What each model gets to see of the table's takes. Nothing here sees a rating."""

import os
import signal
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.capture.sources import Recording, read_sources
from eightcount.coaching.coach import counts_of, music_offsets_s
from eightcount.evaluation.fractional_power import joint_differences
from eightcount.evaluation.laban import laban_features
from eightcount.evaluation.table import Row
from eightcount.fitting.profile import profile_of
from eightcount.fitting.summary import TakeSummary, summarise
from eightcount.scoring.counts import seen_mean
from eightcount.scoring.learned.scorer import DEFAULT_SCORER, no_reference_scores
from eightcount.scoring.review import Criterion, Scores
from eightcount.scoring.take import Reference, ScoredSegments, assess

MAX_WORKERS = 8
# Starting a worker takes as long as scoring several takes.
MIN_TAKES_PER_WORKER = 25


@dataclass(frozen=True, slots=True, eq=False)
class Observation:
    outcome: str  # a review's, or "reference", or "no_reference" in a lesson without one
    profile: FloatArray | None = None  # None with nobody in view
    laban: FloatArray | None = None
    differences: FloatArray | None = None
    summary: TakeSummary | None = None
    unfitted: dict[str, Scores] = field(default_factory=dict)  # by model


@dataclass(frozen=True, slots=True, eq=False)
class _Teacher:
    recording: Recording
    reference: Reference
    profile: FloatArray


class _Observer:
    """Keeps one lesson's references at a time."""

    def __init__(self) -> None:
        self._references: Sequence[Row] = ()
        self._teachers: dict[Path, _Teacher] = {}

    def observe(self, row: Row, references: Sequence[Row]) -> Observation:
        if references != self._references:
            self._teachers = {each.path: teacher for each in references if (teacher := _read_teacher(each))}
            self._references = references
        known = self._teachers.get(row.path)
        student = known.recording if known else read_sources([row.path])[0]
        profile = known.profile if known else profile_of(student.motion)
        if profile is None:
            return Observation("no_dancer")
        laban = laban_features(student.motion)
        if row.is_reference or not self._teachers:
            return Observation("reference" if row.is_reference else "no_reference", profile, laban)

        teacher = _most_like(profile, list(self._teachers.values()))
        offsets_s = music_offsets_s(teacher.recording, student) if row.offset_s is None else []
        assessment = assess(teacher.reference, student.motion, offset_s=row.offset_s, music_offsets_s=offsets_s)
        differences = joint_differences(teacher.recording.motion, student.motion, assessment.review)
        unfitted = _unfitted_scores(assessment.segments) if assessment.segments else {}
        return Observation(assessment.review.outcome, profile, laban, differences, summarise(assessment), unfitted)


def observe(rows: Sequence[Row]) -> Iterator[tuple[int, Observation]]:
    """Each row's index and observation, lesson by lesson. A long table is shared between processes."""
    order = sorted(range(len(rows)), key=lambda at: rows[at].lesson)
    references: dict[str, list[Row]] = {row.lesson: [] for row in rows}
    for row in rows:
        references[row.lesson] += [row] * row.is_reference
    jobs = [rows[at] for at in order], [references[rows[at].lesson] for at in order]
    workers = min(os.cpu_count() or 1, MAX_WORKERS, len(rows) // MIN_TAKES_PER_WORKER)
    if workers < 2:
        yield from zip(order, map(_Observer().observe, *jobs), strict=True)
        return
    # Ctrl-C reaches the workers too, and each would print a traceback.
    pool = ProcessPoolExecutor(workers, get_context("spawn"), signal.signal, (signal.SIGINT, signal.SIG_IGN))
    try:
        yield from zip(order, pool.map(_observe_in_worker, *jobs), strict=True)
    finally:
        pool.shutdown(cancel_futures=True)


_WORKERS_OBSERVER = _Observer()


def _observe_in_worker(row: Row, references: Sequence[Row]) -> Observation:
    return _WORKERS_OBSERVER.observe(row, references)


def _read_teacher(row: Row) -> _Teacher | None:
    (recording,) = read_sources([row.path])
    if (profile := profile_of(recording.motion)) is None:
        return None
    return _Teacher(recording, Reference.of(recording.motion, counts_of(recording, row.bpm)), profile)


def _most_like(profile: FloatArray, teachers: list[_Teacher]) -> _Teacher:
    gaps = seen_mean(np.abs(np.array([teacher.profile for teacher in teachers]) - profile))
    return teachers[int(np.nan_to_num(gaps, nan=np.inf).argmin())]


def _unfitted_scores(segments: ScoredSegments) -> dict[str, Scores]:
    models: dict[str, Mapping[Criterion, FloatArray]] = {"default": segments.unfitted, "measures": segments.measured}
    if DEFAULT_SCORER.networks:
        models["no_reference"] = no_reference_scores(segments.evidence, DEFAULT_SCORER.networks)

    def mean(scores: FloatArray) -> float | None:
        score = float(seen_mean(scores, weights=segments.evidence.weights))
        return None if np.isnan(score) else float(np.clip(score, 1, 10))

    return {model: {name: mean(each) for name, each in scores.items()} for model, scores in models.items()}
