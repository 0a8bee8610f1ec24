"""How late the student is in each segment."""

from itertools import pairwise

import numpy as np

from eightcount.arrays import FloatArray, IntArray
from eightcount.motion.unseen import or_zero, seen_median
from eightcount.scoring.alignment import Alignment
from eightcount.scoring.body import FPS
from eightcount.scoring.counts import Counts
from eightcount.scoring.match import match_of
from eightcount.vectors import squared
from eightcount.viterbi import best_path

# How far one segment may be from the take as a whole.
REACH_COUNTS = 1.4
# Match that a segment must gain to differ from its neighbour: a dancer drifts, and seldom jumps.
DRIFT_COST_PER_S = 0.5
JUMP_S = 0.25
JUMP_COST = 0.2


def segment_shifts(alignment: Alignment, counts: Counts) -> FloatArray:
    """(segments,) the student's frame minus the teacher's at which they match, to a fraction of a frame."""
    reach = int(REACH_COUNTS * counts.count_s * FPS)
    shifts = alignment.shift + np.arange(-reach, reach + 1)
    curves = _match_curves(alignment, counts, shifts)
    apart_s = np.abs(shifts[:, None] - shifts) / FPS
    step_costs = DRIFT_COST_PER_S * apart_s + JUMP_COST * (apart_s > JUMP_S)
    path = best_path(curves, step_costs, end_costs=step_costs[reach] / 2)

    # Neighbours on one shift share one peak, which a parabola then finds between the frames.
    stretch = np.r_[0, np.cumsum(np.diff(path) != 0)]
    around = np.take_along_axis(curves, np.clip(path[:, None] + (-1, 0, 1), 0, len(shifts) - 1), axis=1)
    before, peak, after = (np.bincount(stretch, column)[stretch] for column in around.T)
    fraction = (after - before) / np.maximum(2 * (2 * peak - before - after), 1e-6)
    return np.asarray(shifts[path] + np.clip(fraction, -0.5, 0.5))


def _match_curves(alignment: Alignment, counts: Counts, shifts: IntArray) -> FloatArray:
    """(segments, shifts), scaled down where little of the segment is seen."""
    edges = counts.edges[counts.segment_edges]
    teacher = _channels(alignment.teacher.movement[edges[0] : edges[-1]])
    student = _channels(frames_at(alignment.student.movement, np.arange(edges[0] + shifts[0], edges[-1] + shifts[-1])))
    sums = np.zeros((4, len(edges) - 1, len(shifts)))
    for segment, (start, stop) in enumerate(pairwise(edges - edges[0])):
        ours, our_energy, ours_seen, ours_shown = (each[start:stop] for each in teacher)
        theirs, their_energy, theirs_seen, theirs_shown = (each[start : stop + len(shifts) - 1] for each in student)
        sums[:3, segment] = _slide(ours, theirs), _slide(our_energy, theirs_seen), _slide(ours_seen, their_energy)
        sums[3, segment] = np.correlate(theirs_shown, ours_shown)
    return np.asarray(match_of(*sums[:3]) * np.minimum(2 * sums[3] / seen_median(np.diff(edges)), 1))


def frames_at(values: FloatArray, frames: IntArray) -> FloatArray:
    """NaN for frames that do not exist."""
    picked = values.take(frames, axis=0, mode="clip")
    picked[(frames < 0) | (frames >= len(values))] = np.nan
    return picked


def _channels(movement: FloatArray) -> tuple[FloatArray, ...]:
    """Per frame, with 0 for unseen: the movement, its energies, which of them are seen, and whether any is."""
    energy = squared(movement)
    seen = np.isfinite(energy).astype(np.float32)
    return or_zero(movement).reshape(len(movement), -1), or_zero(energy), seen, seen.max(axis=1)


def _slide(short: FloatArray, long: FloatArray) -> FloatArray:
    """The sum of products at each position of `short` within `long`."""
    products = short @ long.T
    row, column = products.strides
    diagonals = np.ndarray(
        (len(short), len(long) - len(short) + 1), products.dtype, products, 0, (row + column, column)
    )
    return np.asarray(diagonals.sum(axis=0))
