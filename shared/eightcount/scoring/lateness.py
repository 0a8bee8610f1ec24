"""How late the student is in each segment."""

from itertools import pairwise

import numpy as np

from eightcount.arrays import FloatArray, IntArray
from eightcount.scoring.alignment import Alignment
from eightcount.scoring.body import FPS
from eightcount.scoring.counts import Counts
from eightcount.scoring.match import match_of, movement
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
    teacher, student = movement(alignment.teacher), movement(alignment.student)
    edges = counts.edges[counts.segment_edges]
    usual_frames = np.median(np.diff(edges))
    curves = np.zeros((len(edges) - 1, len(shifts)))
    for segment, (start, stop) in enumerate(pairwise(edges)):
        ours, theirs = teacher[start:stop], frames_at(student, np.arange(start + shifts[0], stop + shifts[-1]))
        our_energy, their_energy = squared(ours), squared(theirs)
        ours_seen, theirs_seen = np.isfinite(our_energy), np.isfinite(their_energy)
        match = match_of(_slide(ours, theirs), _slide(our_energy, theirs_seen), _slide(ours_seen, their_energy))
        shown = _slide(ours_seen.max(axis=1), theirs_seen.max(axis=1)) / usual_frames
        curves[segment] = match * np.minimum(2 * shown, 1)
    return curves


def frames_at(values: FloatArray, frames: IntArray) -> FloatArray:
    """NaN for frames that do not exist."""
    picked = values[np.clip(frames, 0, len(values) - 1)]
    picked[(frames < 0) | (frames >= len(values))] = np.nan
    return picked


def _slide(short: np.ndarray, long: np.ndarray) -> FloatArray:
    """The sum of products at each position of `short` within `long`."""
    short, long = (np.nan_to_num(each.reshape(len(each), -1).astype(np.float32)) for each in (short, long))
    windows = np.lib.stride_tricks.sliding_window_view(short @ long.T, len(short), axis=1)
    return np.asarray(np.einsum("isi->s", windows))
