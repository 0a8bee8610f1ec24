"""A lineup's similarity, count by count. NaN where it was not compared."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eightcount.arrays import BoolArray, FloatArray
from eightcount.scoring.attendance import State
from eightcount.scoring.counts import seen_mean
from eightcount.together.groups.likeness import Directions, Standing
from eightcount.together.groups.lineup import Lineup
from eightcount.together.groups.synchrony import COUNTS_PER_SEGMENT

MIN_COUNTS = 2
# Upright bodies are about 70% alike whatever they dance, so a dancer whose steps are nobody else's counts for this.
_OTHER_DANCE_CREDIT = 0.5


@dataclass(frozen=True, eq=False)
class Tally:
    lineup: Lineup
    leader: int | None
    sensitivity: float

    @cached_property
    def eights(self) -> list[range]:
        """Each segment's rows. A single count at either end is no segment."""
        counts = self.lineup.counts
        starts = range(-((counts.first - 1) % COUNTS_PER_SEGMENT), len(counts), COUNTS_PER_SEGMENT)
        eights = [range(max(start, 0), min(start + COUNTS_PER_SEGMENT, len(counts))) for start in starts]
        return [rows for rows in eights if len(rows) >= MIN_COUNTS]

    @cached_property
    def directions(self) -> Directions:
        return Directions.of(self.lineup, self.lineup.shifts_s, self._present)

    @cached_property
    def standing(self) -> Standing:
        return Standing.of(self.directions, self.lineup.counts, self.leader)

    @cached_property
    def spread(self) -> FloatArray:
        return self.directions.spread()

    @cached_property
    def compared(self) -> BoolArray:
        seen = np.isfinite(self.lineup.counts.count_means(seen_mean(self.spread)))
        compared = np.zeros_like(seen)
        for rows in self.eights:
            compared[rows] = seen[rows] & (seen[rows].sum() >= MIN_COUNTS)
        return compared

    @cached_property
    def summed(self) -> FloatArray:
        return self._sum(self.spread)

    @cached_property
    def as_danced(self) -> FloatArray:
        return self._sum(Directions.of(self.lineup, 0 * self.lineup.shifts_s, self._present).spread()) * self.credit

    @cached_property
    def each(self) -> FloatArray:
        """(counts, dancers)"""
        return np.stack([self._sum(distances) for distances in self.standing.distances], axis=1) * self._own_credit

    @cached_property
    def credit(self) -> FloatArray:
        """1 where everyone is dancing one dance."""
        return seen_mean(np.where(np.isnan(self.each), np.nan, self._own_credit))

    @cached_property
    def _own_credit(self) -> FloatArray:
        return np.interp(self.lineup.certainty, (0, 1), (_OTHER_DANCE_CREDIT, 1))

    @cached_property
    def _present(self) -> BoolArray:
        """(counts, dancers). Whoever comes late or leaves early takes part from their first step to their last."""
        lineup = self.lineup
        present = np.tile((lineup.in_dance & ~lineup.counts.is_freestyle)[:, None], len(lineup.bodies))
        for here, states, lateness_s in zip(present.T, lineup.states.T, lineup.lateness_s.T, strict=True):
            for way in (1, -1) if np.isfinite(lateness_s).any() else ():
                due = np.flatnonzero(here[::way])[:MIN_COUNTS]
                if len(due) and np.isin(states[::way][due], (State.UNSEEN, State.NOT_RECORDED)).all():
                    here[::way] &= np.maximum.accumulate(np.isfinite(lateness_s[::way]))
        return present

    def _sum(self, distances: FloatArray) -> FloatArray:
        """Of (frames, 13): one less the sum of the limbs' differences, as a share of the most that it can be."""
        per_frame = 1 - seen_mean(np.minimum(distances, 1) ** self.sensitivity)
        return np.where(self.compared, self.lineup.counts.count_means(per_frame), np.nan)
