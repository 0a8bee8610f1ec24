"""Examples as samples to learn from, with the dancing round them as counter-examples."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle

import numpy as np

from eightcount.arrays import BoolArray
from eightcount.errors import BadInputError
from eightcount.moves.examples import MAX_EXAMPLES, MAX_MOVES, Dance, Example, check_example
from eightcount.moves.matching import fit_examples
from eightcount.moves.trace import Sides, Steps, traces_of
from eightcount.moves.views import Views, views_of
from eightcount.scoring.learned.networks import Networks
from eightcount.scoring.stretches import stretches

# What dancers reach when they repeat their own move, and seldom otherwise.
_REPEAT_LIKENESS = 0.55


@dataclass(frozen=True, slots=True, eq=False)
class MarkedDance:
    sides: Sides
    examples: list[Example]
    rows: list[slice]  # of each example
    views: Views  # likewise

    @property
    def steps(self) -> list[Steps]:
        return [Steps(self.sides[0].directions[rows], self.sides[0].movement[rows]) for rows in self.rows]

    def counter_examples(self, steps: Sequence[Steps], most: int) -> list[slice]:
        """Stretches as long as the marks that are none of these steps.

        They share the examples' dancer, room and tune, so none of those can pass for the move.
        """
        free = self.sides[0].seen
        for rows in self.rows:
            free[rows] = False
        if not any(self._within(free)):
            return []
        # A teacher marks a few repeats and not all.
        for fits in (fit_examples(steps, side) for side in self.sides):
            for example, end in np.argwhere(fits.likeness >= _REPEAT_LIKENESS).tolist():
                free[fits.rows(example, end)] = False
        every = list(self._within(free))
        return [every[index] for index in np.linspace(0, len(every) - 1, min(most, len(every))).astype(int)]

    def _within(self, free: BoolArray) -> Iterator[slice]:
        lengths = cycle(rows.stop - rows.start for rows in self.rows)
        for stretch in stretches(free):
            start = stretch.start
            while len(rows := range(start, stretch.stop)[: (length := next(lengths))]) >= 0.6 * length:
                yield slice(start, rows.stop)
                start += length // 3


def marked_dances(examples: Sequence[Example], networks: Networks | None = None) -> list[MarkedDance]:
    check_counts("The examples", [example.name for example in examples])
    by_dance: dict[Dance, list[Example]] = {}
    for number, example in enumerate(examples, 1):
        check_example(example, f"Example {number}")
        by_dance.setdefault(example.dance, []).append(example)
    marked = []
    for dance, own in by_dance.items():
        sides = traces_of(dance, networks)
        rows = [sides[0].rows(example.start_s, example.end_s) for example in own]
        marked.append(MarkedDance(sides, own, rows, views_of(sides, rows)))
    return marked


def check_counts(source: str, names: Sequence[str]) -> None:
    """With each example's name."""
    if not 0 < len(names) <= MAX_EXAMPLES or len(set(names)) > MAX_MOVES:
        remedy = f"Mark 1 to {MAX_EXAMPLES} examples, of at most {MAX_MOVES} moves"
        raise BadInputError(source, f"there are {len(names)} examples of {len(set(names))} moves", remedy)
