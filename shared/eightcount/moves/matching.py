"""Where in a dance each example fits, at anything from half to twice its tempo: subsequence time warping."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from eightcount.arrays import BoolArray, FloatArray, IntArray
from eightcount.motion.unseen import or_zero
from eightcount.moves.trace import RATE_HZ, Steps
from eightcount.vectors import squared

POSTURE_WEIGHT = 0.5
# What a row loses by leaving the example's own tempo.
WARP_COST = 0.15
# Movement with much less energy than this is standing, and matches nothing.
_QUIET = 0.5
# A recording may start or stop this far into a move.
OVERHANG_ROWS = RATE_HZ // 2
_CELLS_AT_ONCE = 200_000


@dataclass(frozen=True, slots=True, eq=False)
class Fits:
    """(examples, ends) each: the best fit that stops at row `end - OVERHANG_ROWS` of the dance."""

    likeness: FloatArray  # 1 for the example itself, about 0 for standing
    starts: IntArray  # on the same scale as the ends

    def rows(self, example: int, end: int) -> slice:
        length = self.starts.shape[1] - 2 * OVERHANG_ROWS
        return slice(*np.clip(np.array([self.starts[example, end], end + 1]) - OVERHANG_ROWS, 0, length).tolist())

    def over(self, rows: slice) -> FloatArray:
        """(examples,) how well each fits these very rows. A fit of other rows counts by how far it overlaps."""
        start, stop, reach = rows.start + OVERHANG_ROWS, rows.stop + OVERHANG_ROWS, (rows.stop - rows.start) // 2
        stops = 1 + np.arange(stop - 1 - reach, min(stop + reach, self.starts.shape[1]))
        starts = self.starts[:, stops - 1]
        shared = np.minimum(stops, stop) - np.maximum(starts, start)
        overlap = np.clip(shared / (np.maximum(stops, stop) - np.minimum(starts, start)) / 0.8, 0, 1)
        return np.asarray((self.likeness[:, stops - 1].clip(0) * overlap).max(axis=1))


def fit_examples(examples: Sequence[Steps], dance: Steps) -> Fits:
    ends = len(dance) + 2 * OVERHANG_ROWS
    fits = Fits(np.empty((len(examples), ends), np.float32), np.empty((len(examples), ends), np.int16))
    for bones, batch in _batches(examples, max(1, _CELLS_AT_ONCE // ends)):
        danced = np.pad(_features(dance, bones, -1), ((OVERHANG_ROWS, OVERHANG_ROWS), (0, 0)))
        fits.likeness[batch], fits.starts[batch] = _warp([examples[index] for index in batch], bones, danced)
    return fits


def _batches(examples: Sequence[Steps], size: int) -> Iterator[tuple[BoolArray, list[int]]]:
    """Examples that show the same bones, longest first. A dance is compared on those bones alone."""
    shown = [np.isfinite(each.directions[..., 0]).any(axis=0).tobytes() for each in examples]
    order = sorted(range(len(examples)), key=lambda index: (shown[index], -len(examples[index])))
    for bones, group in groupby(order, shown.__getitem__):
        indices = list(group)
        for first in range(0, len(indices), size):
            yield np.frombuffer(bones, bool), indices[first : first + size]


def _features(steps: Steps, bones: BoolArray, sign: int) -> FloatArray:
    """Rows of opposite `sign` multiply to the cosine of their movements, less the difference of their postures."""
    movement = or_zero(steps.movement[:, np.tile(bones, 2)]).reshape(len(steps), -1)
    movement /= np.sqrt(squared(movement) + _QUIET)[:, None]
    directions, scale = steps.directions[:, bones], np.sqrt(POSTURE_WEIGHT / bones.sum())
    posture = [or_zero(directions).reshape(len(steps), -1), sign * np.isfinite(directions[..., 0])]
    return np.column_stack([movement, scale * np.column_stack(posture)]).astype(np.float32)


def _warp(examples: Sequence[Steps], bones: BoolArray, danced: FloatArray) -> tuple[FloatArray, IntArray]:
    """Each row of an example moves on by one row of the dance, by two, or (never twice running) by none."""
    lengths = np.array([len(each) for each in examples])
    rows = np.zeros((lengths[0], len(examples), danced.shape[1]), np.float32)
    for index, example in enumerate(examples):
        rows[: len(example), index] = _features(example, bones, 1)
    perfect = np.square(rows[..., : 6 * bones.sum()]).sum(axis=(0, 2))
    moved = rows[0] @ danced.T
    moved_from = np.tile(np.arange(len(danced), dtype=np.int16), (len(examples), 1))
    total, starts = moved.copy(), moved_from.copy()
    for row in range(1, lengths[0]):
        going = slice((lengths > row).sum())
        gain = rows[row, going] @ danced.T
        held, held_from = moved[going] + (gain - WARP_COST), moved_from[going].copy()
        skipping = total[going, :-2] - WARP_COST
        moved[going, 0], moved[going, 1] = -np.inf, total[going, 0]
        moved_from[going, 1:] = starts[going, :-1]
        moved_from[going, 2:] += (skipping > total[going, 1:-1]) * (starts[going, :-2] - starts[going, 1:-1])
        np.maximum(skipping, total[going, 1:-1], out=moved[going, 2:])
        moved[going] += gain
        starts[going] = moved_from[going] + (held > moved[going]) * (held_from - moved_from[going])
        np.maximum(held, moved[going], out=total[going])
    return np.maximum(total / np.maximum(perfect, 1e-6)[:, None], -1), starts
