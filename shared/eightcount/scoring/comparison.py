"""A student laid over the teacher, ready to be measured."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.motion import Motion
from eightcount.scoring.alignment import Alignment, align, free_merits
from eightcount.scoring.attendance import Attendance, take_attendance
from eightcount.scoring.body import FPS, MIN_DURATION_S, Body, Spans, body_of
from eightcount.scoring.counts import Counts
from eightcount.scoring.lateness import segment_shifts
from eightcount.scoring.pair import Pair
from eightcount.scoring.tolerances import Tolerances, tolerances_for

# What players offer. Music at another speed no longer lines up, so the movement has to tell which was used.
PRACTICE_SPEEDS = (0.5, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 1.0, 1.05, 1.1, 1.15, 1.2, 1.25, 1.5)
IN_TEMPO_MERIT = 0.6
EXCERPT_S = 24
# Trying many speeds is luckier than trying one, so another speed must win clearly.
MIN_GAIN = 1.3
MIN_CERTAINTY = 3.5


@dataclass(frozen=True, slots=True)
class Played:
    """What the player says of a take that is already in music time."""

    spans_s: Spans | None  # None is all of it
    speed: float


@dataclass(frozen=True, slots=True, eq=False)
class Comparison:
    student: Motion  # at the teacher's tempo
    speed: float  # of the student's practice; their own times were multiplied by it
    alignment: Alignment
    tolerances: Tolerances
    pair: Pair
    attendance: Attendance
    lateness_s: FloatArray  # (segments,)
    earlier: FloatArray | None = None  # `Measures.readings` so far, when this is an excerpt of a take


def compare(
    teacher: Body,
    teacher_fps: float,
    student: Motion,
    counts: Counts,
    offsets_s: Sequence[float],
    played: Played | None = None,
) -> Comparison:
    """With no `offsets_s`, the movement gives the offset and the speed."""
    played_s = played.spans_s if played else None
    teacher = teacher if played_s is None else replace(teacher, played_s=played_s)

    def compared_at(speed: float) -> Comparison:
        motion = at_speed(student, speed)
        alignment = align(teacher, replace(body_of(motion), played_s=played_s), offsets_s, counts.count_s)
        tolerances = tolerances_for(alignment, min(teacher_fps, motion.fps))
        shifts = segment_shifts(alignment, counts)
        pair = Pair.of(alignment, counts, shifts)
        attendance = take_attendance(pair, tolerances, free_offset=not offsets_s)
        lateness_s = (shifts - alignment.on_time_shift) / FPS
        return Comparison(
            motion, played.speed if played else speed, alignment, tolerances, pair, attendance, lateness_s
        )

    usual = compared_at(1.0)
    if offsets_s or usual.alignment.merit >= IN_TEMPO_MERIT or (speed := _likeliest_speed(teacher, student)) == 1:
        return usual
    other = compared_at(speed)
    return other if other.attendance.certainty >= MIN_CERTAINTY else usual


def _likeliest_speed(teacher: Body, student: Motion) -> float:
    middle_s = float(np.median(student.times_s[student.seen.max(axis=1)]))
    excerpt = student.between(middle_s - EXCERPT_S / 2, middle_s + EXCERPT_S / 2)
    speeds = [speed for speed in PRACTICE_SPEEDS if speed * excerpt.duration_s >= MIN_DURATION_S]
    merits = free_merits(teacher, [body_of(at_speed(excerpt, speed)) for speed in speeds])
    ranked = [(merit * (MIN_GAIN if speed == 1 else 1), speed) for merit, speed in zip(merits, speeds, strict=True)]
    return max(ranked, default=(0, 1.0))[1]


def at_speed(student: Motion, speed: float) -> Motion:
    """A take danced at this share of the teacher's tempo, brought up to it."""
    return replace(student, times_s=student.times_s * speed)
