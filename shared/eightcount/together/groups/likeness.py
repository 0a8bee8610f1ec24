"""How far apart the dancers' limbs point. A distance runs from 0, the same way, to 1, opposite ways."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from eightcount.arrays import BoolArray, FloatArray, IntArray
from eightcount.motion.filters import noise_gain
from eightcount.motion.unseen import or_zero, seen_median
from eightcount.scoring.body import CUTOFF_HZ, FPS
from eightcount.scoring.counts import Counts, seen_mean
from eightcount.scoring.lateness import frames_at
from eightcount.together.groups.limbs import PART_OF, PARTS, direction_noise, limbs_m
from eightcount.together.groups.lineup import Lineup
from eightcount.vectors import squared, unit

_MIN_LIMBS = 4
# A leader is the odd one out when this much further from every follower than they are from each other.
_LEADER_APART = 2.0
_IN_PART = np.arange(len(PARTS))[:, None] == PART_OF


@dataclass(frozen=True, slots=True, eq=False)
class Directions:
    ways: FloatArray  # (dancers, frames, 13, 3) unit vectors, with depth scaled by how far it is trusted; NaN is unseen
    noise: FloatArray  # (dancers, 13) what tracking noise adds to each one's squared length

    @classmethod
    def of(cls, lineup: Lineup, shifts_s: FloatArray, present: BoolArray) -> "Directions":
        """Each dancer as they were this much later. `shifts_s` and `present` are (counts, dancers)."""
        counts, frames = lineup.counts, np.arange(len(lineup.frames))
        counted = (frames >= counts.edges[0]) & (frames < counts.edges[-1])
        ways, noise = [], []
        for body, shift_s, here in zip(lineup.bodies, shifts_s.T, present.T, strict=True):
            at = frames + lineup.frames.start - body.first_frame + counts.per_frame(shift_s, len(frames)) * FPS
            before, after = (frames_at(limbs_m(body), edge(at.round(3)).astype(int)) for edge in (np.floor, np.ceil))
            way = unit(before + (after - before) * (at.round(3) % 1).astype(np.float32)[:, None, None])
            enough = np.isfinite(way[..., 0]).sum(axis=1) >= _MIN_LIMBS
            way[~(enough & counted & counts.per_frame(here, len(frames)))] = np.nan
            ways.append(way * body.axis_weights.astype(np.float32))
            # Noise moves a direction in two of the three axes.
            noise.append(direction_noise(body) * noise_gain(FPS, CUTOFF_HZ) * 2 * np.mean(body.axis_weights**2))
        return cls(np.array(ways), np.array(noise, np.float32))

    def spread(self) -> FloatArray:
        """(frames, 13) SyncUp's measure: the dancers' mean distance from their mean direction. NaN under two."""
        seen = np.isfinite(self.ways[..., 0])
        dancers = np.where(seen.sum(axis=0) > 1, seen.sum(axis=0), np.nan).astype(np.float32)
        mean = sum(or_zero(way) for way in self.ways) / dancers[..., None]
        shared_noise = (seen * self.noise[:, None]).sum(axis=0) / dancers**2
        total = sum(
            or_zero(_without(squared(way - mean), (1 - 2 / dancers) * noise + shared_noise))
            for way, noise in zip(self.ways, self.noise, strict=True)
        )
        return np.asarray(np.minimum(total / dancers, 1))

    def apart(self, first: int, second: int) -> FloatArray:
        """(frames, 13), which for a group of these two is its spread."""
        return _without(squared(self.ways[first] - self.ways[second]), self.noise[first] + self.noise[second]) / 2


@dataclass(frozen=True, slots=True, eq=False)
class Standing:
    """Each dancer against a yardstick: the leader, or the other dancer who is at the median distance from them.

    The mean direction would not do, since one dancer's mistake moves it away from everyone.
    """

    yardsticks: IntArray  # (counts, dancers, parts)
    angles_deg: FloatArray  # (counts, dancers, parts); NaN where unseen
    nearest_deg: FloatArray  # the same, to whoever is most like them
    at_fault: BoolArray  # (counts, dancers, parts) False for the leader, unless everyone else agrees
    distances: FloatArray  # (dancers, frames, 13)

    @classmethod
    def of(cls, directions: Directions, counts: Counts, leader: int | None) -> "Standing":
        dancers, frames = directions.ways.shape[:2]
        pairs_deg = np.full((dancers, len(counts), dancers, len(PARTS)), np.nan)
        for first, second in combinations(range(dancers), 2):
            limbs_deg = np.degrees(2 * np.arcsin(np.minimum(counts.count_means(directions.apart(first, second)), 1)))
            pairs_deg[first, :, second] = pairs_deg[second, :, first] = seen_mean(limbs_deg[:, None], weights=_IN_PART)
        others = np.isfinite(pairs_deg).sum(axis=0)
        yardsticks = np.take_along_axis(pairs_deg.argsort(axis=0), np.maximum(others - 1, 0)[None] // 2, axis=0)[0]
        at_fault = np.ones(yardsticks.shape, bool)
        if leader is not None:
            among_deg = np.take_along_axis(pairs_deg, yardsticks[None], axis=0)[0]
            followers_deg = seen_median(np.delete(among_deg, leader, axis=1).swapaxes(0, 1))
            alone = np.fmin.reduce(pairs_deg[leader], axis=1) > _LEADER_APART * followers_deg
            yardsticks = np.where(np.isfinite(pairs_deg[leader]) & ~alone[:, None], leader, yardsticks)
            at_fault[:, leader] = alone

        distances = np.full(directions.ways.shape[:3], np.nan, np.float32)
        for dancer in range(dancers):
            against = counts.per_frame(yardsticks[:, dancer][:, PART_OF], frames)
            for other in set(np.unique(yardsticks[:, dancer]).tolist()) - {dancer}:
                np.copyto(distances[dancer], directions.apart(dancer, other), where=against == other)
        angles_deg = np.take_along_axis(pairs_deg, yardsticks[None], axis=0)[0]
        return cls(yardsticks, angles_deg, np.fmin.reduce(pairs_deg), at_fault, distances)


def _without(squares: FloatArray, noise: FloatArray) -> FloatArray:
    return np.sqrt(np.maximum(squares - noise, 0))
