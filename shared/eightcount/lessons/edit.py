"""A teacher's changes to a recording: what is kept of it, where the counts fall, and what is written on them."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from eightcount.motion.motion import Motion
from eightcount.music.grid import CountGrid
from eightcount.scoring.learned.reference import Reference

Kind = Literal["section", "cue", "freestyle"]
_EIGHT = 8
# A moment this far into a count still belongs to it. It is past the middle, where halving the tempo puts many.
_LATE_IN_COUNT = 0.6


@dataclass(frozen=True, slots=True)
class Marking:
    """As a review numbers the counts."""

    kind: Kind
    first_count: int
    last_count: int
    text: str = ""


@dataclass(frozen=True, slots=True)
class Note:
    """A marking in music time, so that it stays on its music whatever becomes of the counts."""

    kind: Kind
    start_s: float
    end_s: float
    text: str


@dataclass(frozen=True, slots=True)
class Edit:
    """Plain values, to be stored. Notes outside the kept part stay, for when the trim is undone."""

    recorded_s: tuple[float, float]
    kept_s: tuple[float, float]
    beats_s: tuple[float, ...]  # empty where no beat was found or given
    first_count: int
    heard_s: tuple[float, ...]  # the beats that were last found in the music
    notes: tuple[Note, ...] = ()

    @property
    def is_trimmed(self) -> bool:
        return self.kept_s != self.recorded_s

    @property
    def grid(self) -> CountGrid | None:
        """Whole eights that are trimmed off the start are not counted."""
        if not self.beats_s:
            return None
        grid = CountGrid(np.array(self.beats_s), self.first_count)
        eights = (round(grid.count_at(self.kept_s[0])) - 1) // _EIGHT
        if self.kept_s[0] == self.recorded_s[0] or eights <= 0:
            return grid
        return grid.counted_from(grid.time_s(1 + eights * _EIGHT))

    def trimmed(self, start_s: float, end_s: float) -> "Edit":
        return replace(self, kept_s=(max(start_s, self.recorded_s[0]), min(end_s, self.recorded_s[1])))

    def counted_by(self, grid: CountGrid) -> "Edit":
        return replace(self, beats_s=tuple(grid.beats_s.tolist()), first_count=grid.first_count)

    def reference(self, recording: Motion) -> Reference:
        """What students will be scored against."""
        return Reference.of(recording.between(*self.kept_s) if self.is_trimmed else recording, self.grid)

    def markings(self, reference: Reference) -> list[Marking]:
        return [marking for _, marking in _numbered(self.notes, reference) if marking]

    def marked(self, markings: Iterable[Marking], reference: Reference) -> "Edit":
        """With these in place of the markings that show. One that has not changed keeps its exact times."""
        new, notes, grid = list(markings), [], reference.counted_by
        for note, shown in _numbered(self.notes, reference):
            if shown in new:
                new.remove(shown)
            elif shown:
                continue
            notes.append(note)
        notes += [Note(it.kind, grid.time_s(it.first_count), grid.time_s(it.last_count + 1), it.text) for it in new]
        return replace(self, notes=tuple(notes))


def counts_in(reference: Reference) -> range:
    """The numbers of the counts that a review covers."""
    return range(reference.counts.first, reference.counts.first + len(reference.counts))


def _numbered(notes: Iterable[Note], reference: Reference) -> Iterator[tuple[Note, Marking | None]]:
    """In order of time, with None for a note on no count of the lesson."""
    counts, grid = counts_in(reference), reference.counted_by
    free_from = counts.start
    for note in sorted(notes, key=lambda note: note.start_s):
        first, after = (math.floor(grid.count_at(at_s) + 1 - _LATE_IN_COUNT) for at_s in (note.start_s, note.end_s))
        last = first if note.kind == "cue" else max(first, after - 1)
        first, last = max(first, free_from if note.kind == "section" else counts.start), min(last, counts.stop - 1)
        if note.kind == "section" and first <= last:
            free_from = last + 1
        yield note, Marking(note.kind, first, last, note.text) if first <= last else None
