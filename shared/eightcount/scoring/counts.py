"""The teacher's frames, cut into counts and segments."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eightcount.arrays import BoolArray, FloatArray, IntArray
from eightcount.motion.unseen import or_zero
from eightcount.music.grid import CountGrid
from eightcount.scoring.body import FPS, Body

COUNTS_PER_SEGMENT = 4

# The first and last number of each.
CountRanges = tuple[tuple[int, int], ...]


@dataclass(frozen=True, eq=False)
class Counts:
    """Rows are counts in order, from `first`. Segments are counts 1-4, 5-8 and so on; the last may be shorter."""

    first: int
    edges_s: FloatArray  # (counts + 1,)
    edges: IntArray  # the same, as the teacher's frames
    freestyle: CountRanges = ()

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

    @cached_property
    def is_freestyle(self) -> BoolArray:
        """(counts,)"""
        firsts, lasts = np.array(self.freestyle, int).reshape(-1, 2).T
        numbers = self.first + np.arange(len(self))[:, None]
        return np.asarray(((firsts <= numbers) & (numbers <= lasts)).any(axis=1))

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
        means = self.segment_means(per_frame)
        return np.asarray(per_frame - self.per_frame(means[self.segment_of], len(per_frame)))

    def count_sums(self, per_frame: np.ndarray) -> FloatArray:
        return self._count_frames.sums(or_zero(per_frame))

    def segment_sums(self, per_count: np.ndarray) -> FloatArray:
        return self._segment_counts.sums(or_zero(per_count))

    def segment_means_of_counts(self, per_count: FloatArray) -> FloatArray:
        return self._segment_counts.means(per_count, 0)

    def count_means(self, per_frame: FloatArray) -> FloatArray:
        """NaN where under half of a count's frames hold a value."""
        return self._count_frames.means(per_frame, 0.5)

    def segment_means(self, per_frame: FloatArray) -> FloatArray:
        """NaN where under a third of a segment's frames hold a value."""
        return self._segment_frames.means(per_frame, 1 / 3)

    @cached_property
    def _count_frames(self) -> "_Bins":
        return _Bins(self.edges)

    @cached_property
    def _segment_frames(self) -> "_Bins":
        return _Bins(self.edges[self.segment_edges])

    @cached_property
    def _segment_counts(self) -> "_Bins":
        return _Bins(self.segment_edges)


def seen_mean(values: FloatArray, axis: int = -1, weights: FloatArray | float = 1.0) -> FloatArray:
    """The mean of what is not NaN, or NaN."""
    weighted = values * weights
    seen = np.isfinite(weighted)
    total = np.add.reduce(np.where(seen, weights, 0.0), axis)
    return np.asarray(np.add.reduce(np.where(seen, weighted, 0.0), axis) / np.where(total > 0.0, total, np.nan))


class _Bins:
    """Runs of rows, from each edge to the next."""

    def __init__(self, edges: IntArray) -> None:
        self._rows = slice(int(edges[0]), int(edges[-1]))
        self._sizes = edges[1:] - edges[:-1]
        self._starts = edges[:-1][self._sizes > 0]

    def sums(self, values: np.ndarray) -> FloatArray:
        sums: FloatArray = np.add.reduceat(values[: self._rows.stop], self._starts, axis=0, dtype=float)
        if len(sums) == len(self._sizes):
            return sums
        with_empty = np.zeros((len(self._sizes), *values.shape[1:]))
        with_empty[self._sizes > 0] = sums
        return with_empty

    def means(self, values: FloatArray, min_share: float) -> FloatArray:
        """Of what is not NaN, where that is at least `min_share` of the rows."""
        unseen = np.isnan(values)
        sizes = self._sizes.reshape(-1, *[1] * (values.ndim - 1))
        if len(self._starts) == len(sizes) and not np.count_nonzero(unseen[self._rows]):
            return self.sums(values) / sizes
        seen = sizes - self.sums(unseen)
        enough = seen >= np.maximum(min_share * sizes, 1)
        return np.asarray(self.sums(np.where(unseen, 0, values)) / np.where(enough, seen, np.nan))
