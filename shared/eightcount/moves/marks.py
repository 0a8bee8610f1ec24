"""Examples as samples to learn from, with the dancing round them as counter-examples."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle

import numpy as np

from eightcount.errors import BadInputError
from eightcount.moves.examples import MAX_EXAMPLES, MAX_MOVES, Dance, Example, check_example
from eightcount.moves.trace import Sides, traces_of
from eightcount.moves.views import Views, views_of
from eightcount.scoring.learned.networks import Networks
from eightcount.scoring.stretches import stretches

MAX_UNMARKED = 60


@dataclass(frozen=True, slots=True, eq=False)
class MarkedDance:
    sides: Sides
    examples: list[Example]
    rows: list[slice]  # of each example
    views: Views  # likewise

    def unmarked(self, most: int) -> list[slice]:
        """Stretches as long as the marks, spread over what is seen and not marked."""
        every = list(self._unmarked())
        return [every[index] for index in np.linspace(0, len(every) - 1, min(most, len(every))).astype(int)]

    def _unmarked(self) -> Iterator[slice]:
        free, lengths = self.sides[0].seen, cycle(rows.stop - rows.start for rows in self.rows)
        for rows in self.rows:
            free[rows] = False
        for stretch in stretches(free):
            start = stretch.start
            while start + (length := next(lengths)) <= stretch.stop:
                yield slice(start, start + length)
                start += length // 2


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
