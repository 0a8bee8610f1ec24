"""The teacher's frames, cut into counts and segments."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eightcount.arrays import FloatArray, IntArray
from eightcount.music.grid import CountGrid
from eightcount.scoring.body import FPS, Body
from eightcount.scoring.unseen import or_zero

COUNTS_PER_SEGMENT = 4


@dataclass(frozen=True, eq=False)
class Counts:
    """Rows are counts in order, from `first`. Segments are counts 1-4, 5-8 and so on; the last may be shorter."""

    first: int
    edges_s: FloatArray  # (counts + 1,)
    edges: IntArray  # the same, as the teacher's frames

    @classmethod
    def over(cls, teacher: Body, grid: CountGrid) -> "Counts":
        """Every count from 1 on of which the teacher shows at least half."""
        start_s, end_s = np.array([teacher.first_frame, teacher.first_frame + len(teacher)]) / FPS
        first = max(1, round(grid.count_at(start_s)))
        edges_s = np.array([grid.time_s(count) for count in range(first, max(first, round(grid.count_at(end_s))) + 1)])
        return cls(first, edges_s, np.clip(np.round(edges_s * FPS).astype(int) - teacher.first_frame, 0, len(teacher)))

    def __len__(self) -> int:
        return len(self.edges) - 1

    @cached_property
    def count_s(self) -> float:
        return float(np.diff(self.edges_s).mean())

    @cached_property
    def segment_of(self) -> IntArray:
        """(counts,) each count's segment, from 0."""
        return (np.arange(len(self)) + (self.first - 1) % COUNTS_PER_SEGMENT) // COUNTS_PER_SEGMENT

    @cached_property
    def segment_edges(self) -> IntArray:
        """(segments + 1,) rows."""
        return np.searchsorted(self.segment_of, np.arange(self.segment_of[-1] + 2))

    def numbers(self, rows: range) -> tuple[int, int]:
        return self.first + rows.start, self.first + rows.stop - 1

    def span_s(self, rows: range) -> tuple[float, float]:
        return round(float(self.edges_s[rows.start]), 3), round(float(self.edges_s[rows.stop]), 3)

    def rows(self, segments: range) -> range:
        edges = self.segment_edges
        return range(edges[segments.start], edges[segments.stop])

    def per_frame(self, per_count: np.ndarray, frames: int) -> np.ndarray:
        """Frames outside the counts take the nearest count's value."""
        return per_count.take(self.edges.searchsorted(np.arange(frames), side="right") - 1, axis=0, mode="clip")

    def about_segment_mean(self, per_frame: FloatArray) -> FloatArray:
        return np.asarray(per_frame - self.per_frame(self.segment_means(per_frame)[self.segment_of], len(per_frame)))

    def count_sums(self, per_frame: np.ndarray) -> FloatArray:
        return _sums(per_frame, self.edges)

    def segment_sums(self, per_count: np.ndarray) -> FloatArray:
        return _sums(per_count, self.segment_edges)

    def segment_means_of_counts(self, per_count: FloatArray) -> FloatArray:
        return _means(per_count, self.segment_edges, 0)

    def count_means(self, per_frame: FloatArray) -> FloatArray:
        """NaN where under half of a count's frames hold a value."""
        return _means(per_frame, self.edges, 0.5)

    def segment_means(self, per_frame: FloatArray) -> FloatArray:
        """NaN where under a third of a segment's frames hold a value."""
        return _means(per_frame, self.edges[self.segment_edges], 1 / 3)


def seen_mean(values: FloatArray, axis: int = -1, weights: FloatArray | float = 1.0) -> FloatArray:
    """The mean of what is not NaN, or NaN."""
    weighted = values * weights
    seen = np.isfinite(weighted)
    total = np.where(seen, weights, 0).sum(axis=axis)
    return np.asarray(np.where(seen, weighted, 0).sum(axis=axis) / np.where(total > 0, total, np.nan))


def _sums(values: np.ndarray, edges: IntArray) -> FloatArray:
    return _totals(or_zero(values), edges)


def _totals(values: np.ndarray, edges: IntArray) -> FloatArray:
    filled = edges[1:] > edges[:-1]
    totals = np.zeros((len(filled), *values.shape[1:]))
    totals[filled] = np.add.reduceat(values[: edges[-1]], edges[:-1][filled], axis=0, dtype=float)
    return totals


def _means(values: FloatArray, edges: IntArray, min_share: float) -> FloatArray:
    unseen = np.isnan(values)
    frames = (edges[1:] - edges[:-1]).reshape(-1, *[1] * (values.ndim - 1))
    seen = frames - _totals(unseen, edges)
    enough = seen >= np.maximum(min_share * frames, 1)
    return np.asarray(_totals(np.where(unseen, 0, values), edges) / np.where(enough, seen, np.nan))
