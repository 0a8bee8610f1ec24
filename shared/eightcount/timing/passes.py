"""Where music was played more than once, which time counts."""

import itertools
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.motion import Motion

# How far apart two music times may be and still be the same place, to someone pressing a button.
SLACK_S = 0.25
# Real time for which a late dancer is still finishing after the music stops or jumps.
TAIL_S = 0.4
# Music left unseen while a dancer finds their place again. Longer than the gaps that resampling bridges.
SEAM_S = 0.4
BREAK_S = 0.1
# Four counts at a fast tempo. Anything shorter is someone looking for a place in the music.
MIN_PASS_S = 1.2
MIN_LAST_PASS_S = 4.0


@dataclass(frozen=True, slots=True, eq=False)
class Play:
    """Music without a pause or a jump: its marks, and then its end."""

    clocks_s: FloatArray
    music_s: FloatArray
    speeds: FloatArray

    @property
    def start_s(self) -> float:
        return float(self.music_s[0])

    @property
    def end_s(self) -> float:
        return float(self.music_s[-1])

    def music_at(self, clock_s: FloatArray) -> FloatArray:
        """Drift is spread between the marks. Past the end, the music is taken to carry on."""
        beyond_s = np.maximum(clock_s - self.clocks_s[-1], 0)
        return np.asarray(np.interp(clock_s, self.clocks_s, self.music_s) + beyond_s * self.speeds[-1])

    def clock_at(self, music_s: float) -> float:
        beyond_s = max(music_s - self.end_s, 0)
        return float(np.interp(music_s, self.music_s, self.clocks_s) + beyond_s / self.speeds[-1])

    def speed_at(self, clock_s: float) -> float:
        return float(self.speeds[max(bisect_right(self.clocks_s, clock_s) - 1, 0)])

    def music_by_speed_s(self, start_s: float, end_s: float) -> dict[float, float]:
        """How much of this stretch of music was played at each speed."""
        lengths_s, speeds = np.diff(self.music_s.clip(start_s, end_s)), self.speeds[:-1]
        return {float(speed): float(lengths_s[speeds == speed].sum()) for speed in np.unique(speeds[lengths_s > 0])}


@dataclass(frozen=True, slots=True, eq=False)
class Piece:
    """The part of one play that counts, in music time."""

    play: Play
    start_s: float
    end_s: float
    seam_s: float = 0.0  # left out after the start
    tail_s: float = 0.0  # kept after the end

    @property
    def danced_s(self) -> tuple[float, float]:
        """The music that a dancer can be held to. Just before it breaks off, stopping already shows in the poses."""
        return self.start_s + self.seam_s, self.end_s - BREAK_S

    def of(self, motion: Motion) -> Motion:
        """The poses that go with it, from the shared clock to music time."""
        first_s, last_s = self.start_s + self.seam_s, self.end_s + self.tail_s
        start, stop = np.searchsorted(motion.times_s, [self.play.clock_at(first_s), self.play.clock_at(last_s)])
        times_s = self.play.music_at(motion.times_s[start:stop])
        # A correction between two close marks can set the music back a little.
        onward = times_s > np.r_[-np.inf, np.maximum.accumulate(times_s)[:-1]]
        frames = start + np.flatnonzero(kept := onward & (times_s <= last_s))
        return replace(
            motion, times_s=times_s[kept], joints_m=motion.joints_m[frames], confidence=motion.confidence[frames]
        )


def pieces_that_count(plays: Sequence[Play]) -> tuple[Piece, ...]:
    """In the music's order. A later pass replaces an earlier one, and a stub only fills what no proper pass covers."""
    passes = _passes(plays)
    ranked = sorted(range(len(passes)), key=lambda index: not _is_stub(passes, index))
    ranking = [play for index in ranked for play in passes[index]]
    edges_s = np.unique([(play.start_s, play.end_s) for play in plays])
    owners = np.full(max(len(edges_s) - 1, 0), -1)
    for rank, play in enumerate(ranking):
        owners[np.searchsorted(edges_s, play.start_s) : np.searchsorted(edges_s, play.end_s)] = rank
    changes = np.flatnonzero(np.diff(owners, prepend=-2, append=-2))
    pieces = [
        Piece(ranking[owners[start]], float(edges_s[start]), float(edges_s[stop]))
        for start, stop in itertools.pairwise(changes)
        if owners[start] >= 0
    ]
    # Loops never turn at quite the same place, which leaves slivers of the earlier passes.
    pieces = [piece for piece in pieces if piece.end_s - piece.start_s > SEAM_S]
    return tuple(
        replace(
            piece,
            seam_s=0.0 if index == 0 and piece.play is plays[0] else SEAM_S,
            tail_s=_tail_s(piece, pieces[index + 1 : index + 2]),
        )
        for index, piece in enumerate(pieces)
    )


def _passes(plays: Sequence[Play]) -> list[list[Play]]:
    """A pause does not end a pass."""
    passes: list[list[Play]] = []
    for play in plays:
        if not passes or abs(play.start_s - passes[-1][-1].end_s) > SLACK_S:
            passes.append([])
        passes[-1].append(play)
    return passes


def _is_stub(passes: list[list[Play]], index: int) -> bool:
    start_s, end_s = passes[index][0].start_s, passes[index][-1].end_s
    if end_s - start_s < MIN_PASS_S:
        return True
    if index == 0 or index < len(passes) - 1:
        return False
    # A loop runs on while the dancer walks over to stop it.
    before = passes[index - 1]
    looped = abs(start_s - before[0].start_s) <= SLACK_S
    return end_s < before[-1].end_s - SLACK_S and (looped or end_s - start_s < MIN_LAST_PASS_S)


def _tail_s(piece: Piece, following: list[Piece]) -> float:
    """Only over music that no other piece has: there, a dancer who has stopped on time would seem to freeze."""
    tail_s = TAIL_S * float(piece.play.speeds[-1])
    return 0.0 if following and following[0].start_s < piece.end_s + tail_s else tail_s
