"""Synthetic takes with synthetic labels: a real dance, another dancer's style, faults of known size, capture error."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import TypeVar

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.demo import faults
from eightcount.motion.motion import Motion
from eightcount.motion.resample import resample_motion
from eightcount.music.grid import CountGrid
from eightcount.scoring.body import PARTS
from eightcount.scoring.counts import COUNTS_PER_SEGMENT
from eightcount.scoring.learned.scorer import MEASURES_ALONE
from eightcount.scoring.review import Criterion
from eightcount.scoring.take import Reference, assess
from eightcount_training.capture_error import CaptureError
from eightcount_training.dances import Dance, excerpt
from eightcount_training.ladder import STEPS, with_fault
from eightcount_training.style import MAX_STYLE_DEG, Style
from eightcount_training.tree import links_of, motion_from

T = TypeVar("T")
CRITERIA = list(Criterion)
# How often a training take has 0, 1, 2 and 3 faults.
FAULT_COUNT_SHARES = (0.08, 0.42, 0.32, 0.18)
# By criterion. Power and snap are the hardest to see through noise.
FAULT_SHARES = (0.26, 0.22, 0.16, 0.1, 0.13, 0.13)
PASSAGE_SHARE = 0.25
UNLADDERED_SHARE = 0.15
# Per ladder step, before a dance that has no room for it is given up on.
MAX_TRIES = 200


@dataclass(frozen=True, slots=True, eq=False)
class Take:
    teacher: Motion
    student: Motion
    bpm: float
    labels: FloatArray  # (segments, 6) from 1 to 10; NaN where there is none

    @property
    def reference(self) -> Reference:
        return Reference.of(self.teacher, CountGrid.steady(self.bpm, 0, self.teacher.duration_s))


@dataclass(frozen=True, slots=True, eq=False)
class Stage:
    """Makes takes from one set of dances."""

    dances: Sequence[Dance]
    styles: Sequence[Style]
    errors: Sequence[CaptureError]
    random: np.random.Generator

    def training_takes(self) -> Iterator[Take]:
        while True:
            unladdered = self.random.random() < UNLADDERED_SHARE
            if take := self._as_measured() if unladdered else self._with_faults():
                yield self._captured_any_way(take)

    def ladder_takes(self, *, styled: bool) -> Iterator[tuple[Criterion, Take]]:
        """Each size of each fault by itself, throughout 16 counts, before any capture."""
        for criterion, step in product(CRITERIA, range(STEPS)):
            for _ in range(MAX_TRIES):
                take = self._cut(self._duet(self._any(self.dances), styled=styled), segments=4)
                if student := with_fault(take.student, criterion, step, self.random):
                    take.labels[:, CRITERIA.index(criterion)] -= step
                    yield criterion, replace(take, student=student)
                    break

    def captured_ladder(self, repeats: int, *, styled: bool) -> list[tuple[Criterion, Take]]:
        """`ladder_takes`, with every other round seen by one camera and the rest by two."""
        return [
            (criterion, self.captured(take, single_view=repeat % 2 == 0))
            for repeat in range(repeats)
            for criterion, take in self.ladder_takes(styled=styled)
        ]

    def captured(self, take: Take, *, single_view: bool, varied: bool = False) -> Take:
        """Teacher and student get unrelated errors, as if filmed on different days."""
        errors = [error for error in self.errors if error.single_view == single_view]
        strength = min(self.random.uniform(0, 3), 1) if varied else 1

        def seen(motion: Motion) -> Motion:
            error = self._any(errors).crossed(self._any(errors), self.random) if varied else self._any(errors)
            return error.put_on(motion, self.random, strength)

        return replace(take, teacher=seen(take.teacher), student=seen(take.student))

    def _any(self, choices: Sequence[T]) -> T:
        return choices[int(self.random.integers(len(choices)))]

    def _duet(self, dance: Dance, *, styled: bool) -> Take:
        motions = [dance.motion, dance.motion]
        if styled and self.styles:
            style = self._any([each for each in self.styles if each.dance is dance] or self.styles)
            motions[self.random.integers(2)] = style.put_on(dance.motion, self.random.uniform(0, MAX_STYLE_DEG))
        return Take(motions[0], motions[1], dance.bpm, np.empty(0))

    def _cut(self, take: Take, segments: int) -> Take:
        """Whole segments from anywhere in the dance, labelled as faultless."""
        segment_s = COUNTS_PER_SEGMENT * 60 / take.bpm
        whole_s = min(take.teacher.duration_s, take.student.duration_s)
        segments = min(segments, int(whole_s / segment_s + 0.05))
        start_s = self.random.uniform(0, max(whole_s - segments * segment_s, 0))
        teacher, student = (excerpt(each, start_s, segments * segment_s) for each in (take.teacher, take.student))
        return Take(teacher, student, take.bpm, np.full((segments, len(CRITERIA)), float(STEPS)))

    def _varied(self, take: Take) -> Take:
        """There are few dances, so each is also danced faster, slower, mirrored and backwards."""
        speed, mirrored, backwards = np.exp(self.random.uniform(-0.2, 0.3)), *(self.random.random(2) < 0.5)
        whole_s = min(take.teacher.duration_s, take.student.duration_s)

        def varied(motion: Motion) -> Motion:
            motion = (motion.mirrored() if mirrored else motion).between(0, whole_s)
            return Motion.from_joints(motion.times_s / speed, motion.joints_m[:: -1 if backwards else 1])

        take = Take(varied(take.teacher), varied(take.student), take.bpm * speed, take.labels)
        return self._cut(take, segments=self._any((1, 2, 3, 3, 4, 4, 4, 4, 8)))

    def _with_faults(self) -> Take:
        take = self._varied(self._duet(self._any(self.dances), styled=self.random.random() < 0.5))
        count = self.random.choice(len(FAULT_COUNT_SHARES), p=FAULT_COUNT_SHARES)
        for column in np.sort(self.random.choice(len(CRITERIA), count, replace=False, p=FAULT_SHARES)):
            criterion, step = CRITERIA[column], int(self.random.integers(1, STEPS))
            while (student := with_fault(take.student, criterion, step, self.random)) is None:
                step -= 1
            first, last = 0, len(take.labels)
            if self.random.random() < PASSAGE_SHARE:
                first, last = np.sort(self.random.choice(last + 1, 2, replace=False))
            take.labels[first:last, column] -= step
            take = replace(take, student=_spliced(take, student, first, last))
        return take

    def _as_measured(self) -> Take | None:
        """Differences with no ladder of their own, labelled with what the measures say before capture blurs them."""
        if self.styles and self.random.random() < 0.6:
            style = self._any(self.styles)
            take = self._varied(Take(style.dance.motion, style.partner.motion, style.dance.bpm, np.empty(0)))
        else:
            take = self._varied(self._duet(self._any(self.dances), styled=False))
            take = self._with_odd_fault(take)
        if not (segments := assess(take.reference, take.student, offset_s=0, scorer=MEASURES_ALONE).segments):
            return None
        return replace(take, labels=np.stack([segments.measured[criterion] for criterion in CRITERIA], axis=1))

    def _with_odd_fault(self, take: Take) -> Take:
        """Too big, off balance, one part too small, or some parts held wrongly."""
        kind, amount = self.random.integers(5), self.random.random()
        if kind == 0:
            return replace(take, teacher=faults.smaller(take.teacher, 1 - 0.45 * amount))
        if kind == 1:
            return replace(take, student=faults.off_balance(take.student, -np.inf, np.inf, 0.35 * amount))
        links_m = links_of(take.student)
        lengths_m = np.linalg.norm(links_m, axis=-1, keepdims=True)
        for _ in range(self.random.integers(1, 4)):
            bones = self._any(list(PARTS.values()))
            if kind == 2:
                links_m[:, bones] += 0.8 * amount * (links_m[:, bones].mean(axis=0) - links_m[:, bones])
            else:
                links_m[:, bones] += 0.7 * amount * lengths_m[:, bones] * self.random.normal(size=3)
        links_m *= lengths_m / np.linalg.norm(links_m, axis=-1, keepdims=True)
        return replace(take, student=motion_from(take.student.times_s, links_m))

    def _captured_any_way(self, take: Take) -> Take:
        """By one camera, by two, or by motion capture with white noise; now and then without legs."""
        way = self.random.choice(3, p=(0.47, 0.33, 0.2))
        if way < 2:
            take = self.captured(take, single_view=way == 0, varied=True)
        else:
            times_s = np.arange(0, take.student.duration_s, 1 / self._any((15, 24, 30, 30, 30, 30)))
            teacher_m, student_m = np.maximum(self.random.uniform((-0.03, -0.008), (0.015, 0.025)), 0)
            seed = int(self.random.integers(2**31))
            student = faults.noisy(resample_motion(take.student, times_s), student_m, seed)
            take = replace(take, teacher=faults.noisy(take.teacher, teacher_m, seed + 1), student=student)
        if self.random.random() < 0.07:
            joints_m = take.student.joints_m.copy()
            joints_m[:, faults.LEFT_LEG[1:] + faults.RIGHT_LEG[1:]] = np.nan
            take = replace(take, student=replace(take.student, joints_m=joints_m))
        return take


def _spliced(take: Take, faulty: Motion, first: int, last: int) -> Motion:
    """The student, easing into the faulty motion for these segments."""
    if last - first == len(take.labels):
        return faulty
    segment_s, times_s = COUNTS_PER_SEGMENT * 60 / take.bpm, faulty.times_s
    start_s, end_s = first * segment_s if first else -np.inf, last * segment_s if last < len(take.labels) else np.inf
    share = np.sin(np.clip(np.minimum(times_s - start_s, end_s - times_s) / 0.4 + 0.5, 0, 1) * np.pi / 2) ** 2
    links_m = links_of(take.student)
    return motion_from(times_s, links_m + share[:, None, None] * (links_of(faulty) - links_m))
